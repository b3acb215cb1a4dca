package tabs

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// Tab is a page with its browser context.
type Tab struct {
	driver.Page
	Context *driver.Context
}

// tab is what is known of a Tab. Playwright's own flags are not safe to read while
// events arrive, so the set keeps these under its lock.
type tab struct {
	Tab
	closed   bool
	viewport flows.Viewport
	status   int  // of the document
	entered  bool // it has been the current tab
	visited  bool // it has shown more than the blank page that a flow starts on

	failed bool // it shows the browser's own error page

	leaving   driver.Request // the navigation that has not committed yet
	answer    int            // its status, once it has one
	leftAt    time.Time      // when that began
	arrivedAt time.Time      // when the last one ended
	loading   bool           // nobody has waited for the new document yet

	frameElements map[driver.Frame]driver.Element // the driving goroutine's
}

// adopt notes a page, once, and makes it current if it is the only one.
func (s *Set) adopt(opened Tab) {
	s.mu.Lock()
	if s.tabOf(opened.Page) != nil || opened.Context != s.context {
		s.mu.Unlock()
		return
	}
	t := &tab{Tab: opened, viewport: s.Options.Viewport, visited: len(s.tabs) > 0, loading: len(s.tabs) > 0, frameElements: map[driver.Frame]driver.Element{}}
	s.tabs = append(s.tabs, t)
	if s.current == nil {
		s.current, s.used, t.entered = t, true, true
	}
	s.mu.Unlock()
	opened.Context.OnCrash(opened.Page, func() { s.Abort(errCrashed) })
	for _, h := range s.hooks {
		if h.Tab != nil {
			h.Tab(opened)
		}
	}
}

// Current gives the current tab, opening the browser context if need be. Calls on it have no deadline; prefer [Call].
func (s *Set) Current(ctx context.Context) (Tab, error) {
	t, err := s.tab(ctx)
	if err != nil {
		return Tab{}, err
	}
	return t.Tab, nil
}

func (s *Set) tab(ctx context.Context) (*tab, error) {
	if err := cmp.Or(s.Err(), context.Cause(ctx)); err != nil {
		return nil, err
	}
	s.mu.Lock()
	opened := s.context != nil
	s.mu.Unlock()
	if !opened {
		if err := s.open(ctx); err != nil {
			s.Abort(driver.Cannot("open the browser", err))
			return nil, s.Err()
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil {
		return nil, verdict.Errorf("every browser tab has closed")
	}
	return s.current, nil
}

// read copies what is known of the current tab, which is nothing if there is none.
func (s *Set) read() tab {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil {
		return tab{viewport: s.Options.Viewport}
	}
	return *s.current
}

// tabOf needs the lock.
func (s *Set) tabOf(page driver.Page) *tab {
	if i := slices.IndexFunc(s.tabs, func(t *tab) bool { return t.Page == page }); i >= 0 {
		return s.tabs[i]
	}
	return nil
}

// forget goes back to the tab opened before, if the current one closes.
func (s *Set) forget(page driver.Page) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.tabOf(page)
	if t == nil {
		return
	}
	i := slices.Index(s.tabs, t)
	t.closed, t.leaving = true, driver.Request{}
	s.tabs = slices.Delete(s.tabs, i, i+1)
	if s.current == t {
		s.current = nil
		if len(s.tabs) > 0 {
			s.current = s.tabs[max(i-1, 0)]
		}
	}
}

// Count is how many tabs are open.
func (s *Set) Count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.tabs)
}

// Position is that of the current tab, from 1, or 0 with none.
func (s *Set) Position() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Index(s.tabs, s.current) + 1
}

// NeedPage refuses to go on without a page: on a blank one, every negative assertion would hold.
func (s *Set) NeedPage() error {
	if s.HasPage() {
		return nil
	}
	if err := s.Err(); err != nil {
		return err
	}
	if user := s.Journal.User(); user != "" {
		return verdict.Errorf(`no page is open for %s; each user's browser starts empty, so check the name, or add a step such as: I open "/"`, user)
	}
	return verdict.Errorf(`no page is open; start the flow with a step such as: I open "/"`)
}

// MarkVisited notes that the current tab may show something, whatever its address.
func (s *Set) MarkVisited() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil {
		s.current.visited = true
	}
}

// ForgetBlank takes MarkVisited back if the only tab is as blank as it began.
func (s *Set) ForgetBlank(ctx context.Context) {
	if !s.HasPage() || s.URL() != "about:blank" || s.Count() > 1 || s.IsLeaving() {
		return
	}
	var content string
	err := s.Eval(ctx, "() => document.head.innerHTML + document.body.innerHTML", nil, &content)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil && content == "" && s.current != nil {
		s.current.visited = false
	}
}

// Lend notes that a project's step has been handed a page, and with it the browser.
func (s *Set) Lend(to *driver.Borrower) {
	s.mu.Lock()
	browser := s.browser
	s.mu.Unlock()
	to.Borrow(browser)
}

// SetViewport resizes the current tab.
func (s *Set) SetViewport(ctx context.Context, size flows.Viewport) error {
	err := s.Do(ctx, func(tab Tab) error { return tab.SetViewport(size) })
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil && s.current != nil {
		s.current.viewport = size
	}
	return driver.Cannot("set the viewport", err)
}

// URL is the current tab's address, or "" with no tab.
func (s *Set) URL() string { return s.read().URL() }

// Status is that of the page in the current tab, or 0. A page that a script fetched counts
// if it is an error page, or has taken the place of one.
func (s *Set) Status() int {
	t := s.read()
	if t.status == 0 && !t.failed {
		t.status = s.openingStatus(t.URL())
	}
	if fetched := s.fetchedStatus(t.URL()); fetched > 0 && max(fetched, t.status) >= http.StatusBadRequest {
		return fetched
	}
	return t.status
}

// Viewport is the size of the current tab.
func (s *Set) Viewport() flows.Viewport { return s.read().viewport }

// HasPage says whether the flow has opened anything that is still there to look at.
func (s *Set) HasPage() bool {
	t := s.read()
	return s.Err() == nil && t.Context != nil && (t.visited || t.URL() != "about:blank")
}

// ErrorPage names what the current tab shows if that is a missing or broken page, and is "" otherwise.
// A page that refuses the user, with 401 or 403, is the app's own answer.
func (s *Set) ErrorPage() string {
	t := s.read()
	switch status := s.Status(); {
	case t.failed:
		return "the browser's own error page"
	case status == http.StatusNotFound || status == http.StatusGone || status >= http.StatusInternalServerError:
		return fmt.Sprintf("%s, which returned %d", s.Text.URL(t.URL()), status)
	}
	return ""
}

// openingStatus is the status of a pop-up's first page, whose request belongs to no tab yet, or 0.
func (s *Set) openingStatus(url string) int {
	url, _, _ = strings.Cut(url, "#")
	for _, e := range slices.Backward(s.Journal.Since(0, journal.RequestKinds...)) {
		if address, _, _ := strings.Cut(e.URL, "#"); e.Navigation && address == url {
			return e.Status
		}
	}
	return 0
}

// fetchedStatus is the status of a page that a script fetched in the place of a navigation, as Turbo does, or 0.
func (s *Set) fetchedStatus(url string) (status int) {
	url, _, _ = strings.Cut(url, "#")
	document := ""
	for _, e := range s.Journal.Since(0, journal.RequestKinds...) {
		switch address, _, _ := strings.Cut(e.URL, "#"); {
		case e.Navigation:
			document, status = address, 0
		case address == url && address != document && e.Method == http.MethodGet && e.Status > 0:
			status = e.Status
		}
	}
	return status
}
