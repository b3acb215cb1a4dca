package layout

import (
	"context"
	"slices"
)

const (
	// maxSecondLooks bounds the widths that a sweep visits again to confirm faults.
	maxSecondLooks = 40
	// sliver is the widest range of widths that nobody designs a layout for.
	sliver      = 8
	laptopWidth = 1280
)

// suspects gives the faults that are certain, or that the other widths show to be accidents.
func (s *sweep) suspects() []*track {
	widths := s.widths()
	return slices.DeleteFunc(tracksOf(s.scans), func(t *track) bool { return !t.certain && !s.isAccident(t, widths) })
}

// confirmed gives the suspects that a second look has not disproved.
func (s *sweep) confirmed() []*track {
	return slices.DeleteFunc(s.suspects(), func(t *track) bool {
		shows, judged := s.shows[t.worst.identity()]
		return !shows && (judged || !t.certain)
	})
}

// isAccident tells a fault from a design that looks like one. A design changes where its styles change, at a
// breakpoint. What comes or goes between two breakpoints does so for lack of room.
func (s *sweep) isAccident(t *track, widths []int) bool {
	// Its designers saw the page on wide screens at least.
	if t.worst.Harmless || t.seen[sweepMax] && t.seen[laptopWidth] {
		return false
	}
	start := 0 // of the run of widths at which it shows
	for i, high := range widths[1:] {
		low := widths[i]
		if t.seen[low] == t.seen[high] || s.scans[low].Crowded || s.scans[high].Crowded {
			continue
		}
		restyled := high-low == 1 && slices.Contains(s.survey.Breakpoints, low) && slices.Contains(s.survey.Breakpoints, high)
		if !restyled && s.scans[low].Regime == s.scans[high].Regime || t.seen[low] && start > 0 && high-start <= sliver {
			return true
		}
		start = high
	}
	return false
}

// confirm takes a second look at each new suspect, where it is at or near its worst: once the page's scripts have had their time,
// and by its pixels.
func (s *sweep) confirm(ctx context.Context) error {
	for s.secondLooks < maxSecondLooks {
		pending := slices.DeleteFunc(s.suspects(), func(t *track) bool {
			_, judged := s.shows[t.worst.identity()]
			return judged
		})
		if len(pending) == 0 {
			return nil
		}
		s.secondLooks++
		width := pending[0].worstWidth
		found, err := s.lookAt(ctx, width, true)
		if err != nil {
			return err
		}
		s.scans[width] = found
		gone := false
		for _, t := range pending {
			f, still := found.find(t.worst.identity())
			gone = gone || !still && t.seen[width]
			if still && (t.worstWidth == width || f.Doubtful != t.certain && !f.Harmless && (f.Proof == nil || 2*f.Size >= t.worst.Size)) {
				if s.shows[f.identity()], err = s.pixels.shows(ctx, s.page, found, f); err != nil {
					return err
				}
			}
		}
		if gone && !s.lags {
			if err := s.lookAgain(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// lookAgain repeats, with patience, each look that saw a suspect on a page that has turned out to lag.
func (s *sweep) lookAgain(ctx context.Context) (err error) {
	s.lags = true
	suspects := cause(s.suspects())
	for _, width := range slices.DeleteFunc(s.widths(), func(w int) bool { return !suspects.showsAt(w) }) {
		if s.scans[width], err = s.lookAt(ctx, width, true); err != nil {
			return err
		}
	}
	return nil
}
