package locate

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/tabs"
	"github.com/verifyflow/verifyflow/internal/browser/timeout"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// explanation is what the page can say about a target that did not match one element.
type explanation struct {
	Matches        []flows.Target // the first few of several
	Closest        []flows.Target
	Hidden         int     // matches that are not visible
	Concealed      string  // why a person cannot see the first of them, if it is laid out
	BeforePosition int     // matches among which the position picked none
	ScopeText      *string // what the target's `within` shows
}

func (l *Locator) explainMiss(ctx context.Context, query Query, match Match) error {
	// The miss stands even if the page has no more to say.
	why, _ := tabs.Invoke[explanation](ctx, l.tabs, match.In.Frame, "explain", query)
	if match.Count > 1 {
		matches := phrases(why.Matches, query.Target.Frame)
		list := strings.Join(matches, "; ")
		if match.Count > len(matches) {
			list += fmt.Sprintf("; and %d more", match.Count-len(matches))
		}
		message := fmt.Sprintf("%s matches %d elements, and the step needs one; name one of: %s", query.Target, match.Count, strings.TrimPrefix(list, "; "))
		return &verdict.Unjudged{Message: message, Closest: matches}
	}

	wanted, found := Noun(query.Target), ""
	if len(why.Closest) == 0 && query.Target.Frame == "" && match.In.IsZero() {
		why.Closest = l.closestInFrames(ctx, query)
	}
	if match.MissingScope != nil {
		wanted = Noun(*match.MissingScope) + " to look in"
	}
	switch {
	case why.BeforePosition > 0:
		found = fmt.Sprintf("there %s only %d", plural(why.BeforePosition, "is", "are"), why.BeforePosition)
	case why.Hidden == 1:
		found = "the only match is " + cmp.Or(why.Concealed, "hidden")
	case why.Hidden > 1:
		found = fmt.Sprintf("all %d matches are hidden", why.Hidden)
		if why.Concealed != "" {
			found += "; the first is " + why.Concealed
		}
	case why.ScopeText != nil:
		found = "it shows " + l.tabs.Text.Quote(*why.ScopeText)
	case l.tabs.Count() > 1:
		found = "another browser tab is open, and may have it"
	}
	var cause verdict.Cause
	if match.MissingScope != nil {
		cause = verdict.NoScope
	} else if found == "" {
		cause = verdict.NoMatch
	}
	return notFound(ctx, cause, wanted, found, phrases(why.Closest, query.Target.Frame))
}

// closestInFrames asks the page's frames for near matches, until one has some.
func (l *Locator) closestInFrames(ctx context.Context, query Query) []flows.Target {
	frames, _ := l.tabs.Frames(ctx, tabs.Main, "") // the miss stands without them
	for _, frame := range frames {
		if why, _ := tabs.Invoke[explanation](ctx, l.tabs, frame.Frame, "explain", query); len(why.Closest) > 0 && !frame.Unseen {
			return why.Closest
		}
	}
	return nil
}

// notFound words a miss: no button named "Chekout" within 5s; closest: the "Checkout" button.
func notFound(ctx context.Context, cause verdict.Cause, wanted, found string, closest []string) *verdict.Failure {
	failure := &verdict.Failure{Cause: cause, Wanted: wanted, Found: "none", Closest: closest}
	failure.Message = "no " + wanted + verdict.Waited(timeout.Of(ctx))
	if found != "" {
		failure.Found = found
		failure.Message += "; " + found
	}
	if len(closest) > 0 {
		failure.Message += "; closest: " + strings.Join(closest, ", ")
	}
	return failure
}

func phrases(targets []flows.Target, frame string) []string {
	var written []string
	for _, t := range targets {
		if phrase := t.InFrame(frame).String(); len(written) == 0 || written[len(written)-1] != phrase {
			written = append(written, phrase)
		}
	}
	return written
}

// Noun words a target to follow "no": button named "Save".
func Noun(t flows.Target) string {
	var head string
	switch {
	case t.Position != 0:
	case t.Role != "" && t.Name != "":
		head = t.Role + " named " + strconv.Quote(t.Name)
	case t.Label != "":
		head = "field labelled " + strconv.Quote(t.Label)
	case t.Text != "":
		head = "text " + strconv.Quote(t.Text)
	case t.Name != "":
		head = "field, control or text named " + strconv.Quote(t.Name)
	}
	if head == "" {
		return strings.TrimPrefix(t.String(), "the ")
	}
	bare := t
	bare.HasText, bare.Within, bare.Frame = "", nil, ""
	return head + strings.TrimPrefix(t.String(), bare.String())
}

func plural(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// unmatched is a look that did not find what a step needs. Explaining that takes
// time, so it is left until the step gives up.
type unmatched struct {
	locator *Locator
	query   Query
	match   Match
}

func (*unmatched) Error() string       { return "the target did not match" }
func (u *unmatched) IsAmbiguous() bool { return u.match.Count > 1 }

func (u *unmatched) Explain(ctx context.Context) error {
	return u.locator.explainMiss(ctx, u.query, u.match)
}

// Unmatched is the error, for Retry, of a look that found no element, or several where one is needed.
func (l *Locator) Unmatched(query Query, match Match) error { return &unmatched{l, query, match} }
