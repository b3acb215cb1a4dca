package browser

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"slices"

	"github.com/mxschmitt/playwright-go"
)

//go:embed mask.js
var shownTextScript string

// maskColour covers a secret.
var maskColour = color.RGBA{R: 0x33, G: 0x33, B: 0x3d, A: 0xff}

type maskPoint struct{ X, Y float64 }

// maskBox is an area in CSS pixels.
type maskBox struct{ X, Y, Width, Height float64 }

// exposure is where a page shows secrets, and how its viewport maps to a picture.
type exposure struct {
	Texts []struct {
		Text string
		maskBox
	}
	Scroll, Pan maskPoint
	Zoom, Width float64

	secrets []maskBox // in the tab's viewport
}

// shootMasked looks for secrets before and after the shot. If they keep moving, all between the two places is covered.
func (w *Window) shootMasked(ctx context.Context, shot Shot) ([]byte, error) {
	before, err := w.exposed(ctx, shot.FullPage)
	if err != nil {
		return nil, err
	}
	for try := 0; ; try++ {
		picture, err := w.shoot(ctx, shot)
		if err != nil {
			return nil, err
		}
		after, err := w.exposed(ctx, shot.FullPage)
		if err != nil {
			return nil, err
		}
		if len(before.secrets)+len(after.secrets) == 0 {
			return picture, nil
		}
		if still := slices.Equal(before.secrets, after.secrets) && before.Scroll == after.Scroll; still || try == 2 {
			return paintOver(picture, func(width int) []image.Rectangle {
				return sweep(before.inPicture(shot, width), after.inPicture(shot, width))
			})
		}
		before = after
	}
}

// sweep joins each area with where it went.
func sweep(from, to []image.Rectangle) []image.Rectangle {
	if len(from) != len(to) {
		return slices.Concat(from, to)
	}
	for i := range from {
		from[i] = from[i].Union(to[i])
	}
	return from
}

func (w *Window) exposed(ctx context.Context, whole bool) (exposure, error) {
	page, err := w.exposedIn(ctx, nil, whole)
	if err != nil {
		return page, err
	}
	frames, err := Call(ctx, w, func(page playwright.Page) ([]playwright.Frame, error) { return page.Frames(), nil })
	for _, child := range frames {
		if child.ParentFrame() == nil || child.URL() == "" { // a frame that has not loaded answers no call
			continue
		}
		inner, unread := w.exposedIn(ctx, child, false)
		if unread == nil && len(inner.secrets) == 0 {
			continue
		}
		place, err := Call(ctx, w, func(playwright.Page) (framePlace, error) { return placeOf(child) })
		switch {
		case err != nil && (w.Err() != nil || ctx.Err() != nil || slices.Contains(child.Page().Frames(), child)):
			return page, err
		case err != nil || place.box.Width == 0: // it has left the page, or is hidden
		case unread != nil || !place.upright:
			page.secrets = append(page.secrets, place.box)
		default:
			page.secrets = append(page.secrets, place.of(inner.secrets)...)
		}
	}
	return page, err
}

func (w *Window) exposedIn(ctx context.Context, in playwright.Frame, whole bool) (exposure, error) {
	var seen exposure
	answer, err := evaluate(ctx, w, in, shownTextScript, whole)
	if err == nil {
		err = decode(answer, &seen)
	}
	for _, shown := range seen.Texts {
		if w.options.Redactor.Holds(shown.Text) {
			seen.secrets = append(seen.secrets, shown.maskBox)
		}
	}
	return seen, err
}

// framePlace is where a frame lies in the tab's viewport.
type framePlace struct {
	box     maskBox
	inset   maskPoint // of its content
	upright bool      // neither scaled nor turned
}

func placeOf(child playwright.Frame) (framePlace, error) {
	element, err := child.FrameElement()
	if err != nil {
		return framePlace{}, err
	}
	defer element.Dispose() //nolint:errcheck // its page may have gone
	box, err := element.BoundingBox()
	if err != nil || box == nil {
		return framePlace{}, err
	}
	answer, err := element.Evaluate(`(el) => {
		const { paddingLeft, paddingTop } = getComputedStyle(el);
		return JSON.stringify({ x: el.clientLeft + parseFloat(paddingLeft), y: el.clientTop + parseFloat(paddingTop), width: el.offsetWidth, height: el.offsetHeight });
	}`)
	var own maskBox
	if err == nil {
		err = decode(answer, &own)
	}
	return framePlace{
		box: maskBox{box.X, box.Y, box.Width, box.Height}, inset: maskPoint{own.X, own.Y},
		upright: math.Abs(box.Width-own.Width) <= 1 && math.Abs(box.Height-own.Height) <= 1,
	}, err
}

// of moves boxes from the frame's viewport to the tab's, and cuts them to the frame.
func (p framePlace) of(boxes []maskBox) []maskBox {
	for i, b := range boxes {
		x, y := p.box.X+p.inset.X+b.X, p.box.Y+p.inset.Y+b.Y
		left, top := max(x, p.box.X), max(y, p.box.Y)
		boxes[i] = maskBox{left, top, min(x+b.Width, p.box.X+p.box.Width) - left, min(y+b.Height, p.box.Y+p.box.Height) - top}
	}
	return boxes
}

// inPicture gives the secrets' places in a shot that came out so many pixels wide.
func (e exposure) inPicture(shot Shot, width int) []image.Rectangle {
	shift, scale := maskPoint{-e.Pan.X, -e.Pan.Y}, e.Zoom
	if shot.FullPage {
		shift, scale = e.Scroll, 1
		if shot.Clip.Empty() && e.Zoom != 1 { // a phone shrinks a page that was not made for it
			scale = float64(width) / e.Width
		}
	}
	const margin = 2 // for anti-aliasing, and glyphs that overhang
	areas := make([]image.Rectangle, len(e.secrets))
	for i, b := range e.secrets {
		x, y := (b.X+shift.X)*scale, (b.Y+shift.Y)*scale
		areas[i] = image.Rect(int(x), int(y), int(math.Ceil(x+b.Width*scale)), int(math.Ceil(y+b.Height*scale))).Inset(-margin).Sub(shot.Clip.Min)
	}
	return areas
}

func paintOver(picture []byte, areas func(width int) []image.Rectangle) ([]byte, error) {
	decoded, err := png.Decode(bytes.NewReader(picture))
	if err != nil {
		return nil, err
	}
	canvas, ok := decoded.(draw.Image)
	if !ok {
		return nil, errors.New("the picture cannot be painted on")
	}
	for _, area := range areas(canvas.Bounds().Dx()) {
		draw.Draw(canvas, area, image.NewUniform(maskColour), image.Point{}, draw.Src)
	}
	var painted bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&painted, canvas)
	return painted.Bytes(), err
}
