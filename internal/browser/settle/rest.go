package settle

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/verifyflow/verifyflow/internal/browser/timeout"
)

// A purpose is what a wait is for, which decides whose work it awaits.
type purpose struct {
	// awaits picks the work, of all that its source's limit leaves.
	awaits func(w work, target aim) bool
	// then ends the warning about work that was given up on. With none there is no warning.
	then string
	near Query
	// writes also awaits the writes that no action is known to have sent.
	writes bool
}

const whenJudged = "when the page was judged"

// poll is how long one round of a wait lasts at most.
const poll = 100 * time.Millisecond

// React gives the page its first chance at the last action, once: the settle time at
// most for the action's requests to end, and then a frame in which nothing happens.
func (t *Tracker) React(ctx context.Context) error {
	if t.reacted || !t.tabs.HasPage() {
		return t.tabs.Err()
	}
	t.reacted = true
	ctx = timeout.With(ctx, t.tabs.Options.StepTimeout)
	if err := t.tabs.AwaitNavigation(ctx); err != nil {
		return err
	}
	prompt := purpose{awaits: func(w work, _ aim) bool { return sources[w.Kind].prompt && !w.Earlier }}
	first := surveyRequest{Kinds: []string{"request", "body"}, Own: true, Max: toMilliseconds(min(t.options.Settle, 5*poll))}
	if err := t.await(ctx, prompt, first, t.options.Settle); err != nil {
		return err
	}
	return t.tabs.AwaitNavigation(ctx)
}

// Rest waits until no action's work is under way, as a negative needs.
func (t *Tracker) Rest(ctx context.Context) error {
	return t.rest(ctx, purpose{awaits: func(work, aim) bool { return true }, then: whenJudged})
}

// restForOld is Rest for a claim that held before the last action. What the page
// began to read as it loaded, which may be a long poll, is not that action's work.
func (t *Tracker) restForOld(ctx context.Context) error {
	return t.rest(ctx, purpose{awaits: func(w work, _ aim) bool { return !w.Load || !w.Earlier || !w.isRead() }, then: whenJudged})
}

// RestForChecks is Rest before the page checks. It does not sit out a long poll that the page began as it loaded.
func (t *Tracker) RestForChecks(ctx context.Context) error {
	if err := t.React(ctx); err != nil {
		return err
	}
	return t.rest(ctx, purpose{awaits: func(w work, _ aim) bool { return t.isWorthChecks(w) }, then: whenJudged, writes: true})
}

func (t *Tracker) isWorthChecks(w work) bool {
	return !t.isLoadsClock(w) && (!w.Load || !w.isRead() || w.Age.duration() < t.options.Settle)
}

// RestBeforeLeaving waits for what input has set off, such as a debounced save, which leaving the page would cut short.
func (t *Tracker) RestBeforeLeaving(ctx context.Context) error {
	awaits := func(w work, _ aim) bool { return !w.Load && !w.Earlier && w.Kind != "animation" }
	return t.rest(timeout.With(ctx, t.tabs.Options.StepTimeout), purpose{awaits: awaits, then: "when the flow left the page"})
}

// RestBeforeInput waits for the work of the action before. near is the input's target, or nil.
func (t *Tracker) RestBeforeInput(ctx context.Context, near Query, click bool) error {
	awaits := func(w work, target aim) bool {
		switch {
		case w.Kind == "script":
			return true
		case w.Earlier, t.isLoadsClock(w), w.Idle && target.New, w.Kind == "animation" && near != nil && !w.Around:
			return false
		case click && target.Transient:
			return w.Kind != "busy" && (w.CauseAge+w.Left).duration() < t.options.Settle
		case click && target.Bound && w.Load && w.isRead():
			return w.Age.duration() < t.horizon()
		}
		return true
	}
	return t.rest(ctx, purpose{awaits: awaits, then: "when the next action began", near: near})
}

// isLoadsClock tells a clock or an endless animation that the page started as it loaded, once it has had the settle time.
func (t *Tracker) isLoadsClock(w work) bool {
	ticks := w.Kind == "interval" || w.Repeats && w.Kind != "idle"
	return w.Load && ticks && (w.CauseAge+w.Left).duration() > t.options.Settle
}

func (t *Tracker) rest(ctx context.Context, p purpose) error {
	if p.then == whenJudged {
		if err := t.CatchUp(ctx); err != nil {
			return err
		}
	}
	return t.restAlone(ctx, p)
}

// restAlone takes no account of other users.
func (t *Tracker) restAlone(ctx context.Context, p purpose) error {
	if !t.tabs.HasPage() || t.rested && (!p.writes || len(t.networkWork(nil, 0, true)) == 0) {
		return t.tabs.Err()
	}
	t.reacted = true
	return t.await(ctx, p, surveyRequest{}, timeout.Left(ctx)+t.horizon()+t.options.Settle)
}

// await surveys the page until none of the purpose's work is under way and a frame has
// passed in which nothing happened. A page that keeps changing gets the settle time for that.
func (t *Tracker) await(ctx context.Context, p purpose, request surveyRequest, longest time.Duration) error {
	limit, stillBy := time.Now().Add(longest), time.Now().Add(t.options.Settle)
	for {
		request.Frame, request.Near, request.writes = true, p.near, p.writes
		page, err := t.survey(ctx, request)
		if err != nil {
			return err
		}
		changed := t.tabs.Journal.Changed()
		awaited, outlasted := t.sort(ctx, p, page)
		if len(awaited) > 0 {
			stillBy = time.Now().Add(t.options.Settle)
		}
		if len(awaited) == 0 && (!page.Active || time.Now().After(stillBy)) || time.Now().After(limit) {
			t.giveUp(p, slices.Concat(outlasted, awaited))
			t.rested = len(t.behind) == 0 && !page.Active && !slices.ContainsFunc(page.Work, func(w work) bool { return !t.isOverdue(ctx, w) || p.then == "" })
			t.NoteWidth(ctx, page.Excess)
			return nil
		}
		if request, err = t.pause(ctx, awaited, min(poll, time.Until(limit)), changed); err != nil {
			return err
		}
	}
}

// sort splits the purpose's work into what is still awaited and what has had its time.
func (t *Tracker) sort(ctx context.Context, p purpose, page report) (awaited, outlasted []work) {
	for _, w := range page.Work {
		switch {
		case !p.awaits(w, page.Aim):
		case t.isOverdue(ctx, w) || sources[w.Kind].wait == untilEnd && timeout.Left(ctx) == 0:
			outlasted = append(outlasted, w)
		default:
			awaited = append(awaited, w)
		}
	}
	return awaited, outlasted
}

// isOverdue says that work is too old for any step to wait for it again. That
// goes by its own age, so it excuses no other request to the same address.
func (t *Tracker) isOverdue(ctx context.Context, w work) bool {
	switch sources[w.Kind].wait {
	case untilEnd:
		return w.Age.duration() > max(t.tabs.Options.StepTimeout, timeout.Of(ctx))
	case forSettle:
		return w.Age.duration() > t.options.Settle
	}
	return false
}

// pause waits for what only Go can see end, and gives the next survey, in which the page waits for the rest.
func (t *Tracker) pause(ctx context.Context, awaited []work, longest time.Duration, changed <-chan struct{}) (surveyRequest, error) {
	var request surveyRequest
	var due, inPage time.Duration
	for _, w := range awaited {
		// What follows from such work is the action's, however long it takes.
		leadsOn := sources[w.Kind].wait == untilEnd || w.Kind == "timer" && !w.Repeats && !w.Load
		request.Extend = request.Extend || w.outside && !w.Earlier && leadsOn || w.Kind == "busy"
		switch w.Kind {
		case "script", "asset", "busy":
			due = longest
		case "animation", "reply", "task":
			due = max(due, w.Left.duration())
		default:
			request.Kinds = append(request.Kinds, w.Kind)
			inPage = longest
		}
	}
	if request.Max = toMilliseconds(inPage); inPage > 0 && !t.tabs.IsLeaving() {
		return request, nil
	}
	return request, t.tabs.Sleep(ctx, min(due, longest), changed)
}

func (t *Tracker) giveUp(p purpose, left []work) {
	for _, w := range left {
		if p.then != "" && sources[w.Kind].unended != "" {
			t.options.Warn(t.describe(w) + " " + p.then)
		}
	}
}

// warnOfLaterWork names a timer or a poll of the action that a claim did not wait for.
func (t *Tracker) warnOfLaterWork() {
	t.warnOfFarPoll()
	if length := t.last.FarTimer.duration(); length > 0 && t.horizon() >= horizon {
		t.options.Warn(fmt.Sprintf("a timer of %s, which an action had set, was not waited for; if the page reacts only then, raise settle above that", length))
	} else if poll := t.last.Poll; poll.URL != "" {
		t.options.Warn(fmt.Sprintf("the page was still repeating %s %s, which an action had begun, when it was judged; first assert what that ends with", poll.Method, t.tabs.Text.URL(poll.URL)))
	}
}
