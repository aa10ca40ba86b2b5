package relu

import (
	"fmt"
	"slices"
)

// Term is one weighted source of a neuron.
type Term struct {
	Source int
	Weight float64
}

// Builder assembles a network neuron by neuron, and works out the layers at the end.
//
// It stores terms exactly as given, and never drops or merges a neuron. A neuron
// should name each source once, or the network has no dense chain.
type Builder struct {
	inputs          int
	hidden, outputs Network // rows only
}

// NewBuilder starts a network whose inputs have the ids 0 to inputs−1.
func NewBuilder(inputs int) *Builder {
	return &Builder{inputs: inputs, hidden: Network{RowStart: []int{0}}, outputs: Network{RowStart: []int{0}}}
}

// Hidden adds the neuron ReLU(Σ terms + bias) and returns its id, the next unused one.
// It panics if a source is not the id of an input or of a neuron added earlier.
func (b *Builder) Hidden(terms []Term, bias float64) int {
	id := b.ids()
	b.add(&b.hidden, terms, bias)
	return id
}

// Output adds the output Σ terms + bias. Its sources are as for Hidden.
func (b *Builder) Output(terms []Term, bias float64) { b.add(&b.outputs, terms, bias) }

func (b *Builder) ids() int { return b.inputs + len(b.hidden.Bias) }

func (b *Builder) add(rows *Network, terms []Term, bias float64) {
	for _, t := range terms {
		if t.Source < 0 || t.Source >= b.ids() {
			panic(fmt.Sprintf("relu: a term reads neuron %d, but only %d exist", t.Source, b.ids()))
		}
		rows.Column = append(rows.Column, int32(t.Source))
		rows.Weight = append(rows.Weight, t.Weight)
	}
	rows.endRow(bias)
}

func (n *Network) endRow(bias float64) {
	n.RowStart = append(n.RowStart, len(n.Weight))
	n.Bias = append(n.Bias, bias)
}

// Finish returns the network in as few layers as possible, arranged so that its
// dense chain is narrow. The result depends only on the calls made.
//
// position[id] is the number in the network of the neuron with that id. After
// the last id come the numbers of the outputs, in the order they were added.
func (b *Builder) Finish() (net *Network, position []int) {
	// All hidden neurons of the draft share one layer, in which each may read those before it.
	draft := &Network{
		LayerSize: []int{b.inputs, len(b.hidden.Bias), len(b.outputs.Bias)},
		RowStart:  slices.Clone(b.hidden.RowStart),
		Column:    slices.Concat(b.hidden.Column, b.outputs.Column),
		Weight:    slices.Concat(b.hidden.Weight, b.outputs.Weight),
		Bias:      slices.Concat(b.hidden.Bias, b.outputs.Bias),
	}
	for _, end := range b.outputs.RowStart[1:] {
		draft.RowStart = append(draft.RowStart, len(b.hidden.Weight)+end)
	}
	return schedule(draft)
}
