package tabs

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/browser/timeout"
	"github.com/verifyflow/verifyflow/internal/match/urlpattern"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// Resolve makes a URL absolute, against the app or else the current page, and refuses one that may not be opened.
func (s *Set) Resolve(ref string) (string, error) {
	base := s.Options.BaseURL
	if base == "" && s.HasPage() {
		base = s.URL()
	}
	url, err := urlpattern.Resolve(base, ref)
	if err == nil {
		err = urlpattern.Check(url)
	}
	if err != nil {
		return "", verdict.Errorf("%v", err)
	}
	return url, nil
}

// Goto opens a URL and waits for it to load. An HTTP error status is a page like any other.
func (s *Set) Goto(ctx context.Context, ref string) error {
	url, err := s.Resolve(ref)
	if err != nil {
		return err
	}
	return s.navigate(ctx, s.Text.URL(url), func(tab Tab) error { return tab.Goto(ctx, url) })
}

// OpenHTML shows a document that has no URL.
func (s *Set) OpenHTML(ctx context.Context, html string) error {
	return s.navigate(ctx, "the HTML", func(tab Tab) error { return tab.SetContent(ctx, html) })
}

// Reload loads the current page again.
func (s *Set) Reload(ctx context.Context) error {
	if err := s.NeedPage(); err != nil {
		return err
	}
	return s.navigate(ctx, s.Text.URL(s.URL()), func(tab Tab) error { return tab.Reload(ctx) })
}

// Traverse goes one page back or forward in the tab's history, and fails if there is none.
func (s *Set) Traverse(ctx context.Context, forward bool) error {
	if err := s.NeedPage(); err != nil {
		return err
	}
	way, from, before := "back", s.URL(), s.Commits()
	if forward {
		way = "forward"
	}
	return s.navigate(ctx, "the page", func(tab Tab) error {
		fetched, err := tab.Traverse(ctx, forward)
		stayed := !fetched && tab.URL() == from && s.Commits() == before
		if err == nil && (stayed || tab.URL() == "about:blank") {
			return verdict.Failf("there is no page to go %s to", way)
		}
		return err
	})
}

func (s *Set) navigate(ctx context.Context, what string, move func(Tab) error) error {
	err := s.Do(ctx, move)
	s.MarkVisited()
	if errors.Is(err, driver.ErrTimeout) {
		failure := s.tooSlow(what, timeout.Of(ctx))
		if s.IsLeaving() { // no call would reach the page again
			s.Abort(failure)
		}
		return s.stopLoading(ctx, failure)
	}
	if errors.Is(err, driver.ErrDownload) {
		return nil
	}
	if err == nil || errors.Is(err, driver.ErrSuperseded) || errors.Is(err, driver.ErrNoBody) { // the first, if its script redirected it
		return s.AwaitNavigation(ctx)
	}
	if !errors.Is(err, driver.ErrUnreachable) {
		return driver.Cannot("open "+what, err)
	}
	// The failed request tells more, and may be reported just after the call.
	for limit := time.Now().Add(time.Second); s.IsLeaving() && time.Now().Before(limit); {
		if err := s.Sleep(ctx, 10*time.Millisecond, nil); err != nil {
			return err
		}
	}
	if fault := s.NavigationFault(); fault != nil {
		return fault
	}
	return verdict.Failf("%s did not load: %s", what, err.Error())
}

// LoadCheck names the page check to which a page that loads too slowly is reported.
const LoadCheck = "page_loads"

// tooSlow records and words a page that did not load in time.
func (s *Set) tooSlow(what string, limit time.Duration) error {
	failure := verdict.Failf("%s did not load%s", what, verdict.Waited(limit))
	if open := slices.DeleteFunc(s.Journal.UnderWay(), func(e journal.Entry) bool { return e.Answered }); len(open) > 0 {
		failure.Message += "; " + open[0].Message
	}
	return failure.Quoting(s.Journal.Add(journal.Entry{Evidence: flows.Evidence{Kind: flows.EvidenceFinding, Level: LoadCheck, Message: failure.Message}}))
}

// stopLoading gives up on a page that did not load, so that taking its picture does not wait for it again.
func (s *Set) stopLoading(ctx context.Context, failure error) error {
	// The failure stands whatever comes of this.
	_ = s.Do(ctx, func(tab Tab) error {
		_, err := tab.MainFrame().Evaluate("window.stop()", "")
		return err
	})
	return failure
}
