package browser

import (
	"context"
	"image"
	"math"

	"github.com/mxschmitt/playwright-go"
)

// Stage is how ready the page is for a picture.
type Stage struct {
	Loading []string    // the fonts and images that have not arrived
	Scroll  image.Point // the viewport's corner in the document
}

// Stage waits a frame and looks at the page and its frames. whole says that the picture reaches beyond the viewport.
func (w *Window) Stage(ctx context.Context, whole bool) (Stage, error) {
	request := struct {
		Whole bool `json:"whole"`
	}{whole}
	stage, err := invoke[Stage](ctx, w, nil, "stage", request)
	if err != nil {
		return stage, err
	}
	frames, err := w.childFrames(ctx, nil, "")
	for _, child := range frames {
		if !child.Scriptless {
			inner, _ := invoke[Stage](ctx, w, child.frame, "stage", request) // one that has gone shows nothing
			stage.Loading = append(stage.Loading, inner.Loading...)
		}
	}
	return stage, err
}

// Boxes gives the places in the tab's viewport of all that a query matches, in a frame too.
func (w *Window) Boxes(ctx context.Context, query Query) ([]image.Rectangle, Sight, error) {
	sight, err := w.Look(ctx, query)
	if err != nil || sight.Count == 0 {
		return nil, sight, err
	}
	boxes, err := invoke[[]image.Rectangle](ctx, w, sight.in.frame, "boxes", query)
	if err != nil || sight.in.frame == nil {
		return boxes, sight, err
	}
	corner, err := Call(ctx, w, func(playwright.Page) (image.Point, error) { return contentCorner(sight.in.frame) })
	for i := range boxes {
		boxes[i] = boxes[i].Add(corner)
	}
	return boxes, sight, unjudged(err, "find the frame's place")
}

func contentCorner(f playwright.Frame) (image.Point, error) {
	element, err := f.FrameElement()
	if err != nil {
		return image.Point{}, err
	}
	box, err := element.BoundingBox()
	if err != nil || box == nil {
		return image.Point{}, errFrameGone
	}
	var inset struct{ X, Y float64 }
	answer, err := element.Evaluate(`(el) =>
		JSON.stringify({ x: el.clientLeft + parseFloat(getComputedStyle(el).paddingLeft), y: el.clientTop + parseFloat(getComputedStyle(el).paddingTop) })`)
	if err == nil {
		err = decode(answer, &inset)
	}
	return image.Pt(int(math.Round(box.X+inset.X)), int(math.Round(box.Y+inset.Y))), err
}

// NameAt gives the page's words for an area of the viewport, with secrets masked, or "".
func (w *Window) NameAt(ctx context.Context, area image.Rectangle) string {
	name, _ := invoke[string](ctx, w, nil, "nameAt", area) // a change is worth reporting without a name
	return w.options.Redactor.String(name)
}
