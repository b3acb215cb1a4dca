package prove

import (
	"context"
	"slices"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser"
	"github.com/verifyflow/verifyflow/internal/browser/timeout"
	"github.com/verifyflow/verifyflow/internal/engine"
	"github.com/verifyflow/verifyflow/internal/match/aria"
	"github.com/verifyflow/verifyflow/internal/step/graph"
	"github.com/verifyflow/verifyflow/internal/step/stepdef"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// Replayer runs flows as they are written, one at a time, on an app that may have
// been changed. It keeps no record.
type Replayer struct {
	reruns *reruns
	viewer *viewer // of the latest flow
}

// Replay is what came of running a flow. Its texts are redacted.
type Replay struct {
	Status  flows.Status       `json:"status"`
	Message string             `json:"message,omitempty"`
	Steps   []flows.StepResult `json:"steps,omitempty"`
	// Checks names the enforced page checks that failed.
	Checks string `json:"checks,omitempty"`
	// BadSyntax says that a script of the page's did not parse.
	BadSyntax bool   `json:"bad_syntax,omitempty"`
	Views     []View `json:"views,omitempty"`
}

// View is the page's text before an action, or at the end.
type View struct {
	After string `json:"after"` // a step's id
	Text  string `json:"text"`
	// Parts are the texts of its elements, each of which a step could name.
	Parts []string `json:"parts"`
}

// NewReplayer makes one, which the caller must Close.
func NewReplayer(e *engine.Engine) (r *Replayer, err error) {
	r = &Replayer{viewer: &viewer{}}
	r.reruns, err = newReruns(e, func(x *engine.Execution, _ *browser.Options) engine.Observer {
		r.viewer = &viewer{x: x}
		return r.viewer
	})
	if err == nil {
		r.reruns.whole = true
	}
	return r, err
}

// Close removes what the flows left.
func (r *Replayer) Close() { r.reruns.close() }

// Play runs a job. With the steps of a run that passed as its pace, a step that is going
// to fail does so sooner. A setup runs only once, and keeps that outcome.
func (r *Replayer) Play(ctx context.Context, job engine.Job, pace []flows.StepResult) Replay {
	var result flows.FlowResult
	var err error
	if job.Flow.Setup != "" {
		result = r.reruns.run.All(ctx, []engine.Job{job})[0]
	} else {
		s := subject{reruns: r.reruns, job: job, stepTimeout: r.reruns.run.Engine.Config.StepTimeout, control: flows.FlowResult{Steps: pace}}
		t := s.play(ctx, mutant{}, len(pace) > 0)
		if t.err == nil && t.cutShort {
			t = s.play(ctx, mutant{}, false)
		}
		result, err = t.result, t.err
	}
	if err != nil {
		return Replay{Status: flows.Error, Message: err.Error()}
	}
	replay := Replay{Status: result.Status, Message: result.Message, Steps: result.Steps, Checks: objectors(result)}
	replay.BadSyntax = slices.ContainsFunc(result.Evidence, func(e flows.Evidence) bool { return e.Unparsed })
	if result.Status == flows.Passed {
		for _, view := range r.viewer.views {
			mask := r.viewer.x.State.Redactor.String
			view.Parts = slices.DeleteFunc(view.Parts, func(part string) bool { return mask(part) != part })
			replay.Views = append(replay.Views, View{view.After, mask(view.Text), view.Parts})
		}
	}
	return replay
}

// FailedStep is the first that did not hold, if any.
func (r Replay) FailedStep() (step flows.StepResult, found bool) {
	if i := verdict.FirstBad(r.Steps); i >= 0 {
		return r.Steps[i], true
	}
	return step, false
}

const (
	viewLimit = 2 * time.Second
	maxViews  = 50
)

// viewer reads the page wherever an assertion could be added.
type viewer struct {
	x     *engine.Execution
	last  string // the id of the last step, if it passed
	views []View
}

func (v *viewer) BeginStep(ctx context.Context, node graph.Node) {
	if node.Kind == stepdef.Action && len(v.views) < maxViews {
		v.look(ctx)
	}
}

func (v *viewer) EndStep(_ context.Context, step *flows.StepResult, err error) {
	if v.last = step.ID; err != nil {
		v.last = ""
	}
}

func (v *viewer) EndFlow(ctx context.Context) { v.look(ctx) }

// look waits for nothing, so that the next action meets the page as it would have.
func (v *viewer) look(ctx context.Context) {
	if v.last == "" {
		return
	}
	if tree, err := v.x.State.Window.Locate.Tree(timeout.With(ctx, viewLimit), nil, false); err == nil && !tree.IsCut() {
		v.views = append(v.views, View{v.last, tree.Text, partsOf(tree.Nodes)})
	}
}

// partsOf lists the names of nodes, the innermost first.
func partsOf(nodes []*aria.Node) (parts []string) {
	for _, node := range nodes {
		if parts = append(parts, partsOf(node.Children)...); node.Name != "" {
			parts = append(parts, node.Name)
		}
	}
	return parts
}

func (*viewer) AddUser(*browser.Options) {}
func (*viewer) Keep(context.Context)     {}
func (*viewer) Close()                   {}
