package input

import (
	"context"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/locate"
	"github.com/verifyflow/verifyflow/internal/browser/tabs"
	"github.com/verifyflow/verifyflow/internal/browser/timeout"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// Click clicks a target with the mouse.
func (d *Devices) Click(ctx context.Context, target flows.Target, how driver.Click) error {
	return d.Act(ctx, target, locate.Search{}, NeedClick, func(ready Ready) error { return d.click(ctx, ready, how) })
}

func (d *Devices) click(ctx context.Context, ready Ready, how driver.Click) error {
	if ready.direct && ready.Point != nil && how.Holding == "" {
		return d.finish(ctx, d.tabs.Do(ctx, func(tab tabs.Tab) error { return tab.Click(*ready.Point, how) }))
	}
	return d.finish(ctx, d.withElement(ctx, ready, func(element driver.Element) error { return element.Click(ctx, ready.Offset, how) }))
}

// ScrollIntoView scrolls until a target is in the window, unless it is already.
// It looks for one that is not there in the lists that draw only the rows in view.
func (d *Devices) ScrollIntoView(ctx context.Context, target flows.Target) error {
	query := locate.Query{Target: target}
	if err := d.settle.Begin(ctx); err != nil {
		return err
	}
	err := d.settle.Retry(ctx, func() error {
		match, err := d.locate.Look(ctx, query)
		if err != nil || match.Count > 0 {
			return err
		}
		if err := d.locate.Seek(ctx, target); err != nil {
			return err
		}
		if match, err = d.locate.Look(ctx, query); err != nil || match.Count > 0 {
			return err
		}
		return d.locate.Unmatched(query, match)
	})
	if err != nil {
		return err
	}
	timeout.Restart(ctx)
	return d.Act(ctx, target, locate.Search{}, NeedPresent, func(ready Ready) error {
		return repeatable(d.withElement(ctx, ready, func(element driver.Element) error { return element.ScrollIntoView(ctx) }))
	})
}

// ScrollPage scrolls the page to its top or bottom.
func (d *Devices) ScrollPage(ctx context.Context, toBottom bool) error {
	if err := d.tabs.NeedPage(); err != nil {
		return err
	}
	_, err := tabs.Invoke[struct{}](ctx, d.tabs, tabs.Main, "scrollPage", toBottom)
	return driver.Cannot("scroll the page", err)
}

// Hover moves the pointer onto a target, where it stays.
func (d *Devices) Hover(ctx context.Context, target flows.Target) error {
	return d.Act(ctx, target, locate.Search{}, NeedHover, func(ready Ready) error {
		if ready.direct && ready.Point != nil {
			return d.tabs.Do(ctx, func(tab tabs.Tab) error { return tab.MoveMouse(*ready.Point, 1) })
		}
		return repeatable(d.withElement(ctx, ready, func(element driver.Element) error { return element.Hover(ctx, ready.Offset) }))
	})
}

// Approve sees the field that is about to get a value, and may refuse.
type Approve func(field *locate.Element) error

// Fill replaces a field's text in one edit, and ends as typing does, with the last key coming up.
func (d *Devices) Fill(ctx context.Context, target flows.Target, value string, approve Approve) error {
	return d.Act(ctx, target, locate.Search{ByLabel: true}, NeedFill, func(ready Ready) error {
		if err := approve(ready.Element); err != nil {
			return err
		}
		switch {
		case ready.Element.Segments > 0:
			return d.fillSegments(ctx, target, ready, value)
		case ready.Element.Role == "slider" && ready.Element.Tag != "input":
			return d.slide(ctx, target, value)
		}
		if err := d.fill(ctx, ready, value); err != nil || value == "" {
			return sent(err)
		}
		return sent(d.tabs.Do(ctx, func(tab tabs.Tab) error { return tab.KeyUp(lastKey(value)) }))
	})
}

// lastKey is the key for the last letter or digit of text. Pages give the others, such as Enter or "/", meanings of their own.
func lastKey(text string) string {
	if i := strings.LastIndexFunc(text, func(r rune) bool { return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) }); i >= 0 {
		return text[i : i+1]
	}
	return "a"
}

func (d *Devices) fill(ctx context.Context, ready Ready, value string) error {
	if ready.direct && ready.Typeable {
		return d.tabs.Do(ctx, func(tab tabs.Tab) error {
			if value == "" {
				return tab.Press("Delete")
			}
			return tab.InsertText(value)
		})
	}
	err := d.withElement(ctx, ready, func(element driver.Element) error {
		return element.Fill(ctx, value)
	})
	if errors.Is(err, driver.ErrMalformed) {
		return verdict.Failf("the field does not take %s; a number, date, time or colour must be in its standard form, such as 1.5, 2030-12-31, 14:30 or #ff0000", d.tabs.Text.Quote(value))
	}
	return err
}

// fillSegments types each number or word of a value into its own segment.
func (d *Devices) fillSegments(ctx context.Context, target flows.Target, field Ready, value string) error {
	words := strings.FieldsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if value != "" && len(words) != field.Element.Segments {
		return verdict.Failf("%s has %d parts, and %s has %d; write the value as the field shows it", target, field.Element.Segments, d.tabs.Text.Quote(value), len(words))
	}
	if _, err := tabs.Invoke[struct{}](ctx, d.tabs, field.In.Frame, "holdSegments", nil); err != nil {
		return err
	}
	for i := range field.Element.Segments {
		target.Position = i + 1
		timeout.Restart(ctx)
		err := d.Act(ctx, target, locate.Search{Part: "segment", In: field.In}, NeedClick, func(ready Ready) error {
			if err := d.click(ctx, ready, driver.Click{}); err != nil {
				return err
			}
			return d.tabs.Do(ctx, func(tab tabs.Tab) error {
				if value == "" {
					return tab.Press("Delete")
				}
				return tab.Type(words[i])
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Type types text into a field key by key, after what it holds.
func (d *Devices) Type(ctx context.Context, target flows.Target, text string, approve Approve) error {
	return d.Act(ctx, target, locate.Search{ByLabel: true}, NeedType, func(ready Ready) error {
		if err := approve(ready.Element); err != nil {
			return err
		}
		if ready.Editor { // it keeps a caret of its own, and may not have drawn its last line
			if err := d.tabs.Do(ctx, func(tab tabs.Tab) error { return tab.Press("Control+End") }); err != nil {
				return err
			}
		}
		// Each key has its own deadline, however long the text.
		for _, char := range text {
			if err := d.tabs.Do(ctx, func(tab tabs.Tab) error { return tab.Type(string(char)) }); err != nil {
				return err
			}
		}
		return d.finish(ctx, nil)
	})
}

// Press presses a key, as Key spells it, in a target or else wherever the focus is.
func (d *Devices) Press(ctx context.Context, target *flows.Target, key string) error {
	press := func(Ready) error {
		return d.finish(ctx, d.tabs.Do(ctx, func(tab tabs.Tab) error { return tab.Press(key) }))
	}
	if target != nil {
		return d.Act(ctx, *target, locate.Search{ByLabel: true}, NeedFocus, press)
	}
	if err := d.tabs.NeedPage(); err != nil {
		return err
	}
	return driver.Cannot("press "+key, tabs.IgnoreClosed(press(Ready{})))
}
