package relu

import (
	"errors"
	"fmt"
	"slices"
)

// Architecture says which weights and biases of a network may be nonzero (Definition 2.3).
// They are ordered row by row: the weights by their source, then the bias.
type Architecture struct {
	pattern *Network // 1 for each free weight and bias, and sorted rows
}

// Architecture returns the smallest architecture that a valid network has: the pattern of its nonzeros.
func (n *Network) Architecture() *Architecture {
	p := &Network{LayerSize: slices.Clone(n.LayerSize), RowStart: []int{0}}
	for neuron := n.Inputs(); neuron < n.Neurons(); neuron++ {
		sources, weights, bias := n.Row(neuron)
		var read []int32
		for k, source := range sources {
			if weights[k] != 0 {
				read = append(read, source)
			}
		}
		slices.Sort(read)
		for _, source := range slices.Compact(read) {
			p.Column, p.Weight = append(p.Column, source), append(p.Weight, 1)
		}
		if bias != 0 {
			bias = 1
		}
		p.endRow(bias)
	}
	return &Architecture{p}
}

// Layers counts the layers with weights.
func (a *Architecture) Layers() int { return a.pattern.Layers() }

// Neurons counts all neurons, inputs and outputs included.
func (a *Architecture) Neurons() int { return a.pattern.Neurons() }

// Weights counts the free weights and biases.
func (a *Architecture) Weights() int { return a.pattern.Weights() }

// Fill returns 𝒜(w), the network whose free weights and biases are w.
func (a *Architecture) Fill(w []float64) (*Network, error) {
	if len(w) != a.Weights() {
		return nil, fmt.Errorf("the architecture has %d weights, but the vector has %d", a.Weights(), len(w))
	}
	p := a.pattern
	n := &Network{LayerSize: slices.Clone(p.LayerSize), RowStart: []int{0}, Column: slices.Clone(p.Column)}
	for r, free := range p.Bias {
		count, bias := p.RowStart[r+1]-p.RowStart[r], 0.0
		n.Weight, w = append(n.Weight, w[:count]...), w[count:]
		if free != 0 {
			bias, w = w[0], w[1:]
		}
		n.endRow(bias)
	}
	if err := n.Validate(); err != nil {
		return nil, err
	}
	return n, nil
}

// Vector returns the w for which Fill gives the valid network n. It fails if n does not have this architecture.
func (a *Architecture) Vector(n *Network) ([]float64, error) {
	if !slices.Equal(n.LayerSize, a.pattern.LayerSize) {
		return nil, errors.New("the network's layers differ in number or size from the architecture's")
	}
	var w []float64
	for neuron := n.Inputs(); neuron < n.Neurons(); neuron++ {
		allowed, _, free := a.pattern.Row(neuron)
		row := make([]float64, len(allowed))
		sources, weights, bias := n.Row(neuron)
		for k, source := range sources {
			if at, found := slices.BinarySearch(allowed, source); found {
				row[at] += weights[k]
			} else if weights[k] != 0 {
				return nil, fmt.Errorf("neuron %d reads neuron %d, which the architecture does not allow", neuron, source)
			}
		}
		w = append(w, row...)
		if free != 0 {
			w = append(w, bias)
		} else if bias != 0 {
			return nil, fmt.Errorf("neuron %d has a bias, which the architecture does not allow", neuron)
		}
	}
	return w, nil
}
