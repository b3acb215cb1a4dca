// Package layout finds layout faults that a person could see, with no baseline: sideways overflow, clipped content,
// overlaps, protrusions, covered controls and small tap targets. It looks into open shadow roots and same-origin frames,
// and leaves the page's DOM, scroll positions and focus as it found them.
package layout

import (
	"context"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/verifyflow/verifyflow/flows"
)

// Page is the part of a browser tab that this package needs. Nothing else may drive it during a call.
type Page interface {
	// Eval runs script, a JS function expression that takes one value and may be async, in the page's main frame,
	// with arg passed as JSON, and decodes the JSON of its result into out (may be nil).
	Eval(ctx context.Context, script string, arg, out any) error
	Viewport() flows.Viewport
	SetViewport(ctx context.Context, v flows.Viewport) error
	// Capture returns a PNG of an area, in CSS pixels from the document's top left corner, beyond the viewport too.
	Capture(ctx context.Context, clip image.Rectangle) ([]byte, error)
}

// Kind is a kind of layout fault.
type Kind string

// The kinds of fault.
const (
	Overflow   Kind = "overflow"   // the page scrolls sideways, or a phone zooms out to fit it
	Protrusion Kind = "protrusion" // something sticks out of a box that has a visible edge
	Clipped    Kind = "clipped"    // text is cut off with no way to read the rest; in a sweep, a control or image too
	Overlap    Kind = "overlap"    // text, images or controls collide, or a box hides text
	Covered    Kind = "covered"    // a click on a control lands on something else
	TapTarget  Kind = "tap_target" // a control fails WCAG 2.2 Target Size (Minimum)
)

// allKinds has causes before their symptoms.
var allKinds = []Kind{Overflow, Protrusion, Clipped, Overlap, Covered, TapTarget}

const (
	// maxPerKind bounds the findings of one kind. The last one's message says how many more there are.
	maxPerKind = 20
	// scanLimit bounds the faults of one kind that are read at one width, before those with one cause are joined.
	scanLimit = 200
)

// Finding is one cause, with the worst fault that it makes.
type Finding struct {
	Kind Kind
	// Element is the element as a person would name it, and a short selector.
	Element string
	// Message is one full line, with measures and, after a sweep, the widths at which the fault shows.
	Message string
	// MinWidth and MaxWidth are the least and greatest viewport width at which the fault was seen.
	MinWidth, MaxWidth int
	// Screenshot is a PNG with the place marked. It is nil unless asked for.
	Screenshot []byte
}

// Options tune Inspect and Sweep.
type Options struct {
	// OverflowTolerance is how many pixels a page may scroll sideways. Zero allows none.
	OverflowTolerance int
	// Screenshots adds a marked screenshot to each finding.
	Screenshots bool
	// RefineFor is how long a sweep may run before it stops looking for exact widths. Zero sets no limit.
	RefineFor time.Duration
}

// OverflowOf reports the elements that make the page scroll sideways by more than tolerance pixels. It makes one
// call to the page and waits for nothing.
func OverflowOf(ctx context.Context, page Page, tolerance int) ([]Finding, error) {
	width := page.Viewport().Width
	var found scan
	if err := page.Eval(ctx, overflowScript, scanRequest{Tolerance: max(tolerance, 0), Width: width, Limit: scanLimit}, &found); err != nil {
		return nil, fmt.Errorf("measure overflow: %w", err)
	}
	return report(tracksOf(map[int]scan{width: found}), found.Omitted, nil)
}

// report gives a finding for each of the worst causes. complete, if given, adds to each.
func report(tracks []*track, omitted map[Kind]int, complete func(cause, *Finding) error) ([]Finding, error) {
	causes, more := worstOf(causesOf(tracks))
	var findings []Finding
	for _, c := range causes {
		finding := c.finding()
		if complete != nil {
			if err := complete(c, &finding); err != nil {
				return nil, err
			}
		}
		finding.Message += c.symptoms()
		findings = append(findings, finding)
	}
	for kind, count := range omitted {
		more[kind] += count
	}
	noteOmitted(findings, more)
	return findings, nil
}

// noteOmitted says, on the last finding of each kind, how many more were left out.
func noteOmitted(findings []Finding, omitted map[Kind]int) {
	for kind, count := range omitted {
		for i, f := range slices.Backward(findings) {
			if count > 0 && f.Kind == kind {
				findings[i].Message += fmt.Sprintf(" (%d more of this kind left out)", count)
				break
			}
		}
	}
}
