package driver

import (
	"context"
	"image"
	"math"

	"github.com/mxschmitt/playwright-go"
)

// Frame holds one document after another. Frames are comparable, and the zero value is none.
type Frame struct{ frame playwright.Frame }

// IsZero says that there is no frame.
func (f Frame) IsZero() bool { return f.frame == nil }

// URL is "" until the frame has loaded. It does not call the browser, nor do Page and Parent.
func (f Frame) URL() string { return f.frame.URL() }

// Page is the frame's tab, or none.
func (f Frame) Page() Page {
	if f.frame == nil {
		return Page{}
	}
	return Page{f.frame.Page()}
}

// Parent is none for a main frame.
func (f Frame) Parent() Frame {
	if f.frame == nil {
		return Frame{}
	}
	return Frame{f.frame.ParentFrame()}
}

// Evaluate runs an expression or, with arg, a function. It gives the result if that is text, and else "".
func (f Frame) Evaluate(script, arg string) (string, error) {
	return text(f.frame.Evaluate(script, arg))
}

func text(value any, err error) (string, error) {
	answer, _ := value.(string)
	return answer, typed(err)
}

// Find gives the element that a function returns, or ErrDetached if it returns none.
func (f Frame) Find(function, arg string) (Element, error) {
	handle, err := f.frame.EvaluateHandle(function, arg)
	if err != nil {
		return Element{}, typed(err)
	} else if handle.AsElement() == nil {
		return Element{}, ErrDetached
	}
	return Element{handle.AsElement()}, nil
}

// Element gives the frame's <iframe>.
func (f Frame) Element() (Element, error) {
	handle, err := f.frame.FrameElement()
	return Element{handle}, typed(err)
}

// Element is a handle that lasts as long as its document. Its actions have
// Playwright's own checks, and wait for them until the step's timeout.
type Element struct{ handle playwright.ElementHandle }

// Release frees the handle without waiting.
func (e Element) Release() { go e.handle.Dispose() } //nolint:errcheck // its page may have gone

// Evaluate is [Frame.Evaluate] for a function that takes the element and arg.
func (e Element) Evaluate(function, arg string) (string, error) {
	return text(e.handle.Evaluate(function, arg))
}

// Box is an area in CSS pixels.
type Box struct{ X, Y, Width, Height float64 }

// Rect is the whole pixels that the box touches.
func (b Box) Rect() image.Rectangle {
	return image.Rect(int(b.X), int(b.Y), int(math.Ceil(b.X+b.Width)), int(math.Ceil(b.Y+b.Height)))
}

// Box is the element's place in the tab's viewport; empty if it is not drawn.
func (e Element) Box() (Box, error) {
	box, err := e.handle.BoundingBox()
	if box == nil {
		return Box{}, typed(err)
	}
	return Box(*box), typed(err)
}

// ContentFrame is the frame in an <iframe>, or none if it has not loaded.
func (e Element) ContentFrame() (Frame, error) {
	frame, err := e.handle.ContentFrame()
	if frame == nil || frame.URL() == "" {
		return Frame{}, typed(err)
	}
	return Frame{frame}, nil
}

// Click clicks at a point of the element's padding box or, with none, in its middle.
func (e Element) Click(ctx context.Context, offset *Point, how Click) error {
	//nolint:staticcheck // a handle is what our own matching yields
	return typed(e.handle.Click(playwright.ElementHandleClickOptions{
		Button: how.button(), ClickCount: how.count(), Modifiers: how.modifiers(),
		Position: (*playwright.Position)(offset), NoWaitAfter: new(true), Timeout: timeoutMS(ctx),
	}))
}

// Hover moves the pointer to where Click would click.
func (e Element) Hover(ctx context.Context, offset *Point) error {
	//nolint:staticcheck // as in Click
	return typed(e.handle.Hover(playwright.ElementHandleHoverOptions{Position: (*playwright.Position)(offset), Timeout: timeoutMS(ctx)}))
}

// Fill replaces a field's value.
func (e Element) Fill(ctx context.Context, value string) error {
	return typed(e.handle.Fill(value, playwright.ElementHandleFillOptions{Timeout: timeoutMS(ctx)})) //nolint:staticcheck // as in Click
}

// Select chooses those options of a <select>, and no others.
func (e Element) Select(ctx context.Context, indexes []int) error {
	//nolint:staticcheck // as in Click
	return outcome(e.handle.SelectOption(playwright.SelectOptionValues{Indexes: &indexes}, playwright.ElementHandleSelectOptionOptions{Timeout: timeoutMS(ctx)}))
}

// SetFiles gives a file input its files.
func (e Element) SetFiles(ctx context.Context, files []File) error {
	//nolint:staticcheck // as in Click
	return typed(e.handle.SetInputFiles(inputFiles(files), playwright.ElementHandleSetInputFilesOptions{Timeout: timeoutMS(ctx)}))
}

// ScrollIntoView scrolls until the element is in the window, unless it is already.
func (e Element) ScrollIntoView(ctx context.Context) error {
	//nolint:staticcheck // as in Click
	return typed(e.handle.ScrollIntoViewIfNeeded(playwright.ElementHandleScrollIntoViewIfNeededOptions{Timeout: timeoutMS(ctx)}))
}
