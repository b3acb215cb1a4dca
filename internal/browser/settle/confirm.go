package settle

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/browser/timeout"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// provisional is a claim that was believed while its action's work was still under way.
type provisional struct {
	Claim
	number   int
	action   int
	at       time.Time
	document float64
	address  string
	refusals int

	awaits     address // the request that may overturn it, if it is a forecast
	atRest     bool    // nothing but the action's rounds was under way
	superseded bool    // a later step has asserted what came after it
}

// forecast is a claim about something that an answer may take away: an optimistic update, a cached copy or a placeholder.
type forecast struct {
	Claim   int
	Request address
	Doubted bool // an answer has come, and may have done that
}

type address struct{ Method, URL string }

func (t *Tracker) name(request address) string {
	return request.Method + " " + t.tabs.Text.URL(request.URL)
}

func (t *Tracker) forecastOf(number int) forecast {
	if i := slices.IndexFunc(t.last.Forecasts, func(f forecast) bool { return f.Claim == number }); i >= 0 {
		return t.last.Forecasts[i]
	}
	return forecast{}
}

func (t *Tracker) keep(claim Claim, number int, atRest bool) {
	t.provisional = append(t.provisional, provisional{
		Claim: claim, number: number, action: t.action, at: time.Now(), atRest: atRest,
		document: t.last.Document, address: t.tabs.URL(), refusals: t.last.Refusals.Count, awaits: t.forecastOf(number).Request,
	})
}

// keepProvisional believes a claim that has just held, unless a write was refused about the time of the look.
func (t *Tracker) keepProvisional(ctx context.Context, claim Claim, number int) (kept bool, err error) {
	if claim.StepID == "" {
		return true, nil
	}
	known := t.last.Refusals.Count
	page, err := t.survey(ctx, surveyRequest{})
	if err == nil && page.Refusals.Count > known && (claim.Look(ctx) != nil || claim.IsNew != nil && !claim.IsNew(ctx)) {
		return false, nil
	}
	t.keep(claim, number, false)
	return true, err
}

// noteHeld takes in a claim that has passed. If it had to wait, or is about what
// an answer has since brought, the flow knows the claims before it for a passing state.
func (t *Tracker) noteHeld(ctx context.Context, claim Claim, number int, waited bool) {
	if claim.Kind != Absent {
		t.held = append(t.held, claim)
	}
	isDoubted := func(f forecast) bool { return f.Doubted && f.Claim < number }
	if waited || claim.Kind == Present && claim.IsNew != nil && slices.ContainsFunc(t.last.Forecasts, isDoubted) && claim.IsNew(ctx) {
		for i, earlier := range t.provisional {
			t.provisional[i].superseded = earlier.number < number
		}
	}
}

// Lapse is an assertion that passed on what the page then took back.
type Lapse struct {
	StepID string
	Err    error
}

// Confirm waits for the work under which assertions passed, and judges them again if an
// answer may have overturned them. next is the target of the click or other input that follows, or nil.
func (t *Tracker) Confirm(ctx context.Context, next Query) ([]Lapse, error) {
	return t.confirm(ctx, next, false)
}

// ConfirmLast is Confirm where no step follows, so that a job which the action began can be seen to its end.
func (t *Tracker) ConfirmLast(ctx context.Context) ([]Lapse, error) { return t.confirm(ctx, nil, true) }

func (t *Tracker) confirm(ctx context.Context, next Query, last bool) (lapses []Lapse, err error) {
	if len(t.provisional) == 0 {
		return nil, nil
	}
	ctx = timeout.With(ctx, t.tabs.Options.StepTimeout)
	claims := t.provisional
	if err := t.rest(ctx, t.mayOverturn(next)); err != nil {
		return nil, err
	}
	if !t.last.Aim.Transient || t.rested { // otherwise its write is still to be answered
		t.provisional = nil
	}
	if lapses, err = t.judgeDoubted(ctx, claims, t.byAnswer); len(lapses) > 0 || err != nil {
		return lapses, err
	}
	ended, err := t.followRounds(ctx, claims, last)
	if ended && err == nil {
		lapses, err = t.judgeDoubted(ctx, claims, func(claim provisional) string { return t.byRounds(claim, last) })
	}
	if len(lapses) == 0 && slices.ContainsFunc(claims, func(claim provisional) bool { return claim.atRest || t.refusedSince(claim) != "" }) {
		t.warnOfLaterWork() // the page may try again, and only then give up
	}
	return lapses, err
}

// judgeDoubted looks again, at rest, at each claim for which doubt says what has happened since it held.
func (t *Tracker) judgeDoubted(ctx context.Context, claims []provisional, doubt func(provisional) string) (lapses []Lapse, err error) {
	for _, claim := range claims {
		until := doubt(claim)
		if until == "" {
			continue
		}
		t.provisional = nil
		if err := t.Rest(timeout.With(ctx, t.tabs.Options.StepTimeout)); err != nil {
			return lapses, err
		}
		if failure := t.judgeAgain(ctx, claim); failure != nil {
			failure.Message = fmt.Sprintf("it held only until %s: %v", until, failure)
			if claim.Kind == Present {
				failure.Message += "; to catch a passing state end the step with: immediately"
			}
			lapses = append(lapses, Lapse{claim.StepID, failure})
		}
	}
	return lapses, nil
}

// mayOverturn is the work that could. A read of the page's load may be a long poll, and gets only the horizon.
func (t *Tracker) mayOverturn(next Query) purpose {
	forecasts := slices.ContainsFunc(t.provisional, t.isForecast)
	return purpose{near: next, awaits: func(w work, target aim) bool {
		elsewhere := w.Kind == "animation" && next != nil && !w.Around
		loading := forecasts && !w.Earlier && w.isRead() && w.Age.duration() < t.horizon()
		return !target.Transient && (!w.Load || loading) && (!w.Earlier || !w.isRead()) && !elsewhere
	}}
}

func (t *Tracker) isForecast(claim provisional) bool {
	return claim.awaits.URL != "" && !claim.superseded && claim.action == t.action
}

var (
	signInPage  = regexp.MustCompile(`(?i)^[^?]*/(log|sign)[-_]?in\b`)
	aboutAccess = regexp.MustCompile(`(?i)(log|sign)[-_]?(in|out|off|up)|session|regist|password|account`)
)

// byAnswer is the doubt that an answer casts.
func (t *Tracker) byAnswer(claim provisional) string {
	if write := t.refusedSince(claim); write != "" && !claim.atRest {
		return write + " was refused"
	}
	return t.byForecast(claim)
}

func (t *Tracker) byForecast(claim provisional) string {
	request := claim.awaits
	path, _, _ := strings.Cut(t.tabs.Text.URL(request.URL), "?")
	switch {
	case !t.isForecast(claim):
	case t.forecastOf(claim.number).Doubted:
		return t.name(request) + " was answered"
	case request.Method != http.MethodGet && !aboutAccess.MatchString(path) && signInPage.MatchString(t.tabs.URL()) && !signInPage.MatchString(claim.address):
		return t.name(request) + " led to the sign-in page"
	}
	return ""
}

// judgeAgain gives a claim one more look. A negative stands if the page that the flow
// described with it has passed, as when a step saw "Running", or if what it looked in has gone.
func (t *Tracker) judgeAgain(ctx context.Context, claim provisional) *verdict.Failure {
	once := timeout.With(ctx, 0)
	failure, _ := errors.AsType[*verdict.Failure](t.Retry(once, func() error {
		err := claim.Look(once)
		if _, missed := errors.AsType[Miss](err); err != nil && claim.Kind == Absent &&
			(missed || slices.ContainsFunc(t.held, func(other Claim) bool { return other.Look(once) != nil })) {
			return nil
		}
		return err
	}))
	return failure
}

// refusedSince names a write that was refused after the claim had held, or gives "".
func (t *Tracker) refusedSince(claim provisional) string {
	if page := t.last; page.Document == claim.document && page.Refusals.Count > claim.refusals {
		return t.name(address{page.Refusals.Method, page.Refusals.URL})
	} else if page.Document == claim.document || claim.action != t.action {
		return ""
	}
	// The page has been replaced, as by a redirect to the sign-in form, and its count with it.
	refused := t.tabs.Journal.Since(t.firstEntry, flows.EvidenceHTTPError)
	if i := slices.IndexFunc(refused, func(e journal.Entry) bool {
		return e.Method != http.MethodGet && e.SinceAnswer() < time.Since(claim.at)
	}); i >= 0 {
		return t.name(address{refused[i].Method, refused[i].URL})
	}
	return ""
}
