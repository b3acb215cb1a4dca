package stepdef

import (
	"context"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/locate"
	"github.com/verifyflow/verifyflow/internal/browser/settle"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// Claim says what an assertion's holding is worth while the page still has work to do.
type Claim = settle.Kind

// The claims, as package settle has them.
const (
	Present  = settle.Present
	Absent   = settle.Absent
	Happened = settle.Happened
)

// Expect calls look until it returns nil at a time when that can be believed, or the step's time is up.
func (s *Session) Expect(kind Claim, look func() error) error { return s.ExpectNew(kind, look, nil) }

// ExpectNew is Expect for a step that can tell, after a look that held, whether that was not so before the action.
func (s *Session) ExpectNew(kind Claim, look func() error, isNew func() bool) error {
	s.negative = s.negative || kind == Absent
	claim := settle.Claim{Kind: kind, Look: func(ctx context.Context) error {
		s.ctx = ctx // it may be judged again after the step has ended
		return look()
	}}
	if s.bound.Step.Immediately {
		claim.Kind = Happened
	}
	if isNew != nil {
		claim.IsNew = func(context.Context) bool { return isNew() }
	}
	if s.bound.Kind == Assertion && !s.turn.trial && !s.turn.hook {
		claim.StepID = s.turn.ID
	}
	return s.Window().Settle.Expect(s.ctx, claim)
}

// Confirm judges again the assertions that passed on what the page may take back, before
// the next step acts, or with nil at the end of the steps. last says that no more will follow.
func (st *State) Confirm(ctx context.Context, next *Bound, last bool) ([]settle.Lapse, error) {
	switch {
	case last:
		return st.Window.Settle.ConfirmLast(ctx)
	case next == nil || next.Traits().SwitchesUser:
	case next.Kind != Action || next.Step.Immediately:
		return nil, nil
	case next.Step.Target != nil:
		return st.Window.Settle.Confirm(ctx, locate.Query{Target: *next.Step.Target, Search: locate.Search{Single: true}})
	}
	return st.Window.Settle.Confirm(ctx, nil)
}

// assertions counts those that have run, apart from those that could not have failed.
type assertions struct {
	counted, vacuous int
	errorPage        string // on which the last vacuous one was judged
}

// NoteAssertion records that an assertion has run.
func (st *State) NoteAssertion() { st.noteAssertion("") }

func (st *State) noteAssertion(errorPage string) {
	st.mu.Lock()
	defer st.mu.Unlock()
	if errorPage == "" {
		st.assertions.counted++
	} else {
		st.assertions.vacuous++
		st.assertions.errorPage = errorPage
	}
}

func (st *State) assertionsSoFar() assertions {
	st.mu.Lock()
	defer st.mu.Unlock()
	return st.assertions
}

// count records an assertion that has ended, unless it is no part of what the flow
// verifies. before is the count as it began, since the steps inside it speak for it.
func (s *Session) count(before assertions, err error) {
	if s.bound.Kind != Assertion || verdict.StatusOf(err) == flows.Skipped || s.turn.hook || s.turn.trial && err != nil {
		return
	}
	switch now := s.state.assertionsSoFar(); {
	case s.negative:
		s.state.noteAssertion(s.Window().Tabs.ErrorPage())
	case now.vacuous == before.vacuous:
		s.state.NoteAssertion()
	}
}

// Unverified says why the flow has verified nothing, or is "" if it has.
func (st *State) Unverified() string {
	switch so := st.assertionsSoFar(); {
	case so.counted > 0:
		return ""
	case so.vacuous > 0:
		return "the only assertions are negatives, judged on " + so.errorPage + `, where they could not fail; check the address, or add one that shows the page is the right one, such as: Then I see "…"`
	}
	return `no assertion ran, so nothing was verified; add a step such as: Then I see "…"`
}
