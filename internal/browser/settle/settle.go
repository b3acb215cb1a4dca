// Package settle owns all waiting for the page. It knows what work each action
// started, from one table of sources, and from that when input may be sent and when
// a claim may be believed. docs/matching.md has the rules in plain words.
package settle

import (
	"context"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/tabs"
)

// horizon is how soon a timer or an animation must be due to be waited for: a second, with room for a slow start.
const horizon = 1250 * time.Millisecond

// Options are a tracker's settings. Its functions are called on the flow's goroutine, and may be nil.
type Options struct {
	// Settle is allowed for work whose end cannot be known.
	Settle time.Duration
	// ClockControlled says whether the flow moves the page's time on itself.
	ClockControlled func() bool
	// Warn is told of work that was given up on, and of other doubts.
	Warn func(warning string)
	// OnWide is told that the current page is that many pixels wider than its window.
	OnWide func(ctx context.Context, excess int)
}

// Tracker follows the work of one window's actions. Use it from the flow's goroutine.
type Tracker struct {
	tabs    *tabs.Set
	options Options
	shared  bool // a project's step has had the page

	action     int // counts them
	beganAt    time.Time
	inputAt    time.Time    // of the last action that has got so far
	firstEntry int          // the journal's last Seq before the action's input
	actedIn    driver.Frame // where that input went
	before     Before
	claimed    []flows.Target // what steps have seen since

	reacted bool   // the page has had its first chance to react
	rested  bool   // nothing that an action started is still to come
	last    report // the latest survey

	claims      int     // counts them
	held        []Claim // those of the last action that are no negatives
	provisional []provisional

	others  []*Tracker   // of the flow's other users
	behind  []*Tracker   // those who have acted since this page last caught up
	farPoll milliseconds // a timer that was too slow for that to wait for
}

// New makes the set's tracker.
func New(set *tabs.Set, options Options) *Tracker {
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	return &Tracker{tabs: set, options: options, reacted: true}
}

// BeginAction starts an action: what the page does from here on is put down to that step.
func (t *Tracker) BeginAction(stepID string) {
	t.tabs.Journal.BeginAction(stepID)
	t.countAction()
}

func (t *Tracker) countAction() {
	t.action++
	t.beganAt, t.claimed, t.held, t.farPoll = time.Now(), nil, nil, 0
	t.Disturb()
}

// Disturb notes that the page may have something to react to.
func (t *Tracker) Disturb() { t.reacted, t.rested = false, false }

// Share notes that a project's step has the page, so that input which nothing announced counts as an action.
func (t *Tracker) Share() { t.shared = true }

// IsShared says whether Share has been called.
func (t *Tracker) IsShared() bool { return t.shared }

// HasChanged says whether the page had shown anything new, when it was last asked.
func (t *Tracker) HasChanged() bool { return t.last.Reacted }

// HasRested says whether the page is known to have nothing more to do.
func (t *Tracker) HasRested() bool { return t.rested }

// limits go to the page with each call.
type limits struct {
	Action  int          `json:"action"`
	Horizon milliseconds `json:"horizonMS"`
	Settle  milliseconds `json:"settleMS"`
	Timeout milliseconds `json:"timeoutMS"`
	Shared  bool         `json:"shared"`
}

func (t *Tracker) limits() limits {
	return limits{t.action, toMilliseconds(t.horizon()), toMilliseconds(t.options.Settle), toMilliseconds(t.tabs.Options.StepTimeout), t.shared}
}

// horizon is short under a controlled clock, whose longer timers a flow means to fire itself.
func (t *Tracker) horizon() time.Duration {
	if controlled := t.options.ClockControlled; controlled != nil && controlled() {
		return t.options.Settle
	}
	return max(horizon, t.options.Settle)
}

// Before is what is kept of the page as it was before the last action.
type Before struct {
	URL, Title string
	Text       *string // nil from the page if it is what it was the last time
	Partial    bool    // the page showed more
}

// Before gives that, and whether the action had a page to begin in.
func (t *Tracker) Before() (Before, bool) { return t.before, t.before.URL != "" }

// marked takes in what the page has noted, just before an action's input.
func (t *Tracker) marked(before *Before) {
	if before == nil {
		return
	}
	if before.Text == nil { // another tab's text will not do
		before.Text, before.Partial = t.before.Text, before.Partial || before.URL != t.before.URL
	}
	t.before, t.actedIn = *before, tabs.Main
	t.beganAt, t.inputAt, t.firstEntry = time.Now(), time.Now(), t.tabs.Journal.Seq()
	t.Disturb()
}

// Mark notes how the page is, if there is one, just before an action that has no target.
func (t *Tracker) Mark(ctx context.Context) error {
	if !t.tabs.HasPage() {
		return nil
	}
	before, err := tabs.Invoke[*Before](ctx, t.tabs, tabs.Main, "mark", t.limits())
	t.marked(before)
	return err
}

// NoteWidth passes on to OnWide how many pixels the page is too wide, if any.
func (t *Tracker) NoteWidth(ctx context.Context, excess int) {
	if excess > 0 && t.options.OnWide != nil {
		t.options.OnWide(ctx, excess)
	}
}
