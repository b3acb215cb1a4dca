// Package report renders one result model, [flows.Result], in many ways: as the
// files of a run's folder, and as text for terminals and CI logs.
//
// Whatever a page printed stays text in every format.
package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/sys/atomicfile"
)

// The files of a run's folder.
const (
	ResultFile   = "result.json"
	JUnitFile    = "junit.xml"
	CucumberFile = "cucumber.json"
	MarkdownFile = "report.md"
	HTMLFile     = "report.html"
)

// Options tunes the reports. The zero value is ready to use.
type Options struct {
	// AttachmentBase is the folder to which the paths of JUnit's
	// [[ATTACHMENT|path]] markers are relative. They are absolute when it is "".
	AttachmentBase string
	// ClassName, if not nil, gives a suite's name in junit.xml and cucumber.json.
	ClassName func(suite string) string
	// Audits, if not nil, gives the history of visual audits for report.html.
	Audits func() []AuditRow
	// Recent, if not nil, gives a flow's results in earlier runs, oldest first, for report.html.
	Recent func(flows.FlowResult) []PastResult
}

// PastResult is how a flow ended in an earlier run.
type PastResult struct {
	RunID      string
	Started    time.Time
	Revision   string
	Status     flows.Status
	Flaky      bool
	DurationMS int64
}

// AuditRow is one visual audit in the history that report.html shows.
type AuditRow struct {
	ID            string    `json:"id"`
	Name          string    `json:"name"`
	Time          time.Time `json:"time"`
	Revision      string    `json:"revision"`
	Verdict       string    `json:"verdict"` // "PASS" or "BLOCK"
	Fresh         bool      `json:"fresh"`
	Message       string    `json:"message,omitempty"`
	ReferenceHash string    `json:"reference_hash,omitempty"`
	CaptureHash   string    `json:"capture_hash,omitempty"`
}

// run is what a format renders: a result, and the folder that holds its evidence.
type run struct {
	flows.Result
	dir     string
	options Options
}

type format struct {
	file   string
	live   bool // kept up to date while the run goes on, so replaced atomically
	render func(io.Writer, run) error
}

// formats come in order of importance, so that a filling disk takes the last.
var formats = []format{
	{ResultFile, true, renderJSON},
	{JUnitFile, true, renderJUnit},
	{HTMLFile, false, renderHTML},
	{MarkdownFile, false, renderMarkdown},
	{CucumberFile, false, renderCucumber},
}

// Write replaces every report in dir. A file that cannot be written does not stop the others.
func Write(dir string, r flows.Result, o Options) error {
	return run{r, dir, o}.write(formats)
}

func (r run) write(formats []format) error {
	var errs []error
	for _, f := range formats {
		path := filepath.Join(r.dir, f.file)
		var data bytes.Buffer
		err := f.render(&data, r)
		if err == nil && f.live {
			err = atomicfile.Write(path, data.Bytes(), 0o644)
		} else if err == nil { // result.json holds all that it says, so it is not worth a wait for the disk
			err = create(path, &data)
		}
		if err != nil {
			errs = append(errs, writeError(path, err))
		}
	}
	return errors.Join(errs...)
}

// create puts a new file at path, and leaves none if it cannot finish.
func create(path string, content io.Reader) error {
	_ = os.Remove(path) // so that no link is written through; O_EXCL reports one that stays
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path) // the first error is the one to report
	}
	return err
}

func writeError(path string, err error) error {
	if errors.Is(err, syscall.ENOSPC) {
		return fmt.Errorf("cannot write %s: the disk is full (%w); free some space or choose another folder", path, syscall.ENOSPC)
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
