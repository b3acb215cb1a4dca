package steps

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/locate"
	"github.com/verifyflow/verifyflow/internal/browser/settle"
	"github.com/verifyflow/verifyflow/internal/step/stepdef"
	"github.com/verifyflow/verifyflow/internal/syntax/diag"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// ExpectText holds when the target shows text as a part of its own.
func ExpectText(target flows.Target, text string) flows.Step {
	return here(flows.Step{Action: "expect_text", Target: &target, Value: &text})
}

// ExpectExactText holds when text is all that the target shows, case and spacing aside.
func ExpectExactText(target flows.Target, text string) flows.Step {
	return here(flows.Step{Action: "expect_text", Target: &target, Value: &text, Match: matchExact})
}

// ExpectTextPattern holds when a regular expression is found in the target's text.
func ExpectTextPattern(target flows.Target, pattern string) flows.Step {
	return here(flows.Step{Action: "expect_text", Target: &target, Value: &pattern, Match: matchPattern})
}

// ExpectValue holds when a field's value is exactly value.
func ExpectValue(target flows.Target, value string) flows.Step {
	return here(flows.Step{Action: "expect_value", Target: &target, Value: &value})
}

func textSteps() []*definition {
	return []*definition{{
		Action: "expect_text", Kind: assertion,
		Help: "The one element that matches shows the text: a part of its own, the whole of it, or a match of a regular expression (RE2, case-sensitive).",
		Phrases: slices.Concat(comparisons("{target}", "has the text", "does not have the text"),
			[]phrase{{Text: "{target} contains:", Doc: "value"}, {Text: "{target} has the text:", Doc: "value", Set: flows.Step{Match: matchExact}}}),
		Normalize: normalizeComparison,
		Run:       expectText,
	}, {
		Action: "expect_value", Kind: assertion,
		Help: "A field's value is exactly this, untrimmed. For a select, the chosen option's label will do too. For a combobox or a group of radio buttons, it is the choice that shows.",
		Phrases: slices.Concat(say("{target} has the value {value}"), sayWith(negated, "{target} does not have the value {value}"),
			[]phrase{{Text: "{target} has the value:", Doc: "value"}}),
		Run: expectValue,
	}}
}

// The values of the match field. The first is the default, and canonically empty.
const (
	matchContains = "contains"
	matchExact    = "exact"
	matchPattern  = "pattern"
)

// comparisons makes the six phrases that compare a subject with a value; is and isNot are its words for the whole.
func comparisons(subject, is, isNot string) []phrase {
	return []phrase{
		{Text: subject + " contains {value}"},
		{Text: subject + " does not contain {value}", Set: negated},
		{Text: subject + " " + is + " {value}", Set: flows.Step{Match: matchExact}},
		{Text: subject + " " + isNot + " {value}", Set: flows.Step{Match: matchExact, Not: true}},
		{Text: subject + " matches {value}", Set: flows.Step{Match: matchPattern}},
		{Text: subject + " does not match {value}", Set: flows.Step{Match: matchPattern, Not: true}},
	}
}

// normalizeComparison refuses a comparison that no page could fail.
func normalizeComparison(step *flows.Step) error {
	switch step.Match {
	case "", matchContains:
		step.Match = ""
		if strings.TrimSpace(*step.Value) == "" {
			return errors.New("every text contains an empty one, so this checks nothing; give the text to look for")
		}
	case matchPattern:
		pattern, err := regexp.Compile(*step.Value)
		if err != nil {
			return fmt.Errorf("the pattern %s is not valid (%w); write it in RE2 syntax", *step.Value, err)
		}
		if pattern.MatchString("") && pattern.MatchString("\uE000 a 1") {
			return fmt.Errorf("the pattern %q matches any text, so this checks nothing; anchor it with ^ and $, or require a character", *step.Value)
		}
	case matchExact:
	default:
		return fmt.Errorf("unknown match %q; %s", step.Match, diag.Hint(step.Match, []string{matchContains, matchExact, matchPattern}))
	}
	return nil
}

// compares says whether text is as the step wants, negation included. contains and equals are the subject's own rules.
func compares(step flows.Step, text string, contains, equals bool) bool {
	switch step.Match {
	case matchExact:
		return equals != step.Not
	case matchPattern:
		return regexp.MustCompile(*step.Value).MatchString(text) != step.Not // it was checked when bound
	}
	return contains != step.Not
}

// wanting words a comparison: `the URL not to contain "x"`.
func wanting(s *session, subject string, step flows.Step) string {
	verb := map[string]string{"": "contain", matchExact: "be", matchPattern: "match"}[step.Match]
	return fmt.Sprintf("%s %sto %s %s", subject, not(step), verb, s.Window().Quote(*step.Value))
}

// readElement looks for one element, and keeps a password in it out of every output. Its errors are for Expect.
func readElement(s *session, query locate.Query) (*locate.Element, error) {
	element, err := s.Window().Locate.One(s.Context(), query)
	if err == nil && element.Password && len(element.Values) > 0 {
		s.State().Redactor.Add(element.Values[0])
	}
	return element, err
}

// expectOne judges the one element that the step's target matches. about says which of its facts, all but the query.
func expectOne(s *session, step flows.Step, query locate.Query, about settle.Subject, judge func(*locate.Element) *verdict.Failure) error {
	query.Target, query.Search.Single = *step.Target, true
	about.Query = query
	var in driver.Frame
	failed := false
	look := func() error {
		element, err := readElement(s, query)
		if err != nil {
			return err
		}
		if failure := judge(element); failure != nil {
			failed, failure.Box = true, element.Rect()
			return failure
		}
		in = element.Frame
		return nil
	}
	return s.ExpectNew(stepdef.Present.Unless(step.Not), look, func() bool {
		if about.Words == "" && failed {
			return true
		}
		isNew := about.Words+about.State+about.Attribute != "" && s.Window().Settle.IsNew(s.Context(), in, about)
		// The page says only that a state has changed, which it may have done since the look.
		return isNew && (about.State == "" || look() == nil)
	})
}

func expectText(s *session, step flows.Step) error {
	query := locate.Query{Text: true, Search: locate.Search{Partial: step.Match == ""}}
	if step.Match != matchPattern {
		query.Compare = *step.Value
	}
	err := expectOne(s, step, query, settle.Subject{Words: query.Compare}, func(e *locate.Element) *verdict.Failure {
		if compares(step, e.Text, e.Contains, e.Equals) {
			return nil
		}
		found := s.Window().Quote(e.Text)
		if e.Concealed != "" {
			found += ", and more text that is " + e.Concealed
		}
		return verdict.Mismatch(wanting(s, step.Target.String(), step), found)
	})
	shown := *step.Target
	shown.HasText = cmp.Or(query.Compare, shown.HasText)
	switch {
	case !step.Not && (err == nil || step.Match == ""):
		return noteSeen(s, step, shown, err)
	case err == nil && step.Match == "":
		return notOutwaited(s, step, shown)
	}
	return err
}

func expectValue(s *session, step flows.Step) error {
	return expectOne(s, step, locate.Query{Search: locate.Search{ByLabel: true}}, settle.Subject{State: "value"}, func(e *locate.Element) *verdict.Failure {
		if e.Password {
			s.State().Redactor.Add(*step.Value)
		}
		wanted := fmt.Sprintf("%s %sto have the value %s", step.Target, not(step), s.Window().Quote(*step.Value))
		switch {
		case len(e.Values) == 0:
			return verdict.Mismatch(wanted, fmt.Sprintf("a <%s>, which has no value; use \"contains\" for text", e.Tag))
		case slices.Contains(e.Values, *step.Value) == step.Not:
			return verdict.Mismatch(wanted, s.Window().Quote(e.Values[0]))
		}
		return nil
	})
}
