package engine

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser"
	"github.com/verifyflow/verifyflow/internal/graph"
)

// recorder takes and stores one execution's evidence. A file that cannot be
// taken or written is a warning, and never hides the verdict.
type recorder struct {
	x      *Execution
	root   string // the run's folder
	folder string // the flow's, below that

	mu    sync.Mutex // steps attach files from their own goroutines
	files []flows.Evidence
	names map[string]int

	pictured bool // the present run of failures has its screenshot
}

func newRecorder(x *Execution, root, folder string) *recorder {
	return &recorder{x: x, root: root, folder: folder, names: map[string]int{}}
}

// save writes a file in the flow's folder under a name of its own, and gives its path in the run, or "".
func (r *recorder) save(name string, data []byte) string {
	r.mu.Lock()
	if r.names[name]++; r.names[name] > 1 {
		name = fmt.Sprintf("%s_%d%s", name[:len(name)-len(path.Ext(name))], r.names[name], path.Ext(name))
	}
	r.mu.Unlock()
	file := filepath.Join(r.root, filepath.FromSlash(r.folder), name)
	err := os.MkdirAll(filepath.Dir(file), 0o755)
	if err == nil {
		err = os.WriteFile(file, data, 0o644)
	}
	if err != nil {
		r.x.State.Warn(fmt.Sprintf("evidence could not be stored: %v", err))
		return ""
	}
	return path.Join(r.folder, name)
}

// attach is save for a file that the result lists.
func (r *recorder) attach(e flows.Evidence, name string, data []byte) string {
	if e.Path = r.save(name, data); e.Path != "" {
		e.AtMS = time.Since(r.x.result.Started).Milliseconds()
		r.mu.Lock()
		defer r.mu.Unlock()
		r.files = append(r.files, e)
	}
	return e.Path
}

// configure has the window record what the settings ask for.
func (r *recorder) configure(*browser.Options) {}

func (r *recorder) beginStep(context.Context, graph.Node) {}

func (r *recorder) endStep(ctx context.Context, step *flows.StepResult, _ error) {
	number := len(r.x.result.Steps) + 1
	switch {
	case step.Status == flows.Passed && !step.Assertion:
		r.pictured = false
	case step.Status != flows.Passed && step.Status != flows.Skipped && !r.pictured:
		r.pictured = true
		r.screenshot(ctx, step.ID, fmt.Sprintf("%03d_%s.png", number, step.Status))
	}
}

// endFlow pictures a flow that only its checks failed.
func (r *recorder) endFlow(ctx context.Context) {
	pictured := slices.ContainsFunc(r.files, func(e flows.Evidence) bool { return e.Kind == flows.EvidenceScreenshot })
	if status := r.x.result.Status; !pictured && (status == flows.Failed || status == flows.Error) && r.x.stepsHeld() {
		r.screenshot(ctx, "", "end_"+string(status)+".png")
	}
}

// interruptedLimit is how long a screenshot may take once the flow's time is up.
const interruptedLimit = time.Second

func (r *recorder) screenshot(ctx context.Context, stepID, name string) {
	w := r.x.State.Window
	if !w.HasPage() {
		return
	}
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), interruptedLimit)
		defer cancel()
	}
	picture, err := w.Screenshot(browser.WithPatience(ctx, 10*time.Second), browser.Shot{})
	if err != nil {
		r.x.State.Warn(fmt.Sprintf("there is no screenshot: %v", err))
		return
	}
	r.attach(flows.Evidence{Kind: flows.EvidenceScreenshot, StepID: stepID}, name, picture)
}
