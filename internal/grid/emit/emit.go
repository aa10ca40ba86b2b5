// Package emit writes the neurons of the papers' constructions.
//
// The proofs in package grid are about exactly these rows and layers, and its
// checker compares files with them. A change here needs a new certificate version.
package emit

import (
	"slices"

	"github.com/sobolev/sobolev/relu"
)

const (
	// Slack widens the recorded range of each neuron. The ranges hold as long as
	// rounding moves no pre-activation by more, which is for the caller to prove.
	Slack = 0x1p-10
	// Headroom is how far above zero a stored value stays.
	Headroom = 0x1p-6
)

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

// Emitter collects neurons. Each goes in the first layer that can hold it.
type Emitter struct {
	inputs  int
	rows    relu.Network // in the order of emission
	layer   []int32
	ranges  []relu.Range
	squares map[squareKey]Value
}

// New starts a network on a box, and returns its inputs.
func New(box []relu.Range) (*Emitter, []Value) {
	e := &Emitter{
		inputs: len(box), rows: relu.Network{LayerSize: []int{len(box)}, RowStart: []int{0}},
		layer: make([]int32, len(box)), ranges: slices.Clone(box), squares: map[squareKey]Value{},
	}
	x := make([]Value, len(box))
	for i, side := range box {
		x[i] = neuron(i).within(side.Lo, side.Hi)
	}
	return e, x
}

func neuron(id int) Value { return Value{terms: []relu.Term{{Source: id, Weight: 1}}} }

// ReLU adds the neuron max(v, 0).
func (e *Emitter) ReLU(v Value) Value {
	layer := int32(0)
	for _, t := range v.terms {
		layer = max(layer, e.layer[t.Source])
	}
	e.addRow(v, layer+1)
	return neuron(len(e.layer)-1).within(max(v.lo, 0), max(v.hi, 0))
}

// store passes v through one neuron that is always on.
func (e *Emitter) store(v Value) Value {
	shift := Headroom - v.lo
	return e.ReLU(v.Shift(shift)).Shift(-shift).within(v.lo, v.hi)
}

func (e *Emitter) addRow(v Value, layer int32) {
	for _, t := range v.terms {
		e.rows.Column = append(e.rows.Column, int32(t.Source))
		e.rows.Weight = append(e.rows.Weight, t.Weight)
	}
	e.rows.RowStart = append(e.rows.RowStart, len(e.rows.Weight))
	e.rows.Bias = append(e.rows.Bias, v.bias)
	e.layer = append(e.layer, layer)
	e.ranges = append(e.ranges, relu.Range{Lo: v.lo - Slack, Hi: v.hi + Slack})
}

// count is an amount of rows, and of their weights and biases with zeros included. It may be too large for an int.
type count struct{ rows, size float64 }

func (c count) plus(times float64, d count) count {
	return count{c.rows + times*d.rows, c.size + times*d.size}
}

func (e *Emitter) count() count {
	return count{float64(len(e.rows.Bias)), float64(len(e.rows.Weight) + len(e.rows.Bias))}
}

// reserve makes room at once. Growing a large network by steps leaves several times its size as garbage.
func (e *Emitter) reserve(c count) {
	rows, weights := int(c.rows), int(c.size)
	e.rows.Column, e.rows.Weight = slices.Grow(e.rows.Column, weights), slices.Grow(e.rows.Weight, weights)
	e.rows.RowStart, e.rows.Bias = slices.Grow(e.rows.RowStart, rows), slices.Grow(e.rows.Bias, rows)
	e.layer, e.ranges = slices.Grow(e.layer, rows), slices.Grow(e.ranges, rows)
}

// Finish returns the network and the range of each neuron before its ReLU.
// The ranges of the outputs are rough, and not proved.
//
// A relu.Builder would move neurons to narrow the dense chain. Here they stay:
// the proofs need some rows to skip no layer, and a file must stay checkable
// when that heuristic changes.
func (e *Emitter) Finish(outputs ...Value) (*relu.Network, []relu.Range) {
	last := slices.Max(e.layer) + 1
	for _, v := range outputs {
		e.addRow(v, last)
	}
	members := make([][]int32, last+1)
	for id, layer := range e.layer {
		members[layer] = append(members[layer], int32(id))
	}
	net := &relu.Network{
		RowStart: make([]int, 1, len(e.rows.RowStart)), Bias: make([]float64, 0, len(e.rows.Bias)),
		Column: make([]int32, 0, len(e.rows.Column)), Weight: make([]float64, 0, len(e.rows.Weight)),
	}
	position, ranges := make([]int32, len(e.layer)), make([]relu.Range, 0, len(e.layer))
	for _, ids := range members {
		net.LayerSize = append(net.LayerSize, len(ids))
		for _, id := range ids {
			position[id] = int32(len(ranges))
			ranges = append(ranges, e.ranges[id])
			if int(id) >= e.inputs {
				e.copyRow(net, int(id), position)
			}
		}
	}
	return net, ranges
}

func (e *Emitter) copyRow(net *relu.Network, id int, position []int32) {
	sources, weights, bias := e.rows.Row(id)
	for _, source := range sources {
		net.Column = append(net.Column, position[source])
	}
	net.Weight = append(net.Weight, weights...)
	net.RowStart = append(net.RowStart, len(net.Weight))
	net.Bias = append(net.Bias, bias)
}
