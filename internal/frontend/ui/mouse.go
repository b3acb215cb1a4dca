package ui

import (
	"context"
	"errors"
	"math"

	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/input"
	"github.com/verifyflow/verifyflow/internal/browser/locate"
	"github.com/verifyflow/verifyflow/internal/browser/tabs"
)

func (s *studio) mouseMove(ctx context.Context, c command) error {
	return s.withPage(ctx, func(ctx context.Context, l *session, _ bool) error {
		return l.window().Tabs.Do(ctx, func(tab tabs.Tab) error { return tab.MoveMouse(c.Point, 1) })
	})
}

func (s *studio) wheel(ctx context.Context, c command) error {
	return s.withPage(ctx, func(ctx context.Context, l *session, _ bool) error {
		return l.send(ctx, func(tab tabs.Tab) error { return errors.Join(tab.MoveMouse(c.Point, 1), tab.Wheel(c.By)) })
	})
}

// mouseDown writes its step before the page has the input, which may take the element or the whole page away.
func (s *studio) mouseDown(ctx context.Context, c command) error {
	s.finishTyping()
	if err := s.mouseMove(ctx, c); err != nil {
		return err
	}
	return s.withPage(ctx, func(ctx context.Context, l *session, recording bool) error {
		subject, err := l.window().Locate.PointAt(ctx, &c.Point, "")
		if err != nil {
			return err
		}
		if subject != nil && (subject.Use == locate.UseDropDown || subject.Picker != "") && !c.Right {
			s.askForValue(subject)
			return nil
		}
		l.holding.Holding, _ = input.Modifiers(c.Text) // with none, it gives ""
		l.lastUsed = subject
		if l.pressed, l.pressedAt, l.isDown = nil, c.Point, true; recording && subject != nil && !subject.Disabled {
			l.pressed = subject
			s.recordClick(ctx, subject, driver.Click{Right: c.Right, Double: c.Count == 2, Holding: l.holding.Holding})
		} else {
			l.beginAction(ctx)
		}
		return l.send(ctx, func(tab tabs.Tab) error {
			return errors.Join(tab.HoldKeys(true, l.holding), tab.PressMouse(true, c.Right, max(c.Count, 1)))
		})
	})
}

// leastDrag is how far, in pixels, the pointer moves in a drag.
const leastDrag = 12

func (s *studio) mouseUp(ctx context.Context, c command) error {
	return s.withPage(ctx, func(ctx context.Context, l *session, _ bool) error {
		if !l.isDown {
			return nil
		}
		from := l.pressed
		l.isDown, l.pressed = false, nil
		switch {
		case from == nil || from.Use == locate.UseSlider || from.Use == locate.UseText || c.Right:
		case math.Hypot(c.X-l.pressedAt.X, c.Y-l.pressedAt.Y) >= leastDrag:
			s.recordDrag(ctx, from, c.Point)
		case from.Use == locate.UseCheck || from.Use == locate.UseRadio:
			s.recordMiss(ctx, from, c.Point)
		}
		err := l.send(ctx, func(tab tabs.Tab) error {
			return errors.Join(tab.MoveMouse(c.Point, 1), tab.PressMouse(false, c.Right, max(c.Count, 1)), tab.HoldKeys(false, l.holding))
		})
		if err == nil && from != nil && from.Use == locate.UseSlider {
			err = s.recordSlide(ctx, from)
		}
		return err
	})
}
