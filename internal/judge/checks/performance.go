package checks

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/verifyflow/verifyflow/internal/browser"
	"github.com/verifyflow/verifyflow/internal/browser/capture"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/browser/network"
	"github.com/verifyflow/verifyflow/internal/match/urlpattern"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

var performanceChecks = []*Check{{
	Name:    budgetCheck,
	Help:    "Each page kept to the stated budget for LCP, CLS, INP, transferred bytes and number of requests.",
	Inspect: inspectBudget,
}}

// vital is one Core Web Vital that has a limit.
type vital struct {
	name, unit string
	limit      float64
	metric     *capture.Metric
	unseen     string // why there may be nothing to measure
}

func readVitals(ctx context.Context, s Subject) ([]vital, error) {
	budget := s.Rule.Budget
	if budget == nil {
		return nil, errNoBudget
	}
	if budget.LCPMS == 0 && budget.CLS == nil && budget.INPMS == 0 {
		return nil, nil
	}
	measured, err := finalVitals(ctx, s)
	var vitals []vital
	if budget.LCPMS > 0 {
		vitals = append(vitals, vital{"LCP", " ms", float64(budget.LCPMS), measured.LCP, "the page painted no text or image"})
	}
	if budget.CLS != nil {
		vitals = append(vitals, vital{"CLS", "", *budget.CLS, measured.CLS, ""})
	}
	if budget.INPMS > 0 {
		vitals = append(vitals, vital{"INP", " ms", float64(budget.INPMS), measured.INP, "no step clicked or typed on a page that then stayed"})
	}
	return vitals, err
}

// inspectVitals judges the current document before it gets input or is left.
func inspectVitals(ctx context.Context, s Subject) ([]Finding, error) {
	findings, _, err := judgeVitals(ctx, s)
	return findings, err
}

func judgeVitals(ctx context.Context, s Subject) (findings []Finding, unseen []vital, err error) {
	vitals, err := readVitals(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	for _, v := range vitals {
		switch {
		case v.metric == nil && !s.measured[v.name]:
			unseen = append(unseen, v)
		case v.metric == nil:
		case v.metric.Lacking != "":
			err = cmp.Or(err, error(verdict.Skipf("%s", v.metric.Lacking)))
		case max(v.metric.Value, v.metric.AtLeast) > v.limit:
			s.measured[v.name], findings = true, append(findings, v.finding(s))
		case v.metric.Awaits != "":
			err = cmp.Or(err, v.notFinal(s))
		default:
			s.measured[v.name] = true
		}
	}
	return findings, unseen, err
}

func (v vital) notFinal(s Subject) error {
	page := urlpattern.Short(s.Window.BaseURL(), s.Window.Tabs.URL())
	skip := verdict.Skipf("%s is not final on %s, since %s is still loading", v.name, page, v.metric.Awaits)
	if v.metric.ByRequest {
		skip.Reason += "; if the page draws nothing from it, as with a long poll, put a part of its address into the tag @check-ignore:" + budgetCheck + "=PART"
	}
	return skip
}

func (v vital) finding(s Subject) Finding {
	value := strconv.FormatFloat(v.metric.Value, 'g', 3, 64)
	if v.unit != "" {
		value = fmt.Sprintf("%.0f", v.metric.Value)
	}
	culprit := v.metric.Culprit
	if v.metric.AtLeast > 0 {
		value, culprit = fmt.Sprintf("at least %.0f", v.metric.AtLeast), v.metric.Awaits+" is still loading"
	}
	url := s.Window.Tabs.URL()
	message := fmt.Sprintf("%s is %s%s on %s, over the budget of %v%[3]s", v.name, value, v.unit, urlpattern.Short(s.Window.BaseURL(), url), v.limit)
	if culprit != "" {
		message += ": " + culprit
	}
	return Finding{Key: v.name + url, Message: message}
}

func inspectBudget(ctx context.Context, s Subject) ([]Finding, error) {
	findings, unseen, err := judgeVitals(ctx, s)
	if s.Rule.Budget == nil {
		return nil, err
	}
	for _, v := range unseen {
		// A flow with no interaction has no slow one, so one budget can serve all flows.
		if v.name == "INP" && !isOnlyINP(s) {
			s.Warn("performance_budget: there was no INP to measure, since " + v.unseen)
		} else {
			err = cmp.Or(err, error(verdict.Skipf("there was no %s to measure, since %s", v.name, v.unseen)))
		}
	}
	heavy, trafficErr := judgeTraffic(ctx, s)
	return append(findings, heavy...), cmp.Or(err, trafficErr)
}

func isOnlyINP(s Subject) bool {
	b := s.Rule.Budget
	return b.LCPMS == 0 && b.CLS == nil && b.Bytes == 0 && b.Requests == 0
}

// pageLoads groups the flow's requests by the navigation that came before them.
func pageLoads(j *journal.Journal) [][]journal.Entry {
	var loads [][]journal.Entry
	for _, e := range j.Since(0, journal.RequestKinds...) {
		switch {
		case e.Navigation && !network.IsRedirected(e):
			loads = append(loads, []journal.Entry{e})
		case e.Handle == nil: // not the page's own, or not HTTP
		case len(loads) == 0:
			loads = [][]journal.Entry{{e}}
		default:
			loads[len(loads)-1] = append(loads[len(loads)-1], e)
		}
	}
	return loads
}

func judgeTraffic(ctx context.Context, s Subject) (findings []Finding, err error) {
	budget := s.Rule.Budget
	if budget.Bytes == 0 && budget.Requests == 0 {
		return nil, nil
	}
	if s.Window.Journal().LostSince(0, journal.RequestKinds...) {
		err = verdict.Skipf("part of the history of requests was cleared or did not fit, so they could not all be counted")
	}
	for _, load := range pageLoads(s.Window.Journal()) {
		url := load[0].URL
		page := urlpattern.Short(s.Window.BaseURL(), url)
		if budget.Requests > 0 && len(load) > budget.Requests {
			message := fmt.Sprintf("%s made %d requests, over the budget of %d", page, len(load), budget.Requests)
			findings = append(findings, Finding{Key: "requests" + url, URL: url, Message: message})
		}
		if budget.Bytes == 0 {
			continue
		}
		total, largest, weighErr := weigh(ctx, s.Window, load)
		if err = cmp.Or(err, weighErr); total > budget.Bytes {
			message := fmt.Sprintf("%s transferred %d bytes, over the budget of %d; the largest is %s", page, total, budget.Bytes, largest)
			findings = append(findings, Finding{Key: "bytes" + url, URL: url, Message: message})
		}
	}
	return findings, err
}

// weigh adds up what it can, and gives a Skip if that is not all.
func weigh(ctx context.Context, w *browser.Window, load []journal.Entry) (total int, largest string, unweighed error) {
	if w.Tabs.Kind() == "firefox" {
		return 0, "", verdict.Skipf("firefox does not tell how many bytes were transferred")
	}
	most := -1
	for _, e := range load {
		size, known, err := w.Network.TransferSize(ctx, e)
		if err != nil {
			return total, largest, err
		}
		name := urlpattern.Short(w.BaseURL(), e.URL)
		if !known && e.Level != "eventsource" {
			unweighed = verdict.Skipf("the browser did not tell the size of %s", name)
		}
		if total += size; size > most {
			most, largest = size, fmt.Sprintf("%s with %d", name, size)
		}
	}
	return total, largest, unweighed
}
