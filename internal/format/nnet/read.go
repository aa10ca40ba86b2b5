// Package nnet reads and writes .nnet files, the text format of Reluplex and Marabou.
package nnet

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/format/exchange"
	"github.com/sobolev/sobolev/internal/format/trace"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/relu"
)

const (
	descriptionPrefix = "// " + exchange.Key + " "
	unlimited         = math.MaxFloat32 // an input's limit from here on is none
	scaledNote        = "the header's means and ranges were applied, so inputs and outputs are in their original units"
)

// header is all that comes before the weights. A list that the file leaves out is nil.
type header struct {
	sizes         []int
	lower, upper  []float64 // for each input
	means, ranges []float64 // for each input, and then for each output or one for all
}

// Read reads a network, with the scaling of its header folded into the weights.
func Read(r io.Reader) (*model.Model, error) {
	l := newLines(r)
	h, err := readHeader(l)
	if err != nil {
		return nil, err
	}
	layers := make([]relu.Dense, len(h.sizes)-1)
	for i := range layers {
		if layers[i], err = readLayer(l, i+1, h.sizes[i+1], h.sizes[i]); err != nil {
			return nil, err
		}
	}
	if _, err := l.next(); err == nil {
		return nil, l.errorf("the file goes on after its last layer; check the layer sizes in its header")
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	net, rounded, err := h.network(layers)
	if err != nil {
		return nil, err
	}
	m := exchange.Model(net, rounded, l.description.String())
	if slices.ContainsFunc(h.means, differs(0)) || slices.ContainsFunc(h.ranges, differs(1)) {
		m = m.WithoutClaim("the header's scaling is not the one that was written")
		m.Note(scaledNote)
	}
	if box := h.box(); m.Box != nil && !slices.Equal(box, m.Box) && box != nil {
		m = m.WithoutClaim("the header's box is not the one that was written")
		m.Box = box
	} else if m.Box == nil {
		m.Box = box
	}
	return m, m.Validate()
}

func differs(from float64) func(float64) bool { return func(v float64) bool { return v != from } }

func readHeader(l *lines) (h header, err error) {
	if h.sizes, err = readSizes(l); err != nil {
		return h, err
	}
	if _, err := l.numbers("the unused flag"); err != nil {
		return h, err
	}
	inputs, outputs := h.sizes[0], h.sizes[len(h.sizes)-1]
	limits, scales := []int{inputs}, []int{inputs + 1, inputs + outputs}
	for _, list := range []struct {
		values *[]float64
		what   string
		counts []int
	}{
		{&h.lower, "the inputs' minima", limits}, {&h.upper, "the inputs' maxima", limits},
		{&h.means, "the means", scales}, {&h.ranges, "the ranges", scales},
	} {
		values, err := l.numbers(list.what)
		switch {
		case err != nil:
			return h, err
		case slices.Contains(list.counts, len(values)):
			*list.values = values
		case !slices.Equal(values, []float64{0}):
			return h, l.errorf("it has %d numbers, and should have %d, or a lone 0: %s", len(values), list.counts[0], list.what)
		}
	}
	if slices.Contains(h.ranges, 0) {
		return h, l.errorf("a range is 0; write 1 for a value that is not scaled")
	}
	return h, nil
}

func readSizes(l *lines) ([]int, error) {
	counts, err := l.numbers("the number of layers")
	if err != nil {
		return nil, err
	}
	values, err := l.numbers("the layer sizes")
	if err != nil {
		return nil, err
	}
	sizes := make([]int, len(values))
	for i, v := range values {
		if v < 1 || v > relu.MaxWeights || v != math.Trunc(v) {
			return nil, l.errorf("the layer size %v is not a whole number from 1 to the limit of %d", v, relu.MaxWeights)
		}
		sizes[i] = int(v)
	}
	last := len(sizes) - 1
	switch {
	case last < 1 || counts[0] != float64(last):
		return nil, l.errorf("it has %d sizes, but the line before declares %v layers after the inputs", len(sizes), counts[0])
	case len(counts) >= 3 && (counts[1] != values[0] || counts[2] != values[last]):
		return nil, l.errorf("it has %d inputs and %d outputs, but the line before declares %v and %v", sizes[0], sizes[last], counts[1], counts[2])
	case sizes[0] > model.MaxInputs:
		return nil, l.errorf("%d inputs are past the limit of %d", sizes[0], model.MaxInputs)
	}
	return sizes, nil
}

// readLayer allocates as it reads, whatever the header declares.
func readLayer(l *lines, number, rows, columns int) (relu.Dense, error) {
	d := relu.Dense{Rows: rows, Columns: columns}
	weights, bias := fmt.Sprint("the weights of a neuron in layer ", number), fmt.Sprint("a bias of layer ", number)
	for range rows {
		row, err := l.exactly(columns, weights)
		if err != nil {
			return d, err
		}
		d.Weight = append(d.Weight, row...)
	}
	for range rows {
		b, err := l.exactly(1, bias)
		if err != nil {
			return d, err
		}
		d.Bias = append(d.Bias, b...)
	}
	return d, nil
}

func (h header) network(layers []relu.Dense) (net *relu.Network, rounded bool, err error) {
	scaling := func(values []float64, i int, absent float64) trace.Form {
		if values == nil {
			return trace.Constant(absent)
		}
		return trace.Constant(values[min(i, len(values)-1)])
	}
	t := trace.New(h.sizes[0])
	x := t.Inputs()
	for i := range x {
		x[i] = t.Div(t.Sub(x[i], scaling(h.means, i, 0)), scaling(h.ranges, i, 1))
	}
	y := t.Chain(x, layers)
	for o := range y {
		y[o] = t.Add(t.Mul(y[o], scaling(h.ranges, len(x)+o, 1)), scaling(h.means, len(x)+o, 0))
	}
	return t.Finish(y)
}

// box returns the header's limits, or nil unless every input has two.
func (h header) box() (box [][2]float64) {
	if h.lower == nil || h.upper == nil || !slices.ContainsFunc(slices.Concat(h.lower, h.upper), differs(0)) {
		return nil
	}
	for i, lo := range h.lower {
		if lo <= -unlimited || h.upper[i] >= unlimited {
			return nil
		}
		box = append(box, [2]float64{lo, h.upper[i]})
	}
	return box
}
