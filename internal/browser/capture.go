package browser

import (
	"context"
	"image"

	"github.com/mxschmitt/playwright-go"
)

// Shot says what to capture. The zero value is the viewport, as PNG.
type Shot struct {
	FullPage bool
	Clip     image.Rectangle // in CSS pixels: of the document with FullPage, else of the viewport
	Pinned   bool            // with animations stopped
}

// Screenshot captures the current tab. Every picture of a page is taken here.
func (w *Window) Screenshot(ctx context.Context, shot Shot) ([]byte, error) {
	options := playwright.PageScreenshotOptions{FullPage: &shot.FullPage, Scale: playwright.ScreenshotScaleCss, Timeout: TimeoutMS(ctx)}
	if shot.Pinned {
		options.Animations = playwright.ScreenshotAnimationsDisabled
	}
	if clip := shot.Clip; !clip.Empty() {
		options.Clip = &playwright.Rect{X: float64(clip.Min.X), Y: float64(clip.Min.Y), Width: float64(clip.Dx()), Height: float64(clip.Dy())}
	}
	picture, err := Call(ctx, w, func(page playwright.Page) ([]byte, error) { return page.Screenshot(options) })
	return picture, unjudged(err, "take a screenshot")
}

// Capture gives a PNG of an area of the document, which may lie beyond the viewport.
func (w *Window) Capture(ctx context.Context, clip image.Rectangle) ([]byte, error) {
	return w.Screenshot(ctx, Shot{FullPage: true, Clip: clip})
}
