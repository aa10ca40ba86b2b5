// Package trace turns a piecewise-linear computation into a ReLU network by
// running it on affine forms in place of numbers.
//
// Affine steps fold into the weights of the next neuron. Every product and sum
// of that folding is checked, so the result says whether any weight was rounded.
package trace

import (
	"errors"
	"fmt"
	"math"

	"github.com/sobolev/sobolev/relu"
)

// Form is a constant plus a weighted sum of neurons. It never changes, so forms
// share their terms. The zero Form is the constant 0.
type Form struct {
	terms   []term // each names another neuron, with a nonzero weight
	bias    float64
	layer   int32 // the first in which a neuron can read it, or 0 for a constant
	rounded bool
	unknown bool
}

type term struct {
	source int32
	weight float64
}

// Constant returns the form of v.
func Constant(v float64) Form { return Form{bias: v} }

// Unknown returns a form that stands for a value which is not being traced.
// Whatever is computed from it is unknown too, and costs next to nothing.
func Unknown() Form { return Form{unknown: true, layer: 1} }

// Value returns the value of a constant, and whether f is one.
func (f Form) Value() (float64, bool) { return f.bias, f.layer == 0 }

// Known reports whether f is free of Unknown.
func (f Form) Known() bool { return !f.unknown }

// Tracer records the neurons of one computation. After a failure its methods
// return zero forms, and Err says why.
type Tracer struct {
	inputs  int
	hidden  []Form // neuron inputs+i is the ReLU of hidden[i]
	weights int
	sum     accumulator
	credit  int64
	err     error
}

// The cost of work, in units of about one byte or one multiplication.
const (
	formCost    = 40
	termCost    = 16
	baseCredit  = 1 << 29
	creditAByte = 512
)

// New starts a computation with so many inputs.
func New(inputs int) *Tracer {
	return &Tracer{inputs: inputs, credit: baseCredit}
}

// Allow grants the work that so many bytes of a file may cause. The limit keeps
// a few bytes from describing a computation that exhausts time or memory.
func (t *Tracer) Allow(bytes int64) { t.credit += creditAByte * bytes }

// Reserve accounts for so many forms before the caller allocates them.
func (t *Tracer) Reserve(forms int) error {
	t.spend(formCost * int64(forms))
	return t.err
}

func (t *Tracer) spend(work int64) {
	if t.credit -= work; t.credit < 0 {
		t.fail(errors.New("the computation is past the limit for a file of this size; export it with a batch of 1, and with dense layers only"))
	}
}

func (t *Tracer) fail(err error) Form {
	if t.err == nil {
		t.err = err
	}
	return Form{}
}

// Err returns the first failure.
func (t *Tracer) Err() error { return t.err }

// Inputs returns the forms of the inputs.
func (t *Tracer) Inputs() []Form {
	forms := make([]Form, t.inputs)
	for i := range forms {
		forms[i] = neuron(i, 0)
	}
	return forms
}

func neuron(id int, layer int32) Form {
	return Form{terms: []term{{int32(id), 1}}, layer: layer + 1}
}

// Relu returns max(f, 0).
func (t *Tracer) Relu(f Form) Form {
	switch {
	case f.layer == 0:
		f.bias = max(f.bias, 0)
		return f
	case f.unknown:
		return f
	case !t.store(f):
		return Form{}
	}
	t.spend(formCost + termCost)
	t.hidden = append(t.hidden, f)
	return neuron(t.inputs+len(t.hidden)-1, f.layer)
}

// store counts a row of the network, and reports whether all is well.
func (t *Tracer) store(row Form) bool {
	t.spend(termCost * int64(len(row.terms)))
	if t.weights += len(row.terms) + 1; t.weights > relu.MaxWeights {
		t.fail(fmt.Errorf("the network is past the limit of %d weights", relu.MaxWeights))
	}
	return t.err == nil
}

// Finish returns the network with these outputs, all of which must be known, and
// whether any of its weights was rounded. A neuron lies one layer after the last
// that it reads, even with a weight of zero, so dense layers stay as they were.
func (t *Tracer) Finish(outputs []Form) (net *relu.Network, rounded bool, err error) {
	layers, position := t.layers()
	for _, f := range outputs {
		if !t.store(f) {
			break
		}
	}
	if t.err != nil {
		return nil, false, t.err
	}
	net = &relu.Network{
		LayerSize: []int{t.inputs}, RowStart: []int{0},
		Column: make([]int32, 0, t.weights), Weight: make([]float64, 0, t.weights),
	}
	for _, rows := range append(layers, outputs) {
		net.LayerSize = append(net.LayerSize, len(rows))
		for _, row := range rows {
			for _, term := range row.terms {
				net.Column, net.Weight = append(net.Column, position[term.source]), append(net.Weight, term.weight)
			}
			net.RowStart, net.Bias = append(net.RowStart, len(net.Weight)), append(net.Bias, row.bias)
			rounded = rounded || row.rounded
		}
	}
	return net, rounded, net.Validate()
}

// layers returns the rows of each hidden layer, and every neuron's number in the network.
func (t *Tracer) layers() (layers [][]Form, position []int32) {
	position = make([]int32, t.inputs, t.inputs+len(t.hidden))
	for i := range position {
		position[i] = int32(i)
	}
	for _, f := range t.hidden {
		if int(f.layer) > len(layers) {
			layers = append(layers, nil)
		}
		position = append(position, int32(len(layers[f.layer-1])))
		layers[f.layer-1] = append(layers[f.layer-1], f)
	}
	start := []int32{int32(t.inputs)}
	for l, rows := range layers {
		start = append(start, start[l]+int32(len(rows)))
	}
	for i, f := range t.hidden {
		position[t.inputs+i] += start[f.layer-1]
	}
	return layers, position
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
