package settle

import (
	"context"
	"slices"
	"time"

	"github.com/verifyflow/verifyflow/internal/browser/timeout"
)

// rounds says that the last action goes on sending a request, with pauses that rest does not
// wait for: "retry" for a write that was refused, or "job" for a poll of unfinished work.
type rounds string

const retry rounds = "retry"

// keepForRounds has a claim that held at rest judged again when the rounds have ended. It
// is not held up now, since the steps after it may be about the time in between.
func (t *Tracker) keepForRounds(ctx context.Context, claim Claim, number int) (err error) {
	if t.last.Rounds == retry && claim.Kind == Present && claim.IsNew != nil && t.forecastOf(number).Claim == 0 {
		claim.IsNew(ctx) // which has the page watch it
		_, err = t.survey(ctx, surveyRequest{})
	}
	t.keep(claim, number, true)
	return err
}

// followRounds waits for the rounds to end, if one of the claims depends on that, and says whether
// they did. An optimistic update gets twice the step's timeout, since three retries with the usual back-off take 7 s.
func (t *Tracker) followRounds(ctx context.Context, claims []provisional, last bool) (ended bool, err error) {
	longest := t.tabs.Options.StepTimeout
	switch {
	case t.last.Rounds == retry && !t.last.Aim.Transient && slices.ContainsFunc(claims, t.isForecast):
		longest *= 2
	case t.last.Rounds == "" || !last || !slices.ContainsFunc(claims, t.isEarlyNegative):
		return false, nil
	}
	for limit := time.Now().Add(longest); t.last.Rounds != ""; {
		if time.Now().After(limit) {
			return false, nil
		}
		if err := t.tabs.Sleep(ctx, poll, nil); err != nil {
			return false, err
		}
		if _, err := t.survey(timeout.With(ctx, longest), surveyRequest{Frame: true}); err != nil {
			return false, err
		}
	}
	t.rested = false // what the last answer has set off is the action's
	return true, t.await(timeout.With(ctx, longest), purpose{awaits: func(w work, _ aim) bool { return !w.Load }}, surveyRequest{Extend: true}, t.horizon())
}

func (t *Tracker) isEarlyNegative(claim provisional) bool {
	return claim.Kind == Absent && !claim.superseded && claim.action == t.action
}

// byRounds is the doubt that the end of the rounds casts.
func (t *Tracker) byRounds(claim provisional, last bool) string {
	if last && t.isEarlyNegative(claim) {
		return "the page had stopped polling or retrying"
	}
	return t.byForecast(claim)
}
