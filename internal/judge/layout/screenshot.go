package layout

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
)

const (
	shotMargin    = 120 // page shown above and below a fault
	shotMaxWidth  = 2000
	shotMaxHeight = 900
	markStroke    = 3
)

// markColors are for the faulty element, and for what it collides with.
var markColors = [2]color.RGBA{{R: 230, B: 60, A: 255}, {G: 110, B: 255, A: 255}}

// capture returns a part of the document, whose whole area is given. The image may have more pixels than CSS pixels.
func capture(ctx context.Context, page Page, area box, clip image.Rectangle) (image.Image, error) {
	data, err := page.Capture(ctx, clip.Sub(area.pixels().Min))
	if err != nil {
		return nil, fmt.Errorf("capture a layout fault: %w", err)
	}
	img, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("decode the capture of a layout fault: %w", err)
	}
	return img, nil
}

// inView calls do with the page scrolled to view, if there is one, and scrolls back even when ctx has ended.
func inView(ctx context.Context, page Page, view []scroll, do func() error) error {
	if len(view) == 0 {
		return do()
	}
	var before []scroll
	if err := page.Eval(ctx, viewScript, view, &before); err != nil {
		return fmt.Errorf("scroll to a layout fault: %w", err)
	}
	err := do()
	return errors.Join(err, undo(ctx, page, viewScript, before))
}

// undo runs a script that puts the page back as it was, even when ctx has ended.
func undo(ctx context.Context, page Page, script string, arg any) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreTimeout)
	defer cancel()
	return page.Eval(ctx, script, arg, nil)
}

// markedScreenshot captures the band of the page around a fault and outlines the fault in it.
func markedScreenshot(ctx context.Context, page Page, area box, f fault) ([]byte, error) {
	clip := frameAround(f.Marks[0].pixels(), area.pixels())
	var shot image.Image
	err := inView(ctx, page, f.View, func() (err error) {
		shot, err = capture(ctx, page, area, clip)
		return err
	})
	if err != nil {
		return nil, err
	}
	canvas := image.NewRGBA(shot.Bounds())
	draw.Draw(canvas, canvas.Rect, shot, shot.Bounds().Min, draw.Src)
	scale := float64(canvas.Rect.Dx()) / float64(clip.Dx())
	x, y := float64(clip.Min.X), float64(clip.Min.Y)
	for i := len(f.Marks) - 1; i >= 0; i-- {
		m := f.Marks[i]
		scaled := box{(m.Left - x) * scale, (m.Top - y) * scale, (m.Right - x) * scale, (m.Bottom - y) * scale}
		outline(canvas, markAround(scaled.pixels()).Intersect(canvas.Rect), markColors[min(i, 1)])
	}
	var out bytes.Buffer
	if err := png.Encode(&out, canvas); err != nil {
		return nil, fmt.Errorf("encode the screenshot of a layout fault: %w", err)
	}
	return out.Bytes(), nil
}

// frameAround picks a bounded part of area that shows mark, or the nearest part if mark lies outside.
func frameAround(mark, area image.Rectangle) image.Rectangle {
	width := max(min(area.Dx(), shotMaxWidth), 1)
	height := max(min(area.Dy(), mark.Dy()+2*shotMargin, shotMaxHeight), 1)
	x := max(area.Min.X, min(mark.Min.X-shotMargin, area.Max.X-width))
	y := max(area.Min.Y, min(mark.Min.Y-shotMargin, area.Max.Y-height))
	return image.Rect(x, y, x+width, y+height)
}

// markAround leaves room between an element and its outline. A mark with no width or height is an edge, drawn as one line.
func markAround(r image.Rectangle) image.Rectangle {
	if r.Dx() == 0 {
		r.Max.X += markStroke
		return r
	}
	if r.Dy() == 0 {
		r.Max.Y += markStroke
		return r
	}
	return r.Inset(-markStroke - 1)
}

func outline(canvas *image.RGBA, r image.Rectangle, c color.RGBA) {
	for _, side := range []image.Rectangle{
		image.Rect(r.Min.X, r.Min.Y, r.Max.X, r.Min.Y+markStroke),
		image.Rect(r.Min.X, r.Max.Y-markStroke, r.Max.X, r.Max.Y),
		image.Rect(r.Min.X, r.Min.Y, r.Min.X+markStroke, r.Max.Y),
		image.Rect(r.Max.X-markStroke, r.Min.Y, r.Max.X, r.Max.Y),
	} {
		draw.Draw(canvas, side, image.NewUniform(c), image.Point{}, draw.Src)
	}
}
