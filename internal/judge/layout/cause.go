package layout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// track is one fault across widths.
type track struct {
	worst      fault
	worstWidth int
	seen       map[int]bool
	causes     []string
	// certain says that at some width the fault could not be a design.
	certain bool
}

// tracksOf follows each fault through scans, which are keyed by width. The worst come first.
func tracksOf(scans map[int]scan) []*track {
	var all []*track
	known := map[identity]*track{}
	for _, width := range slices.Sorted(maps.Keys(scans)) {
		for _, f := range scans[width].Faults {
			t := known[f.identity()]
			if t == nil {
				t = &track{worst: f, worstWidth: width, seen: map[int]bool{}}
				known[f.identity()] = t
				all = append(all, t)
			}
			if isCertain := !f.Doubtful; isCertain && !t.certain || isCertain == t.certain && f.Size > t.worst.Size {
				t.worst, t.worstWidth, t.certain = f, width, isCertain
			}
			t.seen[width] = true
			t.causes = append(t.causes, f.Causes...)
			t.causes = append(t.causes, f.likenesses()...)
		}
	}
	for _, t := range all {
		slices.Sort(t.causes)
		t.causes = slices.Compact(t.causes)
	}
	slices.SortStableFunc(all, func(a, b *track) int { return cmp.Compare(b.worst.Size, a.worst.Size) })
	return all
}

// sharesCause reports whether two faults are copies, or symptoms of one thing, at the same widths. Exact copies need
// share no width, nor do the faults of one element. Nor do a box and its content at the side of the viewport, which take
// turns as the page narrows.
func (t *track) sharesCause(other *track) bool {
	a, b := t.worst, other.worst
	if a.Kind == b.Kind && (a.Path == b.Path || len(a.Like) > 1 && slices.Equal(a.Like, b.Like)) {
		return true
	}
	within := func(inner, outer string) bool { return outer != "" && strings.HasPrefix(inner+"/", outer+"/") }
	if a.AtEdge && b.AtEdge && (within(a.Path, b.Path) || within(b.Path, a.Path)) {
		return true
	}
	shared := slices.ContainsFunc(t.causes, func(c string) bool {
		_, found := slices.BinarySearch(other.causes, c)
		return found
	})
	return shared && t.meets(other)
}

func (t *track) meets(other *track) bool {
	for width := range t.seen {
		if other.seen[width] {
			return true
		}
	}
	return false
}

// cause is the faults that one mend would end. The first is the one that explains the rest.
type cause []*track

// causesOf joins the tracks that share a cause, directly or through others.
func causesOf(tracks []*track) []cause {
	var causes []cause
	joined := make([]bool, len(tracks))
	for first, t := range tracks {
		if joined[first] {
			continue
		}
		c := cause{t}
		for next := 0; next < len(c); next++ {
			for i := first + 1; i < len(tracks); i++ {
				if !joined[i] && c[next].sharesCause(tracks[i]) {
					joined[i], c = true, append(c, tracks[i])
				}
			}
		}
		slices.SortStableFunc(c, func(a, b *track) int {
			return cmp.Or(
				cmp.Compare(slices.Index(allKinds, a.worst.Kind), slices.Index(allKinds, b.worst.Kind)),
				cmp.Compare(strings.Count(a.worst.Path, "/"), strings.Count(b.worst.Path, "/")),
				cmp.Compare(b.worst.Size, a.worst.Size))
		})
		causes = append(causes, c)
	}
	return causes
}

// worstOf gives the first causes of each kind, and how many others there are.
func worstOf(causes []cause) (kept []cause, omitted map[Kind]int) {
	omitted = map[Kind]int{}
	for _, kind := range allKinds {
		ofKind := slices.DeleteFunc(slices.Clone(causes), func(c cause) bool { return c.lead().worst.Kind != kind })
		kept = append(kept, ofKind[:min(len(ofKind), maxPerKind)]...)
		omitted[kind] = max(len(ofKind)-maxPerKind, 0)
	}
	return kept, omitted
}

func (c cause) lead() *track { return c[0] }

func (c cause) showsAt(width int) bool {
	return slices.ContainsFunc(c, func(t *track) bool { return t.seen[width] })
}

func (c cause) finding() Finding {
	lead := c.lead()
	f := Finding{Kind: lead.worst.Kind, Element: lead.worst.Element, Message: lead.worst.Message, MinWidth: lead.worstWidth, MaxWidth: lead.worstWidth}
	for _, t := range c {
		for width := range t.seen {
			f.MinWidth, f.MaxWidth = min(f.MinWidth, width), max(f.MaxWidth, width)
		}
	}
	return f
}

// symptoms names the other elements that suffer from the cause, as the end of a message.
func (c cause) symptoms() string {
	const mostNamed = 2
	var named []string
	lead := c.lead().worst
	paths := map[string]bool{lead.Path: true}
	for _, t := range c {
		f := t.worst
		if !paths[f.Path] && len(named) < mostNamed && !strings.Contains(lead.Message, f.Element) && !slices.Contains(named, f.Element) {
			named = append(named, f.Element)
		}
		paths[f.Path] = true
	}
	if more := len(paths) - 1 - len(named); more > 0 {
		named = append(named, fmt.Sprintf("%d more", more))
	}
	if len(named) == 0 {
		return ""
	}
	return "; likewise " + strings.Join(named, ", ")
}
