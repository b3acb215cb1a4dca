package tabs

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/timeout"
)

// What the page's requests tell of where each tab is going. They come from the driver's goroutine.

// NavigationBegan notes a request for a tab's next document.
func (s *Set) NavigationBegan(request driver.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.tabOf(request.Frame().Page()); t != nil {
		if !t.isLeaving() || !request.IsRedirected() {
			t.leftAt = time.Now()
		}
		t.leaving, t.answer = request, 0
	}
}

// NavigationAnswered notes that request's status.
func (s *Set) NavigationAnswered(request driver.Request, status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.tabOf(request.Frame().Page()); t != nil && t.isLeaving() {
		t.answer = status
	} else if t != nil { // a pop-up's first request is older than its tab
		t.status = status
	}
}

// NavigationFailed notes that the request brought no document. Unless it was cancelled, the
// browser shows its error page. A fault is kept for NavigationFault.
func (s *Set) NavigationFailed(request driver.Request, cancelled bool, fault error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.tabOf(request.Frame().Page()); t != nil && t.leaving == request {
		t.leaving, t.arrivedAt, t.failed = driver.Request{}, time.Now(), t.failed || !cancelled
		if !cancelled {
			t.status = t.answer
		}
	}
	s.fault = cmp.Or(fault, s.fault)
}

func (s *Set) onNavigated(frame driver.Frame) {
	if !frame.Parent().IsZero() {
		return
	}
	s.mu.Lock()
	s.commits++
	t := s.tabOf(frame.Page())
	if t == nil || !t.isLeaving() || !t.leaving.IsAnswered() { // the old document only changed its address
		s.mu.Unlock()
		return
	}
	request := t.leaving
	t.leaving, t.arrivedAt, t.loading, t.failed = driver.Request{}, time.Now(), true, false
	t.status = t.answer
	s.mu.Unlock()
	for _, h := range s.hooks {
		if h.Commit != nil {
			h.Commit(t.Page, request)
		}
	}
}

// Commits grows whenever a tab goes to another address.
func (s *Set) Commits() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.commits
}

func (t tab) isLeaving() bool { return t.leaving != driver.Request{} }

// IsLeaving says whether the current tab is waiting for its next document.
func (s *Set) IsLeaving() bool { return s.read().isLeaving() }

func (s *Set) neverAnswered(request driver.Request) error {
	return s.tooSlow(s.Text.URL(request.URL()), s.Options.NavigationTimeout)
}

// NavigationFault gives, once, the error of a navigation that failed or was
// blocked. The browser's error page must not be judged in the app's place.
func (s *Set) NavigationFault() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	fault := s.fault
	s.fault = nil
	return fault
}

// AwaitNavigation waits until a navigation that the page began has brought a parsed document.
func (s *Set) AwaitNavigation(ctx context.Context) error {
	for t := s.read(); t.isLeaving(); t = s.read() {
		if time.Since(t.leftAt) > s.Options.NavigationTimeout {
			s.Abort(s.neverAnswered(t.leaving))
		}
		if err := s.Sleep(ctx, 5*time.Millisecond, nil); err != nil {
			return err
		}
	}
	if fault := s.NavigationFault(); fault != nil {
		return fault
	}
	s.mu.Lock()
	loading := s.current != nil && s.current.loading
	if loading {
		s.current.loading = false
	}
	s.mu.Unlock()
	if !loading {
		return nil
	}
	ctx = timeout.With(ctx, s.Options.NavigationTimeout)
	err := s.Do(ctx, func(tab Tab) error { return tab.AwaitParsed(ctx) })
	if errors.Is(err, driver.ErrTimeout) {
		return s.stopLoading(ctx, s.tooSlow(s.Text.URL(s.URL()), s.Options.NavigationTimeout))
	}
	return IgnoreClosed(driver.Cannot("wait for the page", err))
}
