package browser

import (
	"context"
	"errors"

	"github.com/mxschmitt/playwright-go"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// Need is what an action requires of its element, beyond being the one visible match.
type Need string

// The needs.
const (
	NeedPresent Need = "present"
	NeedEnabled Need = "enabled"
	NeedFocus   Need = "focus" // enabled, and takes the focus
	NeedType    Need = "type"  // focused, and not read-only
	NeedFill    Need = "fill"  // focused, and takes text
	NeedHover   Need = "hover" // still, and not covered
	NeedClick   Need = "click" // enabled, still, and not covered
)

// Ready is an element on which an action can go ahead.
type Ready struct {
	Sight
	Obstacle string               // why it cannot, yet
	Unsure   bool                 // Playwright may manage all the same
	Point    *playwright.Position // where to point, in the viewport
	Offset   *playwright.Position // the same, in the element
	Typeable bool                 // it has the focus, with its text selected
	Excess   int

	// direct says that plain input events will do, with none of Playwright's own checks.
	direct bool
}

// errAgain has Act look for the element anew.
var errAgain = verdict.Failf("the element kept changing as it was about to be used")

// Act waits until a target matches one element that meets the need, and then calls act.
func (w *Window) Act(ctx context.Context, target flows.Target, search Search, need Need, act func(Ready) error) error {
	search.Single = true
	query := Query{Target: target, Search: search}
	attempt := 0
	var outcome error
	err := w.Retry(ctx, func() error {
		ready, err := w.prepare(ctx, query, need, attempt)
		attempt++
		switch {
		case err != nil:
			return err
		case ready.Count != 1:
			return Unmatched(query, ready.Sight)
		case ready.Obstacle != "" && (!ready.Unsure || PatienceOf(ctx).Left() > 0):
			return obstructed(ctx, target, ready)
		}
		outcome = act(ready)
		switch {
		case errors.Is(outcome, errAgain) || isNavigation(outcome) || mentions(outcome, "not attached"):
			return errAgain
		case errors.Is(outcome, playwright.ErrTimeout):
			if ready.Obstacle == "" {
				ready.Obstacle = "is covered, moving or out of reach"
			}
			outcome = obstructed(ctx, target, ready)
		}
		return nil // whatever came of it, input that was sent is not sent again
	})
	if err != nil {
		return err
	}
	return unjudged(ignoreTabClosed(outcome), "act on "+target.String())
}

func obstructed(ctx context.Context, target flows.Target, ready Ready) error {
	return &verdict.Failure{
		Message: "could not use " + target.String() + verdict.Waited(PatienceOf(ctx).Timeout) + ": it " + ready.Obstacle,
		Wanted:  target.String() + " ready for input",
		Found:   "it " + ready.Obstacle,
		Box:     ready.Element.Rect(),
	}
}

func (w *Window) prepare(ctx context.Context, query Query, need Need, attempt int) (Ready, error) {
	var ready Ready
	prepareIn := func(in frame) (Sight, error) {
		direct := in.frame == nil && !w.options.PlaywrightInput
		var err error
		ready, err = invoke[Ready](ctx, w, in.frame, "prepare", struct {
			Query   Query `json:"query"`
			Need    Need  `json:"need"`
			Action  int   `json:"action"`
			Attempt int   `json:"attempt"`
			Guard   bool  `json:"guard"`
		}{query, need, w.actions, attempt, direct && need == NeedClick})
		ready.direct = direct
		return ready.Sight, err
	}
	sight, err := w.search(ctx, query, prepareIn)
	if err == nil && sight.in.frame == nil {
		w.noteWidth(ctx, ready.Excess)
	}
	if err != nil || sight.Count != 1 || sight.in.frame == nil {
		ready.Sight = sight
		return ready, err
	}
	// Only Playwright can tell whether something outside a frame covers what is in it.
	if need == NeedClick || need == NeedHover {
		need = map[Need]Need{NeedClick: NeedEnabled, NeedHover: NeedPresent}[need]
	}
	if !sight.in.Scriptless {
		w.actedIn = sight.in.frame
	}
	inner, err := prepareIn(sight.in)
	ready.Sight = inner.seenIn(sight.in)
	return ready, err
}

// WithElement calls fn, under the window's deadline, with Playwright's handle of the ready element.
func (w *Window) WithElement(ctx context.Context, ready Ready, fn func(playwright.ElementHandle) error) error {
	return w.Do(ctx, func(page playwright.Page) error {
		in := ready.in.frame
		if in == nil {
			in = page.MainFrame()
		}
		handle, err := in.EvaluateHandle("() => window.__verifyflow?.held()")
		if err != nil {
			return err
		}
		element := handle.AsElement()
		if element == nil {
			return errAgain
		}
		defer func() { go element.Dispose() }() //nolint:errcheck // its page may have gone
		return fn(element)
	})
}

// finish ends an input, and waits for a navigation that it began.
func (w *Window) finish(ctx context.Context, inputErr error) error {
	if inputErr != nil {
		return inputErr
	}
	reply, err := invoke[struct{ Missed bool }](ctx, w, nil, "finish", nil)
	if err != nil {
		return err
	}
	if reply.Missed {
		return errAgain
	}
	return w.awaitNavigation(ctx)
}
