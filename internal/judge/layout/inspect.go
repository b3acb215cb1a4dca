package layout

import (
	"context"
	"fmt"
	"slices"
)

// Inspect reports the faults of the given kinds, or of all kinds if none is given, at the present viewport.
func Inspect(ctx context.Context, page Page, opts Options, kinds ...Kind) ([]Finding, error) {
	if len(kinds) == 0 {
		kinds = allKinds
	}
	for _, kind := range kinds {
		if !slices.Contains(allKinds, kind) {
			return nil, fmt.Errorf("unknown kind of layout fault %q; use one of %q", kind, allKinds)
		}
	}
	width := page.Viewport().Width
	found, err := look(ctx, page, scanRequest{Kinds: kinds, Tolerance: max(opts.OverflowTolerance, 0), Width: width, Limit: scanLimit})
	if err != nil {
		return nil, err
	}
	var tracks []*track
	pixels := newProver()
	for _, t := range tracksOf(map[int]scan{width: found}) {
		shows, err := pixels.shows(ctx, page, found, t.worst)
		if err != nil {
			return nil, err
		}
		if shows {
			tracks = append(tracks, t)
		}
	}
	return report(tracks, found.Omitted, func(c cause, f *Finding) (err error) {
		if opts.Screenshots {
			f.Screenshot, err = markedScreenshot(ctx, page, found.Area, c.lead().worst)
		}
		return err
	})
}

func look(ctx context.Context, page Page, req scanRequest) (scan, error) {
	var found scan
	if err := page.Eval(ctx, scanScript, req, &found); err != nil {
		return scan{}, fmt.Errorf("inspect layout at %d px: %w", req.Width, err)
	}
	return found, nil
}
