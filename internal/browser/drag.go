package browser

import (
	"context"
	_ "embed"
	"errors"

	"github.com/mxschmitt/playwright-go"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// ScrollIntoView scrolls until a target is in the window, unless it is already.
func (w *Window) ScrollIntoView(ctx context.Context, target flows.Target) error {
	return w.Act(ctx, target, Search{}, NeedPresent, func(ready Ready) error {
		return w.WithElement(ctx, ready, func(element playwright.ElementHandle) error {
			//nolint:staticcheck // a handle is what our own matching yields
			return element.ScrollIntoViewIfNeeded(playwright.ElementHandleScrollIntoViewIfNeededOptions{Timeout: TimeoutMS(ctx)})
		})
	})
}

// Drag presses the mouse on one target and lets go of it on another. That serves
// both HTML drag and drop and pages that follow the pointer themselves.
func (w *Window) Drag(ctx context.Context, from, to flows.Target) error {
	// Both are found first, since a drag often shows a copy of what is dragged.
	destination, err := w.handleOf(ctx, to)
	if err != nil {
		return err
	}
	if err := w.Hover(ctx, from); err != nil {
		return err
	}
	source, err := w.handleOf(ctx, from)
	if err != nil {
		return err
	}
	// Finding the two may have used up the step's time, and a drag is not to be dropped halfway.
	ctx = WithPatience(ctx, max(PatienceOf(ctx).Timeout, w.options.StepTimeout))
	err = w.Do(ctx, func(page playwright.Page) error {
		start, err := middleOf(page, source, from)
		if err != nil {
			return err
		}
		if err := page.Mouse().Down(); err != nil {
			return err
		}
		return errors.Join(carry(page, start, destination, to), page.Mouse().Up())
	})
	return unjudged(w.finish(ctx, err), "drag "+from.String())
}

//go:embed drag_reveal.js
var revealScript string

// carry moves in stages: a drag starts only after some pixels, and a drop needs a move over its target.
func carry(page playwright.Page, start playwright.Position, destination playwright.ElementHandle, to flows.Target) error {
	move := func(at playwright.Position, steps int) error {
		if err := page.Mouse().Move(at.X, at.Y, playwright.MouseMoveOptions{Steps: &steps}); err != nil {
			return err
		}
		_, err := page.Evaluate("() => window.__verifyflow?.nextFrame()")
		return err
	}
	if err := move(playwright.Position{X: start.X + 8, Y: start.Y + 8}, 2); err != nil {
		return err
	}
	if _, err := destination.Evaluate(revealScript); err != nil {
		return verdict.Failf("%s could not be reached during the drag: %s", to, Reason(err))
	}
	end, err := middleOf(page, destination, to)
	if err != nil {
		return err
	}
	return errors.Join(move(end, 5), move(end, 1))
}

// middleOf is the middle of what the window shows of an element.
func middleOf(page playwright.Page, element playwright.ElementHandle, target flows.Target) (playwright.Position, error) {
	box, err := element.BoundingBox()
	if err != nil {
		return playwright.Position{}, err
	} else if box == nil {
		return playwright.Position{}, verdict.Failf("%s left the page during the drag", target)
	}
	right, bottom := box.X+box.Width, box.Y+box.Height
	if size := page.ViewportSize(); size != nil {
		right, bottom = min(right, float64(size.Width)), min(bottom, float64(size.Height))
	}
	return playwright.Position{X: (max(box.X, 0) + right) / 2, Y: (max(box.Y, 0) + bottom) / 2}, nil
}

// handleOf waits for a target, and gives a handle that lasts as long as its document.
func (w *Window) handleOf(ctx context.Context, target flows.Target) (element playwright.ElementHandle, err error) {
	err = w.Act(ctx, target, Search{}, NeedPresent, func(ready Ready) error {
		handle, err := Call(ctx, w, func(page playwright.Page) (playwright.JSHandle, error) {
			in := ready.in.frame
			if in == nil {
				in = page.MainFrame()
			}
			return in.EvaluateHandle("() => window.__verifyflow?.held()")
		})
		if err != nil {
			return err
		}
		if element = handle.AsElement(); element == nil {
			return errAgain
		}
		return nil
	})
	return element, err
}
