package milp

import (
	"math"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/relu"
)

// Every scale is a power of two, so a coefficient is its weight with no rounding.
// The widths below are heuristic: they bear on a solver's accuracy, not on the feasible set.
const (
	// Coefficients lie from 2^−smallBits up to 2^largeBits. HiGHS drops those under 1e-9.
	smallBits, largeBits = 16, 10
	// Bounds are rounded outward to this many bits, which also keeps their decimals short.
	boundBits = 12
	// Each part of a neuron that switches may reach at least 2^−partBits of the neuron's size.
	partBits = 15
)

// product is a term of an equation before the equation is scaled.
type product struct {
	weight float64
	quantity
}

// size returns the n for which 2^(n−1) ≤ |coefficient| < 2^n.
func (p product) size() int {
	_, n := math.Frexp(p.weight)
	return n + p.exponent
}

// sizeExponent returns the least n for which r lies within ±2^n, and 0 if r is only zero.
func sizeExponent(r relu.Range) int {
	fraction, n := math.Frexp(max(-r.Lo, r.Hi))
	if fraction == 0.5 {
		return n - 1
	}
	return n
}

// outward widens r to multiples of 2^exponent.
func outward(r relu.Range, exponent int) relu.Range {
	step := math.Ldexp(1, max(exponent, -1000))
	// The comparisons catch a quotient that underflows to zero.
	lo, hi := math.Floor(r.Lo/step)*step, math.Ceil(r.Hi/step)*step
	if lo > r.Lo {
		lo -= step
	}
	if hi < r.Hi {
		hi += step
	}
	return relu.Range{Lo: lo, Hi: hi}
}

// addScaled adds a variable within ±1 that stands for a quantity in r.
func (p *program) addScaled(l label, r relu.Range) quantity {
	return p.addInUnit(l, r, max(sizeExponent(r), -900))
}

// addInUnit adds a variable that stands for a quantity in r, in units of 2^exponent.
func (p *program) addInUnit(l label, r relu.Range, exponent int) quantity {
	r = outward(r, exponent-boundBits)
	return quantity{p.addVariable(l, math.Ldexp(r.Lo, -exponent), math.Ldexp(r.Hi, -exponent)), exponent}
}

// addEquation adds Σ products = rhs, divided by 2^unit or by as much more as its largest coefficient needs.
//
// Terms that would then be too small for a solver are summed in a variable of a
// finer unit, by an equation of the next level. So no term is lost, however small.
func (p *program) addEquation(neuron, unit int, products []product, rhs float64) {
	for _, t := range products {
		unit = max(unit, t.size()-largeBits)
	}
	var left []term
	for level := uint8(0); len(products) > 0; level++ {
		small := products[:0]
		for _, t := range products {
			if t.size() > unit-smallBits {
				left = append(left, term{t.variable, math.Ldexp(t.weight, t.exponent-unit)})
			} else {
				small = append(small, t)
			}
		}
		var next []term
		if len(small) > 0 {
			r := p.reach(small, unit-smallBits)
			sum := p.addVariable(label{int32(neuron), partialSum, level + 1}, r.Lo, r.Hi)
			left, next = append(left, term{sum, math.Ldexp(1, -smallBits)}), []term{{sum, -1}}
		}
		p.addRow(label{int32(neuron), definition, level}, math.Ldexp(rhs, -unit), left...)
		products, left, rhs, unit = small, next, 0, unit-smallBits
	}
}

// reach encloses Σ products / 2^unit.
func (p *program) reach(products []product, unit int) relu.Range {
	var sum interval.Interval
	for _, t := range products {
		v := p.variables[t.variable]
		sum = sum.Add(interval.Interval{Lo: v.lo, Hi: v.hi}.Scale(math.Ldexp(t.weight, t.exponent-unit)))
	}
	// The margin covers coefficients that underflow above.
	return outward(relu.Range(sum.Widen(0x1p-900)), -boundBits)
}
