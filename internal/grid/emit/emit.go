// Package emit writes the neurons of the papers' constructions.
//
// The proofs in package grid are about exactly these rows and layers, and its
// checker compares files with them. A change here needs a new certificate version.
package emit

import (
	"context"

	"github.com/sobolev/sobolev/relu"
)

const (
	// Slack widens the recorded range of each neuron. The ranges hold as long as
	// rounding moves no pre-activation by more, which is for the caller to prove.
	Slack = 0x1p-10
	// Headroom is how far above zero a stored value stays.
	Headroom = 0x1p-6
)

// Emitter places neurons, each in the first layer that can hold it.
//
// A relu.Builder would move neurons to narrow the dense chain. Here they stay:
// the proofs need some rows to skip no layer, and a file must stay checkable
// when that heuristic changes.
type Emitter struct {
	layer   []int32 // of each neuron
	next    []place // for each layer; while counting, from zero
	squares map[squareKey]Value

	net    *relu.Network // nil while counting
	ranges []relu.Range
}

type place struct{ neuron, weight int }

// A Construction emits hidden neurons on the inputs x, and returns the outputs.
type Construction func(e *Emitter, x []Value) (outputs []Value)

// Network returns a construction on a box, and the range of each neuron before
// its ReLU. The ranges of the outputs are rough, and not proved.
func Network(box []relu.Range, construct Construction) (*relu.Network, []relu.Range) {
	net, ranges, _ := networkUnlessDone(context.Background(), box, construct)
	return net, ranges
}

// networkUnlessDone is Network for a construction that stops short when ctx ends. It runs it twice,
// to count each layer and then to write every row in its place, so that the network is never held twice.
func networkUnlessDone(ctx context.Context, box []relu.Range, construct Construction) (*relu.Network, []relu.Range, error) {
	e := newEmitter(box)
	if e.run(box, construct); ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	e.allocate(box)
	if e.run(box, construct); ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	return e.net, e.ranges, nil
}

func newEmitter(box []relu.Range) *Emitter {
	return &Emitter{layer: make([]int32, len(box)), next: []place{{neuron: len(box)}}, squares: map[squareKey]Value{}}
}

func inputs(box []relu.Range) []Value {
	x := make([]Value, len(box))
	for i, side := range box {
		x[i] = neuron(i).within(side.Lo, side.Hi)
	}
	return x
}

func (e *Emitter) run(box []relu.Range, construct Construction) {
	outputs := construct(e, inputs(box))
	last := len(e.next)
	if e.net != nil {
		last--
	}
	for _, v := range outputs {
		e.addRow(v, last)
	}
}

// allocate turns the counts of the layers into the places where they start.
func (e *Emitter) allocate(box []relu.Range) {
	var sizes []int
	var total place
	for layer, count := range e.next {
		sizes, e.next[layer] = append(sizes, count.neuron), total
		total = place{total.neuron + count.neuron, total.weight + count.weight}
	}
	rows := total.neuron - len(box)
	e.net = &relu.Network{
		LayerSize: sizes, RowStart: make([]int, rows+1), Bias: make([]float64, rows),
		Column: make([]int32, total.weight), Weight: make([]float64, total.weight),
	}
	e.ranges = make([]relu.Range, total.neuron)
	copy(e.ranges, box)
	clear(e.squares)
}

// ReLU adds the neuron max(v, 0).
func (e *Emitter) ReLU(v Value) Value {
	layer := int32(0)
	for _, t := range v.terms {
		layer = max(layer, e.layer[t.Source])
	}
	return neuron(e.addRow(v, int(layer)+1)).within(max(v.lo, 0), max(v.hi, 0))
}

// store passes v through one neuron that is always on.
func (e *Emitter) store(v Value) Value {
	shift := Headroom - v.lo
	return e.ReLU(v.Shift(shift)).Shift(-shift).within(v.lo, v.hi)
}

// addRow returns the number of the new neuron, which while counting is provisional.
func (e *Emitter) addRow(v Value, layer int) int {
	if layer == len(e.next) {
		e.next = append(e.next, place{})
	}
	at := e.next[layer]
	e.next[layer] = place{at.neuron + 1, at.weight + len(v.terms)}
	if e.net == nil {
		e.layer = append(e.layer, int32(layer))
		return len(e.layer) - 1
	}
	for k, t := range v.terms {
		e.net.Column[at.weight+k], e.net.Weight[at.weight+k] = int32(t.Source), t.Weight
	}
	row := at.neuron - e.net.Inputs()
	e.net.RowStart[row+1], e.net.Bias[row] = e.next[layer].weight, v.bias
	e.layer[at.neuron], e.ranges[at.neuron] = int32(layer), relu.Range{Lo: v.lo - Slack, Hi: v.hi + Slack}
	return at.neuron
}

// counted is the number of weights and biases so far, zeros included.
func (e *Emitter) counted() (size float64) {
	for _, count := range e.next[1:] {
		size += float64(count.neuron + count.weight)
	}
	return size
}
