package checks

import (
	"context"
	"time"

	"github.com/verifyflow/verifyflow/internal/browser/capture"
	"github.com/verifyflow/verifyflow/internal/browser/tabs"
	"github.com/verifyflow/verifyflow/internal/browser/timeout"
	"github.com/verifyflow/verifyflow/internal/judge/layout"
)

// sweepLimit is within a flow's usual limit of two minutes.
const sweepLimit = 100 * time.Second

var layoutChecks = []*Check{{
	Name:    "no_clipped_text",
	Help:    "No text is cut off with no way to read the rest.",
	Inspect: inspectLayout(layout.Clipped),
}, {
	Name:    "no_overlap",
	Help:    "No text, image or control collides with another or sticks out of its box, and no box hides text.",
	Inspect: inspectLayout(layout.Overlap, layout.Protrusion),
}, {
	Name:    "no_covered_controls",
	Help:    "A click on each control would reach it.",
	Inspect: inspectLayout(layout.Covered),
}, {
	Name:    "tap_targets",
	Help:    "Each control is 24 by 24 pixels, or has that much room, as WCAG 2.2 asks.",
	Inspect: inspectLayout(layout.TapTarget),
}, {
	Name: "responsive_layout",
	Help: "Nothing overflows, collides or is cut off at any width from 320 to 1440 pixels.",
	Inspect: func(ctx context.Context, s Subject) ([]Finding, error) {
		faults, err := layout.Sweep(timeout.With(ctx, max(timeout.Left(ctx), sweepLimit)), s.page(), layoutOptions(s))
		return layoutFindings(faults), err
	},
}}

func layoutOptions(s Subject) layout.Options {
	return layout.Options{OverflowTolerance: *s.Policy.OverflowTolerance, Screenshots: true, RefineFor: sweepLimit / 3}
}

func inspectLayout(kinds ...layout.Kind) func(context.Context, Subject) ([]Finding, error) {
	return func(ctx context.Context, s Subject) ([]Finding, error) {
		faults, err := layout.Inspect(ctx, s.page(), layoutOptions(s), kinds...)
		return layoutFindings(faults), err
	}
}

// page is the current tab as package layout needs it.
func (s Subject) page() layout.Page {
	return struct {
		*tabs.Set
		*capture.Camera
	}{s.Window.Tabs, s.Window.Capture}
}
