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
	// Untouched leaves the caret in the picture. Hiding it changes fields' style
	// attributes for a moment, which the page can notice.
	Untouched bool
}

// Screenshot captures the current tab. Every picture of a page is taken here,
// and fields and text that show a known secret are painted over.
func (w *Window) Screenshot(ctx context.Context, shot Shot) ([]byte, error) {
	take := w.shoot
	if w.HasSecrets() {
		take = w.shootMasked
	}
	picture, err := take(ctx, shot)
	return picture, unjudged(err, "take a screenshot")
}

// HasSecrets says whether any secret is known that the page might show.
func (w *Window) HasSecrets() bool { return len(w.options.Redactor.Values()) > 0 }

func (w *Window) shoot(ctx context.Context, shot Shot) ([]byte, error) {
	options := playwright.PageScreenshotOptions{FullPage: &shot.FullPage, Scale: playwright.ScreenshotScaleCss, Timeout: TimeoutMS(ctx)}
	if shot.Pinned {
		options.Animations = playwright.ScreenshotAnimationsDisabled
	}
	if shot.Untouched {
		options.Caret = playwright.ScreenshotCaretInitial
	}
	if clip := shot.Clip; !clip.Empty() {
		options.Clip = &playwright.Rect{X: float64(clip.Min.X), Y: float64(clip.Min.Y), Width: float64(clip.Dx()), Height: float64(clip.Dy())}
	}
	return Call(ctx, w, func(page playwright.Page) ([]byte, error) { return page.Screenshot(options) })
}

// Capture gives a PNG of an area of the document, which may lie beyond the viewport.
func (w *Window) Capture(ctx context.Context, clip image.Rectangle) ([]byte, error) {
	return w.Screenshot(ctx, Shot{FullPage: true, Clip: clip})
}

// Extent gives the size of the document, and where the viewport lies in it.
func (w *Window) Extent(ctx context.Context) (size, scroll image.Point, err error) {
	var extent struct{ Size, Scroll image.Point }
	const script = `() => ({
		size: { x: document.scrollingElement?.scrollWidth ?? 0, y: document.scrollingElement?.scrollHeight ?? 0 },
		scroll: { x: Math.round(scrollX), y: Math.round(scrollY) },
	})`
	err = w.Eval(ctx, script, nil, &extent)
	viewport := w.Viewport()
	return image.Pt(max(extent.Size.X, viewport.Width), max(extent.Size.Y, viewport.Height)), extent.Scroll, err
}
