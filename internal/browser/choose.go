package browser

import (
	"context"
	"errors"
	"strings"

	"github.com/mxschmitt/playwright-go"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// SetChecked clicks a checkbox, radio button or switch, or its label, unless it
// is as wanted, and waits for it to become so or to leave the page.
func (w *Window) SetChecked(ctx context.Context, target flows.Target, checked bool) error {
	state := map[bool]string{true: "checked", false: "unchecked"}
	search, done, mixed := Search{ByLabel: true}, false, false
	err := w.Act(ctx, target, search, NeedPresent, func(ready Ready) error {
		if ready.Element.Checked == nil {
			return verdict.Failf("%s is no checkbox, radio button or switch; use \"I click\"", target)
		}
		mixed = ready.Element.Mixed
		done = *ready.Element.Checked == checked && !mixed
		return nil
	})
	if err != nil || done {
		return err
	}
	var clicked Ready
	err = w.Act(ctx, target, search, NeedClick, func(ready Ready) error {
		clicked = ready
		return w.click(ctx, ready, Click{})
	})
	if err != nil {
		return err
	}
	again := false
	err = w.Retry(ctx, func() error {
		now, err := invoke[*Element](ctx, w, clicked.in.frame, "heldFacts", nil)
		if named := target.Name != "" || target.Label != ""; err == nil && now == nil && named && target.Position == 0 {
			// A page that draws the box anew has not removed it.
			sight, _ := w.Look(ctx, Query{Target: target, Search: Search{ByLabel: true, Single: true}}) // its scope may have left with it
			now = sight.Element
		}
		if errors.Is(err, errFrameGone) || err == nil && (now == nil || now.Checked == nil || *now.Checked == checked && !now.Mixed) {
			return nil
		} else if err != nil {
			return err
		}
		if now.Mixed {
			return verdict.Mismatch(target.String()+" to become "+state[checked], "it partly checked after the click")
		} else if again = mixed; again {
			return nil
		}
		return verdict.Mismatch(target.String()+" to become "+state[checked], "it still "+state[!checked]+" after the click")
	})
	if err == nil && again { // from partly checked, the first click may lead either way
		return w.SetChecked(ctx, target, checked)
	}
	return err
}

// Select chooses an option of a <select>, an ARIA combobox or list box, or a group of radio buttons.
func (w *Window) Select(ctx context.Context, target flows.Target, option string) error {
	var field Ready
	search := Search{ByLabel: true}
	if err := w.Act(ctx, target, search, NeedEnabled, func(ready Ready) error { field = ready; return nil }); err != nil {
		return err
	}
	inside := func(role string) flows.Target {
		return flows.Role(role, option).In(target.InFrame("")).InFrame(target.Frame)
	}
	switch {
	case field.Element.Tag == "select":
		return w.selectNative(ctx, target, option)
	case field.Element.Role == "listbox":
		return w.Click(ctx, inside("option"), Click{})
	case field.Element.Role == "radiogroup" || field.Element.Role == "group":
		return w.SetChecked(ctx, inside("radio"), true)
	case field.Element.Role != "combobox" && field.Element.Expanded == nil:
		return verdict.Failf("%s is no drop-down, list box or group of radio buttons", target)
	case field.Element.Tag == "input" && field.Element.Expanded == nil: // it has a <datalist>
		return w.Fill(ctx, target, option, func(*Element) error { return nil })
	}
	return w.selectFromPopup(ctx, target, field.Element, option)
}

func (w *Window) selectFromPopup(ctx context.Context, target flows.Target, field *Element, name string) error {
	if field.Expanded == nil || !*field.Expanded {
		if err := w.Act(ctx, target, Search{ByLabel: true}, NeedClick, func(ready Ready) error { return w.click(ctx, ready, Click{}) }); err != nil {
			return err
		}
	}
	option := flows.Role("option", name).InFrame(target.Frame)
	if field.Tag == "input" { // it may offer options only for what is typed
		if _, err := w.quiet(ctx, 0); err != nil {
			return err
		}
		sight, err := w.Look(ctx, Query{Target: option})
		if err == nil && sight.Count == 0 {
			err = w.Act(ctx, target, Search{ByLabel: true}, NeedFocus, func(ready Ready) error {
				return w.Do(ctx, func(page playwright.Page) error {
					return errors.Join(page.Keyboard().Press("ControlOrMeta+a"), page.Keyboard().Type(name))
				})
			})
		}
		if err != nil {
			return err
		}
	}
	return w.Click(ctx, option, Click{})
}

// selectNative waits for the option, since a page may fill its lists late.
func (w *Window) selectNative(ctx context.Context, target flows.Target, option string) error {
	return w.Retry(ctx, func() error {
		return w.Act(ctx, target, Search{ByLabel: true}, NeedEnabled, func(ready Ready) error {
			found, err := invoke[struct {
				Indexes  []int
				Disabled bool
				Labels   []string
			}](ctx, w, ready.in.frame, "findOption", struct {
				Wanted string `json:"wanted"`
			}{option})
			wanted := "the option " + w.Quote(option) + " in " + target.String()
			switch {
			case err != nil:
				return err
			case found.Indexes == nil:
				return verdict.Mismatch(wanted, "the options "+w.Quote(strings.Join(found.Labels, " | ")))
			case found.Disabled:
				return verdict.Mismatch(wanted, "it disabled")
			}
			return w.finish(ctx, w.WithElement(ctx, ready, func(element playwright.ElementHandle) error {
				//nolint:staticcheck // as in click
				_, err := element.SelectOption(playwright.SelectOptionValues{Indexes: &found.Indexes}, playwright.ElementHandleSelectOptionOptions{Timeout: TimeoutMS(ctx)})
				return err
			}))
		})
	})
}
