package settle

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/tabs"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// Kind says what a claim's holding is worth while the page still has work to do.
type Kind int

// The kinds.
const (
	// Present is about what the page has. It is believed at once if it was not so
	// before the action, and otherwise only if it still holds at rest.
	Present Kind = iota
	// Absent holds whenever nothing has happened yet, so it is believed only at rest.
	Absent
	// Happened is about an event since the action began, and is believed at once.
	Happened
)

// Unless gives Absent for a negated step, and otherwise the kind itself.
func (k Kind) Unless(negated bool) Kind {
	if negated {
		return Absent
	}
	return k
}

// Claim is an assertion's one question.
type Claim struct {
	Kind Kind
	// Look returns nil if the claim holds now. Its errors are for Retry.
	Look func(context.Context) error
	// IsNew is asked, straight after a look that held, whether that was not so before the
	// action. If it is nil, a claim is new only once a look has seen it fail.
	IsNew func(context.Context) bool
	// StepID, if set, has the claim judged again should a later answer overturn it.
	StepID string
}

// Expect looks until a claim holds at a time when that can be believed, or the step's time is up.
func (t *Tracker) Expect(ctx context.Context, claim Claim) error {
	var fatal error
	failed, lapsed := false, false
	t.claims++
	number := t.claims
	err := t.Retry(ctx, func() error {
		err := claim.Look(ctx)
		if failed = failed || err != nil; err != nil || claim.Kind == Happened {
			return err
		}
		if !t.rested && claim.Kind == Present && (claim.IsNew == nil && failed || claim.IsNew != nil && claim.IsNew(ctx)) {
			var kept bool
			if kept, fatal = t.keepProvisional(ctx, claim, number); kept || fatal != nil {
				return nil
			}
		}
		if !t.rested {
			rest := map[Kind]func(context.Context) error{Present: t.restForOld, Absent: t.Rest}[claim.Kind]
			if fatal = rest(ctx); fatal != nil {
				return nil
			}
			err = claim.Look(ctx)
			lapsed = lapsed || err != nil
		}
		if err == nil && t.last.Rounds != "" && claim.StepID != "" {
			fatal = t.keepForRounds(ctx, claim, number)
		} else if err == nil && (claim.Kind == Absent || !t.last.Reacted || t.last.Poll.Refused) {
			t.warnOfLaterWork()
		}
		return err
	})
	if err == nil && fatal == nil {
		t.noteHeld(ctx, claim, number, failed)
	}
	if failure, ok := errors.AsType[*verdict.Failure](err); ok && lapsed {
		failure.Message, failure.Lapsed = failure.Error()+"; it held only until the page had finished reacting", true
		if claim.Kind == Present { // a negative that looks at once could hardly fail
			failure.Message += ", so to catch a passing state end the step with: immediately"
		}
	}
	return cmp.Or(fatal, err)
}

// Subject is what a claim about an element has found.
type Subject struct {
	Query     Query  `json:"query"`
	Words     string `json:"words,omitempty"`     // the text or name that it claims, or the attribute's
	State     string `json:"state,omitempty"`     // or a state: value, checked, focused and so on
	Attribute string `json:"attribute,omitempty"` // or an attribute
}

// IsNew says whether the subject, as it is now in a frame, was not so before the action. Where it cannot tell, it says no.
func (t *Tracker) IsNew(ctx context.Context, in driver.Frame, subject Subject) bool {
	answer, err := tabs.Invoke[struct {
		IsNew bool
		Words *string // in a document that the action loaded
	}](ctx, t.tabs, in, "isNew", struct {
		Subject Subject      `json:"subject"`
		Action  int          `json:"action"`
		Claim   int          `json:"claim"`
		Since   milliseconds `json:"sinceMS"`
	}{subject, t.action, t.claims, toMilliseconds(time.Since(t.beganAt))})
	switch {
	case err != nil:
		return false
	case answer.Words != nil: // the page before is compared here, so that no page is told another's text
		return t.before.URL == "" || t.before.Text != nil && !t.before.Partial && !strings.Contains(squeeze(*t.before.Text), squeeze(*answer.Words))
	case answer.IsNew && subject.Words != "" && t.last.Refusals.Count > 0:
		return !t.recallIn(ctx, in, flows.Text(subject.Words), Span{}).Optimistic
	}
	return answer.IsNew
}

func squeeze(text string) string { return strings.ToUpper(strings.Join(strings.Fields(text), "")) }
