package settle

import (
	"context"
	"slices"

	"github.com/verifyflow/verifyflow/internal/browser/tabs"
	"github.com/verifyflow/verifyflow/internal/browser/timeout"
)

// Gate goes with the page call that readies an element for input. It has the page
// check that it is at rest in the same call, so that one which is costs nothing extra.
type Gate struct {
	Limits   limits `json:"limits"`
	Rest     bool   `json:"rest"`     // refuse if the action before has work under way
	Entrance bool   `json:"entrance"` // wait for the element to finish fading or sliding in
}

// Passage is the page's answer to a Gate.
type Passage struct {
	Closed bool // the element was not readied
	Before *Before
}

type immediateKey struct{}

// Immediately has the input that is sent with the context wait for no rest.
func Immediately(ctx context.Context) context.Context {
	return context.WithValue(ctx, immediateKey{}, true)
}

func isImmediate(ctx context.Context) bool { return ctx.Value(immediateKey{}) != nil }

// Input is one attempt to ready an element.
type Input struct {
	Query Query
	In    tabs.Frame
	Click bool
	First bool // only the first attempt waits for rest, which is not counted against the step's timeout
}

// Ready calls prepare, which readies an element in the page, once the page is ready for input.
func (t *Tracker) Ready(ctx context.Context, input Input, prepare func(Gate) (Passage, error)) (err error) {
	waits, inFrame := !isImmediate(ctx) && !input.In.Scriptless, !input.In.IsZero()
	gate := Gate{Limits: t.limits(), Rest: waits && input.First, Entrance: waits}
	passage := Passage{Closed: gate.Rest && (inFrame || t.hasUnseenWork() || t.hasWorkInFrames(ctx))}
	if !passage.Closed && !inFrame {
		if passage, err = prepare(gate); !passage.Closed {
			t.marked(passage.Before)
			return err
		}
	}
	if passage.Closed {
		t.rested = false
		if err := t.RestBeforeInput(ctx, input.Query, input.Click); err != nil {
			return err
		}
		timeout.Restart(ctx)
	}
	if gate.Rest = false; !inFrame {
		passage, err = prepare(gate)
		t.marked(passage.Before)
		return err
	}
	if err := t.Mark(ctx); err != nil { // the page may react to what happens in its frame
		return err
	}
	if !input.In.Scriptless {
		t.actedIn = input.In.Frame
	}
	_, err = prepare(gate)
	return err
}

// Begin waits for rest, and marks the page, before input that Ready does not precede.
func (t *Tracker) Begin(ctx context.Context) error {
	if !isImmediate(ctx) {
		if err := t.RestBeforeInput(ctx, nil, false); err != nil {
			return err
		}
		timeout.Restart(ctx)
	}
	return t.Mark(ctx)
}

// hasUnseenWork says whether there may be work of which the main frame's gate knows nothing.
func (t *Tracker) hasUnseenWork() bool {
	loading := func(w work) bool { return w.Kind == "script" && w.Age.duration() < t.tabs.Options.StepTimeout }
	return !t.actedIn.IsZero() || t.tabs.IsLeaving() || slices.ContainsFunc(t.networkWork(nil, 0, false), loading)
}

// hasWorkInFrames says whether a frame is doing something that the last action may have asked of it. A failure is left for the input to meet.
func (t *Tracker) hasWorkInFrames(ctx context.Context) bool {
	if t.inputAt.IsZero() || !t.tabs.HasPage() {
		return false
	}
	if tab, err := t.tabs.Current(ctx); err != nil || len(tab.Frames()) == 0 {
		return false
	}
	page, _ := t.survey(ctx, surveyRequest{Frame: true}) // a message that input has sent may wait for the next paint
	return page.Active || slices.ContainsFunc(page.Work, func(w work) bool { return w.outside && !w.Load && !w.Earlier && !w.Repeats && w.Kind != "asset" })
}

// Pause waits, between two inputs of one action, for the work that the first has set off. That is not counted against the step's timeout.
func (t *Tracker) Pause(ctx context.Context) error {
	t.rested = false
	defer timeout.Restart(ctx)
	return t.RestBeforeInput(ctx, nil, false)
}
