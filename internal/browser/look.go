package browser

import (
	"context"
	"errors"
	"image"
	"math"

	"github.com/verifyflow/verifyflow/flows"
)

// Query asks what a target matches.
type Query struct {
	Target flows.Target `json:"target"`
	Search Search       `json:"search"`

	Text      bool   `json:"text,omitempty"`      // read the element's text
	Compare   string `json:"compare,omitempty"`   // and compare it with this
	Attribute string `json:"attribute,omitempty"` // read this attribute
}

// Search says how a target is matched.
type Search struct {
	Partial bool `json:"partial,omitempty"` // text matches a part of what an element shows
	Single  bool `json:"single,omitempty"`  // one element is needed
	ByLabel bool `json:"byLabel,omitempty"` // a label stands for its control, even a hidden one
	Options bool `json:"options,omitempty"` // the options of a closed drop-down count as visible
}

// Sight is what one look saw.
type Sight struct {
	Count        int
	Element      *Element      // set when Count is 1
	MissingScope *flows.Target // a `within` that matched nothing

	in frame // where the matches are
}

// Element is the facts about one element. A nil state is one that the element does not have.
type Element struct {
	Tag, Role string
	URL       string `json:"-"` // of its document, as the browser has it: a page could lie
	Box       struct{ X, Y, Width, Height float64 }

	Values                      []string // a field's value, then any other way to say it
	Checked, Selected, Expanded *bool
	Focused, Disabled, Password bool
	Mixed                       bool // partly checked
	Attribute                   *string

	Text             string
	Contains, Equals bool // of Text and Query.Compare, by the rules for text

	InFrame bool
}

// Rect is the element's box in the tab's viewport; empty for one in a frame.
func (e *Element) Rect() image.Rectangle {
	if e == nil || e.InFrame {
		return image.Rectangle{}
	}
	return image.Rect(int(e.Box.X), int(e.Box.Y), int(math.Ceil(e.Box.X+e.Box.Width)), int(math.Ceil(e.Box.Y+e.Box.Height)))
}

// Look resolves a target once. A target that names no frame is looked for in the
// page and, if nothing there matches, in its visible frames. A missing frame is a failure.
func (w *Window) Look(ctx context.Context, query Query) (Sight, error) {
	return w.search(ctx, query, func(in frame) (Sight, error) { return w.lookIn(ctx, in, query) })
}

func (w *Window) lookIn(ctx context.Context, in frame, query Query) (Sight, error) {
	return invoke[Sight](ctx, w, in.frame, "look", query)
}

// search is Look with another first look, so that an action can ready its element in the same call.
func (w *Window) search(ctx context.Context, query Query, lookInPage func(frame) (Sight, error)) (Sight, error) {
	if err := w.NeedPage(); err != nil {
		return Sight{}, err
	}
	if query.Target.Frame != "" {
		named, err := w.namedFrame(ctx, query.Target.Frame)
		if err != nil {
			return Sight{}, err
		}
		sight, err := w.lookIn(ctx, named, query)
		return sight.seenIn(named), err
	}
	total, err := lookInPage(frame{})
	if err != nil || total.Count > 0 {
		return w.noteSight(total), err
	}
	frames, err := w.childFrames(ctx, nil, "")
	for _, child := range frames {
		sight, err := w.lookIn(ctx, child, query)
		if errors.Is(err, errFrameGone) {
			continue
		} else if err != nil {
			return total, err
		}
		switch {
		case sight.Count > 0 && total.Count == 0:
			total = sight.seenIn(child)
		case sight.Count > 0:
			total.Count, total.Element = total.Count+sight.Count, nil
		case sight.MissingScope == nil:
			total.MissingScope = nil
		}
	}
	return total, err
}

// seenIn is for a child frame.
func (s Sight) seenIn(in frame) Sight {
	s.in = in
	if s.Element != nil {
		s.Element.InFrame, s.Element.URL = true, in.frame.URL()
	}
	return s
}

func (w *Window) noteSight(s Sight) Sight {
	if s.Element != nil {
		w.lastBox, s.Element.URL = s.Element.Rect(), w.URL()
	}
	return s
}

// TakeBox gives, once, the box of the element that was last found in the page itself.
func (w *Window) TakeBox() image.Rectangle {
	box := w.lastBox
	w.lastBox = image.Rectangle{}
	return box
}
