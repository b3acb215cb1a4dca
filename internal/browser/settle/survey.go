package settle

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/browser/tabs"
	"github.com/verifyflow/verifyflow/internal/browser/timeout"
)

// surveyRequest has the page wait, up to Max, for its work of some kinds to end, and then for a frame and a timer tick.
type surveyRequest struct {
	Limits limits       `json:"limits"`
	Kinds  []string     `json:"kinds,omitempty"`
	Own    bool         `json:"own"` // only the last action's
	Max    milliseconds `json:"maxMS"`
	Frame  bool         `json:"frame"`
	Extend bool         `json:"extend"`         // the horizon starts anew, as after an answer
	Near   Query        `json:"near,omitempty"` // the target of the input that is waiting

	writes bool // as for networkWork
}

// Query is a locate.Query, which only the page reads.
type Query any

// report is what the page still has to do.
type report struct {
	Work      []work
	Requests  []string     // all that its scripts have open, as "METHOD url"
	Active    bool         // something happened during the frame
	Quiet     milliseconds `json:"quietMS"` // since work last ended, or the step's timeout
	Aim       aim
	FarTimer  milliseconds `json:"farTimerMS"` // the length of one that is beyond the horizon
	Idle      milliseconds `json:"idleMS"`     // since the action's last work ended, of whatever length
	Reacted   bool         // it has shown something new since the action
	Load      bool         // it has had no input since it loaded
	History   bool         // it has something to recall
	Document  float64      // tells one from another
	Refusals  refusals
	Poll      repetition
	Rounds    rounds
	Forecasts []forecast
	Excess    int
}

// aim is what matters of a click's target to how long the click waits.
type aim struct {
	Bound     bool // it has a handler of its own
	New       bool // the last action put it up
	Transient bool // it may be of use only until the last action's work ends
}

// repetition is a request that the action has sent again and again, and may yet send after the horizon.
type repetition struct {
	Method, URL string
	Refused     bool // a write of the action was
}

// refusals counts the writes that were refused in a document, and names the last.
type refusals struct {
	Count       int
	Method, URL string
}

// maxFrames is how many frames of a page are asked about their work.
const maxFrames = 8

// survey asks the page, its frames and the journal what is under way.
func (t *Tracker) survey(ctx context.Context, request surveyRequest) (report, error) {
	if err := t.tabs.AwaitNavigation(ctx); err != nil {
		return report{}, err
	}
	began, asOf, open := time.Now(), t.tabs.Journal.Seq(), t.tabs.Journal.UnderWay()
	request.Limits = t.limits()
	page, err := tabs.Invoke[report](ctx, t.tabs, tabs.Main, "survey", request)
	if err != nil {
		return page, err
	}
	tab, err := t.tabs.Current(ctx)
	if err != nil {
		return page, err
	}
	for i, frame := range tab.Frames() {
		if i >= maxFrames && frame != t.actedIn {
			continue
		}
		// A frame that is out of sight draws seldom, and a sandboxed one may have no timers.
		inner, err := tabs.Invoke[report](ctx, t.tabs, frame, "survey", surveyRequest{Limits: request.Limits, Frame: request.Frame && frame == t.actedIn})
		if err != nil { // it has gone, or is between documents
			page.Reacted = true
			continue
		}
		if frame == t.actedIn {
			page.Active, page.Reacted = page.Active || inner.Active, inner.Reacted
		}
		// Work that ended after the page was asked may have sent it a message.
		page.Active = page.Active || inner.Quiet.duration() < time.Since(began)
		for i, w := range inner.Work {
			inner.Work[i].outside = true
			// A frame that has only just loaded cannot tell what its parent asks of it from its own loading.
			inner.Work[i].Load = w.Load && (page.Load || w.Repeats || w.Age.duration() > time.Since(t.inputAt))
		}
		page.Work, page.Requests = append(page.Work, inner.Work...), append(page.Requests, inner.Requests...)
		page.Forecasts, page.Rounds = append(page.Forecasts, inner.Forecasts...), cmp.Or(page.Rounds, inner.Rounds)
		page.History = page.History || inner.History
		if inner.Refusals.Count > 0 {
			page.Refusals = refusals{page.Refusals.Count + inner.Refusals.Count, inner.Refusals.Method, inner.Refusals.URL}
		}
	}
	page.Work = append(page.Work, t.networkWork(page.Requests, asOf, request.writes)...)
	page.Active = page.Active || t.tabs.IsLeaving() || t.hasArrived(open, len(tab.Frames()) > 0)
	t.last = page
	return page, cmp.Or(t.tabs.Err(), t.tabs.NavigationFault())
}

// hasArrived says whether one of the requests that were open has ended where the main
// frame does not see it, so that the page may have answered just before it reacts.
func (t *Tracker) hasArrived(open []journal.Entry, hasFrames bool) bool {
	still := t.tabs.Journal.UnderWay()
	return slices.ContainsFunc(open, func(e journal.Entry) bool {
		unseen := e.Level == "script" || hasFrames && e.Seq > t.firstEntry
		return unseen && !slices.ContainsFunc(still, func(other journal.Entry) bool { return other.Seq == e.Seq })
	})
}

// BusySince says whether the page had any work outstanding at some time since
// then, however far off its end, so that waiting longer might have shown something else.
func (t *Tracker) BusySince(ctx context.Context, then time.Time) bool {
	outstanding := func(e journal.Entry) bool { return !e.Answered || e.SinceAnswer() < time.Since(then) }
	if slices.ContainsFunc(t.tabs.Journal.Since(0, journal.RequestKinds...), outstanding) {
		return true
	}
	if !t.tabs.HasPage() {
		return false
	}
	page, err := t.survey(timeout.With(ctx, t.tabs.Options.StepTimeout), surveyRequest{})
	return err != nil || len(page.Work) > 0 || page.Idle.duration() < time.Since(then)
}
