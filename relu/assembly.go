package relu

import "fmt"

// assembly writes a network of known layers row by row, and merges the terms of a row that share a source.
type assembly struct {
	net   *Network
	entry []int32 // for each neuron, one more than the last entry that reads it
	bias  float64 // of the open row
}

var errTooManyWeights = fmt.Errorf("the result would be past the limit of %d weights", MaxWeights)

func newAssembly(layerSize []int) (*assembly, error) {
	neurons := 0
	for _, size := range layerSize {
		neurons += size
	}
	if neurons > MaxWeights {
		return nil, errTooManyWeights
	}
	return &assembly{net: &Network{LayerSize: layerSize, RowStart: []int{0}}, entry: make([]int32, neurons)}, nil
}

// add puts weight·source into the open row.
func (a *assembly) add(source int, weight float64) {
	n := a.net
	if at := int(a.entry[source]) - 1; at >= n.RowStart[len(n.Bias)] {
		n.Weight[at] += weight
		return
	}
	n.Column = append(n.Column, int32(source))
	n.Weight = append(n.Weight, weight)
	a.entry[source] = int32(len(n.Weight))
}

// copyRow writes one row as scale·(the pre-activation of a neuron of n) + shift.
// substitute adds what stands for weight·source in the new network.
func (a *assembly) copyRow(n *Network, neuron int, scale, shift float64, substitute func(source int, weight float64)) error {
	sources, weights, bias := n.Row(neuron)
	a.bias = scale*bias + shift
	for k, source := range sources {
		substitute(int(source), scale*weights[k])
	}
	return a.closeRow()
}

func (a *assembly) closeRow() error {
	a.net.endRow(a.bias)
	a.bias = 0
	if len(a.net.Weight) > MaxWeights {
		return errTooManyWeights
	}
	return nil
}

// finish returns the network, unless a product of weights has overflowed.
func (a *assembly) finish() (*Network, error) {
	if err := a.net.Validate(); err != nil {
		return nil, fmt.Errorf("in the result, %w", err)
	}
	return a.net, nil
}

func validateAll(nets ...*Network) error {
	for i, n := range nets {
		if err := n.Validate(); err != nil {
			return fmt.Errorf("network %d: %w", i+1, err)
		}
	}
	return nil
}

// firstOutput is the number of the first neuron of the last layer.
func (n *Network) firstOutput() int { return n.Neurons() - n.Outputs() }
