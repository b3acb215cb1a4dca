package layout

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
)

const (
	// Two colours differ at a glance by plainStep in a channel, and along an edge or over an area by faintStep.
	plainStep = 40
	faintStep = 7
	// leastPixels is the smallest patch that a person notices.
	leastPixels = 12
	// edgeReach is how far to each side of an edge its colours are compared.
	edgeReach = 4
	// strokeReach makes text take in the gaps between its strokes.
	strokeReach = 2
	// maxProofs bounds the faults whose pixels one check reads. Each costs two or four screenshots.
	maxProofs = 40
	// A fault shows if a copy of it did, and does not if this many copies did not.
	enoughCopies = 3
)

// claim is what the pixels must show.
type claim string

const (
	claimPaints    claim = "paints"    // the layer paints in the area, and the edge shows if there is one
	claimEdge      claim = "edge"      // the edge shows
	claimMeet      claim = "meet"      // both layers paint at one place
	claimMingle    claim = "mingle"    // the strokes of two texts run into each other
	claimUnderlies claim = "underlies" // the second layer is conspicuous behind some letters of the first
	claimHides     claim = "hides"     // the second layer takes away some letters of the first
)

// prover lets pixels decide whether a person could see a fault.
type prover struct {
	read int
	// shown and unseen are keyed by the likenesses of the faults that were read.
	shown  map[string]bool
	unseen map[string]int
}

func newProver() *prover { return &prover{shown: map[string]bool{}, unseen: map[string]int{}} }

// shows reports whether a fault of the page's present state can be seen. Where pixels are not read, only a doubtful
// fault is dropped, so that nothing passes unseen.
func (p *prover) shows(ctx context.Context, page Page, found scan, f fault) (bool, error) {
	likes := f.likenesses()
	alike := strings.Join(likes, "\n")
	switch {
	case f.Proof == nil, !f.Doubtful && found.Omitted[f.Kind] > 0, slices.ContainsFunc(likes, func(like string) bool { return p.shown[like] }):
		return true, nil
	case alike != "" && p.unseen[alike] >= enoughCopies:
		return false, nil
	case p.read >= maxProofs:
		return !f.Doubtful, nil
	}
	p.read++
	var shows bool
	err := inView(ctx, page, f.View, func() (err error) {
		shows, err = f.Proof.holds(ctx, page, found.Area)
		return errors.Join(err, undo(ctx, page, veilScript, nil))
	})
	if !shows {
		p.unseen[alike]++
		return false, err
	}
	for _, like := range likes {
		p.shown[like] = true
	}
	return true, err
}

// holds compares pictures of the area with and without each layer.
func (p *proof) holds(ctx context.Context, page Page, document box) (bool, error) {
	area := p.Area.pixels().Intersect(document.pixels())
	area.Max.X, area.Max.Y = min(area.Max.X, area.Min.X+shotMaxWidth), min(area.Max.Y, area.Min.Y+shotMaxHeight)
	if area.Empty() {
		return false, nil
	}
	var strip image.Rectangle
	across := image.Pt(0, 1)
	if p.Edge != nil {
		edge := p.Edge.pixels()
		if edge.Dx() == 0 {
			across = image.Pt(1, 0)
		}
		strip = image.Rectangle{edge.Min.Sub(across.Mul(edgeReach)), edge.Max.Add(across.Mul(edgeReach))}.Intersect(document.pixels())
	}
	hidden := [][]layer{p.Layers}
	if p.Claim != claimEdge {
		hidden = append(hidden, nil)
	}
	if len(p.Layers) == 2 {
		hidden = append(hidden, p.Layers[1:], p.Layers[:1])
	}
	clip, shots := area.Union(strip), make([]picture, len(hidden))
	for i, layers := range hidden {
		if err := page.Eval(ctx, veilScript, layers, nil); err != nil {
			return false, fmt.Errorf("hide a party to a layout fault: %w", err)
		}
		img, err := capture(ctx, page, document, clip)
		if err != nil {
			return false, err
		}
		shots[i] = picture{img: img, whole: clip, area: area}
	}
	bare := shots[0]
	if len(p.Layers) == 2 {
		return p.Claim.holdsOfTwo(bare, shots[1], shots[2], shots[3]), nil
	}
	// A pale box shows by its area, as a dark line does by its colour.
	paints := p.Claim == claimEdge || changed(bare, shots[1], plainStep).count() >= leastPixels || changed(bare, shots[1], faintStep).count() >= 3*leastPixels
	bare.area = strip
	return paints && (p.Edge == nil || showsEdge(bare, across)), nil
}

// holdsOfTwo takes pictures of neither layer, both, the first alone and the second alone.
func (c claim) holdsOfTwo(bare, both, first, second picture) bool {
	// A layer shows against the page, or by what it hides of the other.
	one := changed(first, bare, plainStep).or(changed(both, second, plainStep))
	two := changed(second, bare, plainStep).or(changed(both, first, plainStep))
	switch c {
	case claimHides:
		return one.without(changed(both, second, plainStep)).takesLettersOf(one)
	case claimUnderlies:
		return one.and(two).takesLettersOf(one)
	case claimMingle:
		one, two = one.grown(strokeReach), two.grown(strokeReach)
	default:
	}
	return one.and(two).count() >= leastPixels
}

// showsEdge reports whether the colour changes across a strip, along at least half of it.
func showsEdge(strip picture, across image.Point) bool {
	along, r := image.Pt(across.Y, across.X), strip.area
	lines, stepped := 0, 0
	for start := r.Min; start.In(r); start = start.Add(along) {
		lines++
		for at := start.Add(across); at.In(r); at = at.Add(across) {
			if distance(strip.at(start), strip.at(at)) >= faintStep {
				stepped++
				break
			}
		}
	}
	return lines > 0 && 2*stepped >= lines
}
