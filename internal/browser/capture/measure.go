package capture

import (
	"context"

	"github.com/verifyflow/verifyflow/internal/browser/tabs"
)

// Vitals are the Core Web Vitals of one document. One is nil while there is nothing to measure.
type Vitals struct {
	LCP, CLS, INP *Metric
	Touched       bool // the document has had input, after which no paint counts
	FontsLoading  bool
	Shifting      bool // the layout has only just shifted
	// Placed has the addresses of the images on their way whose place on the page is known.
	Placed []string
	// Reading has the addresses whose answers the page's scripts are waiting for, or still reading.
	Reading []string
}

// Metric is a measurement, in milliseconds if it is a time.
type Metric struct {
	Value   float64
	Culprit string // the element most to blame, if known
	Lacking string // why the browser cannot measure it
	// Awaits names a picture, or with ByRequest a request, that is still loading and may
	// change Value. If it is sure to, AtLeast is the least that Value would become.
	Awaits    string
	ByRequest bool
	AtLeast   float64
}

// Vitals measures the current document.
func (c *Camera) Vitals(ctx context.Context) (Vitals, error) {
	var images []string
	for _, e := range c.tabs.Journal.UnderWay() {
		if e.Level == "image" {
			images = append(images, e.URL)
		}
	}
	return tabs.Invoke[Vitals](ctx, c.tabs, tabs.Main, "vitals", map[string][]string{"images": images})
}

// ExcessWidth is how many pixels the current page is wider than its window.
func (c *Camera) ExcessWidth(ctx context.Context) (int, error) {
	return tabs.Invoke[int](ctx, c.tabs, tabs.Main, "excess", nil)
}

// SteadyExcessWidth is ExcessWidth once that has stopped changing.
func (c *Camera) SteadyExcessWidth(ctx context.Context) (int, error) {
	return tabs.Invoke[int](ctx, c.tabs, tabs.Main, "steadyExcess", nil)
}
