package steps

import (
	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser"
)

// Click clicks a target.
func Click(target flows.Target) flows.Step { return here(flows.Step{Action: "click", Target: &target}) }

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

func init() {
	family(20, "Pointer", &definition{
		Action: "click", Kind: action,
		Help:    "Clicks with the mouse, once the target is visible, enabled, still and not covered.",
		Phrases: say("I click {target}", "I click on {target}"),
		Run:     clicking(browser.Click{}),
	}, &definition{
		Action: "dblclick", Kind: action,
		Help:    "Double-clicks.",
		Phrases: say("I double-click {target}"),
		Run:     clicking(browser.Click{Double: true}),
	}, &definition{
		Action: "right_click", Kind: action,
		Help:    "Clicks with the right button.",
		Phrases: say("I right-click {target}"),
		Run:     clicking(browser.Click{Right: true}),
	}, &definition{
		Action: "hover", Kind: action,
		Help:    "Moves the pointer onto the target, where it stays until another step moves it.",
		Phrases: say("I hover over {target}"),
		Run:     func(s *session, step flows.Step) error { return s.Window().Hover(s.Context(), *step.Target) },
	})
}

func clicking(how browser.Click) func(*session, flows.Step) error {
	return func(s *session, step flows.Step) error { return s.Window().Click(s.Context(), *step.Target, how) }
}
