package driver

import (
	"strings"

	"github.com/mxschmitt/playwright-go"
)

// Point is in CSS pixels.
type Point struct{ X, Y float64 }

// Click is how to click.
type Click struct {
	Right, Double bool
	// Holding names the modifier keys that are down, joined by "+". Only an Element's Click heeds it.
	Holding string
}

func (c Click) modifiers() (keys []playwright.KeyboardModifier) {
	for key := range strings.SplitSeq(c.Holding, "+") {
		if key != "" {
			keys = append(keys, playwright.KeyboardModifier(key))
		}
	}
	return keys
}

func (c Click) button() *playwright.MouseButton {
	if c.Right {
		return playwright.MouseButtonRight
	}
	return playwright.MouseButtonLeft
}

func (c Click) count() *int {
	if c.Double {
		return new(2)
	}
	return new(1)
}

// Click clicks at a point of the viewport, whatever is there.
func (p Page) Click(at Point, how Click) error {
	if s := sessionOf(p.page); s != nil {
		return s.click(at, how)
	}
	return typed(p.page.Mouse().Click(at.X, at.Y, playwright.MouseClickOptions{Button: how.button(), ClickCount: how.count()}))
}

// MoveMouse moves the pointer to a point of the viewport, in so many events.
func (p Page) MoveMouse(to Point, steps int) error {
	if s := sessionOf(p.page); s != nil {
		s.mouse.Store(nil) // Playwright knows where it is again
	}
	return typed(p.page.Mouse().Move(to.X, to.Y, playwright.MouseMoveOptions{Steps: &steps}))
}

// MouseDown presses the left button.
func (p Page) MouseDown() error { return typed(p.page.Mouse().Down()) }

// MouseUp lets go of the left button.
func (p Page) MouseUp() error { return typed(p.page.Mouse().Up()) }

// Press presses a key or a chord, such as "Control+a".
func (p Page) Press(key string) error { return typed(p.page.Keyboard().Press(key)) }

// KeyUp lets go of a key, whether or not it is down.
func (p Page) KeyUp(key string) error {
	if s := sessionOf(p.page); s != nil && plainKey.MatchString(key) {
		return s.keyUp(key)
	}
	return typed(p.page.Keyboard().Up(key))
}

// Type presses a key for each character.
func (p Page) Type(text string) error { return typed(p.page.Keyboard().Type(text)) }

// InsertText puts text where the caret is, with no key events.
func (p Page) InsertText(text string) error {
	if s := sessionOf(p.page); s != nil {
		return s.insertText(text)
	}
	return typed(p.page.Keyboard().InsertText(text))
}

// File is one to upload.
type File struct {
	Name, MimeType string
	Buffer         []byte
}

func inputFiles(files []File) []playwright.InputFile {
	converted := make([]playwright.InputFile, len(files))
	for i, file := range files {
		converted[i] = playwright.InputFile(file)
	}
	return converted
}

// FileChooser is the dialog that a file input opens.
type FileChooser struct{ chooser playwright.FileChooser }

// NextFileChooser keeps the tab's file choosers from showing, and sends the first, until stop is called.
func (p Page) NextFileChooser() (opened <-chan FileChooser, stop func()) {
	choosers := make(chan FileChooser, 1)
	listener := func(chooser playwright.FileChooser) {
		select {
		case choosers <- FileChooser{chooser}:
		default:
		}
	}
	p.page.OnFileChooser(listener)
	// That call has no reply, and a click over DevTools could overtake it. If the tab has gone, the click says so.
	_, _ = p.page.Evaluate("0")
	return choosers, func() { p.page.RemoveListener("filechooser", listener) }
}

// IsMultiple says whether it takes several files.
func (c FileChooser) IsMultiple() bool { return c.chooser.IsMultiple() }

// Choose answers the dialog.
func (c FileChooser) Choose(files []File) error { return typed(c.chooser.SetFiles(inputFiles(files))) }
