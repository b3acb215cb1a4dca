package steps

import (
	"cmp"
	"fmt"
	"mime"
	"mime/multipart"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/browser/network"
	"github.com/verifyflow/verifyflow/internal/match/jsonmatch"
	"github.com/verifyflow/verifyflow/internal/match/textmatch"
	"github.com/verifyflow/verifyflow/internal/step/stepdef"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// ExpectStatus holds when the answer to the last [SendRequest] has that status.
func ExpectStatus(status int) flows.Step {
	return here(flows.Step{Action: "expect_status", Status: status})
}

// ExpectResponseBody holds when the latest response from a matching URL has body: as
// text, or as a part of its JSON. An empty pattern means the last [SendRequest].
func ExpectResponseBody(urlPattern, body string) flows.Step {
	return here(flows.Step{Action: "expect_response_body", URLPattern: urlPattern, Body: body})
}

// ExpectResponseField is [ExpectResponseBody] for the value of one JSON field, such as items[0].id.
func ExpectResponseField(urlPattern, path, value string) flows.Step {
	return here(flows.Step{Action: "expect_response_field", URLPattern: urlPattern, Path: path, Value: &value})
}

// ExpectRequestBody holds when the latest request to a matching URL has body: as text, or as a part of its JSON or form.
func ExpectRequestBody(urlPattern, body string) flows.Step {
	return here(flows.Step{Action: "expect_request_body", URLPattern: urlPattern, Body: body})
}

// ExpectRequestField is [ExpectRequestBody] for the value of one field of its JSON or form.
func ExpectRequestField(urlPattern, path, value string) flows.Step {
	return here(flows.Step{Action: "expect_request_field", URLPattern: urlPattern, Path: path, Value: &value})
}

func bodySteps() []*definition {
	const (
		latest = " It is about the latest matching request since the last action began, which must exist."
		sent   = " With no URL, it is about the answer to \"I send\", or the page that the last action loaded."
		whole  = " A value is compared whole and to the letter unless the step says otherwise, and needs the field to exist."
	)
	method := []string{"method"}
	return []*definition{{
		Action: "expect_status", Kind: assertion,
		Help:      `The status of the answer to "I send", or of the page that the last action loaded, after redirects. An error status that this step expects is no fault.`,
		Phrases:   slices.Concat(say("the response status is {status}"), sayWith(negated, "the response status is not {status}")),
		Normalize: normalizeRequest,
		Run:       expectStatus,
	}, {
		Action: "expect_request_body", Kind: assertion, Extra: method,
		Help:      "A request's body contains the text, or has the JSON as a part of its own JSON or form." + latest,
		Phrases:   bodyPhrases("the request to {url_pattern}"),
		Normalize: normalizeExpectedRequest,
		Run:       requestSide.expectBody,
	}, {
		Action: "expect_request_field", Kind: assertion, Extra: method,
		Help:      "A field of a request's JSON or form." + whole + latest,
		Phrases:   valueComparisons("the field {path} of the request to {url_pattern}", flows.Step{}),
		Normalize: normalizeField,
		Run:       requestSide.expectField,
	}, {
		Action: "expect_response_body", Kind: assertion, Extra: method,
		Help:      "A response's body contains the text, or has the JSON as a part of its own." + latest + sent,
		Phrases:   slices.Concat(bodyPhrases("the response to {url_pattern}"), bodyPhrases("the response")),
		Normalize: normalizeExpectedRequest,
		Run:       responseSide.expectBody,
	}, {
		Action: "expect_response_field", Kind: assertion, Extra: method,
		Help: "A field of a response's JSON." + whole + latest + sent,
		Phrases: slices.Concat(valueComparisons("the field {path} of the response to {url_pattern}", flows.Step{}),
			valueComparisons("the response field {path}", flows.Step{})),
		Normalize: normalizeField,
		Run:       responseSide.expectField,
	}}
}

func bodyPhrases(subject string) []phrase {
	return []phrase{
		{Text: subject + " contains {body}"},
		{Text: subject + " contains:", Doc: "body"},
		{Text: subject + " does not contain {body}", Set: negated},
		{Text: subject + " does not contain:", Doc: "body", Set: negated},
	}
}

func normalizeField(step *flows.Step) error {
	_, err := jsonmatch.ParsePath(step.Path)
	return cmp.Or(normalizeRequest(step), normalizeValueComparison(step), err)
}

// checkBodyPart refuses a part that every body has, and JSON with a slip in it, which none would.
func checkBodyPart(part string) error {
	bare := strings.Join(strings.Fields(part), "")
	if part != "" && bare == "" || bare == "{}" {
		return fmt.Errorf("every body has %q as a part, so this checks nothing; give the text or the fields to look for", bare)
	}
	if _, err := jsonmatch.Parse(part); err != nil && strings.HasPrefix(bare, `{"`) && strings.HasSuffix(bare, "}") {
		return fmt.Errorf("the body %s is not valid JSON (%w); mend it, or leave out the braces to look for it as text", part, err)
	}
	return nil
}

// side is the request or the response of an exchange.
type side string

const (
	requestSide  side = "request"
	responseSide side = "response"
)

func (d side) body(s *session, e journal.Entry) (driver.Body, error) {
	if d == requestSide {
		return s.Window().Network.RequestBody(e)
	}
	return s.Window().Network.ResponseBody(s.Context(), e)
}

func (d side) subject(s *session, step flows.Step) string {
	if step.URLPattern == "" {
		return "the " + string(d)
	}
	return "the " + string(d) + " to " + s.Window().Quote(step.URLPattern)
}

// latestRequest finds the request that a step is about. Its errors are for Expect.
func latestRequest(s *session, step flows.Step) (journal.Entry, error) {
	j := s.Window().Journal()
	addressed, wanted := goesTo(step), wantedRequest(s, step)
	if step.URLPattern == "" {
		addressed = func(e journal.Entry) bool { return network.IsSent(e) || e.Navigation }
		wanted = "a request that a step sent"
	}
	all := j.Since(j.Window(), journal.RequestKinds...)
	for _, e := range slices.Backward(all) {
		if addressed(e) {
			return e, nil
		}
	}
	switch {
	case j.LostSince(j.Window(), journal.RequestKinds...):
		return journal.Entry{}, errLost(wanted)
	case step.URLPattern == "":
		return journal.Entry{}, verdict.Errorf(`the last action was not "I send a request", and loaded no page; name the URL of the page's request that is meant`)
	}
	return journal.Entry{}, describeRequests(s, all, addressed).inPlaceOf(wanted)
}

// expectLatest judges a body of the request that a step is about.
func (d side) expectLatest(s *session, step flows.Step, claim stepdef.Claim, judge func(driver.Body) error) error {
	return s.Expect(claim.Unless(step.Not), func() error {
		e, err := latestRequest(s, step)
		if err != nil {
			return err
		}
		body, err := d.body(s, e)
		if err != nil {
			return err
		}
		return judge(body)
	})
}

func expectStatus(s *session, step flows.Step) error {
	e, err := latestRequest(s, step)
	switch {
	case err != nil:
		return err
	case (e.Status == step.Status) == step.Not:
		return verdict.Mismatch("the response status "+not(step)+"to be "+strconv.Itoa(step.Status), "that "+e.Message).Quoting(e.Seq)
	case !step.Not:
		s.Window().Journal().Expect(e.Seq)
	}
	return nil
}

func (d side) expectBody(s *session, step flows.Step) error {
	wanted := fmt.Sprintf("%s %sto contain %s", d.subject(s, step), not(step), s.Window().Quote(step.Body))
	return d.expectLatest(s, step, stepdef.Happened, func(body driver.Body) error {
		lack := bodyLacks(s, body, step.Body)
		if (lack == "") != step.Not {
			return nil
		}
		return verdict.Mismatch(wanted, cmp.Or(lack, s.Window().Quote(body.Text)))
	})
}

func (d side) expectField(s *session, step flows.Step) error {
	wanted := wantingValue(s, fmt.Sprintf("the field %q of %s", step.Path, d.subject(s, step)), step)
	return d.expectLatest(s, step, stepdef.Happened, func(body driver.Body) error {
		field, missing, err := fieldOf(s, body, step.Path)
		if err != nil {
			return err
		}
		var value *string
		if missing == "" {
			if value = new(field.String()); step.Match == matchExact && field.Is(*step.Value) {
				value = step.Value // 4.50 is 4.5
			}
		}
		switch {
		case judgeValue(step, value):
			return nil
		case value == nil:
			return verdict.Mismatch(wanted, "that "+unquoted(s, missing))
		}
		return verdict.Mismatch(wanted, s.Window().Quote(*value))
	})
}

// fieldOf reads a field, and keeps it out of every output if it is named like a credential.
func fieldOf(s *session, body driver.Body, written string) (field jsonmatch.Document, missing string, err error) {
	path, err := jsonmatch.ParsePath(written)
	if err != nil {
		return field, "", err
	}
	document, ok := documentOf(body)
	if !ok {
		return field, "", verdict.Mismatch("a body of JSON or form fields", s.Window().Quote(body.Text))
	}
	if field, missing = document.Field(path); missing == "" && isCredential(path[len(path)-1]) && len(field.String()) >= minCredential {
		s.State().Redactor.Add(field.String())
	}
	return field, missing, nil
}

// minCredential keeps a flag such as has_token from having every "true" masked.
const minCredential = 6

// documentOf reads a body that is JSON or a form.
func documentOf(body driver.Body) (jsonmatch.Document, bool) {
	if document, err := jsonmatch.Parse(body.Text); err == nil {
		return document, true
	}
	switch kind, parameters, _ := mime.ParseMediaType(body.ContentType); kind { // a bad type is no form's
	case "application/x-www-form-urlencoded":
		fields, err := url.ParseQuery(body.Text)
		return jsonmatch.Form(fields), err == nil
	case "multipart/form-data":
		if form, err := multipart.NewReader(strings.NewReader(body.Text), parameters["boundary"]).ReadForm(int64(len(body.Text))); err == nil {
			return jsonmatch.Form(form.Value), true
		}
	}
	return jsonmatch.Document{}, false
}

// bodyLacks words what a body has in place of part, or gives "" if it has that.
func bodyLacks(s *session, body driver.Body, part string) string {
	document, structured := documentOf(body)
	if wanted, err := jsonmatch.Parse(part); err == nil && structured && strings.ContainsAny(strings.TrimSpace(part)[:1], "{[") {
		if lack := document.Lacks(wanted); lack != "" {
			return "that " + unquoted(s, lack)
		}
		return ""
	}
	// As decoded, a form has "a b" for "a+b", and JSON "&" for "\u0026".
	if textmatch.DataContains(body.Text, part) || structured && textmatch.DataContains(document.String(), part) {
		return ""
	}
	return s.Window().Quote(body.Text)
}

// bodiesLack is bodyLacks for the bodies that a step wants of one request.
func bodiesLack(s *session, step flows.Step, e journal.Entry) (string, error) {
	for i, part := range []string{step.Body, step.ResponseBody} {
		if part == "" {
			continue
		}
		body, err := []side{requestSide, responseSide}[i].body(s, e)
		if err != nil {
			return "", err
		}
		if lack := bodyLacks(s, body, part); lack != "" {
			return lack, nil
		}
	}
	return "", nil
}

// unquoted masks and cuts a message that has the page's text in it.
func unquoted(s *session, message string) string {
	const limit = 600
	if message = s.State().Redactor.String(message); len(message) > limit {
		return strings.ToValidUTF8(message[:limit], "") + "…"
	}
	return message
}
