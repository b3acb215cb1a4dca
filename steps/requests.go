package steps

import (
	"fmt"
	"slices"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/journal"
	"github.com/verifyflow/verifyflow/internal/stepdef"
	"github.com/verifyflow/verifyflow/internal/suggest"
	"github.com/verifyflow/verifyflow/internal/urlpattern"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// ExpectRequest holds when a request since the last action began got this status.
// In the pattern, ** stands for any text and * for any text without a slash.
func ExpectRequest(method, urlPattern string, status int) flows.Step {
	return here(flows.Step{Action: "expect_request", Method: method, URLPattern: urlPattern, Status: status})
}

func init() {
	family(140, "Requests", &definition{
		Action: "expect_request", Kind: assertion,
		Help: "A matching request was sent since the last action began. An error status that this step expects is no fault.",
		Phrases: say("a {method} request to {url_pattern} returned {status}", "a request to {url_pattern} returned {status}",
			"a {method} request to {url_pattern} was sent", "a request to {url_pattern} was sent"),
		Normalize: normalizeRequest,
		Run:       expectRequest,
	})
}

var methods = []string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"}

func normalizeRequest(step *flows.Step) error {
	step.Method = strings.ToUpper(step.Method)
	if step.Method != "" && !slices.Contains(methods, step.Method) {
		return fmt.Errorf("unknown HTTP method %q; %s", step.Method, suggest.Hint(step.Method, methods))
	}
	if step.Status != 0 && (step.Status < 100 || step.Status > 599) {
		return fmt.Errorf("%d is no HTTP status; give one from 100 to 599", step.Status)
	}
	return nil
}

// requestsSinceAction lists the requests of the last action, and those of them that go where the step says.
func requestsSinceAction(s *session, step flows.Step) (all, matching []journal.Entry) {
	j := s.Window().Journal()
	pattern := urlpattern.Compile(step.URLPattern)
	all = j.Since(j.Window(), journal.RequestKinds...)
	for _, e := range all {
		if pattern.Match(e.URL) && (step.Method == "" || e.Method == step.Method) {
			matching = append(matching, e)
		}
	}
	return all, matching
}

func expectRequest(s *session, step flows.Step) error {
	wanted := strings.Join(strings.Fields("a "+step.Method+" request to"), " ") + " " + s.Window().Quote(step.URLPattern)
	if step.Status != 0 {
		wanted += fmt.Sprintf(" that returned %d", step.Status)
	}
	return s.Expect(stepdef.Happened, func() error {
		all, matching := requestsSinceAction(s, step)
		var seqs []int
		for _, e := range matching {
			if step.Status == 0 || e.Status == step.Status {
				seqs = append(seqs, e.Seq)
			}
		}
		if len(seqs) == 0 {
			return verdict.Mismatch(wanted, describeRequests(all, matching))
		}
		if step.Status >= 400 {
			s.Window().Journal().Expect(seqs...)
		}
		return nil
	})
}

// describeRequests words what was sent in place of what a step wanted.
func describeRequests(all, matching []journal.Entry) string {
	shown := matching
	if len(shown) == 0 {
		shown = slices.DeleteFunc(slices.Clone(all), func(e journal.Entry) bool { return e.Level != "fetch" && e.Level != "xhr" && e.Level != "document" })
	}
	if len(shown) == 0 {
		shown = all
	}
	if len(shown) == 0 {
		return "no request since the last action began"
	}
	var lines []string
	for _, e := range shown[:min(len(shown), 5)] {
		lines = append(lines, e.Message)
	}
	if len(shown) > len(lines) {
		lines = append(lines, fmt.Sprintf("%d more", len(shown)-len(lines)))
	}
	return strings.Join(slices.Compact(lines), "; ")
}
