package measure

import (
	"math"
	"slices"
)

// supremum is the largest size of any term.
func (f *field) supremum() Result {
	var top estimate
	method := Piecewise
	if f.cuts != nil {
		top = f.supremumAlongLine()
	} else {
		size := f.onCube(func(terms []float64) float64 { return lp(math.Inf(1), terms) })
		best, doubt := expedition{f.measurement, size, len(f.Box), f.suspects}.search(f.budget())
		top, method = estimate{best.height, doubt}, Search
	}
	return Result{top.value, top.err + 2*f.noise + f.cuspDoubt()*top.value, method}
}

// cuspDoubt is the share of a term that may hide within a grain of a spot.
func (f *field) cuspDoubt() (doubt float64) {
	for _, s := range f.spots {
		if power := s.exponent - float64(f.highest); power > 0 {
			doubt = max(doubt, math.Pow(0x1p-42, power))
		}
	}
	return doubt
}

// supremumAlongLine halves the pieces that may still hold a higher value than the best so far.
func (f *field) supremumAlongLine() estimate {
	side := f.Box[0]
	inset := grain(side) * float64(min(f.highest, 1)) // derivatives jump at the cuts
	cells := slices.DeleteFunc(cellsBetween(f.cuts), func(c cell) bool { return c.hi-c.lo <= 4*inset })
	for i := range cells {
		cells[i].lo, cells[i].hi = cells[i].lo+inset, cells[i].hi-inset
	}
	best, ceiling, edge := 0.0, 0.0, 0.0
	for spent := 0; len(cells) > 0 && f.ctx.Err() == nil; {
		slopes := make([]float64, len(cells))
		f.inChunks(len(cells), 64, func(from, to int) { f.judgeHeights(cells[from:to], slopes[from:to]) })
		spent += len(cells) * heightPoints
		for i, c := range cells {
			if c.value > best {
				best, edge = c.value, 2*inset*slopes[i]
			}
		}
		var next []cell
		for _, c := range cells {
			open := c.value+c.err > best*(1+fullPrecision)+2*f.noise
			if open && c.hi-c.lo > grain(side) && spent+len(next)*heightPoints < 2*f.budget() {
				next = append(next, c.halves()...)
			} else {
				ceiling = max(ceiling, c.value+c.err)
			}
		}
		cells = next
	}
	return estimate{best, max(ceiling-best, 0) + edge}
}

const heightPoints = 9

// judgeHeights sets each cell's value to its highest sample, and its error to four times what a parabola would add
// between samples. It also gives the slope beside the highest sample.
func (f *field) judgeHeights(cells []cell, slopes []float64) {
	x := make([]float64, 0, len(cells)*heightPoints)
	for _, c := range cells {
		for k := range heightPoints {
			x = append(x, min(c.lo+(c.hi-c.lo)*float64(k)/(heightPoints-1), c.hi))
		}
	}
	samples := make([]float64, heightPoints*f.terms)
	f.each(x, 1, func(i int, terms []float64) {
		for j, v := range terms {
			samples[j*heightPoints+i%heightPoints] = v
		}
		if i%heightPoints < heightPoints-1 {
			return
		}
		c, ceiling := &cells[i/heightPoints], 0.0
		for v := range slices.Chunk(samples, heightPoints) {
			height, rise, bend := shapeOf(v)
			if height > c.value {
				c.value, slopes[i/heightPoints] = height, rise*(heightPoints-1)/(c.hi-c.lo)
			}
			ceiling = max(ceiling, height+bend/2)
		}
		c.err = ceiling - c.value
	})
}

// shapeOf returns the largest size of evenly spaced values, and of their first and second differences.
func shapeOf(v []float64) (height, rise, bend float64) {
	for k := range v {
		height = max(height, math.Abs(v[k]))
		if k > 0 {
			rise = max(rise, math.Abs(v[k]-v[k-1]))
		}
		if k > 1 {
			bend = max(bend, math.Abs(v[k]-2*v[k-1]+v[k-2]))
		}
	}
	return height, rise, bend
}
