package stepdef

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/settle"
	"github.com/verifyflow/verifyflow/internal/browser/timeout"
	"github.com/verifyflow/verifyflow/internal/syntax/diag"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// notes are what a project's step reports other than by returning.
type notes struct {
	mu       sync.Mutex
	failures []error
	pageOf   *browser.Window // whose page it was last handed
}

func (n *notes) add(err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.failures = append(n.failures, err)
}

func (n *notes) take() []error {
	n.mu.Lock()
	defer n.mu.Unlock()
	failures := n.failures
	n.failures = nil
	return failures
}

type sessionKey struct{}

// FromContext gives the session of the step that was handed ctx, or nil.
func FromContext(ctx context.Context) *Session {
	s, _ := ctx.Value(sessionKey{}).(*Session)
	return s
}

// stepContext is a step's own context, which also finds the values that earlier steps handed on.
type stepContext struct {
	context.Context
	earlier context.Context
}

func (c stepContext) Value(key any) any {
	if value := c.Context.Value(key); value != nil || c.earlier == nil {
		return value
	}
	return c.earlier.Value(key)
}

func (s *Session) runOwn() error {
	own := s.bound.Own
	step, err := s.fillIn(s.bound.Step)
	args := slices.Clone(s.bound.args)
	for i := range args {
		var rawErr, textErr error
		args[i].Text, textErr = interpolate(args[i].Text, s.valueOf)
		args[i].Raw, rawErr = interpolate(args[i].Raw, func(name string) (string, error) {
			value, err := s.valueOf(name)
			return strings.ReplaceAll(value, `"`, `\"`), err
		})
		err = cmp.Or(err, textErr, rawErr)
	}
	if err != nil {
		return &verdict.Unjudged{Message: err.Error()}
	}
	if step.Secret {
		s.state.concealStep(Bound{args: args}, step)
	}
	call := func() error {
		return s.guard(func() error {
			values, err := own.call.arguments(s, args, step)
			if err != nil {
				return &verdict.Unjudged{Message: err.Error()}
			}
			return s.absorb(own.call.value.Call(values))
		})
	}
	tracker := s.Window().Settle
	if s.bound.Kind != Assertion {
		if err := tracker.Announce(s.ctx); err != nil { // it may change the app without a page
			return err
		}
		defer func() { s.Window().Settle.Disturb() }()
		return call()
	}
	if !own.Assertion || own.Once { // it may have effects, so it is called once
		if !step.Immediately && !tracker.HasChanged() {
			if err := tracker.Rest(s.ctx); err != nil {
				return err
			}
		}
		defer s.disturbIfShared()
		return call()
	}
	defer s.disturbIfShared()
	before, failed := s.state.assertionsSoFar(), false
	look := func() error {
		err := call()
		failed = failed || err != nil
		return err
	}
	// Assertions inside it have done their own waiting.
	return s.ExpectNew(Present, look, func() bool { return failed || s.state.assertionsSoFar() != before })
}

// disturbIfShared allows for input that the step may have sent through the page.
func (s *Session) disturbIfShared() {
	if tracker := s.Window().Settle; tracker.IsShared() {
		tracker.Disturb()
	}
}

// absorb takes in what a step function returned: an error, a context for later steps, or phrases to run.
func (s *Session) absorb(results []reflect.Value) (err error) {
	for _, result := range results {
		switch {
		case result.IsZero():
		case result.Type() == errorType:
			err = result.Interface().(error)
		case result.Type() == contextType:
			s.state.mu.Lock()
			s.state.values = context.WithoutCancel(result.Interface().(context.Context))
			s.state.mu.Unlock()
		default:
			for _, phrase := range result.Convert(phrasesType).Interface().([]string) {
				if err := s.Do(flows.Step{Phrase: phrase}); err != nil {
					return err
				}
			}
		}
	}
	return err
}

// abandonAfter is how long a project's step gets to notice that its context has ended.
const abandonAfter = 500 * time.Millisecond

// guard runs a project's code on a goroutine of its own, so that a panic, a
// FailNow or a call that never returns ends the step and nothing else.
func (s *Session) guard(run func() error) error {
	outer := s.ctx
	ctx, cancel := context.WithCancelCause(outer)
	defer cancel(nil)
	if limit := s.ownLimit(); limit > 0 {
		timer := time.AfterFunc(limit, func() { cancel(verdict.Failf("the step did not end within %s", limit)) })
		defer timer.Stop()
	}
	s.state.mu.Lock()
	s.ctx = context.WithValue(stepContext{ctx, s.state.values}, sessionKey{}, s)
	s.state.mu.Unlock()

	defer s.state.Borrower.Run()()
	ended, life := make(chan error, 1), s.Window().Tabs.Life()
	go func() {
		var err error
		returned := false
		defer func() {
			if cause := recover(); cause != nil {
				err = verdict.Errorf("the step panicked: %v\n%s", cause, panicSite(debug.Stack()))
			} else if !returned && !s.notes.stopped() {
				err = verdict.Failf("the step stopped without a result; give require the session, not a *testing.T")
			}
			ended <- err
		}()
		err = run()
		returned = true
	}()

	select {
	case err := <-ended:
		if s.ctx = outer; s.notes.pageOf != nil && outer.Err() == nil {
			s.notes.pageOf.Tabs.ForgetBlank(outer)
		}
		return s.outcome(err, context.Cause(ctx))
	case <-ctx.Done():
	case <-life.Done():
		cancel(context.Cause(life))
	}
	select {
	case <-ended: // whatever it says now, the interruption is the cause
	case <-time.After(abandonAfter):
		// It may still be using the page, so nothing else can.
		for _, w := range s.state.Windows() {
			w.Tabs.Abort(context.Cause(ctx))
		}
	}
	return context.Cause(ctx)
}

// ownLimit is how long a project's action may take in all, if it was given a timeout. Otherwise only the flow's limit holds.
func (s *Session) ownLimit() time.Duration {
	if s.bound.Own == nil || s.bound.Step.TimeoutMS == 0 && s.bound.Own.TimeoutMS == 0 || s.turn.Hurry {
		return 0
	}
	// The steps inside it have the same timeout, and explain themselves better.
	return s.timeout() + 2*time.Second
}

func (n *notes) stopped() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return len(n.failures) > 0
}

// outcome weighs what a step returned with what it reported.
func (s *Session) outcome(returned, interrupted error) error {
	failures := s.notes.take()
	if returned != nil && !slices.ContainsFunc(failures, func(noted error) bool { return errors.Is(returned, noted) }) {
		failures = append(failures, returned)
	}
	switch {
	case len(failures) == 0:
		return nil
	case s.Window().Err() != nil && errors.Is(returned, driver.ErrClosed):
		return s.Window().Err()
	case interrupted != nil:
		return interrupted
	case returned != nil && len(failures) == 1 && errors.Is(returned, failures[0]):
		return returned
	}
	return errors.Join(failures...)
}

// panicSite keeps the frames of a stack between the panic and our own machinery.
func panicSite(stack []byte) string {
	text := string(stack)
	if at := strings.LastIndex(text, "\npanic("); at >= 0 {
		lines := strings.SplitN(text[at+1:], "\n", 3)
		text = lines[len(lines)-1]
	}
	text, _, _ = strings.Cut(text, "\nreflect.Value.call")
	return strings.TrimSpace(text)
}

// Fail notes a failure, and lets the step go on.
func (s *Session) Fail(message string) { s.notes.add(verdict.Failf("%s", message)) }

// Stop ends the step at once as failed. Call it on the step's goroutine.
func (s *Session) Stop() {
	if !s.notes.stopped() {
		s.Fail("the step called FailNow")
	}
	runtime.Goexit()
}

// Page hands the current tab to a project's step, which ends if there can be none.
// Nothing is known of what the step will do with it, so the page first comes to rest.
func (s *Session) Page() driver.Page {
	tab, err := s.Window().Tabs.Current(s.ctx)
	s.notes.mu.Lock()
	first := s.notes.pageOf != s.Window()
	s.notes.pageOf = s.Window()
	s.notes.mu.Unlock()
	if err == nil && first {
		err = s.sharePage()
	}
	if err != nil {
		s.notes.add(err)
		runtime.Goexit()
	}
	return tab.Page
}

func (s *Session) sharePage() error {
	w := s.Window()
	w.Settle.Share()
	w.Tabs.Lend(&s.state.Borrower)
	ctx := timeout.With(s.ctx, s.timeout())
	if s.bound.Step.Immediately {
		ctx = settle.Immediately(ctx)
	}
	switch {
	case s.bound.Kind == Action:
		defer w.Tabs.MarkVisited()
		if err := w.Settle.Announce(ctx); err != nil {
			return err
		}
		w.Settle.BeginAction(s.turn.ID)
		return w.Settle.Begin(ctx)
	case s.bound.Step.Immediately:
		return nil
	}
	return w.Settle.Rest(ctx)
}

// Try is Do for steps whose failure is the caller's to weigh.
func (s *Session) Try(steps ...flows.Step) error {
	trial := *s
	trial.notes, trial.turn.trial = &notes{}, true
	_ = trial.Do(steps...) // every failure is in its notes
	return errors.Join(trial.notes.take()...)
}

// Do runs steps as a part of this one, up to the first that fails, which fails this one too.
func (s *Session) Do(steps ...flows.Step) error {
	var bound []Bound
	var problems diag.List
	if s.turn.depth >= maxNesting {
		problems.Addf(flows.Position{}, "steps are nested more than %d deep; does one use itself?", maxNesting)
	}
	for _, step := range steps {
		if s.bound.Own != nil {
			step.TimeoutMS = cmp.Or(step.TimeoutMS, s.bound.Step.TimeoutMS, s.bound.Own.TimeoutMS)
		}
		expanded, err := s.state.Vocabulary.Expand(step, MaxSteps)
		problems.Add(step.Source, err)
		bound = append(bound, expanded...)
	}
	if err := problems.Err(); err != nil {
		err = &verdict.Unjudged{Message: err.Error()}
		s.notes.add(err)
		return err
	}
	for _, step := range bound {
		s.state.LearnSecrets(step)
	}
	s.disturbIfShared()
	for _, step := range bound {
		step.Step.Immediately = step.Step.Immediately || s.bound.Step.Immediately && step.Kind == Assertion
		err := s.doOne(step)
		if err == nil {
			continue
		}
		err = fmt.Errorf("%s: %s\n%w", ShortPosition(step.Step.Source), cmp.Or(step.Written, step.Text()), err)
		s.notes.add(err) // it counts even if the caller drops it
		if status := verdict.StatusOf(err); status != flows.Skipped && (!step.Step.Soft || status != flows.Failed) {
			return err
		}
	}
	return nil
}

// doOne runs a step within this one, unless an earlier one has to be taken back.
func (s *Session) doOne(step Bound) error {
	lapses, err := s.state.Confirm(s.ctx, &step, false)
	if len(lapses) > 0 {
		return fmt.Errorf("the assertion before it no longer holds: %w", lapses[0].Err)
	} else if err != nil {
		return err
	}
	turn := s.turn
	turn.depth++
	return s.state.execute(s.ctx, step, turn, s.secrets)
}

// ShortPosition gives a position's file relative to the working folder, if it lies below that.
func ShortPosition(at flows.Position) flows.Position {
	if filepath.IsAbs(at.File) {
		if short, err := filepath.Rel(workingDir(), at.File); err == nil && filepath.IsLocal(short) {
			at.File = short
		}
	}
	at.File = filepath.ToSlash(at.File)
	return at
}

var workingDir = sync.OnceValue(func() string {
	dir, _ := os.Getwd() // without one, paths stay whole
	return dir
})
