package engine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/engine/config"
	"github.com/verifyflow/verifyflow/internal/evidence/datadir"
	"github.com/verifyflow/verifyflow/internal/evidence/report"
	"github.com/verifyflow/verifyflow/internal/sys/jsontree"
	"github.com/verifyflow/verifyflow/internal/sys/revision"
)

const settingsFile = "settings.json"

// Draft is the kind of a run that a person may pause and change. Given an Out, it leaves nothing in the data folder.
const Draft = "draft"

// record is a run's place in the data folder.
type record struct {
	data *datadir.Dir
	run  *datadir.Run
	// mirror keeps the record's own reports, when the run's folder is elsewhere.
	mirror *report.Writer
}

func beginRecord(dataDir, id string) (*record, error) {
	data, err := datadir.Open(dataDir)
	if err != nil {
		return nil, err
	}
	run, err := data.Begin(id)
	if err != nil {
		return nil, err
	}
	return &record{data: data, run: run}, nil
}

// start goes on when nothing can be stored, so that a full disk hides no verdict.
func (r *Run) start() {
	c := r.Engine.Config
	head := flows.Result{RunID: r.ID, Kind: r.Options.Kind, Name: r.Engine.Redactor.String(r.Options.Name), Shard: c.Shard, Started: time.Now()}
	if head.Folder = r.Engine.folder; c.Shard != "" {
		head.Timings = r.Engine.timings.Hash
	}
	if warning := r.Engine.TimingsWarning(); warning != "" {
		head.Warnings = append(head.Warnings, warning)
	}
	options := r.Options.Report
	options.AttachmentBase, options.Recent = c.AttachmentBase, r.recent
	if kind := r.Options.Kind; kind == "test" || kind == "run" && r.Engine.ownsApp() { // CI servers put the reports of all packages together
		options.ClassName = revision.Qualifier(".")
	}
	var err error
	switch r.dir = r.Options.Out; {
	case r.dir == "":
		r.dir = filepath.Join(c.DataDir, "runs", r.ID)
		r.record, r.storeErr = beginRecord(c.DataDir, r.ID)
	case r.Options.Kind == "test": // each test has a new folder, and no proof comes of it
	case r.Options.Kind == Draft:
	default:
		report.Clear(r.dir)
		if r.record, err = beginRecord(c.DataDir, r.ID); err != nil {
			head.Warnings = append(head.Warnings, fmt.Sprintf("the run is not kept in the data folder: %v", err))
		} else {
			r.record.mirror, _ = report.NewWriter(r.record.run.Dir, head, options)
		}
	}
	r.writer, _ = report.NewWriter(r.dir, head, options) // End reports a fault that lasts
	r.hasSettings = writeNew(filepath.Join(r.dir, settingsFile), writing(r.settings())) == nil
	if !r.Options.NoApp {
		r.revision.start(r.Engine, r.dir)
	}
	r.begun.Store(true)
}

// settings is the text of settings.json. Settings with no value are left out.
func (r *Run) settings() []byte {
	values := map[string]string{}
	for _, setting := range config.Settings() {
		value := r.Engine.Redactor.String(setting.Format(r.Engine.Config))
		if value != "" && config.IsCredential(setting.Name) {
			value = "(set)"
		}
		if value != "" {
			values[setting.Name] = value
		}
	}
	return fmt.Appendln(nil, jsontree.Format(struct {
		Format   int               `json:"format"`
		Settings map[string]string `json:"settings"`
	}{1, values}, "  "))
}

// DataDir is the data folder, or nil if there is none.
func (r *Run) DataDir() *datadir.Dir {
	if r.record != nil {
		return r.record.data
	}
	if _, err := os.Stat(r.Engine.Config.DataDir); err != nil {
		return nil
	}
	data, _ := datadir.Open(r.Engine.Config.DataDir) // nil beside an error
	return data
}

// writers are those of the run's folder and, if that is elsewhere, of its record.
func (r *Run) writers() []*report.Writer {
	if r.record == nil || r.record.mirror == nil {
		return []*report.Writer{r.writer}
	}
	return []*report.Writer{r.writer, r.record.mirror}
}

// mirrorFiles links a flow's files into the record, or copies them across file systems.
func (r *Run) mirrorFiles(result flows.FlowResult) {
	if len(r.writers()) == 1 {
		return
	}
	for _, name := range report.Files(result) {
		from, to := filepath.Join(r.dir, filepath.FromSlash(name)), filepath.Join(r.record.run.Dir, filepath.FromSlash(name))
		err := cmp.Or(os.MkdirAll(filepath.Dir(to), 0o755), os.Link(from, to))
		if err != nil && !errors.Is(err, os.ErrExist) {
			_ = writeNew(to, copying(from)) // the record's report says which files it lacks
		}
	}
}

// endRecord closes the record, and deletes those that are no longer to be kept.
func (r *Run) endRecord() error {
	if r.record == nil {
		return r.storeErr
	}
	var err error
	if r.record.mirror != nil {
		_, err = r.record.mirror.Close(r.interrupted.Load())
	}
	r.record.run.End()
	c := r.Engine.Config
	keep := datadir.Retention{Count: c.KeepRuns, Age: c.KeepAge, Bytes: int64(c.KeepMB) << 20}
	return errors.Join(err, r.record.data.Prune(keep, time.Now()))
}
