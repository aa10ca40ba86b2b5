package measure

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A density on the unit interval is linear between evenly spaced knots. Being continuous, it keeps
// a smooth integrand easy for a lattice.
type density struct {
	heights []float64 // at the knots
	below   []float64 // the mass before each knot
}

// pilotDensity spends points along the first axis of an integrand as its root mean square there, which
// gives the least variance. It changes no mean. A part stays even, for whatever the pilot has missed.
func (m *measurement) pilotDensity(integrand batch, dimension, budget int) density {
	const knots, evenShare = 33, 0.15
	points, sizes := min(max(budget/knots, 4), 512), make([]float64, knots)
	base := newLattice(dimension).shifted(shifts)
	m.inChunks(knots, 1, func(k, _ int) {
		t, g := make([]float64, points*dimension), make([]float64, points)
		base.fill(0, t)
		for i := range g {
			t[i*dimension] = float64(k) / (knots - 1)
		}
		integrand(t, g)
		sizes[k] = floats.Norm(g, 2)
	})
	if mean := floats.Sum(sizes) / knots; mean > 0x1p-900 && finite(mean) {
		floats.Scale((1-evenShare)/mean, sizes)
	} else {
		clear(sizes)
	}
	floats.AddConst(evenShare, sizes)
	return newDensity(sizes)
}

// newDensity is proportional to the given heights, which are positive.
func newDensity(heights []float64) density {
	d := density{heights, make([]float64, len(heights))}
	for k := 1; k < len(heights); k++ {
		d.below[k] = d.below[k-1] + (heights[k-1]+heights[k])/float64(2*(len(heights)-1))
	}
	scale := 1 / d.below[len(heights)-1]
	floats.Scale(scale, d.heights)
	floats.Scale(scale, d.below)
	return d
}

// quantile returns the point that has a mass of u below it, and the density there.
func (d density) quantile(u float64) (t, height float64) {
	cells := len(d.heights) - 1
	k, _ := slices.BinarySearch(d.below[1:cells], u)
	mass, start := (u-d.below[k])*float64(cells), d.heights[k]
	height = math.Sqrt(start*start + 2*mass*(d.heights[k+1]-start))
	return (float64(k) + 2*mass/(start+height)) / float64(cells), height
}
