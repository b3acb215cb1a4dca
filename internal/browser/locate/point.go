package locate

import (
	"context"
	"errors"
	"strings"

	"github.com/verifyflow/verifyflow/flows"
	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/tabs"
)

// Use says how a person uses an element. It is "" for one that is simply clicked.
type Use string

// The uses.
const (
	UseText     Use = "text"
	UseCheck    Use = "check"
	UseRadio    Use = "radio"
	UseSlider   Use = "slider"
	UseOption   Use = "option"
	UseDropDown Use = "drop-down" // a <select>, whose list the browser draws outside the page
	UseBlank    Use = "blank"     // the page's own background
	useFrame    Use = "frame"
)

// Ground is the kind of an element that is clicked only to get away from another. It is "" for all others.
type Ground string

// The grounds.
const (
	Background Ground = "background" // the page, or a large box of its layout
	Backdrop   Ground = "backdrop"   // what lies over the page, round a dialog or a menu
)

// Subject is the element that a person points at or types into.
type Subject struct {
	ID     string // the same for as long as the element lasts
	Use    Use
	Ground Ground
	Box    driver.Box // in the tab's viewport

	// Target is the plainest that matches it alone.
	Target flows.Target
	Holder *flows.Target // names it without its text, unless it is a control
	Item   *flows.Target // the row or item that has its text
	List   *flows.Target // the <select> whose option it is

	Hovers []*flows.Target // what was hovered over for it to show, in order
	Sought bool            // the wheel brought it into a list that draws only the rows in view
	Loads  int             // how often the page grew under the wheel before it had it
	Picker string          // the type of an <input> whose picker a click at the point opens

	Name, Text                  string
	Value                       *string
	Options                     []string
	Checked, Selected, Expanded *bool

	Control, Disabled, Password, Multiline, Draggable bool
	Editor                                            bool // it takes rich text
	OpensList                                         bool
	OneOfMany                                         bool // an option of a list that takes several

	frame driver.Frame
}

// PointAt describes what is at a point of the viewport or, with none, what has the focus,
// in whichever frame. It gives nil if there is nothing. An element whose ID is known gets no targets.
func (l *Locator) PointAt(ctx context.Context, at *driver.Point, known string) (*Subject, error) {
	return l.subjectAt(ctx, at, known, false)
}

// DropAt describes what the last subject, which is being dragged, is over.
func (l *Locator) DropAt(ctx context.Context, at driver.Point) (*Subject, error) {
	return l.subjectAt(ctx, &at, "", true)
}

// WatchHand has the present documents follow the pointer, so that subjects tell of hovers, the wheel and drags.
func (l *Locator) WatchHand(ctx context.Context) error {
	_, err := everywhere[struct{}](ctx, l, "watchHand")
	return err
}

func (l *Locator) subjectAt(ctx context.Context, at *driver.Point, known string, ends bool) (*Subject, error) {
	frame, origin, path := tabs.Main, driver.Point{}, []string(nil)
	for {
		request := struct {
			At    *driver.Point `json:"at"`
			Known string        `json:"known"`
			Ends  bool          `json:"ends"`
		}{Known: known, Ends: ends}
		if at != nil {
			request.At = &driver.Point{X: at.X - origin.X, Y: at.Y - origin.Y}
		}
		subject, err := tabs.Invoke[*Subject](ctx, l.tabs, frame, "pointAt", request)
		if subject == nil || err != nil {
			return nil, err
		}
		subject.Box.X, subject.Box.Y, subject.frame = subject.Box.X+origin.X, subject.Box.Y+origin.Y, frame
		if subject.Use != useFrame {
			for _, target := range append([]*flows.Target{&subject.Target, subject.Holder, subject.List}, subject.Hovers...) {
				if target != nil {
					target.Frame = strings.Join(path, " >> ")
				}
			}
			return subject, nil
		}
		child, found, err := l.tabs.Document(frame).Child(ctx, heldScript, nil)
		if !found || err != nil {
			return nil, err
		}
		frame, origin, path = child.Frame(), driver.Point{X: subject.Box.X, Y: subject.Box.Y}, append(path, subject.Name)
	}
}

// ValueOf reads the value that the last subject has now. It is nil if that has left the page.
func (l *Locator) ValueOf(ctx context.Context, subject *Subject) (*string, error) {
	return tabs.Invoke[*string](ctx, l.tabs, subject.frame, "pointedValue", nil)
}

// HasSelection says whether text is selected in a subject's document.
func (l *Locator) HasSelection(ctx context.Context, subject *Subject) (bool, error) {
	return tabs.Invoke[bool](ctx, l.tabs, subject.frame, "hasSelection", nil)
}

// Places gives where a query's matches are in the tab's viewport. It neither waits nor scrolls.
func (l *Locator) Places(ctx context.Context, query Query) (places []driver.Box, err error) {
	lookIn := func(in tabs.Frame) error {
		boxes, err := tabs.Invoke[[]driver.Box](ctx, l.tabs, in.Frame, "placesOf", query)
		var place tabs.Place
		if err == nil && len(boxes) > 0 && in.Frame != tabs.Main {
			place, err = l.tabs.Place(ctx, in.Frame)
		}
		for _, box := range boxes {
			box.X, box.Y = box.X+place.Content.X, box.Y+place.Content.Y
			places = append(places, box)
		}
		return err
	}
	if query.Target.Frame != "" {
		named, err := l.namedFrame(ctx, query.Target.Frame)
		if err == nil {
			err = lookIn(named)
		}
		return places, err
	}
	if err = lookIn(tabs.Frame{}); err == nil && len(places) == 0 {
		err = l.inFrames(ctx, lookIn)
	}
	return places, err
}

func (l *Locator) inFrames(ctx context.Context, look func(tabs.Frame) error) error {
	frames, err := l.tabs.Frames(ctx, tabs.Main, "")
	for _, frame := range frames {
		if err := look(frame); err != nil && !errors.Is(err, tabs.ErrFrameGone) {
			return err
		}
	}
	return err
}

// WholeText is all the text that the page and its frames draw, seen or not.
func (l *Locator) WholeText(ctx context.Context) (string, error) {
	texts, err := everywhere[string](ctx, l, "wholeText")
	return strings.Join(texts, "\n"), err
}

// ShortTexts lists, for the page and each frame, the short texts that a person can see, announcements and headings first.
func (l *Locator) ShortTexts(ctx context.Context) ([][]string, error) {
	return everywhere[[]string](ctx, l, "shortTexts")
}

func everywhere[T any](ctx context.Context, l *Locator, method string) (answers []T, err error) {
	ask := func(in tabs.Frame) error {
		answer, err := tabs.Invoke[T](ctx, l.tabs, in.Frame, method, nil)
		answers = append(answers, answer)
		return err
	}
	if err = ask(tabs.Frame{}); err == nil {
		err = l.inFrames(ctx, ask)
	}
	return answers, err
}
