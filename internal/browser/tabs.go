package browser

import (
	"context"
	"slices"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// tab is a page of the window. Playwright's own flags are not safe to read while
// events arrive, so the window keeps these under its lock.
type tab struct {
	page       playwright.Page
	closed     bool
	viewport   flows.Viewport
	status     int  // of the document
	entered    bool // it has been the current tab
	visited    bool // it has shown more than the blank page that a flow starts on
	hasWorkers bool // it has started a web worker, whose requests look like its own

	leaving   playwright.Request // the navigation that has not committed yet
	leftAt    time.Time          // when that began
	arrivedAt time.Time          // when the last one ended
	loading   bool               // nobody has waited for the new document yet

	frameElements map[playwright.Frame]playwright.ElementHandle // the driving goroutine's
}

// adopt notes a page, once, and makes it current if it is the only one.
func (w *Window) adopt(page playwright.Page) {
	w.mu.Lock()
	if w.tabOf(page) != nil || page.Context() != w.context {
		w.mu.Unlock()
		return
	}
	t := &tab{page: page, viewport: w.options.Profile.Viewport, visited: len(w.tabs) > 0, loading: len(w.tabs) > 0}
	w.tabs = append(w.tabs, t)
	if w.current == nil {
		w.current, w.used, t.entered = t, true, true
	}
	w.mu.Unlock()
	page.OnCrash(func(playwright.Page) { w.end(verdict.Errorf("the browser tab crashed")) })
	page.OnWorker(func(playwright.Worker) {
		w.mu.Lock()
		defer w.mu.Unlock()
		t.hasWorkers = true
	})
	page.OnWebSocket(w.onWebSocket)
}

// tabOf needs the lock.
func (w *Window) tabOf(page playwright.Page) *tab {
	if i := slices.IndexFunc(w.tabs, func(t *tab) bool { return t.page == page }); i >= 0 {
		return w.tabs[i]
	}
	return nil
}

// onTabClose goes back to the tab opened before, if the current one closes.
func (w *Window) onTabClose(page playwright.Page) {
	w.mu.Lock()
	defer w.mu.Unlock()
	t := w.tabOf(page)
	if t == nil {
		return
	}
	i := slices.Index(w.tabs, t)
	t.closed, t.leaving = true, nil
	w.tabs = slices.Delete(w.tabs, i, i+1)
	if w.current == t {
		w.current = nil
		if len(w.tabs) > 0 {
			w.current = w.tabs[max(i-1, 0)]
		}
	}
}

func (w *Window) isClosed(t *tab) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return t.closed
}

// TabCount is how many tabs are open.
func (w *Window) TabCount() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.tabs)
}

// Page gives the current tab's page. Calls on it are not under the window's
// deadline; prefer Call.
func (w *Window) Page(ctx context.Context) (playwright.Page, error) {
	t, err := w.tab(ctx)
	if err != nil {
		return nil, err
	}
	return t.page, nil
}

// URL is the current tab's address, or "" with no tab.
func (w *Window) URL() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.currentURL()
}

// currentURL needs the lock.
func (w *Window) currentURL() string {
	if w.current == nil {
		return ""
	}
	return w.current.page.URL()
}

// HasPage says whether the flow has opened anything that is still there to look at.
func (w *Window) HasPage() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.Err() == nil && w.current != nil && (w.current.visited || w.currentURL() != "about:blank")
}

// NeedPage refuses to go on without a page: on a blank one, every negative assertion would hold.
func (w *Window) NeedPage() error {
	if w.HasPage() {
		return nil
	}
	if err := w.Err(); err != nil {
		return err
	}
	return verdict.Errorf(`no page is open; start the flow with a step such as: I open "/"`)
}

// Entrust notes that a project's step has the page, and may put anything in it.
func (w *Window) Entrust() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.current != nil {
		w.current.visited = true
	}
}

// Viewport is the size of the current tab.
func (w *Window) Viewport() flows.Viewport {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.current == nil {
		return w.options.Profile.Viewport
	}
	return w.current.viewport
}

// SetViewport resizes the current tab.
func (w *Window) SetViewport(ctx context.Context, size flows.Viewport) error {
	err := w.Do(ctx, func(page playwright.Page) error { return page.SetViewportSize(size.Width, size.Height) })
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil && w.current != nil {
		w.current.viewport = size
	}
	return unjudged(err, "set the viewport")
}

// Info describes the current page, and gives the revision that the app states, with
// its source. With askTool, a page that states none otherwise has its [RevisionTool] called.
func (w *Window) Info(ctx context.Context, askTool bool) (info flows.PageInfo, revision, source string, err error) {
	document, err := invoke[struct {
		Title, URL, Revision string
		LoadMS               int64
		MayHaveTools         bool
	}](ctx, w, nil, "pageInfo", nil)
	info = flows.PageInfo{URL: document.URL, Title: document.Title, LoadMS: document.LoadMS}
	w.mu.Lock()
	if w.current != nil {
		info.Status = w.current.status
	}
	header := w.revision
	w.mu.Unlock()
	switch {
	case document.Revision != "":
		return info, document.Revision, "meta", err
	case header != "":
		return info, header, "header", err
	case askTool && document.MayHaveTools:
		if name := w.toolRevision(ctx); name != "" {
			return info, name, "tool", err
		}
	}
	return info, "", "", err
}
