package circuit

import (
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/relu"
)

// Network rounds the circuit's weights. It also returns the network's number
// for each input and hidden neuron, which belongs in the certificate.
func (c *Circuit) Network() (*relu.Network, []int) {
	builder := relu.NewBuilder(c.Inputs)
	for _, form := range c.Hidden {
		builder.Hidden(form.rounded())
	}
	for _, form := range c.Outputs {
		builder.Output(form.rounded())
	}
	network, position := builder.Finish()
	return network, position[:c.Inputs+len(c.Hidden)]
}

// Weights counts the nonzero weights and biases that Network would store.
func (c *Circuit) Weights() int {
	count := 0
	for _, forms := range [][]Form{c.Hidden, c.Outputs} {
		for _, form := range forms {
			terms, bias := form.rounded()
			count += len(terms)
			if bias != 0 {
				count++
			}
		}
	}
	return count
}

func (f Form) rounded() ([]relu.Term, float64) {
	terms := make([]relu.Term, 0, len(f.Terms))
	for _, term := range f.Terms {
		if weight := round(term.Weight); weight != 0 {
			terms = append(terms, relu.Term{Source: term.Neuron, Weight: weight})
		}
	}
	return terms, round(f.Offset)
}

// round prefers zero, which costs no weight.
func round(x interval.Interval) float64 {
	if x.Contains(0) {
		return 0
	}
	return x.Mid()
}
