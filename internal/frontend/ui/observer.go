package ui

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/locate"
	"github.com/verifyflow/verifyflow/internal/browser/timeout"
	"github.com/verifyflow/verifyflow/internal/engine"
	"github.com/verifyflow/verifyflow/internal/step/graph"
	"github.com/verifyflow/verifyflow/internal/step/stepdef"
	"github.com/verifyflow/verifyflow/internal/sys/redact"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// observer lights up a draft's steps as an execution runs them, and pictures the page at each.
type observer struct {
	engine.Observer // the recordings that the settings ask for

	studio *studio
	x      *engine.Execution
	film   *film            // nil if the tab cannot be filmed
	steps  map[string]*step // by node; a step that is written in Gherkin has several

	appLog atomic.Pointer[[]flows.Evidence]

	node    graph.Node
	before  *moment
	actions []string // of the present step
}

// unrecorded is the recording of a draft run.
type unrecorded struct{}

func (unrecorded) AddUser(*browser.Options)                          {}
func (unrecorded) BeginStep(context.Context, graph.Node)             {}
func (unrecorded) EndStep(context.Context, *flows.StepResult, error) {}
func (unrecorded) EndFlow(context.Context)                           {}
func (unrecorded) Keep(context.Context)                              {}
func (unrecorded) Close()                                            {}

// stepsByNode pairs the nodes of a whole flow with a draft's steps.
func stepsByNode(g *graph.Flow, d *draft) map[string]*step {
	steps := map[string]*step{}
	for i, node := range g.Nodes {
		at := i
		if d.file != nil {
			line := node.Step.Source.Line
			if len(node.Via) > 0 {
				line = node.Via[0].At.Line
			}
			at = slices.IndexFunc(d.steps, func(st *step) bool { return st.parsed.Source.Line == line })
		}
		if at >= 0 && at < len(d.steps) {
			steps[node.ID] = d.steps[at]
		}
	}
	return steps
}

func (o *observer) BeginStep(ctx context.Context, node graph.Node) {
	o.Observer.BeginStep(ctx, node)
	st := o.steps[node.ID]
	if st == nil {
		return
	}
	if st != o.steps[o.node.ID] {
		o.actions = nil
	}
	o.node, o.before = node, nil
	o.studio.change(func() { st.outcome = outcome{Status: underWay, DurationMS: st.outcome.DurationMS} })
	// What an action uses may be gone after it.
	if w := o.x.State.Window; node.Kind == stepdef.Action && node.Step.Target != nil && !node.Step.Immediately && w.Tabs.HasPage() {
		ctx = o.patient(ctx)
		if marks := marksOf(ctx, w, node); slices.ContainsFunc(marks, func(box driver.Box) bool { return isInside(box, w.Tabs.Viewport()) }) {
			o.before = new(o.picture(ctx, marks))
			o.before.before = true
		}
	}
}

func (o *observer) EndStep(ctx context.Context, result *flows.StepResult, err error) {
	o.Observer.EndStep(ctx, result, err)
	st, w, ctx := o.steps[result.ID], o.x.State.Window, o.patient(ctx)
	if st == nil {
		return
	}
	if o.film != nil && o.studio.stage.swap(nil, o.film) {
		o.film.follow(ctx, w)
	}
	m := o.moment()
	switch {
	case o.before != nil && result.ID == o.node.ID && !verdict.Bad(result.Status):
		m = *o.before
	case w.Tabs.HasPage() && (verdict.Bad(result.Status) || !o.isHurried()):
		m = o.picture(ctx, marksOf(ctx, w, o.node))
	}
	o.hearServer()
	action, _ := w.Journal().Action()
	o.actions = append(o.actions, action)
	m.actions = slices.Clone(o.actions)
	ended := outcomeOf(*result, o.x.State.Redactor.String)
	ended.Past = o.studio.past.add(m)
	o.studio.change(func() {
		ended.Mends = o.mends(st.Text, *result)
		if ended.DurationMS += st.outcome.DurationMS; !st.outcome.isBad() {
			st.outcome = ended
		}
	})
}

func outcomeOf(result flows.StepResult, mask func(string) string) outcome {
	ended := outcome{Status: result.Status, Message: result.Message, DurationMS: result.DurationMS}
	if len(result.Via) > 0 && result.Message != "" {
		ended.Message = result.Text + ": " + result.Message
	}
	for _, cause := range result.Causes {
		ended.Message += "\n" + cause.Message
	}
	ended.Message = mask(ended.Message)
	return ended
}

const mostMends = 3

// mends offers other targets for an action. An assertion gets none, since what it found instead may be the defect.
func (o *observer) mends(text string, result flows.StepResult) (mends []mend) {
	own := o.node.Step.Target
	if own == nil || o.node.ID != result.ID || o.node.Kind != stepdef.Action || len(o.node.Via) > 0 || strings.Count(text, own.String()) != 1 {
		return nil
	}
	for _, target := range result.Closest[:min(len(result.Closest), mostMends)] {
		if o.x.State.Redactor.String(target) == target && !strings.Contains(target, redact.Mask) {
			mends = append(mends, mend{target, strings.Replace(text, own.String(), literal(target), 1)})
		}
	}
	return mends
}

// isHurried says that the next step may be one that no picture must delay.
func (o *observer) isHurried() bool {
	return slices.ContainsFunc(o.x.Job.Flow.Nodes, func(node graph.Node) bool { return node.Step.Immediately })
}

func (o *observer) patient(ctx context.Context) context.Context {
	return timeout.With(ctx, o.studio.engine.Config.StepTimeout)
}

func (o *observer) picture(ctx context.Context, marks []driver.Box) moment {
	w := o.x.State.Window
	m := o.moment()
	m.marks = marks
	m.picture, _ = w.Capture.Screenshot(ctx, driver.Shot{Untouched: true}) // the page says that there is none
	return m
}

func (o *observer) hearServer() { o.appLog.Store(new(o.x.AppLog())) }

// EndFlow stops filming, since the tab may go on to another flow.
func (o *observer) EndFlow(ctx context.Context) {
	o.hearServer()
	if o.film != nil {
		o.film.cast.Stop(ctx)
	}
	o.Observer.EndFlow(ctx)
}

func (o *observer) Close() {
	if o.film != nil {
		o.studio.stage.swap(o.film, nil)
	}
	o.Observer.Close()
}

// marksOf gives where a step's target is.
func marksOf(ctx context.Context, w *browser.Window, node graph.Node) []driver.Box {
	if node.Step.Target == nil {
		return nil
	}
	search := locate.Search{Partial: node.Traits().Presence, Single: !node.Traits().Presence, ByLabel: true}
	marks, _ := w.Locate.Places(ctx, locate.Query{Target: *node.Step.Target, Search: search}) // the step itself reports a bad target
	return marks
}

func isInside(box driver.Box, size flows.Viewport) bool {
	return box.X+box.Width > 0 && box.Y+box.Height > 0 && box.X < float64(size.Width) && box.Y < float64(size.Height)
}
