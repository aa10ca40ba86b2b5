package emit

import "github.com/sobolev/sobolev/relu"

// Value is an affine form over neurons, and its range in exact arithmetic.
type Value struct {
	terms  []relu.Term
	bias   float64
	lo, hi float64
}

func constant(c float64) Value { return Value{bias: c, lo: c, hi: c} }

// Times is c·v.
func (v Value) Times(c float64) Value { return Value{}.Plus(c, v) }

// Plus is v + c·w. The two must not share a neuron.
func (v Value) Plus(c float64, w Value) Value {
	v.terms = append(make([]relu.Term, 0, len(v.terms)+len(w.terms)), v.terms...)
	v.accumulate(c, w)
	return v
}

// accumulate is Plus in place. No product is fused, so every processor emits the same bits.
func (v *Value) accumulate(c float64, w Value) {
	for _, t := range w.terms {
		v.terms = append(v.terms, relu.Term{Source: t.Source, Weight: c * t.Weight})
	}
	a, b := float64(c*w.lo), float64(c*w.hi)
	v.bias += float64(c * w.bias)
	v.lo += min(a, b)
	v.hi += max(a, b)
}

// Shift is v + c.
func (v Value) Shift(c float64) Value { return Value{v.terms, v.bias + c, v.lo + c, v.hi + c} }

// within states a range that is known from the mathematics.
func (v Value) within(lo, hi float64) Value { return Value{v.terms, v.bias, lo, hi} }

func neuron(id int) Value { return Value{terms: []relu.Term{{Source: id, Weight: 1}}} }

// sums are outputs that grow as their basis is emitted, which then need not be kept.
type sums struct {
	coefficients [][]float64 // for each output
	outputs      []Value
	next         int
}

func newSums(coefficients [][]float64) *sums {
	s := &sums{coefficients: coefficients}
	for _, own := range coefficients {
		s.outputs = append(s.outputs, Value{terms: make([]relu.Term, 0, len(own))})
	}
	return s
}

// add gives each output a weight for every term of the basis, even a zero one.
func (s *sums) add(basis ...Value) {
	for _, v := range basis {
		for o := range s.outputs {
			s.outputs[o].accumulate(s.coefficients[o][s.next], v)
		}
		s.next++
	}
}
