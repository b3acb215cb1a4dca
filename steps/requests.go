package steps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/match/urlpattern"
	"github.com/verifyflow/verifyflow/internal/syntax/diag"
)

// ExpectRequest holds when a request since the last action began got this status.
// In the pattern, ** stands for any text and * for any text without a slash. An
// empty method or a zero status is any.
func ExpectRequest(method, urlPattern string, status int) flows.Step {
	return here(flows.Step{Action: "expect_request", Method: method, URLPattern: urlPattern, Status: status})
}

// ExpectRequestWith holds when a request since the last action began carried body: as text, or as a part of its JSON or form.
func ExpectRequestWith(method, urlPattern, body string) flows.Step {
	return here(flows.Step{Action: "expect_request", Method: method, URLPattern: urlPattern, Body: body})
}

// ExpectNoRequest holds when no matching request was sent since the last action began. An empty method is any.
func ExpectNoRequest(method, urlPattern string) flows.Step {
	return here(flows.Step{Action: "expect_no_request", Method: method, URLPattern: urlPattern})
}

func requestSteps() []*definition {
	return []*definition{{
		Action: "expect_request", Kind: assertion, Opposite: "expect_no_request",
		Help: "A matching request was sent since the last action began. A body is text that it contains, or a part of its JSON or form. " +
			"An error status that this step expects is no fault.",
		Phrases:   slices.Concat(requestPhrases("a {method} request"), requestPhrases("a request")),
		Normalize: normalizeExpectedRequest,
		Run:       func(s *session, step flows.Step) error { return expectRequest(s, step, false) },
	}, {
		Action: "expect_no_request", Kind: assertion, Opposite: "expect_request",
		Help:      "No matching request was sent since the last action began, by the time that the page has nothing more to do.",
		Phrases:   slices.Concat(requestPhrases("no {method} request"), requestPhrases("no request")),
		Normalize: normalizeExpectedRequest,
		Run:       func(s *session, step flows.Step) error { return expectRequest(s, step, true) },
	}}
}

func requestPhrases(start string) []phrase {
	start += " to {url_pattern}"
	return []phrase{
		{Text: start + " returned {status}"},
		{Text: start + " returned {status} with {response_body}"},
		{Text: start + " returned {status} with:", Doc: "response_body"},
		{Text: start + " was sent"},
		{Text: start + " was sent with {body}"},
		{Text: start + " was sent with:", Doc: "body"},
	}
}

var methods = []string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"}

func normalizeRequest(step *flows.Step) error {
	if method := strings.ToUpper(step.Method); method == "" || slices.Contains(methods, method) {
		step.Method = method
	} else {
		return fmt.Errorf("unknown HTTP method %q; %s", step.Method, diag.Hint(method, methods))
	}
	if step.Status != 0 && (step.Status < 100 || step.Status > 599) {
		return fmt.Errorf("%d is no HTTP status; give one from 100 to 599", step.Status)
	}
	return nil
}

func normalizeExpectedRequest(step *flows.Step) error {
	return cmp.Or(normalizeRequest(step), checkBodyPart(step.Body), checkBodyPart(step.ResponseBody))
}

// goesTo gives a test of whether a request goes where the step says.
func goesTo(step flows.Step) func(journal.Entry) bool {
	pattern := urlpattern.Compile(step.URLPattern)
	return func(e journal.Entry) bool {
		return pattern.Match(e.URL) && (step.Method == "" || e.Method == step.Method)
	}
}

func wantedRequest(s *session, step flows.Step) string {
	return strings.Join(strings.Fields("a "+step.Method+" request to"), " ") + " " + s.Window().Quote(step.URLPattern)
}

func expectRequest(s *session, step flows.Step, absent bool) error {
	w, wanted := s.Window(), wantedRequest(s, step)
	if step.Body != "" {
		wanted += " sent with " + w.Quote(step.Body)
	}
	if step.Status != 0 {
		wanted += fmt.Sprintf(" that returned %d", step.Status)
	}
	if step.ResponseBody != "" {
		wanted += " answered with " + w.Quote(step.ResponseBody)
	}
	addressed := goesTo(step)
	var lack string // of the latest request that differs only in a body
	return expectOccurrence(s, absent, occurrence{
		wanted: wanted, since: w.Journal().Window(), kinds: journal.RequestKinds,
		matches: func(e journal.Entry) (bool, error) {
			if !addressed(e) || step.Status != 0 && e.Status != step.Status {
				return false, nil
			}
			differs, err := bodiesLack(s, step, e)
			lack = cmp.Or(differs, lack)
			return differs == "", err
		},
		instead: func(all []journal.Entry) listing {
			if lack != "" {
				return listing{text: lack}
			}
			return describeRequests(s, all, addressed)
		},
		found: func(entries []journal.Entry) {
			if step.Status >= 400 {
				w.Journal().Expect(seqsOf(entries)...)
			}
		},
	})
}

// describeRequests words what was sent in place of what a step wanted.
func describeRequests(s *session, all []journal.Entry, addressed func(journal.Entry) bool) listing {
	forData := func(e journal.Entry) bool { return e.Level == "fetch" || e.Level == "xhr" || e.Level == "document" }
	for _, telling := range []func(journal.Entry) bool{addressed, forData} {
		if shown := slices.DeleteFunc(slices.Clone(all), func(e journal.Entry) bool { return !telling(e) }); len(shown) > 0 {
			return listEntries(s, shown)
		}
	}
	return listOr(s, "no request since the last action began")(all)
}
