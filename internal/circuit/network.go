package circuit

import (
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/relu"
)

// Layout is a circuit with its weights rounded, before its neurons are put in layers.
type Layout struct {
	Size    Size
	builder *relu.Builder
	ids     []int // the builder's, for each input and hidden neuron of the circuit
}

// Size is what a network costs.
type Size struct {
	Weights, Layers int
	Relus           int // hidden neurons that are not always on by design
}

type writer struct {
	*Circuit
	Layout
	subtotals bool
	// By the builder's id: about the largest value, and the first layer that can hold it.
	tops   []float64
	depths []int
}

// Lay rounds the circuit's weights. With subtotals the network is larger and deeper, and rounds less.
func (c *Circuit) Lay(subtotals bool) *Layout {
	w := &writer{Circuit: c, Layout: Layout{builder: relu.NewBuilder(c.Inputs)}, subtotals: subtotals, tops: make([]float64, c.Inputs), depths: make([]int, c.Inputs)}
	w.Size = Size{Layers: 1, Relus: len(c.Hidden) - c.alwaysOn}
	for input := range c.Inputs {
		w.ids = append(w.ids, input)
	}
	for k, form := range c.Hidden {
		terms, bias := w.rounded(form)
		w.ids = append(w.ids, w.hidden(terms, bias, c.tops[k]))
	}
	for _, form := range c.Outputs {
		terms, bias := w.rounded(form)
		w.count(terms, bias)
		w.builder.Output(terms, bias)
	}
	return new(w.Layout)
}

// Network also returns the network's number for each input and hidden neuron of the circuit, which belongs in the certificate.
func (l *Layout) Network() (*relu.Network, []int) {
	network, position := l.builder.Finish()
	neurons := make([]int, len(l.ids))
	for neuron, id := range l.ids {
		neurons[neuron] = position[id]
	}
	return network, neurons
}

func (w *writer) hidden(terms []relu.Term, bias, top float64) int {
	depth := 1
	for _, term := range terms {
		depth = max(depth, w.depths[term.Source]+1)
	}
	w.tops, w.depths, w.Size.Layers = append(w.tops, top), append(w.depths, depth), max(w.Size.Layers, depth+1)
	w.count(terms, bias)
	return w.builder.Hidden(terms, bias)
}

func (w *writer) count(terms []relu.Term, bias float64) {
	if w.Size.Weights += len(terms); bias != 0 {
		w.Size.Weights++
	}
}

func (w *writer) rounded(f Form) ([]relu.Term, float64) {
	terms := make([]relu.Term, 0, len(f.Terms))
	for _, term := range f.Terms {
		if weight := w.nearest(term.Weight); weight != 0 {
			terms = append(terms, relu.Term{Source: w.ids[term.Neuron], Weight: weight})
		}
	}
	if w.subtotals && len(terms) > subtotalWays {
		terms, f.Offset = w.shorten(terms, f.Offset)
	}
	return terms, w.nearest(f.Offset)
}

// nearest prefers zero, which costs no weight.
func (c *Circuit) nearest(x interval.Interval) float64 {
	if x.Contains(0) {
		return 0
	}
	return c.Round(x.Mid())
}
