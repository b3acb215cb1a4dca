package steps

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/locate"
	"github.com/verifyflow/verifyflow/internal/step/stepdef"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// ExpectVisible holds when anything visible matches the target.
func ExpectVisible(target flows.Target) flows.Step {
	return here(flows.Step{Action: "expect_visible", Target: &target})
}

// ExpectHidden holds when nothing visible matches the target.
func ExpectHidden(target flows.Target) flows.Step {
	return here(flows.Step{Action: "expect_hidden", Target: &target})
}

// ExpectCount holds when exactly count visible elements match the target.
func ExpectCount(target flows.Target, count int) flows.Step {
	return here(flows.Step{Action: "expect_count", Target: &target, Count: &count})
}

func visibilitySteps() []*definition {
	return []*definition{{
		Action: "expect_visible", Kind: assertion, Opposite: "expect_hidden", Presence: true,
		Help:      "Something visible matches. A bare name is text, and may be a part of what an element shows.",
		Phrases:   say("I see {target}", "I should see {target}", "{target} is visible"),
		Normalize: nameAsText,
		Run: func(s *session, step flows.Step) error {
			return awaitSeen(s, step, *step.Target)
		},
	}, {
		Action: "expect_hidden", Kind: assertion, Opposite: "expect_visible", Negative: true,
		Help:      "Nothing visible matches. An element or frame that the target is said to be in must exist.",
		Phrases:   say("I do not see {target}", "I don't see {target}", "I should not see {target}", "{target} is hidden", "{target} is not visible"),
		Normalize: nameAsText,
		Run:       func(s *session, step flows.Step) error { return awaitUnseen(s, step, *step.Target) },
	}, neverSeen(), {
		Action: "expect_count", Kind: assertion, Presence: true,
		Help: `That many visible elements match: exactly, or with match "at_least" or "at_most". Of nested matches of a text, the innermost count.`,
		Phrases: slices.Concat(say("I see {count} of {target}"), sayWith(negated, "I do not see {count} of {target}"),
			sayWith(flows.Step{Match: matchAtLeast}, "I see at least {count} of {target}"), sayWith(flows.Step{Match: matchAtMost}, "I see at most {count} of {target}")),
		Normalize: func(step *flows.Step) error {
			if *step.Count < 0 {
				return errors.New("the count is negative, which no page can show")
			}
			return errors.Join(normalizeBound(step), nameAsText(step))
		},
		Run: expectCount,
	}}
}

// nameAsText reads a bare name as steps that ask what is seen do.
func nameAsText(step *flows.Step) error {
	if t := *step.Target; t.Role == "" && t.Name != "" {
		t.Text, t.Name = t.Name, ""
		step.Target = &t
	}
	return nil
}

// some is any number of matches but 0.
const some = -1

// see looks for a target. A scope that is missing is an error for Retry, so that no negative holds by it.
// want is how many matches the step hopes for.
func see(s *session, target flows.Target, want int) (locate.Query, locate.Match, error) {
	query := locate.Query{Target: target, NearMiss: want == 0, Undrawn: want != some, Search: locate.Search{
		Partial: true, Seen: true, All: want > 0,
		// What other steps can use is there to be seen, lest a negative hold for it.
		ByLabel: target.Role != "" || target.Label != "",
		Options: target.Role == "option" && (target.Name != "" || target.HasText != "" || target.Within != nil),
	}}
	match, err := s.Window().Locate.Look(s.Context(), query)
	if err == nil && match.MissingScope != nil {
		err = s.Window().Locate.Unmatched(query, match)
	}
	return query, match, err
}

// expectSeen is Expect for a look at a target, and gives the last look. If it holds with no match, a near miss gives a warning.
func expectSeen(s *session, claim stepdef.Claim, target flows.Target, want int, judge func(locate.Query, locate.Match) error) (locate.Match, error) {
	var last locate.Match
	err := s.Expect(claim, func() error {
		query, match, err := see(s, target, want)
		if last = match; err != nil {
			return err
		}
		return judge(query, match)
	})
	switch near := last.NearMiss; {
	case err != nil || near == nil:
	case near.Transparent:
		s.State().Warn(fmt.Sprintf("%s is not seen only because it is transparent; it takes clicks, and may show on hover", target))
	default:
		s.State().Warn(fmt.Sprintf("there is no %s, but there is %s; if you meant that, name it so, or the step can never fail", locate.Noun(target), near.Target))
	}
	return last, err
}

// warnOfUndrawn follows a claim which holds, and which more matches would have failed.
func warnOfUndrawn(s *session, why locate.Undrawn) {
	switch why {
	case locate.Virtual:
		s.State().Warn(`a list draws only the rows in view, and the others were not judged; to judge them all, use a step such as "does not contain the rows" or "has the items"`)
	case locate.Lazy:
		s.State().Warn(`the page loads more when it is scrolled, and that was not judged; first write "I scroll to the bottom of the page", or say what the target is in`)
	}
}

func lookForNone(s *session, target flows.Target) error {
	query, match, err := see(s, target, some)
	if err != nil {
		return err
	}
	return noneSeen(query, match)
}

func noneSeen(query locate.Query, match locate.Match) error {
	if match.Count == 0 {
		return nil
	}
	return &verdict.Failure{Wanted: "no " + locate.Noun(query.Target), Found: fmt.Sprintf("%d visible", match.Count), Box: match.Element.Rect()}
}

func awaitUnseen(s *session, step flows.Step, target flows.Target) error {
	match, err := expectSeen(s, stepdef.Absent, target, 0, noneSeen)
	if err != nil {
		return err
	}
	warnOfUndrawn(s, match.Undrawn)
	return notOutwaited(s, step, target)
}

func expectCount(s *session, step flows.Step) error {
	// An unchanged count is what a page shows that has yet to add or remove.
	claim := stepdef.Present.Unless(step.Not || *step.Count == 0 || step.Match == matchAtMost)
	match, err := expectSeen(s, claim, *step.Target, *step.Count, func(query locate.Query, match locate.Match) error {
		switch {
		case isCount(step, match.Count) != step.Not:
			return nil
		case match.Count == 0 && !step.Not:
			return s.Window().Locate.Unmatched(query, match)
		}
		return verdict.Mismatch(fmt.Sprintf("%s%s%d of %s", not(step), boundWords[step.Match], *step.Count, step.Target), strconv.Itoa(match.Count))
	})
	if err != nil || step.Not {
		return err
	}
	// To count what has loaded so far is how an endless list is tested.
	if step.Match != matchAtLeast && (claim == stepdef.Absent || match.Undrawn == locate.Virtual) {
		warnOfUndrawn(s, match.Undrawn)
	}
	if *step.Count == 0 {
		return notOutwaited(s, step, *step.Target)
	}
	s.Window().Settle.Claim(*step.Target)
	return nil
}

// not is the word that a negated step adds to what it wanted.
func not(step flows.Step) string {
	if step.Not {
		return "not "
	}
	return ""
}
