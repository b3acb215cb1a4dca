package browser

import (
	"cmp"
	"context"
	"errors"
	"image"
	"math"
	"slices"

	"github.com/mxschmitt/playwright-go"

	"github.com/verifyflow/verifyflow/flows"
)

type rankedTarget struct {
	Target flows.Target
	Score  float64
}

// RankTargets gives the targets that best fit a few words, best first. Each
// matches one element of the page or of a named frame. None holds a secret.
func (w *Window) RankTargets(ctx context.Context, query string, limit int) ([]flows.Target, error) {
	if err := w.NeedPage(); err != nil {
		return nil, err
	}
	children, err := w.childFrames(ctx, nil, "")
	if err != nil {
		return nil, err
	}
	request := struct {
		Query string `json:"query"`
		Limit int    `json:"limit"`
	}{query, limit}
	var all []rankedTarget
	for _, in := range append([]frame{{}}, children...) {
		namesakes := slices.ContainsFunc(children, func(other frame) bool { return other.Name == in.Name && other.frame != in.frame })
		if in.frame != nil && (in.Name == "" || namesakes) {
			continue
		}
		found, err := invoke[[]rankedTarget](ctx, w, in.frame, "rankTargets", request)
		if err != nil && !errors.Is(err, errFrameGone) {
			return nil, err
		}
		for _, ranked := range found {
			if ranked.Target.Frame = in.Name; w.options.Redactor.String(ranked.Target.String()) == ranked.Target.String() {
				all = append(all, ranked)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b rankedTarget) int { return cmp.Compare(b.Score, a.Score) })
	targets := []flows.Target{}
	for _, ranked := range all[:min(len(all), limit)] {
		targets = append(targets, ranked.Target)
	}
	return targets, nil
}

// DocumentArea gives the place in the document of a target, which it scrolls into
// view, or with none the whole document. That is what Shot.Clip takes with FullPage.
func (w *Window) DocumentArea(ctx context.Context, target *flows.Target) (image.Rectangle, error) {
	boxes := make(chan *playwright.Rect, 1)
	if target != nil {
		err := w.Act(ctx, *target, Search{Single: true}, NeedPresent, func(ready Ready) error {
			return w.WithElement(ctx, ready, func(element playwright.ElementHandle) error {
				if _, err := element.Evaluate("el => el.scrollIntoView({block: 'nearest', inline: 'nearest', behavior: 'instant'})"); err != nil {
					return err
				}
				box, err := element.BoundingBox()
				if err == nil && len(boxes) == 0 {
					boxes <- box
				}
				return err
			})
		})
		if err != nil {
			return image.Rectangle{}, err
		}
	}
	var page struct{ X, Y, Width, Height float64 }
	const measure = "() => ({x: scrollX, y: scrollY, width: document.documentElement.scrollWidth, height: document.documentElement.scrollHeight})"
	if err := w.Eval(ctx, measure, nil, &page); err != nil {
		return image.Rectangle{}, err
	}
	whole := image.Rect(0, 0, max(int(page.Width), w.Viewport().Width), max(int(page.Height), w.Viewport().Height))
	if len(boxes) == 0 {
		return whole, nil
	}
	box := cmp.Or(<-boxes, &playwright.Rect{})
	x, y := box.X+page.X, box.Y+page.Y
	return image.Rect(int(x), int(y), int(math.Ceil(x+box.Width)), int(math.Ceil(y+box.Height))).Intersect(whole), nil
}
