package browser

import (
	"context"

	"github.com/mxschmitt/playwright-go"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// Click is how to click.
type Click struct {
	Right  bool
	Double bool
}

// Click clicks a target with the mouse.
func (w *Window) Click(ctx context.Context, target flows.Target, how Click) error {
	return w.Act(ctx, target, Search{}, NeedClick, func(ready Ready) error { return w.click(ctx, ready, how) })
}

func (w *Window) click(ctx context.Context, ready Ready, how Click) error {
	button, count := playwright.MouseButtonLeft, 1
	if how.Right {
		button = playwright.MouseButtonRight
	}
	if how.Double {
		count = 2
	}
	if ready.direct && ready.Point != nil {
		return w.finish(ctx, w.Do(ctx, func(page playwright.Page) error {
			return page.Mouse().Click(ready.Point.X, ready.Point.Y, playwright.MouseClickOptions{Button: button, ClickCount: &count})
		}))
	}
	return w.finish(ctx, w.WithElement(ctx, ready, func(element playwright.ElementHandle) error {
		//nolint:staticcheck // a handle is what our own matching yields
		return element.Click(playwright.ElementHandleClickOptions{
			Button: button, ClickCount: &count, Position: ready.Offset, NoWaitAfter: new(true), Timeout: TimeoutMS(ctx),
		})
	}))
}

// Hover moves the pointer onto a target, where it stays.
func (w *Window) Hover(ctx context.Context, target flows.Target) error {
	return w.Act(ctx, target, Search{}, NeedHover, func(ready Ready) error {
		if ready.direct && ready.Point != nil {
			return w.Do(ctx, func(page playwright.Page) error { return page.Mouse().Move(ready.Point.X, ready.Point.Y) })
		}
		return w.WithElement(ctx, ready, func(element playwright.ElementHandle) error {
			//nolint:staticcheck // as in click
			return element.Hover(playwright.ElementHandleHoverOptions{Position: ready.Offset, Timeout: TimeoutMS(ctx)})
		})
	})
}

// Approve sees the field that is about to get a value, and may refuse.
type Approve func(field *Element) error

// Fill replaces a field's text.
func (w *Window) Fill(ctx context.Context, target flows.Target, value string, approve Approve) error {
	return w.Act(ctx, target, Search{ByLabel: true}, NeedFill, func(ready Ready) error {
		if err := approve(ready.Element); err != nil {
			return err
		}
		return w.fill(ctx, ready, value)
	})
}

func (w *Window) fill(ctx context.Context, ready Ready, value string) error {
	if ready.direct && ready.Typeable {
		return w.Do(ctx, func(page playwright.Page) error {
			if value == "" {
				return page.Keyboard().Press("Delete")
			}
			return page.Keyboard().InsertText(value)
		})
	}
	err := w.WithElement(ctx, ready, func(element playwright.ElementHandle) error {
		return element.Fill(value, playwright.ElementHandleFillOptions{Timeout: TimeoutMS(ctx)}) //nolint:staticcheck // as in click
	})
	if mentions(err, "Malformed value", "Cannot type text") {
		return verdict.Failf("the field does not take %s; a number, date, time or colour must be in its standard form, such as 1.5, 2030-12-31, 14:30 or #ff0000", w.Quote(value))
	}
	return err
}

// Type types text into a field key by key, after what it holds.
func (w *Window) Type(ctx context.Context, target flows.Target, text string, approve Approve) error {
	return w.Act(ctx, target, Search{ByLabel: true}, NeedType, func(ready Ready) error {
		if err := approve(ready.Element); err != nil {
			return err
		}
		// Each key has its own deadline, however long the text.
		for _, char := range text {
			if err := w.Do(ctx, func(page playwright.Page) error { return page.Keyboard().Type(string(char)) }); err != nil {
				return err
			}
		}
		return w.finish(ctx, nil)
	})
}

// Press presses a key, as Key spells it, in a target or else wherever the focus is.
func (w *Window) Press(ctx context.Context, target *flows.Target, key string) error {
	press := func(Ready) error {
		return w.finish(ctx, w.Do(ctx, func(page playwright.Page) error { return page.Keyboard().Press(key) }))
	}
	if target != nil {
		return w.Act(ctx, *target, Search{ByLabel: true}, NeedFocus, press)
	}
	if err := w.NeedPage(); err != nil {
		return err
	}
	if err := w.Mark(ctx); err != nil {
		return err
	}
	return unjudged(ignoreTabClosed(press(Ready{})), "press "+key)
}

// Mark notes how the page is before an action that has no target, so that its reaction can be told.
func (w *Window) Mark(ctx context.Context) error {
	_, err := invoke[struct{}](ctx, w, nil, "mark", struct {
		Action int `json:"action"`
	}{w.actions})
	return err
}
