package steps

import (
	"fmt"
	"slices"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/locate"
	"github.com/verifyflow/verifyflow/internal/browser/settle"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// ExpectChecked holds when a checkbox, radio button or switch is checked.
func ExpectChecked(target flows.Target) flows.Step {
	return here(flows.Step{Action: "expect_checked", Target: &target})
}

// ExpectFocused holds when the target has the keyboard focus.
func ExpectFocused(target flows.Target) flows.Step {
	return here(flows.Step{Action: "expect_focused", Target: &target})
}

// ExpectEnabled holds when the target can be used.
func ExpectEnabled(target flows.Target) flows.Step {
	return here(flows.Step{Action: "expect_enabled", Target: &target})
}

// ExpectDisabled holds when the target is disabled.
func ExpectDisabled(target flows.Target) flows.Step {
	return here(flows.Step{Action: "expect_disabled", Target: &target})
}

// ExpectSelected holds when an option, tab or row is selected.
func ExpectSelected(target flows.Target) flows.Step {
	return here(flows.Step{Action: "expect_selected", Target: &target})
}

// ExpectExpanded holds when a disclosure, menu button or combobox is open.
func ExpectExpanded(target flows.Target) flows.Step {
	return here(flows.Step{Action: "expect_expanded", Target: &target})
}

func stateSteps() []*definition {
	enabled := state("enabled", "disabled", "The element can be used.", func(e *locate.Element) *bool { return new(!isOff(e)) })
	enabled.Opposite, enabled.Phrases = "expect_disabled", say("{target} is enabled", "{target} is not disabled")
	disabled := state("disabled", "enabled", "The element is disabled: natively, by its fieldset or by aria-disabled. So is one that is inert or behind a modal dialog, or that is drawn as disabled and takes no focus.", func(e *locate.Element) *bool { return new(isOff(e)) })
	disabled.Opposite, disabled.Phrases = "expect_enabled", say("{target} is disabled", "{target} is not enabled")

	return []*definition{
		state("checked", "unchecked", "A checkbox, radio button, switch or toggle button is on.", func(e *locate.Element) *bool { return e.Checked }),
		state("focused", "unfocused", "The element has the keyboard focus, or is the aria-activedescendant of the one that has.", func(e *locate.Element) *bool { return &e.Focused }),
		enabled, disabled,
		state("selected", "unselected", "An option, tab, row, radio button or toggle button is selected.", func(e *locate.Element) *bool {
			if e.Selected == nil && (e.Role == "radio" || e.Role == "button") {
				return e.Checked
			}
			return e.Selected
		}),
		state("expanded", "collapsed", "A disclosure, menu button or combobox is open.", func(e *locate.Element) *bool { return e.Expanded }),
	}
}

func isOff(e *locate.Element) bool {
	return e.Disabled || e.Barrier != "" || e.Dimming == locate.Unusable
}

// state defines the assertion that an element is in a state. An element that cannot have the state fails either way.
func state(name, opposite, help string, read func(*locate.Element) *bool) *definition {
	query := locate.Query{Search: locate.Search{ByLabel: true, Options: true}}
	return &definition{
		Action: "expect_" + name, Kind: assertion, Help: help,
		Phrases: slices.Concat(say("{target} is "+name), sayWith(negated, "{target} is not "+name, "{target} is "+opposite)),
		Run: func(s *session, step flows.Step) error {
			wanted := fmt.Sprintf("%s %sto be %s", step.Target, not(step), name)
			barrier := "" // set while it alone disables the element
			err := expectOne(s, step, query, settle.Subject{State: name}, func(e *locate.Element) *verdict.Failure {
				aboutUse := name == "enabled" || name == "disabled"
				if barrier = ""; !e.Disabled && aboutUse {
					barrier = e.Barrier
				}
				switch is := read(e); {
				case e.Tag == "label" && e.Role == "":
					return verdict.Mismatch(wanted, "a <label> that belongs to no field; tie it to one with for, or name the field another way")
				case aboutUse && e.Dimming == locate.Drawn && !isOff(e):
					return verdict.Mismatch(wanted, "it drawn as disabled, though neither disabled nor aria-disabled says so, and the keyboard can still use it")
				case e.Mixed && name == "checked":
					return verdict.Mismatch(wanted, "it partly checked")
				case is == nil:
					return verdict.Mismatch(wanted, fmt.Sprintf("a <%s>, which is neither %s nor %s", e.Tag, name, opposite))
				case *is == step.Not && barrier != "":
					return verdict.Mismatch(wanted, "it "+barrier)
				case *is == step.Not:
					return verdict.Mismatch(wanted, "it "+map[bool]string{true: name, false: opposite}[*is])
				}
				return nil
			})
			if err == nil && barrier != "" && barrier != "inert" {
				s.State().Warn(fmt.Sprintf("%s is disabled only because it is %s", step.Target, barrier))
			}
			return err
		},
	}
}
