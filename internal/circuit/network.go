package circuit

import (
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/relu"
)

// Network rounds the circuit's weights. It also returns the network's number
// for each input and hidden neuron, which belongs in the certificate.
func (c *Circuit) Network() (*relu.Network, []int) {
	builder := relu.NewBuilder(c.Inputs)
	for _, form := range c.Hidden {
		builder.Hidden(c.rounded(form))
	}
	for _, form := range c.Outputs {
		builder.Output(c.rounded(form))
	}
	network, position := builder.Finish()
	return network, position[:c.Inputs+len(c.Hidden)]
}

// Size is what a network costs.
type Size struct {
	Weights, Layers int
	Relus           int // hidden neurons that are not always on by design
}

// Size measures what Network would return.
func (c *Circuit) Size() (size Size) {
	depth := make([]int, c.Inputs, c.Inputs+len(c.Hidden)+len(c.Outputs))
	for _, form := range slices.Concat(c.Hidden, c.Outputs) {
		terms, bias := c.rounded(form)
		layer := 1
		for _, term := range terms {
			layer = max(layer, depth[term.Source]+1)
		}
		if size.Weights += len(terms); bias != 0 {
			size.Weights++
		}
		depth = append(depth, layer)
	}
	size.Relus = len(c.Hidden) - c.alwaysOn
	size.Layers = slices.Max(depth[:c.Inputs+len(c.Hidden)]) + 1
	return size
}

func (c *Circuit) rounded(f Form) ([]relu.Term, float64) {
	terms := make([]relu.Term, 0, len(f.Terms))
	for _, term := range f.Terms {
		if weight := c.nearest(term.Weight); weight != 0 {
			terms = append(terms, relu.Term{Source: term.Neuron, Weight: weight})
		}
	}
	return terms, c.nearest(f.Offset)
}

// nearest prefers zero, which costs no weight.
func (c *Circuit) nearest(x interval.Interval) float64 {
	if x.Contains(0) {
		return 0
	}
	return c.Round(x.Mid())
}
