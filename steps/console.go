package steps

import (
	"slices"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/journal"
	"github.com/verifyflow/verifyflow/internal/step/stepdef"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// ExpectNoConsoleErrors holds when the flow so far has had no console error and no uncaught exception.
func ExpectNoConsoleErrors() flows.Step { return here(flows.Step{Action: "expect_no_console_errors"}) }

// ExpectConsoleContains holds when a console message of the flow so far has text in it.
func ExpectConsoleContains(text string) flows.Step {
	return here(flows.Step{Action: "expect_console_contains", Value: &text})
}

func consoleSteps() []*definition {
	return []*definition{{
		Action: "expect_no_console_errors", Kind: assertion,
		Help:    "The flow so far has had no console error and no uncaught exception, those aside that a step expects or the check policy ignores.",
		Phrases: slices.Concat(say("the console has no errors", "there are no console errors"), sayWith(negated, "the console has errors")),
		Run:     expectNoConsoleErrors,
	}, {
		Action: "expect_console_contains", Kind: assertion,
		Help: "A console message of the flow so far, of any level, has the text. A console error that this step expects is no fault.",
		Phrases: []phrase{
			{Text: "the console contains {value}"},
			{Text: "the console does not contain {value}", Set: negated},
			{Text: "the console matches {value}", Set: flows.Step{Match: matchPattern}},
			{Text: "the console does not match {value}", Set: flows.Step{Match: matchPattern, Not: true}},
		},
		Normalize: normalizeComparison,
		Run: func(s *session, step flows.Step) error {
			return expectOccurrence(s, step.Not, occurrence{
				wanted:  "a console message" + saying(s, step),
				kinds:   []flows.EvidenceKind{flows.EvidenceConsole, flows.EvidenceConsoleError, flows.EvidencePageError},
				matches: func(e journal.Entry) (bool, error) { return says(step, e.Message), nil },
				instead: listOr(s, "an empty console"),
				found: func(entries []journal.Entry) {
					logged := slices.DeleteFunc(entries, func(e journal.Entry) bool { return e.Kind != flows.EvidenceConsoleError })
					s.Window().Journal().Expect(seqsOf(logged)...)
				},
			})
		},
	}}
}

func expectNoConsoleErrors(s *session, step flows.Step) error {
	return s.Expect(stepdef.Happened.Unless(!step.Not), func() error {
		if err := s.Window().Tabs.NeedPage(); err != nil {
			return err
		}
		logged, lostLogged := s.State().Checks.Faults("no_console_errors")
		thrown, lostThrown := s.State().Checks.Faults("no_page_errors")
		faults := slices.Concat(logged, thrown)
		if step.Not { // another user's error will not do
			faults = slices.DeleteFunc(faults, func(e journal.Entry) bool { return e.User != s.State().User() })
		}
		switch {
		case len(faults) > 0 && step.Not:
			return nil
		case len(faults) > 0:
			return listEntries(s, faults).inPlaceOf("no console errors")
		case lostLogged || lostThrown:
			return errLost("a console error")
		case step.Not:
			return verdict.Mismatch("a console error", "none")
		}
		return nil
	})
}
