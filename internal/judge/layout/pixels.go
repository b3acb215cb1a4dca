package layout

import (
	"image"
	"image/color"
)

// picture is an area within a capture, read in CSS pixels.
type picture struct {
	img         image.Image
	whole, area image.Rectangle
}

func (p picture) at(point image.Point) color.Color {
	b, in := p.img.Bounds(), point.Sub(p.whole.Min)
	return p.img.At(b.Min.X+in.X*b.Dx()/p.whole.Dx(), b.Min.Y+in.Y*b.Dy()/p.whole.Dy())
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

func (m mask) without(other mask) mask {
	return m.where(func(i int) bool { return m.set[i] && !other.set[i] })
}

// takesLettersOf reports whether the mask has half of the ink in some stretch of a line of text that is two letters long.
func (m mask) takesLettersOf(ink mask) bool {
	stretch := min(m.width, max(2*len(m.set)/m.width, leastPixels))
	taken, inked := m.columnTotals(), ink.columnTotals()
	for end := stretch; end <= m.width; end++ {
		if n := taken[end] - taken[end-stretch]; n >= min(leastPixels, stretch) && 2*n >= inked[end]-inked[end-stretch] {
			return true
		}
	}
	return false
}

// columnTotals gives, for each x, how many pixels of the mask lie left of it.
func (m mask) columnTotals() []int {
	totals := make([]int, m.width+1)
	for i, set := range m.set {
		if set {
			totals[i%m.width+1]++
		}
	}
	for x := range m.width {
		totals[x+1] += totals[x]
	}
	return totals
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
