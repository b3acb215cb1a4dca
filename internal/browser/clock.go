package browser

import (
	"context"
	"errors"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/verifyflow/verifyflow/internal/verdict"
)

// clock is what steps have done to the page's time. It outlasts a browser context.
type clock struct {
	controlled bool
	fixedAt    time.Time     // zero while the time runs
	ahead      time.Duration // of the real time, while it runs
}

const watchFakeTimers = "window.__verifyflow?.call('watchFakeTimers', 'null')"

func (w *Window) restoreClock(c playwright.BrowserContext) error {
	if !w.clock.controlled {
		return nil
	}
	return w.clock.install(c)
}

func (k clock) install(c playwright.BrowserContext) error {
	err := c.Clock().Install(playwright.ClockInstallOptions{Time: time.Now().Add(k.ahead)})
	if err == nil && !k.fixedAt.IsZero() {
		err = c.Clock().SetFixedTime(k.fixedAt)
	}
	return errors.Join(err, c.AddInitScript(playwright.Script{Content: new(watchFakeTimers)}))
}

// Location is the page's time zone.
func (w *Window) Location() *time.Location {
	if zone := w.options.Profile.Timezone; zone != "" {
		if location, err := time.LoadLocation(zone); err == nil {
			return location
		}
	}
	return time.Local
}

// FixClock has every page read that time until the clock is advanced. Timers still fire.
func (w *Window) FixClock(ctx context.Context, at time.Time) error {
	if _, err := w.tab(ctx); err != nil {
		return err
	}
	installed := w.clock.controlled
	w.clock = clock{controlled: true, fixedAt: at}
	k := w.clock
	return unjudged(w.Do(ctx, func(page playwright.Page) error {
		if installed {
			return page.Context().Clock().SetFixedTime(at)
		}
		if err := k.install(page.Context()); err != nil {
			return err
		}
		_, err := page.Evaluate(watchFakeTimers)
		return err
	}), "fix the clock")
}

// AdvanceClock moves the time on, and fires the timers that fall due. Up to a
// minute goes a second at a time, and more in one jump, in which a repeating timer fires once.
func (w *Window) AdvanceClock(ctx context.Context, by time.Duration) error {
	if !w.clock.controlled {
		if w.HasPage() {
			return verdict.Errorf(`the page set its timers on the real clock; before opening it, say: I fix the clock at "2030-01-01 09:00"`)
		}
		if err := w.FixClock(ctx, time.Now()); err != nil {
			return err
		}
	}
	if err := w.markIfOpen(ctx); err != nil {
		return err
	}
	stride := time.Second
	if by > time.Minute {
		stride = by
	}
	for ; by > 0; by -= stride {
		if err := w.jump(ctx, min(stride, by)); err != nil {
			return unjudged(err, "advance the clock")
		}
	}
	return w.awaitNavigation(ctx)
}

func (w *Window) jump(ctx context.Context, by time.Duration) error {
	if _, err := w.tab(ctx); err != nil {
		return err
	}
	if w.clock.ahead += by; !w.clock.fixedAt.IsZero() {
		w.clock.fixedAt = w.clock.fixedAt.Add(by)
	}
	fixedAt := w.clock.fixedAt
	err := w.Do(ctx, func(page playwright.Page) error {
		if !fixedAt.IsZero() {
			if err := page.Context().Clock().SetFixedTime(fixedAt); err != nil {
				return err
			}
		}
		return page.Context().Clock().FastForward(by.Milliseconds())
	})
	if isNavigation(err) { // a timer sent the page elsewhere
		return nil
	}
	return err
}
