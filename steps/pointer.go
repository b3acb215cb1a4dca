package steps

import (
	"cmp"
	"errors"
	"slices"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/input"
)

// Click clicks a target.
func Click(target flows.Target) flows.Step { return here(flows.Step{Action: "click", Target: &target}) }

// ClickHolding clicks a target with modifier keys held down, such as "Shift" or "Control+Shift".
func ClickHolding(target flows.Target, keys string) flows.Step {
	return here(flows.Step{Action: "click", Target: &target, Value: &keys})
}

// DoubleClick double-clicks a target.
func DoubleClick(target flows.Target) flows.Step {
	return here(flows.Step{Action: "dblclick", Target: &target})
}

// RightClick clicks a target with the right button.
func RightClick(target flows.Target) flows.Step {
	return here(flows.Step{Action: "right_click", Target: &target})
}

// Hover moves the pointer onto a target.
func Hover(target flows.Target) flows.Step { return here(flows.Step{Action: "hover", Target: &target}) }

// Drag drags one target onto another with the mouse.
func Drag(target, to flows.Target) flows.Step {
	return here(flows.Step{Action: "drag", Target: &target, To: &to})
}

// ScrollIntoView scrolls until a target is in the window.
func ScrollIntoView(target flows.Target) flows.Step {
	return here(flows.Step{Action: "scroll_into_view", Target: &target})
}

// ScrollToTop scrolls the page to its top.
func ScrollToTop() flows.Step { return here(flows.Step{Action: "scroll_page", Value: new("top")}) }

// ScrollToBottom scrolls the page to its bottom.
func ScrollToBottom() flows.Step {
	return here(flows.Step{Action: "scroll_page", Value: new("bottom")})
}

func pointerSteps() []*definition {
	return []*definition{{
		Action: "click", Kind: action,
		Help:    "Clicks with the mouse, once the target is visible, enabled, still and not covered. It can hold down Shift, Control, Alt or Meta.",
		Phrases: say("I click {target}", "I click on {target}", "I click {target} while holding {value}"),
		Normalize: func(step *flows.Step) error {
			if step.Value == nil {
				return nil
			}
			keys, err := input.Modifiers(*step.Value)
			if err == nil {
				step.Value = &keys
			}
			return err
		},
		Run: func(s *session, step flows.Step) error {
			return clicking(driver.Click{Holding: *cmp.Or(step.Value, new(""))})(s, step)
		},
	}, {
		Action: "dblclick", Kind: action,
		Help:    "Double-clicks.",
		Phrases: say("I double-click {target}"),
		Run:     clicking(driver.Click{Double: true}),
	}, {
		Action: "right_click", Kind: action,
		Help:    "Clicks with the right button.",
		Phrases: say("I right-click {target}"),
		Run:     clicking(driver.Click{Right: true}),
	}, {
		Action: "hover", Kind: action,
		Help:    "Moves the pointer onto the target, where it stays until another step moves it.",
		Phrases: say("I hover over {target}"),
		Run:     func(s *session, step flows.Step) error { return s.Window().Input.Hover(s.Context(), *step.Target) },
	}, {
		Action: "drag", Kind: action,
		Help:    "Drags the target to the middle of another, be it HTML drag and drop or a page that follows the pointer.",
		Phrases: say("I drag {target} to {to}", "I drag {target} onto {to}"),
		Run: func(s *session, step flows.Step) error {
			return s.Window().Input.Drag(s.Context(), *step.Target, *step.To)
		},
	}, {
		Action: "scroll_into_view", Kind: action,
		Help:    "Scrolls until the target is in the window. Other actions do that by themselves; this is for content that loads on scrolling, and for a row that a virtual list or grid has yet to draw.",
		Phrases: say("I scroll to {target}", "I scroll {target} into view"),
		Run: func(s *session, step flows.Step) error {
			return s.Window().Input.ScrollIntoView(s.Context(), *step.Target)
		},
	}, {
		Action: "scroll_page", Kind: action,
		Help: "Scrolls the page, or its largest scrolling part, to one end.",
		Phrases: slices.Concat(sayWith(flows.Step{Value: new("top")}, "I scroll to the top of the page"),
			sayWith(flows.Step{Value: new("bottom")}, "I scroll to the bottom of the page")),
		Normalize: func(step *flows.Step) error {
			if step.Value == nil || *step.Value != "top" && *step.Value != "bottom" {
				return errors.New(`its value says where to scroll; give "top" or "bottom"`)
			}
			return nil
		},
		Run: func(s *session, step flows.Step) error {
			return s.Window().Input.ScrollPage(s.Context(), *step.Value == "bottom")
		},
	}}
}

func clicking(how driver.Click) func(*session, flows.Step) error {
	return func(s *session, step flows.Step) error { return s.Window().Input.Click(s.Context(), *step.Target, how) }
}
