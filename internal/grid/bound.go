package grid

import (
	"math"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/relu"
)

const (
	roundoff = 0x1p-53
	// underflow covers all that is lost to subnormal numbers, flushed or not, with scales up to largest.
	underflow = 0x1p-550
)

// sum and product round up, as every bound in this package does.
func sum(terms ...float64) (total float64) {
	for _, term := range terms {
		total = interval.AddUp(total, term)
	}
	return total
}

func product(factors ...float64) float64 {
	total := 1.0
	for _, factor := range factors {
		total = interval.MulUp(total, factor)
	}
	return total
}

// gamma bounds the relative error of n roundings.
func gamma(n float64) float64 {
	nu := product(n, roundoff)
	return interval.DivUp(nu, max(interval.AddDown(1, -nu), 0))
}

// rowNoise bounds the rounding of a row with so many nonzero terms, whose
// weights times their sources' largest values and bias add up to size. It holds
// in any order of summation, and by the contract on relu.Chain in the dense chain.
func rowNoise(terms, size float64) float64 { return product(3, gamma(terms+4), size) }

// deviation bounds an error, and its derivatives in the variables of the unit cube.
type deviation struct {
	value    float64
	gradient []float64
}

func noDeviation(inputs int) deviation { return deviation{gradient: make([]float64, inputs)} }

func (d deviation) plus(e deviation) deviation {
	total := deviation{sum(d.value, e.value), make([]float64, len(d.gradient))}
	for i := range total.gradient {
		total.gradient[i] = sum(d.gradient[i], e.gradient[i])
	}
	return total
}

// inUnitsOf turns the derivatives into those by the inputs.
func (d deviation) inUnitsOf(box []relu.Range) deviation {
	scaled := deviation{sum(d.value, underflow), make([]float64, len(box))}
	for i, side := range box {
		scaled.gradient[i] = sum(interval.DivUp(d.gradient[i], width(side).Lo), underflow)
	}
	return scaled
}

// span is the length of an axis in its coordinate.
func (l layout) span(axis int) float64 { return l.spacing().Step * float64(l.Cells[axis]) }

// drift bounds how far a computed coordinate is from the exact one, and the relative error of its scale.
func (l layout) drift(box []relu.Range, axis int) (distance, stretch float64) {
	side := box[axis]
	scale, shift := l.spacing().Map(side, l.Cells[axis])
	if !(1/largest <= scale && scale <= largest && math.Abs(shift) <= largest) {
		return math.Inf(1), math.Inf(1)
	}
	stretch = width(side).Scale(scale).Div(interval.Point(l.span(axis))).Shift(-1).Mag()
	atFirst := interval.Point(side.Lo).Scale(scale).Shift(shift).Shift(-l.spacing().First).Mag()
	rounding := product(gamma(2), sum(product(scale, interval.Interval(side).Mag()), math.Abs(shift)))
	return sum(atFirst, product(stretch, l.span(axis)), rounding, underflow), stretch
}

// truncation is the error of the method in exact arithmetic, with exact products.
func (t *target) truncation(l layout) deviation {
	switch {
	case l.Method == Taylor:
		return t.taylorTruncation(l)
	case t.steep != nil:
		return t.steepTruncation(l)
	}
	return t.linearTruncation(l)
}

// bound is the whole error of a network with such coefficients.
//
// The methods compare the network with the formula at the point of the box
// nearest to where the computed coordinates are. What is added here moves from
// that point to the true one. The factor 2 is for a network that goes on past a face.
func (t *target) bound(l layout, f fit) deviation {
	box, d := boxOf(t.problem), t.truncation(l)
	switch {
	case l.Method == Taylor:
		d = d.plus(t.taylorArithmetic(l, f))
	case l.isSpline():
		d = d.plus(splineArithmetic(l, f))
	default:
		d = d.plus(hatArithmetic(l, f))
	}
	moved, offset := noDeviation(len(box)), make([]float64, len(box))
	for i := range box {
		distance, stretch := l.drift(box, i)
		offset[i] = interval.DivUp(distance, l.span(i))
		slope := sum(t.sup[1+i], d.gradient[i])
		moved.value, moved.gradient[i] = sum(moved.value, product(2, slope, offset[i])), product(slope, stretch)
	}
	// Without second derivatives, the truncation holds between any two points.
	for k, m := range t.monomials {
		if m.Degree == 2 {
			i, j := m.Axis, t.monomials[m.Parent].Axis
			moved.gradient[i] = sum(moved.gradient[i], product(t.sup[k], offset[j]))
			moved.gradient[j] = sum(moved.gradient[j], product(t.sup[k], offset[i]))
		}
	}
	return d.plus(moved).inUnitsOf(box)
}
