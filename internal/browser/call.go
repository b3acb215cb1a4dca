package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/verifyflow/verifyflow/internal/verdict"
)

// grace is how long past a step's timeout a call may take before the page counts as stuck.
const grace = 3 * time.Second

// Patience is how long a step keeps trying. It is softer than a context's
// deadline: the look that is under way when it runs out is finished.
type Patience struct {
	Timeout time.Duration
	Until   time.Time
}

type patienceKey struct{}

// WithPatience gives calls made with the context that long to succeed.
func WithPatience(ctx context.Context, timeout time.Duration) context.Context {
	return context.WithValue(ctx, patienceKey{}, Patience{Timeout: timeout, Until: time.Now().Add(timeout)})
}

// PatienceOf gives the context's patience, or none.
func PatienceOf(ctx context.Context) Patience {
	patience, _ := ctx.Value(patienceKey{}).(Patience)
	return patience
}

// Left is the time that remains, which is never negative.
func (p Patience) Left() time.Duration { return max(time.Until(p.Until), 0) }

// TimeoutMS is the timeout to hand to Playwright, for which 0 would mean "for ever".
func TimeoutMS(ctx context.Context) *float64 {
	return new(float64(max(PatienceOf(ctx).Left(), time.Second).Milliseconds()))
}

// await runs fn and stops waiting for it when ctx ends. A panic becomes an error.
func await[T any](ctx context.Context, fn func() (T, error)) (T, error) {
	type reply struct {
		value T
		err   error
	}
	replies := make(chan reply, 1)
	go func() {
		var r reply
		defer func() {
			if cause := recover(); cause != nil {
				r.err = verdict.Errorf("the browser driver failed: %v", cause)
			}
			replies <- r
		}()
		r.value, r.err = fn()
	}()
	select {
	case r := <-replies:
		return r.value, r.err
	case <-ctx.Done():
		var zero T
		return zero, context.Cause(ctx)
	}
}

func within[T any](limit time.Duration, fn func() (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	return await(ctx, fn)
}

// errTabClosed is what a call gives when its tab closed itself meanwhile.
var errTabClosed = verdict.Failf("the browser tab closed")

// Call runs fn, which talks to the browser, under the window's deadline. fn may
// be left running, so it must hand over its results only by returning them. If
// the page does not answer in time the window ends, which frees fn.
func Call[T any](ctx context.Context, w *Window, fn func(page playwright.Page) (T, error)) (T, error) {
	var zero T
	t, err := w.tab(ctx)
	if err != nil {
		return zero, err
	}
	bounded, release := w.bound(ctx, t)
	value, err := await(bounded, func() (T, error) { return fn(t.page) })
	release()
	if errors.Is(err, playwright.ErrTimeout) {
		w.CheckAlive(ctx)
	}
	switch {
	case w.Err() != nil: // a closed context answers some calls with made-up values
		return zero, w.Err()
	case err == nil || !isDisconnection(err):
		return value, err
	case w.isClosed(t):
		return zero, errTabClosed
	}
	if mentions(err, "crashed") {
		w.end(verdict.Errorf("the browser tab crashed"))
	}
	w.end(errBrowserStopped)
	return zero, w.Err()
}

// CheckAlive ends the window if its page no longer runs scripts. Playwright
// reports that as a plain timeout, after which each call would wait out its own.
func (w *Window) CheckAlive(ctx context.Context) {
	if !w.IsOpen() || w.isLeaving() {
		return
	}
	page, err := w.Page(ctx)
	if err != nil {
		return
	}
	bounded, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	_, err = await(bounded, func() (any, error) { return page.Evaluate("0") })
	if isDeadline(err) && ctx.Err() == nil && !w.isLeaving() {
		w.end(w.whyStuck(grace))
	}
}

// Do is Call for a function with no result.
func (w *Window) Do(ctx context.Context, fn func(page playwright.Page) error) error {
	_, err := Call(ctx, w, func(page playwright.Page) (struct{}, error) { return struct{}{}, fn(page) })
	return err
}

var errBrowserStopped = verdict.Errorf("the browser stopped: it or its driver crashed, was killed or lost its connection")

// bound derives the context of one call, and ends the window if the call outlasts it.
func (w *Window) bound(ctx context.Context, t *tab) (context.Context, func()) {
	bounded, cancel := context.WithCancelCause(ctx)
	unlink := context.AfterFunc(w.life, func() { cancel(w.Err()) })
	began := time.Now()
	var watch func()
	watch = func() {
		// A page answers nothing while it waits for the next one.
		url, since, ended := w.navigation(t)
		switch {
		case bounded.Err() != nil:
		case url != "" && time.Since(since) < w.options.NavigationTimeout, url == "" && time.Since(ended) < grace:
			time.AfterFunc(100*time.Millisecond, watch)
		case url != "":
			w.end(w.neverAnswered(url))
		default:
			w.end(w.whyStuck(time.Since(began)))
		}
	}
	timer := time.AfterFunc(max(PatienceOf(ctx).Left(), time.Second)+grace, watch)
	return bounded, func() {
		timer.Stop()
		unlink()
		cancel(nil)
	}
}

func isDeadline(err error) bool { return errors.Is(err, context.DeadlineExceeded) }

func isDisconnection(err error) bool {
	return errors.Is(err, playwright.ErrTargetClosed) ||
		mentions(err, "Connection closed", "could not send message", "has been closed", "Target crashed", "Page crashed")
}

// isNavigation tells that a call failed only because its document went away.
func isNavigation(err error) bool {
	return mentions(err, "Execution context was destroyed", "Cannot find context", "was detached", "has been detached",
		"navigated or closed", "no such frame", "navigation", "Promise was collected", "Unable to adopt")
}

func mentions(err error, texts ...string) bool {
	if err == nil {
		return false
	}
	if _, ours := errors.AsType[*verdict.Unjudged](err); ours {
		return false
	}
	if _, ours := errors.AsType[*verdict.Failure](err); ours {
		return false
	}
	line := Reason(err)
	for _, text := range texts {
		if strings.Contains(line, text) {
			return true
		}
	}
	return false
}

// Reason is a Playwright error without its prefixes and call log.
func Reason(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	for _, prefix := range []string{"playwright: ", "timeout: ", "Error: "} {
		line = strings.TrimPrefix(line, prefix)
	}
	return line
}

// unjudged marks an error of the machinery, leaving those that already carry a verdict.
func unjudged(err error, doing string) error {
	if _, failed := errors.AsType[*verdict.Failure](err); failed || err == nil {
		return err
	}
	if _, marked := errors.AsType[*verdict.Unjudged](err); marked {
		return err
	}
	if isDeadline(err) {
		return verdict.Errorf("cannot %s: the browser did not answer in time", doing)
	}
	return &verdict.Unjudged{Message: fmt.Sprintf("cannot %s: %s", doing, Reason(err))}
}

// sleep waits for d, or less if wake fires or the step or the window ends.
func (w *Window) sleep(ctx context.Context, d time.Duration, wake <-chan struct{}) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-wake:
	case <-w.life.Done():
		return w.Err()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	return nil
}
