package grid

import (
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/grid/multi"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/relu"
)

// linearTruncation bounds the error of interpolation on the Kuhn triangulation.
//
// With barycentric weights λ, the error is ½·Σ λₖ·(vₖ−x)ᵀ·H·(vₖ−x), and each
// coordinate has a variance of at most h²/4 under λ. A derivative of the
// interpolant is the mean of the formula's along an edge of the cell.
func (t *target) linearTruncation(l layout) deviation {
	d, reaches := noDeviation(len(l.Cells)), t.reaches(l)
	for k, m := range t.monomials {
		across := product(t.sup[k], reaches[k].Hi)
		switch {
		case m.Degree == 1 && t.kink != nil:
			d.value, d.gradient[m.Axis] = sum(d.value, product(across, 0.5)), product(2, t.sup[k])
		case m.Degree == 2:
			d.value = sum(d.value, product(across, 0.25))
			for i, exponent := range m.Exponents {
				if exponent > 0 {
					d.gradient[i] = sum(d.gradient[i], product(across, l.span(i)))
				}
			}
		}
	}
	return d
}

// steepTruncation is for a formula without a bounded slope, so it has to cover the drift of the coordinates itself.
// Its gradient bounds the slope of the interpolant alone, which is what counts past a face.
func (t *target) steepTruncation(l layout) deviation {
	box := boxOf(t.problem)
	d, offset := noDeviation(len(box)), make([]float64, len(box))
	for i := range box {
		distance, _ := l.drift(box, i)
		offset[i], d.gradient[i] = interval.DivUp(distance, l.span(i)), product(t.values.Width(), l.span(i))
	}
	d.value = min(t.steep.InterpolationError(l.Cells, offset), t.values.Width())
	return d
}

// splineArithmetic bounds misfit and rounding with one input. A hinge is one
// subtraction and skips no layer, so its sign is exact, and either branch at a
// knot is the slope of a cell that touches it.
func splineArithmetic(l layout, f fit) deviation {
	cells := l.span(0)
	size := sum(product(f.variation, cells+3), f.size[0])
	return deviation{
		value:    sum(f.misfit[0], rowNoise(cells+2, size)),
		gradient: []float64{product(cells, sum(product(2, f.misfit[0]), product(gamma(2*cells+4), f.variation)))},
	}
}

// hatNoise bounds the rounding of a hat before its ReLU, and of the maxima in it.
// These rows have at most 2d terms, each at most a little over the number of cells.
// The error of a maximum is that of its worst row, and a hat reads two maxima.
func hatNoise(l layout) float64 {
	terms := 2 * float64(len(l.Cells))
	return product(4, rowNoise(terms, product(terms, float64(slices.Max(l.Cells))+2)))
}

// hatArithmetic bounds misfit and rounding with several inputs.
//
// Only the hats of the nearest 3ᵈ nodes can be on, and adding a zero is exact.
// Farther than the kink margin from a kink, d+1 hats are on, and every neuron
// takes its true branch. Each of these hats has at most 4d neurons behind it,
// in d+3 layers, and 2ᵈ⁺¹ paths of weight ±1 to a coordinate.
func hatArithmetic(l layout, f fit) deviation {
	inputs, near := float64(len(l.Cells)), 1.0
	for _, cells := range l.Cells {
		near *= float64(min(cells+1, 3))
	}
	d := noDeviation(len(l.Cells))
	d.value = sum(f.misfit[0], product(near, hatNoise(l), f.size[0]), rowNoise(near, product(2, multi.CountNodes(l.Cells), f.size[0])))
	paths := math.Ldexp(inputs+1, len(l.Cells)+1)
	slip := product(gamma((inputs+3)*4*inputs*(inputs+1)), paths, f.size[0])
	for i := range d.gradient {
		d.gradient[i] = product(l.span(i), sum(product(2, f.misfit[0]), slip))
	}
	return d
}

// kinkMargin is how far every input must be from the faces of its simplex for
// the stored neurons to give the right gradient. Only hats have such kinks.
func (l layout) kinkMargin(box []relu.Range) (margin float64) {
	if l.Method == Taylor || l.isSpline() {
		return 0
	}
	blur, cell := 0.0, 0.0
	for i, side := range box {
		distance, _ := l.drift(box, i)
		blur, cell = max(blur, distance), max(cell, interval.DivUp(width(side).Hi, l.span(i)))
	}
	return product(sum(hatNoise(l), blur, blur), cell)
}
