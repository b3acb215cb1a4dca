package layout

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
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
	// maxProofs bounds the faults whose pixels one check reads. Each costs two to four screenshots.
	maxProofs = 40
	// Copies of a fault are judged like the first few, if those agree.
	enoughCopies = 2
)

// prover lets pixels decide whether a person could see a fault.
type prover struct {
	read   int
	copies map[string][2]int // by fault.Like: how many did not show, and how many did
}

// shows reports whether a fault of the page's present state can be seen. Where pixels are not read, only a doubtful
// fault is dropped, so that nothing passes unseen.
func (p *prover) shows(ctx context.Context, page Page, found scan, f fault) (bool, error) {
	if f.Proof == nil {
		return true, nil
	}
	like := string(f.Kind) + f.Like
	count := p.copies[like]
	switch {
	case !f.Doubtful && found.Omitted[f.Kind] > 0:
		return true, nil
	case f.Like != "" && min(count[0], count[1]) == 0 && count[0]+count[1] >= enoughCopies:
		return count[1] > 0, nil
	case p.read >= maxProofs:
		return !f.Doubtful, nil
	}
	p.read++
	var shows bool
	err := inView(ctx, page, f.View, func() (err error) {
		shows, err = f.Proof.holds(ctx, page, found.Area)
		return errors.Join(err, undo(ctx, page, veilScript, nil))
	})
	if p.copies == nil {
		p.copies = map[string][2]int{}
	}
	if shows {
		count[1]++
	} else {
		count[0]++
	}
	p.copies[like] = count
	return shows, err
}

// holds compares pictures of the area with and without each layer.
func (p *proof) holds(ctx context.Context, page Page, document box) (bool, error) {
	area := p.Area.pixels().Intersect(document.pixels())
	area.Max.X, area.Max.Y = min(area.Max.X, area.Min.X+shotMaxWidth), min(area.Max.Y, area.Min.Y+shotMaxHeight)
	if area.Empty() {
		return false, nil
	}
	without := func(clip image.Rectangle, hidden ...layer) (picture, error) {
		if err := page.Eval(ctx, veilScript, hidden, nil); err != nil {
			return picture{}, fmt.Errorf("hide a party to a layout fault: %w", err)
		}
		img, err := capture(ctx, page, document, clip)
		return picture{img, clip}, err
	}
	hidden := [][]layer{nil, p.Layers}
	if len(p.Layers) == 2 {
		hidden = append(hidden, p.Layers[:1], p.Layers[1:])
	}
	shots := make([]picture, len(hidden))
	for i, layers := range hidden {
		var err error
		if shots[i], err = without(area, layers...); err != nil {
			return false, err
		}
	}
	if len(p.Layers) == 2 {
		return collide(shots[0], shots[1], [2]picture(shots[2:]), [2]layer(p.Layers)), nil
	}
	// A pale box shows by its area, as a dark line does by its colour.
	if changed(shots[0], shots[1], plainStep).count() < leastPixels && changed(shots[0], shots[1], faintStep).count() < 3*leastPixels {
		return false, nil
	}
	if p.Edge == nil {
		return true, nil
	}
	edge := p.Edge.pixels()
	across := image.Pt(0, 1)
	if edge.Dx() == 0 {
		across = image.Pt(1, 0)
	}
	strip := image.Rectangle{edge.Min.Sub(across.Mul(edgeReach)), edge.Max.Add(across.Mul(edgeReach))}.Intersect(document.pixels())
	if strip.Empty() {
		return false, nil
	}
	bare, err := without(strip, p.Layers...)
	return err == nil && showsEdge(bare, across), err
}

// collide reports whether two layers paint at one place. without[i] lacks layer i.
func collide(both, neither picture, without [2]picture, layers [2]layer) bool {
	var painted [2]mask
	for i, l := range layers {
		// A layer shows against the page, or by what it hides of the other.
		painted[i] = changed(without[1-i], neither, plainStep).or(changed(both, without[i], plainStep))
		if l.Text && layers[1-i].Text {
			painted[i] = painted[i].grown(strokeReach)
		}
	}
	return painted[0].and(painted[1]).count() >= leastPixels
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
	return 2*stepped >= lines
}

// picture is a capture of an area, read in CSS pixels.
type picture struct {
	img  image.Image
	area image.Rectangle
}

func (p picture) at(point image.Point) color.Color {
	b, in := p.img.Bounds(), point.Sub(p.area.Min)
	return p.img.At(b.Min.X+in.X*b.Dx()/p.area.Dx(), b.Min.Y+in.Y*b.Dy()/p.area.Dy())
}

// mask is a set of the pixels of an area, row by row.
type mask struct {
	set   []bool
	width int
}

// changed gives the pixels in which two pictures of one area differ by step or more.
func changed(a, b picture, step int) mask {
	m := mask{width: a.area.Dx()}
	for y := a.area.Min.Y; y < a.area.Max.Y; y++ {
		for x := a.area.Min.X; x < a.area.Max.X; x++ {
			m.set = append(m.set, distance(a.at(image.Pt(x, y)), b.at(image.Pt(x, y))) >= step)
		}
	}
	return m
}

func (m mask) or(other mask) mask {
	return m.where(func(i int) bool { return m.set[i] || other.set[i] })
}
func (m mask) and(other mask) mask {
	return m.where(func(i int) bool { return m.set[i] && other.set[i] })
}

// grown adds the pixels that lie within reach of the mask along a row or a column.
func (m mask) grown(reach int) mask {
	return m.where(func(i int) bool {
		for d := -reach; d <= reach; d++ {
			x, below := i%m.width+d, i+d*m.width
			if x >= 0 && x < m.width && m.set[i+d] || below >= 0 && below < len(m.set) && m.set[below] {
				return true
			}
		}
		return false
	})
}

func (m mask) where(has func(i int) bool) mask {
	out := mask{make([]bool, len(m.set)), m.width}
	for i := range out.set {
		out.set[i] = has(i)
	}
	return out
}

func (m mask) count() (n int) {
	for _, set := range m.set {
		if set {
			n++
		}
	}
	return n
}

// distance is the greatest difference in any channel, from 0 to 255.
func distance(a, b color.Color) int {
	ar, ag, ab, _ := a.RGBA()
	br, bg, bb, _ := b.RGBA()
	return int(max(max(ar, br)-min(ar, br), max(ag, bg)-min(ag, bg), max(ab, bb)-min(ab, bb)) >> 8)
}
