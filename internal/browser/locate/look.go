// Package locate finds what a target names, in the page and its frames, and reads it.
package locate

import (
	"cmp"
	"context"
	"errors"
	"image"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/settle"
	"github.com/verifyflow/verifyflow/internal/browser/tabs"
	"github.com/verifyflow/verifyflow/internal/verdict"
)

// Locator looks into one window.
type Locator struct {
	tabs    *tabs.Set
	settle  *settle.Tracker
	lastBox image.Rectangle
}

// New makes the set's locator.
func New(set *tabs.Set, tracker *settle.Tracker) *Locator {
	return &Locator{tabs: set, settle: tracker}
}

// Query asks what a target matches.
type Query struct {
	Target flows.Target `json:"target"`
	Search Search       `json:"search"`

	Text      bool   `json:"text,omitempty"`      // read the element's text
	Compare   string `json:"compare,omitempty"`   // and compare it with this
	Attribute string `json:"attribute,omitempty"` // read this attribute
	NearMiss  bool   `json:"nearMiss,omitempty"`  // if nothing matches, tell of what nearly does
	Undrawn   bool   `json:"undrawn,omitempty"`   // tell whether scrolling may draw more matches
}

// Search says how a target is matched.
type Search struct {
	Partial bool `json:"partial,omitempty"` // text matches a part of what an element shows
	Seen    bool `json:"seen,omitempty"`    // only what a person could see counts
	All     bool `json:"all,omitempty"`     // the number of matches matters, and not only whether there is one
	Single  bool `json:"single,omitempty"`  // one element is needed
	ByLabel bool `json:"byLabel,omitempty"` // a label stands for its control, even a hidden one
	Options bool `json:"options,omitempty"` // the options of a closed drop-down count as visible
	Boxless bool `json:"boxless,omitempty"` // so does an element that is drawn, though it has no size

	Part string     `json:"part,omitempty"` // find this part of the widget that an action is working on, in the target's place
	In   tabs.Frame `json:"-"`              // the frame of that widget
}

// Match is what one look saw.
type Match struct {
	Count        int
	Element      *Element      // set when Count is 1
	MissingScope *flows.Target // a `within` that matched nothing
	NearMiss     *NearMiss     // set if asked for, when Count is 0
	Undrawn      Undrawn       // set if asked for

	In tabs.Frame `json:"-"` // where the matches are
}

// Undrawn says why a page may come to have more matches as it is scrolled, or is "".
type Undrawn string

// The reasons.
const (
	Virtual Undrawn = "virtual" // a list draws only the rows in view
	Lazy    Undrawn = "lazy"    // something is fetched when it is scrolled to
)

// NearMiss is an element that a target which matches nothing may have been meant for.
type NearMiss struct {
	Target      flows.Target
	Transparent bool // it matches and takes clicks, and only its opacity hides it
}

// Element is the facts about one element. A nil state is one that the element does not have.
type Element struct {
	Tag, Role string
	URL       string `json:"-"` // of its document, as the browser has it: a page could lie
	Box       driver.Box

	Values                      []string // a field's value, then any other way to say it
	Choices                     []string // what is chosen, in anything but a <select>; nil if it offers no choice
	Options                     []string // the radio buttons that it groups
	Segments                    int      // how many parts it is typed in, as a date may be
	Checked, Selected, Expanded *bool
	Focused, Disabled, Password bool
	Mixed                       bool   // partly checked
	Barrier                     string // "inert" or "behind an open dialog", if it is
	Dimming                     Dimming
	Attribute                   *string

	Text             string
	Contains, Equals bool   // of Text and Query.Compare, by the rules for text
	Concealed        string // why Text leaves some out, such as "transparent"

	Frame driver.Frame `json:"-"` // none for the page itself
}

// Dimming says how far a style sheet alone turns an element off, or is "".
type Dimming string

// The degrees.
const (
	Drawn    Dimming = "drawn"    // it looks disabled, and the keyboard still reaches it
	Unusable Dimming = "unusable" // the keyboard does not
)

// Rect is the element's box in the tab's viewport; empty for one in a frame.
func (e *Element) Rect() image.Rectangle {
	if e == nil || !e.Frame.IsZero() {
		return image.Rectangle{}
	}
	return e.Box.Rect()
}

// RectOf is [Element.Rect] for an element in a frame too. Of a frame that is scaled or turned, it gives the whole.
func (l *Locator) RectOf(ctx context.Context, e *Element) image.Rectangle {
	if e == nil || e.Frame.IsZero() {
		return e.Rect()
	}
	place, _ := l.tabs.Place(ctx, e.Frame) // empty if the frame has gone
	if !place.Upright {
		return place.Rect()
	}
	return place.InTab(e.Box).Rect()
}

// Look resolves a target once. A target that names no frame is looked for in the
// page and, if nothing there matches, in its visible frames. A missing frame is a failure.
func (l *Locator) Look(ctx context.Context, query Query) (Match, error) {
	return l.Search(ctx, query, func(in tabs.Frame) (Match, error) { return l.lookIn(ctx, in, query) })
}

// maxScrolls bounds the places that one look scrolls to, since a page may grow as it is scrolled.
const maxScrolls = 40

// lookIn scrolls to one place in each call, so that no call nears its deadline.
func (l *Locator) lookIn(ctx context.Context, in tabs.Frame, query Query) (Match, error) {
	if query.Search.Seen && in.Unseen {
		return Match{}, nil
	}
	for scrolls := range maxScrolls {
		reply, err := tabs.Invoke[struct {
			Match
			More bool
		}](ctx, l.tabs, in.Frame, "look", struct {
			Query
			Still  bool `json:"still"`
			Resume bool `json:"resume"`
		}{query, in.Scriptless, scrolls > 0})
		if err != nil || !reply.More {
			return reply.Match, err
		}
	}
	return Match{}, verdict.Errorf("after scrolling to %d places, more of %s may still show further on; name what it is in", maxScrolls, query.Target)
}

// Search is Look with another first look, so that an action can ready its element in the same call.
func (l *Locator) Search(ctx context.Context, query Query, lookInPage func(tabs.Frame) (Match, error)) (Match, error) {
	if err := l.tabs.NeedPage(); err != nil {
		return Match{}, err
	}
	if query.Search.Part != "" && !query.Search.In.IsZero() {
		match, err := l.lookIn(ctx, query.Search.In, query)
		return match.SeenIn(query.Search.In), err
	}
	if query.Target.Frame != "" {
		named, err := l.namedFrame(ctx, query.Target.Frame)
		if err != nil {
			return Match{}, err
		}
		match, err := l.lookIn(ctx, named, query)
		return match.SeenIn(named), err
	}
	total, err := lookInPage(tabs.Frame{})
	if err != nil || total.Count > 0 || query.Search.Part != "" {
		return l.note(total), err
	}
	frames, err := l.tabs.Frames(ctx, tabs.Main, "")
	for _, child := range frames {
		match, err := l.lookIn(ctx, child, query)
		if errors.Is(err, tabs.ErrFrameGone) {
			continue
		} else if err != nil {
			return total, err
		}
		switch {
		case match.Count > 0 && total.Count == 0:
			total = match.SeenIn(child)
		case match.Count > 0:
			total.Count, total.Element = total.Count+match.Count, nil
		case match.MissingScope == nil && !child.Unseen:
			total.MissingScope, total.NearMiss = nil, cmp.Or(total.NearMiss, match.NearMiss)
		}
	}
	return total, err
}

// SeenIn notes that the look was in a child frame.
func (s Match) SeenIn(in tabs.Frame) Match {
	s.In = in
	if s.Element != nil {
		s.Element.Frame, s.Element.URL = in.Frame, in.URL()
		s.Element.Barrier = cmp.Or(in.Barrier, s.Element.Barrier)
	}
	return s
}

func (l *Locator) note(s Match) Match {
	if s.Element != nil {
		l.lastBox, s.Element.URL = s.Element.Rect(), l.tabs.URL()
	}
	return s
}

// TakeBox gives, once, the box of the element that was last found in the page itself.
func (l *Locator) TakeBox() image.Rectangle {
	box := l.lastBox
	l.lastBox = image.Rectangle{}
	return box
}

// One looks for exactly one element. Its errors are for Retry.
func (l *Locator) One(ctx context.Context, query Query) (*Element, error) {
	query.Search.Single = true
	match, err := l.Look(ctx, query)
	if err == nil && match.Count != 1 {
		err = l.Unmatched(query, match)
	}
	return match.Element, err
}

const heldScript = "() => window.__verifyflow?.held()"

// ErrChanged says that the element of the last look has left the page, so that it must be looked for anew.
var ErrChanged = verdict.Failf("the element kept changing as it was about to be used")

// Handle gives the one element of the last look. The caller releases it.
func (l *Locator) Handle(ctx context.Context, match Match) (driver.Element, error) {
	element, err := tabs.Call(ctx, l.tabs, func(tab tabs.Tab) (driver.Element, error) { return tab.In(match.In.Frame).Find(heldScript, "") })
	if errors.Is(err, driver.ErrDetached) || errors.Is(err, driver.ErrDocumentGone) {
		err = ErrChanged
	}
	return element, err
}
