package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/settle"
	"github.com/verifyflow/verifyflow/internal/step/graph"
	"github.com/verifyflow/verifyflow/internal/step/stepdef"
	"github.com/verifyflow/verifyflow/internal/verdict"
	"github.com/verifyflow/verifyflow/steps"
)

// Steps runs nodes in order, skipping those whose needs did not hold, and gives
// their outcomes, which are not redacted yet.
func (x *Execution) Steps(ctx context.Context, nodes []graph.Node) []flows.StepResult {
	x.nodes = append(x.nodes, nodes...)
	x.downloads.Store(expectsDownload(nodes))
	for _, node := range nodes {
		x.State.LearnSecrets(node.Bound)
		x.State.Checks.Ask(node.Step.Checks)
	}
	first := len(x.result.Steps)
	if !x.hooked && x.Run.Engine.Config.Before != nil {
		x.preset(ctx)
	}
	ready := x.hooked || x.hook(ctx, "before", x.Run.Engine.Config.Before)
	x.hooked = true

	blocks := map[string]bool{}
	hurry, stopped := false, false
	for _, node := range nodes {
		result := describe(node)
		hurry = hurry && node.Kind == stepdef.Assertion
		if ready && !stopped {
			stopped = !x.confirm(ctx, &node.Bound)
		}
		if ready && !stopped && !slices.ContainsFunc(node.Needs, func(id string) bool { return blocks[id] }) {
			x.step(ctx, node, stepdef.Turn{ID: node.ID, Hurry: hurry}, &result)
			blocks[node.ID] = result.Status != flows.Passed && (result.Status != flows.Skipped || node.Kind != stepdef.Assertion)
			hurry = hurry || result.Status == flows.Failed
			stopped = blocks[node.ID] && (ctx.Err() != nil || x.State.Window.Err() != nil)
		} else {
			blocks[node.ID] = true
		}
		x.result.Steps = append(x.result.Steps, result)
		x.announce(result)
	}
	if ctx.Err() == nil && x.State.Window.Err() == nil {
		x.confirm(ctx, nil)
	}
	x.learnCookies(ctx)
	return slices.Clone(x.result.Steps[first:])
}

// preset gives the browser context the device, locale and time zone that the flow begins
// by asking for, so that their steps need not replace one that the Before hook has prepared.
func (x *Execution) preset(ctx context.Context) {
	for _, node := range x.Job.Flow.Nodes {
		switch traits := node.Traits(); {
		case traits.Presets && len(node.References()) == 0:
			_ = x.State.Execute(ctx, node.Bound, stepdef.Turn{ID: node.ID}) // the step reports a fault in its own turn
		case node.Own != nil || traits.Opens || traits.SwitchesUser:
			return
		}
	}
}

func (x *Execution) learnCookies(ctx context.Context) {
	for _, w := range x.State.Windows() {
		w.Storage.LearnCookies(ctx)
	}
}

func (x *Execution) announce(result flows.StepResult) {
	if listen := x.Run.Options.OnStep; listen != nil {
		result.Text, result.Message = x.State.Redactor.String(result.Text), x.State.Redactor.String(result.Message)
		result.User, result.Remembered = x.State.Redactor.String(result.User), nil
		listen(x.Job, result)
	}
}

// confirm takes back the passes that rested on what the page then took back, and says whether the flow may go on.
func (x *Execution) confirm(ctx context.Context, next *stepdef.Bound) bool {
	lapses, err := x.State.Confirm(ctx, next, next == nil && x.whole)
	if err != nil { // such as a navigation that failed meanwhile
		lapses = append(lapses, settle.Lapse{StepID: x.result.Steps[len(x.result.Steps)-1].ID, Err: err})
	}
	goOn := err == nil
	for _, lapse := range lapses {
		i := slices.IndexFunc(x.result.Steps, func(step flows.StepResult) bool { return step.ID == lapse.StepID })
		if i < 0 || x.result.Steps[i].Status != flows.Passed {
			continue
		}
		step := &x.result.Steps[i]
		x.conclude(ctx, step, x.result.Started.Add(time.Duration(step.StartMS)*time.Millisecond), lapse.Err)
		x.observer.EndStep(ctx, step, lapse.Err)
		x.announce(*step)
		goOn = goOn && slices.ContainsFunc(x.nodes, func(node graph.Node) bool { return node.ID == step.ID && node.Step.Soft })
	}
	return goOn
}

func (x *Execution) step(ctx context.Context, node graph.Node, turn stepdef.Turn, result *flows.StepResult) {
	if isSlowed(node) {
		x.pause(ctx)
	}
	if node.Kind == stepdef.Action {
		x.State.Checks.BeforeAction(ctx)
	}
	x.observer.BeginStep(ctx, node)
	began := time.Now()
	err := x.State.Execute(ctx, node.Bound, turn)
	if node.Own != nil && errors.Is(err, driver.ErrTimeout) { // it used the page itself
		x.State.Window.Tabs.CheckAlive(ctx)
		err = cmp.Or(x.State.Window.Err(), err)
	}
	x.conclude(ctx, result, began, err)
	if name := node.Step.Variable; name != "" && err == nil && x.Run.Engine.Untrusted {
		value, _ := x.State.Variable(name)
		result.Remembered = map[string]string{name: x.State.Redactor.Header(name, value)}
	}
	if err != nil { // its message may quote one
		x.learnCookies(ctx)
	}
	x.observer.EndStep(ctx, result, err)
}

// conclude fills in a step's outcome.
func (x *Execution) conclude(ctx context.Context, result *flows.StepResult, began time.Time, err error) {
	result.StartMS, result.DurationMS = began.Sub(x.result.Started).Milliseconds(), time.Since(began).Milliseconds()
	result.User = x.State.User()
	if err != nil && ctx.Err() != nil {
		err = verdict.Errorf("the step was still running when %v", Interruption(ctx))
	}
	if result.Status = verdict.StatusOf(err); err == nil {
		return
	}
	result.Message = err.Error()
	if failure, ok := errors.AsType[*verdict.Failure](err); ok {
		result.Wanted, result.Found, result.Closest = failure.Wanted, failure.Found, failure.Closest
		x.causes[result.ID], x.quotes[result.ID], result.Differences = failure.Cause, failure.Quotes, failure.Cells
	} else if unjudged, ok := errors.AsType[*verdict.Unjudged](err); ok {
		result.Closest, x.quotes[result.ID] = unjudged.Closest, unjudged.Quotes
	}
	x.result.FailedSetup = cmp.Or(x.result.FailedSetup, failedSetup(err))
	x.diagnose(ctx, result)
}

// Interruption says why ctx has ended.
func Interruption(ctx context.Context) error {
	if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) {
		return cause
	}
	return errors.New("the run was interrupted")
}

// hook runs a project's hook, which shows among the steps only if it does not pass.
func (x *Execution) hook(ctx context.Context, id string, hook func(*steps.Session) error) bool {
	if hook == nil {
		return true
	}
	result, began := flows.StepResult{ID: id, Text: fmt.Sprintf("the %s hook", id), Source: x.result.Source}, time.Now()
	err := x.State.Hook(ctx, id, func(s *stepdef.Session) error { return hook((*steps.Session)(s)) })
	if err == nil {
		return true
	}
	x.conclude(ctx, &result, began, err)
	if id == "before" { // the flow itself was never tried
		result.Status = flows.Error
	}
	x.result.Steps = append(x.result.Steps, result)
	return false
}

// describe gives a node's result as it stands before the node has run.
func describe(node graph.Node) flows.StepResult {
	result := flows.StepResult{
		ID: node.ID, Keyword: node.Step.Keyword, Text: node.Title(), Source: node.Step.Source.String(),
		Assertion: node.Kind == stepdef.Assertion, Status: flows.Skipped,
	}
	written, _ := node.AsPhrase()
	if result.Table = written.Table; written.DocString != nil {
		result.DocString = *written.DocString
	}
	for _, via := range node.Via {
		result.Via = append(result.Via, via.At.String()+": "+via.Text)
	}
	return result
}

// Note records a step that the driver ran itself. One that is an assertion counts as such.
func (x *Execution) Note(ctx context.Context, step flows.StepResult, began time.Time, err error) {
	x.conclude(ctx, &step, began, err)
	if step.Assertion && verdict.StatusOf(err) != flows.Skipped {
		x.State.NoteAssertion()
	}
	x.observer.EndStep(ctx, &step, err)
	x.result.Steps = append(x.result.Steps, step)
}

// Call runs the driver's own code with a session, as a part of the step with that id.
func (x *Execution) Call(ctx context.Context, stepID string, fn func(*stepdef.Session) error) error {
	return x.State.Call(ctx, stepID, fn)
}
