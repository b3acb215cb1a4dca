package checks

import (
	"context"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/browser/tabs"
	"github.com/verifyflow/verifyflow/internal/judge/layout"
)

const overflowCheck = "no_horizontal_overflow"

var failedRequests = []flows.EvidenceKind{flows.EvidenceHTTPError, flows.EvidenceNetworkFailure, flows.EvidenceBlocked}

var basicChecks = []*Check{{
	Name: tabs.LoadCheck, Basic: true,
	Help:  "Every page that a tab went to arrived in time, with a status below 400.",
	Kinds: failedRequests,
	Fault: isNavigation, Awaits: isNavigation,
}, {
	Name: "no_page_errors", Basic: true, Enforced: true,
	Help:  "No script threw an uncaught error or left a promise rejected.",
	Kinds: []flows.EvidenceKind{flows.EvidencePageError},
}, {
	Name: "no_console_errors", Basic: true,
	Help:  "Nothing was logged as an error. The browser's echo of a failed request does not count.",
	Kinds: []flows.EvidenceKind{flows.EvidenceConsoleError},
}, {
	Name: "no_network_failures", Basic: true,
	Help:  "No request failed, was blocked by the network policy or got a 4xx status. Cancelled requests and the implicit favicon do not count.",
	Kinds: failedRequests,
	Fault: func(e journal.Entry) bool { return e.Status < 500 },
}, {
	Name: "no_http_5xx", Basic: true, Enforced: true,
	Help:  "No request got a 5xx status, and the app's handler did not panic.",
	Kinds: []flows.EvidenceKind{flows.EvidenceHTTPError, flows.EvidenceNetworkFailure},
	Fault: func(e journal.Entry) bool { return e.Status >= 500 || e.Panicked },
}, {
	Name: overflowCheck, Basic: true,
	Help:    "No page of the flow could be scrolled sideways. A finding names the guilty element.",
	Inspect: inspectOverflow, InEveryTab: true,
}}

func isNavigation(e journal.Entry) bool { return e.Navigation }

func inspectOverflow(ctx context.Context, s Subject) ([]Finding, error) {
	faults, err := layout.OverflowOf(ctx, s.page(), *s.Policy.OverflowTolerance)
	return layoutFindings(faults), err
}

func layoutFindings(faults []layout.Finding) []Finding {
	findings := make([]Finding, len(faults))
	for i, fault := range faults {
		findings[i] = Finding{Message: fault.Message, Screenshot: fault.Screenshot}
	}
	return findings
}
