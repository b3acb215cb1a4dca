package capture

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

	"github.com/verifyflow/verifyflow/internal/browser/driver"
	"github.com/verifyflow/verifyflow/internal/browser/tabs"
)

//go:embed mask.js
var shownTextScript string

// maskColour covers a secret.
var maskColour = color.RGBA{R: 0x33, G: 0x33, B: 0x3d, A: 0xff}

// exposure is where a page shows secrets, and how its viewport maps to a picture.
type exposure struct {
	Texts []struct {
		Text string
		driver.Box
	}
	Scroll, Pan driver.Point
	Zoom, Width float64

	secrets []driver.Box // in the tab's viewport
}

// shootMasked looks for secrets before and after the shot. If they keep moving, all between the two places is covered.
func (c *Camera) shootMasked(ctx context.Context, shot driver.Shot) ([]byte, error) {
	before, err := c.exposed(ctx, shot.FullPage)
	if err != nil {
		return nil, err
	}
	for try := 0; ; try++ {
		picture, err := c.shoot(ctx, shot)
		if err != nil {
			return nil, err
		}
		after, err := c.exposed(ctx, shot.FullPage)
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

func (c *Camera) exposed(ctx context.Context, whole bool) (exposure, error) {
	page, err := c.exposedIn(ctx, tabs.Main, whole)
	if err != nil {
		return page, err
	}
	tab, err := c.tabs.Current(ctx)
	if err != nil {
		return page, err
	}
	for _, child := range tab.Frames() {
		inner, unread := c.exposedIn(ctx, child, false)
		if unread == nil && len(inner.secrets) == 0 {
			continue
		}
		place, err := c.tabs.Place(ctx, child)
		switch {
		case err != nil && (c.tabs.Err() != nil || ctx.Err() != nil || slices.Contains(tab.Frames(), child)):
			return page, err
		case err != nil || place.Width == 0: // it has left the page, or is hidden
		case unread != nil || !place.Upright:
			page.secrets = append(page.secrets, place.Box)
		default:
			page.secrets = append(page.secrets, inTab(place, inner.secrets)...)
		}
	}
	return page, nil
}

func (c *Camera) exposedIn(ctx context.Context, in driver.Frame, whole bool) (exposure, error) {
	var seen exposure
	err := c.tabs.Document(in).Eval(ctx, shownTextScript, whole, &seen)
	for _, shown := range seen.Texts {
		if c.tabs.Text.Redactor.Holds(shown.Text) {
			seen.secrets = append(seen.secrets, shown.Box)
		}
	}
	return seen, err
}

// inPicture gives the secrets' places in a shot that came out so many pixels wide.
func (e exposure) inPicture(shot driver.Shot, width int) []image.Rectangle {
	shift, scale := driver.Point{X: -e.Pan.X, Y: -e.Pan.Y}, e.Zoom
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

func inTab(p tabs.Place, boxes []driver.Box) []driver.Box {
	for i, box := range boxes {
		boxes[i] = p.InTab(box)
	}
	return boxes
}
