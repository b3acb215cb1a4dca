package checks

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/verifyflow/verifyflow/internal/browser/capture"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/browser/network"
	"github.com/verifyflow/verifyflow/internal/browser/tabs"
	"github.com/verifyflow/verifyflow/internal/browser/timeout"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// Vitals get vitalsGrace past the limit for LCP to become final, and vitalsPatience at most.
const (
	vitalsGrace    = 5 * time.Second
	vitalsPatience = 20 * time.Second
	vitalsPause    = 250 * time.Millisecond // between two measurements, unless a request ends
)

// awaitPaint lets a new document come to rest before an action, whose input would end the measuring of LCP.
func (j *Judge) awaitPaint(ctx context.Context) {
	w, budget := j.Window, ruleFor(j.Policy, budgetCheck).Budget
	if budget == nil || budget.LCPMS == 0 || !j.isEnforced(budgetCheck) || !w.Tabs.HasPage() {
		return
	}
	if !w.Tabs.IsLeaving() && w.Tabs.Commits() == j.glanced[w] {
		return
	}
	if err := w.Settle.RestForChecks(timeout.With(ctx, w.Tabs.Options.StepTimeout)); err != nil {
		j.skip(named(budgetCheck), verdict.Skipf("LCP is not final: %v", err))
	}
}

// finalVitals measures until nothing that is under way could change a value that has a limit. Past
// the patience, such a value says what it awaits, and its document is not waited for a second time.
func finalVitals(ctx context.Context, s Subject) (capture.Vitals, error) {
	budget, w := s.Rule.Budget, s.Window
	deadline := time.Now().Add(min(time.Duration(budget.LCPMS)*time.Millisecond+vitalsGrace, vitalsPatience))
	outlasted := fmt.Sprintf("outlasted %p %d", w, w.Tabs.Commits())
	tab, err := w.Tabs.Current(ctx)
	if err != nil {
		return capture.Vitals{}, err
	}
	for {
		open := w.Journal().UnderWay()
		v, err := w.Capture.Vitals(ctx)
		if err != nil {
			return v, err
		}
		awaited := awaitedRequest(s, tab, open, v)
		await(v.LCP, awaited)
		await(v.CLS, awaited)
		loading := v.FontsLoading || awaited != ""
		openLCP := budget.LCPMS > 0 && isOpen(v.LCP, loading && !v.Touched)
		openCLS := budget.CLS != nil && isOpen(v.CLS, loading || v.Shifting)
		if !openLCP && !openCLS || s.measured[outlasted] {
			return v, nil
		}
		s.measured[outlasted] = time.Now().After(deadline)
		if err := w.Tabs.Sleep(ctx, vitalsPause, w.Journal().Changed()); err != nil {
			return v, err
		}
	}
}

func isOpen(m *capture.Metric, busy bool) bool {
	if m == nil {
		return busy
	}
	return m.Lacking == "" && (busy || m.Awaits != "")
}

func await(m *capture.Metric, what string) {
	if m != nil && m.Awaits == "" && what != "" {
		m.Awaits, m.ByRequest = what, true
	}
}

// awaitedRequest names the first request from which the page may yet draw something anywhere, or gives "".
// A long poll looks the same, so one that the policy ignores does not count.
func awaitedRequest(s Subject, tab tabs.Tab, open []journal.Entry, v capture.Vitals) string {
	excused := excuser(s.Policy, s.Rule)
	for _, e := range open {
		if !v.Touched && mayBringContent(e, v) && network.IsSentBy(e, tab.MainFrame()) && !excused(e) {
			return e.Method + " " + s.Window.Tabs.Text.URL(e.URL)
		}
	}
	return ""
}

func mayBringContent(e journal.Entry, v capture.Vitals) bool {
	switch e.Level {
	case "fetch", "xhr":
		return !e.Answered || slices.Contains(v.Reading, e.URL)
	case "image":
		return e.Method == http.MethodGet && !slices.Contains(v.Placed, e.URL)
	case "script", "stylesheet", "font":
		return true
	}
	return false
}
