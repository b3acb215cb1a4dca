package layout

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/verifyflow/verifyflow/flows"
)

const (
	sweepMin  = 320
	sweepMax  = 1440
	sweepStep = 80
	// maxBisections bounds the widths tried in search of range ends, which a restless page would never yield.
	maxBisections  = 250
	restoreTimeout = 10 * time.Second
)

var sweepKinds = []Kind{Overflow, Protrusion, Clipped, Overlap}

// survey is what a sweep learns before it changes the width.
type survey struct {
	Breakpoints     []int     `json:"breakpoints"`
	ContainerWidths []float64 `json:"containerWidths"`
	Charts          []string  `json:"charts"`
	// State holds scroll positions and focus, for restoreScript.
	State json.RawMessage `json:"state"`
}

// Sweep resizes the page from 320 to 1440 px and reports each cause of an overflow, protrusion, clip or overlap once,
// with the widths at which it shows. It tries both sides of each of the page's breakpoints and a grid, then bisects wherever two
// neighbouring widths differ. Viewport, scroll positions and focus are restored, even when ctx has ended.
func Sweep(ctx context.Context, page Page, opts Options) (findings []Finding, err error) {
	var before survey
	if err := page.Eval(ctx, surveyScript, nil, &before); err != nil {
		return nil, fmt.Errorf("read the page's breakpoints: %w", err)
	}
	s := &sweep{page: page, opts: opts, original: page.Viewport(), survey: before, scans: map[int]scan{}, shows: map[identity]bool{}, pixels: newProver(), began: time.Now()}
	defer func() { err = errors.Join(err, s.restore(ctx)) }()

	for _, width := range firstWidths(before.Breakpoints) {
		if s.scans[width], err = s.lookAt(ctx, width, false); err != nil {
			return nil, err
		}
	}
	if err := s.bisect(ctx); err != nil {
		return nil, err
	}
	return s.report(ctx)
}

type sweep struct {
	page     Page
	opts     Options
	original flows.Viewport
	survey   survey
	began    time.Time
	scans    map[int]scan
	// shows has the verdict on each fault that has had its second look.
	shows       map[identity]bool
	secondLooks int
	pixels      *prover
	// lags says that the page's scripts lay it out some time after a resize, so that each look must wait for them.
	lags bool
}

func firstWidths(breakpoints []int) []int {
	widths := slices.DeleteFunc(slices.Clone(breakpoints), func(w int) bool { return w < sweepMin || w > sweepMax })
	for w := sweepMin; w <= sweepMax; w += sweepStep {
		widths = append(widths, w)
	}
	slices.Sort(widths)
	return slices.Compact(widths)
}

func (s *sweep) lookAt(ctx context.Context, width int, patient bool) (scan, error) {
	if err := s.page.SetViewport(ctx, flows.Viewport{Width: width, Height: s.original.Height}); err != nil {
		return scan{}, fmt.Errorf("resize to %d px: %w", width, err)
	}
	return look(ctx, s.page, scanRequest{
		Kinds: sweepKinds, Tolerance: max(s.opts.OverflowTolerance, 0), Width: width, Limit: scanLimit,
		Resized: true, Patient: patient, ContainerWidths: s.survey.ContainerWidths, Charts: s.survey.Charts,
	})
}

func (s *sweep) restore(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreTimeout)
	defer cancel()
	if err := s.page.SetViewport(ctx, s.original); err != nil {
		return fmt.Errorf("restore the viewport: %w", err)
	}
	if err := s.page.Eval(ctx, restoreScript, s.survey.State, nil); err != nil {
		return fmt.Errorf("restore scroll positions and focus: %w", err)
	}
	return nil
}

func (s *sweep) widths() []int { return slices.Sorted(maps.Keys(s.scans)) }

// bisect halves every gap in which a finding starts or ends, or a container query flips.
func (s *sweep) bisect(ctx context.Context) error {
	for tries := 0; ; tries++ {
		if err := s.confirm(ctx); err != nil {
			return err
		}
		width, ok := s.nextWidth()
		if !ok || tries == maxBisections || s.opts.RefineFor > 0 && time.Since(s.began) > s.opts.RefineFor {
			return nil
		}
		found, err := s.lookAt(ctx, width, s.lags)
		if err != nil {
			return err
		}
		s.scans[width] = found
	}
}

// nextWidth gives the middle of the widest open gap, so that all ends are near if the budget runs out.
func (s *sweep) nextWidth() (width int, ok bool) {
	causes, _ := worstOf(causesOf(s.confirmed()))
	widths, widest := s.widths(), 1
	for i, high := range widths[1:] {
		low := widths[i]
		differs := func(c cause) bool { return c.showsAt(low) != c.showsAt(high) }
		if high-low > widest && (s.scans[low].Regime != s.scans[high].Regime || slices.ContainsFunc(causes, differs)) {
			width, widest = (low+high)/2, high-low
		}
	}
	return width, widest > 1
}

// ranges words the runs of tried widths at which the cause shows. An end with an untried neighbour is "about".
func (c cause) ranges(widths []int) string {
	end := func(i, neighbour int) string {
		if neighbour >= 0 && neighbour < len(widths) && widths[neighbour]-widths[i] != neighbour-i {
			return "about " + strconv.Itoa(widths[i])
		}
		return strconv.Itoa(widths[i])
	}
	var runs []string
	for first := 0; first < len(widths); first++ {
		if !c.showsAt(widths[first]) {
			continue
		}
		last := first
		for last+1 < len(widths) && c.showsAt(widths[last+1]) {
			last++
		}
		run := end(first, first-1)
		if to := end(last, last+1); last > first {
			run += " to " + to
		} else if len(to) > len(run) {
			run = to
		}
		runs, first = append(runs, run), last
	}
	return strings.Join(runs, ", ") + " px"
}

func (s *sweep) report(ctx context.Context) ([]Finding, error) {
	omitted := map[Kind]int{}
	for _, found := range s.scans {
		for kind, count := range found.Omitted {
			omitted[kind] = max(omitted[kind], count)
		}
	}
	return report(s.confirmed(), omitted, func(c cause, f *Finding) (err error) {
		f.Message = fmt.Sprintf("at %s: %s (measured at %d px)", c.ranges(s.widths()), f.Message, c.lead().worstWidth)
		if s.opts.Screenshots {
			f.Screenshot, err = s.screenshot(ctx, c.lead())
		}
		return err
	})
}

// screenshot returns to the width at which a fault is worst. It measures again, as resizing moves scroll positions.
func (s *sweep) screenshot(ctx context.Context, t *track) ([]byte, error) {
	found, err := s.lookAt(ctx, t.worstWidth, s.lags)
	if err != nil {
		return nil, err
	}
	f, ok := found.find(t.worst.identity())
	if !ok {
		f = t.worst
	}
	return markedScreenshot(ctx, s.page, found.Area, f)
}
