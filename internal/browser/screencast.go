package browser

import (
	"context"

	"github.com/mxschmitt/playwright-go"

	"github.com/verifyflow/verifyflow/flows"
)

// Screencast streams the frames of whichever tab is current. Nothing is masked
// in them. Use it from the window's driving goroutine.
type Screencast struct {
	// OnFrame gets each JPEG, on a goroutine of the driver's.
	OnFrame func(jpeg []byte, viewport flows.Viewport)

	cast playwright.Screencast
	page playwright.Page
	size flows.Viewport
}

// Follow moves the screencast to the current tab, at its present size.
func (s *Screencast) Follow(ctx context.Context, w *Window) error {
	if !w.HasPage() {
		return nil
	}
	page, err := w.Page(ctx)
	size := w.Viewport()
	if err != nil || page == s.page && size == s.size {
		return err
	}
	s.Stop(ctx)
	s.page, s.size = page, size
	s.cast, err = await(ctx, func() (playwright.Screencast, error) {
		cast, err := page.Screencast()
		if err != nil {
			return nil, err
		}
		return cast, cast.Start(playwright.ScreencastStartOptions{
			Quality: new(85), Size: &playwright.Size{Width: size.Width, Height: size.Height},
			OnFrame: func(frame playwright.OnFrame) {
				s.OnFrame(frame.Data, flows.Viewport{Width: frame.ViewportWidth, Height: frame.ViewportHeight})
			},
		})
	})
	return unjudged(err, "film the page")
}

// Stop ends the frames, until the next Follow.
func (s *Screencast) Stop(ctx context.Context) {
	if cast := s.cast; cast != nil {
		_, _ = await(ctx, func() (struct{}, error) { return struct{}{}, cast.Stop() }) // its tab may have closed
	}
	s.cast, s.page = nil, nil
}
