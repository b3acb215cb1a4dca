package tabs

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"

	"github.com/verifyflow/verifyflow/internal/browser/driver"
)

// Frame is a visible, loaded child frame. The zero value is the main frame.
type Frame struct {
	driver.Frame `json:"-"`

	Visible, Matches bool
	Name             string
	Unseen           bool   // it is laid out, but transparent, clipped or outside the page
	Barrier          string // "inert" or "behind an open dialog", if it is
	// Scriptless frames are sandboxed so that no timer fires in them: nothing can wait there.
	Scriptless bool
}

// Frames lists the visible frames below parent, at any depth, and marks those that wanted names.
func (s *Set) Frames(ctx context.Context, parent driver.Frame, wanted string) ([]Frame, error) {
	t, err := s.tab(ctx)
	if err != nil {
		return nil, err
	}
	parent, all := t.In(parent), t.Frames()
	var found []Frame
	for _, child := range all {
		if child.Parent() != parent {
			continue
		}
		described, err := s.describeFrame(ctx, t, child, wanted)
		if s.Err() != nil || ctx.Err() != nil {
			return nil, err
		}
		if err != nil || !described.Visible { // it left the page meanwhile
			continue
		}
		below, err := s.Frames(ctx, child, wanted)
		if err != nil {
			return nil, err
		}
		for i, inner := range below {
			below[i].Unseen, below[i].Barrier = inner.Unseen || described.Unseen, cmp.Or(described.Barrier, inner.Barrier)
		}
		found = append(append(found, described), below...)
	}
	for known := range t.frameElements {
		if !slices.Contains(all, known) {
			delete(t.frameElements, known)
		}
	}
	return found, nil
}

func (s *Set) describeFrame(ctx context.Context, t *tab, child driver.Frame, wanted string) (Frame, error) {
	described := Frame{Frame: child}
	element, known := t.frameElements[child]
	if !known {
		var err error
		element, err = Call(ctx, s, func(Tab) (driver.Element, error) { return child.Element() })
		if err != nil {
			return described, err
		}
		t.frameElements[child] = element
	}
	answer, err := Call(ctx, s, func(Tab) (string, error) {
		return element.Evaluate("(el, wanted) => window.__verifyflow.frame(el, wanted)", wanted)
	})
	if err != nil {
		return described, err
	}
	err = json.Unmarshal([]byte(answer), &described)
	return described, err
}

// Place is where a frame lies in its tab's viewport.
type Place struct {
	driver.Box              // of its element; empty if that is hidden
	Content    driver.Point // the corner of its own viewport
	Upright    bool         // it is neither scaled nor turned
}

// InTab moves a box from an upright frame's viewport to the tab's, and cuts it to the frame.
func (p Place) InTab(b driver.Box) driver.Box {
	x, y := p.Content.X+b.X, p.Content.Y+b.Y
	left, top := max(x, p.X), max(y, p.Y)
	return driver.Box{X: left, Y: top, Width: max(min(x+b.Width, p.X+p.Width)-left, 0), Height: max(min(y+b.Height, p.Y+p.Height)-top, 0)}
}

// Place measures a frame.
func (s *Set) Place(ctx context.Context, frame driver.Frame) (Place, error) {
	const measure = `(el) => {
		const { paddingLeft, paddingTop } = getComputedStyle(el);
		return JSON.stringify({ x: el.clientLeft + parseFloat(paddingLeft), y: el.clientTop + parseFloat(paddingTop), width: el.offsetWidth, height: el.offsetHeight });
	}`
	return Call(ctx, s, func(Tab) (Place, error) {
		element, err := frame.Element()
		if err != nil {
			return Place{}, err
		}
		defer element.Release()
		box, err := element.Box()
		if err != nil || box.Width == 0 {
			return Place{}, err
		}
		var own driver.Box
		answer, err := element.Evaluate(measure, "")
		if err == nil {
			err = json.Unmarshal([]byte(answer), &own)
		}
		upright := math.Abs(box.Width-own.Width) <= 1 && math.Abs(box.Height-own.Height) <= 1
		return Place{box, driver.Point{X: box.X + own.X, Y: box.Y + own.Y}, upright}, err
	})
}
