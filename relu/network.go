// Package relu holds sparse ReLU networks with skip connections: the type, a builder,
// the calculus of Gühring, Kutyniok and Petersen, the dense-chain layout and a fast evaluator.
package relu

import (
	"errors"
	"fmt"
	"math"
)

// MaxWeights is the most weights that a network may hold.
const MaxWeights = 50_000_000

// Network is a ReLU network in which a layer may read every earlier one.
//
// Neurons are numbered inputs first, then layer by layer. The last layer is the
// outputs and has no ReLU. Neuron Inputs()+r is row r of a compressed sparse
// row matrix over the neurons of earlier layers.
type Network struct {
	LayerSize []int     // N₀ … N_L
	RowStart  []int     // one offset into Column and Weight for each row, and the end
	Column    []int32   // the source neuron of each entry
	Weight    []float64 // for each entry
	Bias      []float64 // for each row
}

// Range is the closed interval from Lo to Hi.
type Range struct{ Lo, Hi float64 }

// Inputs is the number of inputs.
func (n *Network) Inputs() int { return n.LayerSize[0] }

// Outputs is the number of outputs.
func (n *Network) Outputs() int { return n.LayerSize[len(n.LayerSize)-1] }

// Layers counts the layers with weights: the hidden ones and the output.
func (n *Network) Layers() int { return len(n.LayerSize) - 1 }

// Neurons counts all neurons, inputs and outputs included.
func (n *Network) Neurons() int { return n.Inputs() + len(n.Bias) }

// Hidden counts the neurons that have a ReLU.
func (n *Network) Hidden() int { return len(n.Bias) - n.Outputs() }

// Weights counts the nonzero weights and biases.
func (n *Network) Weights() int {
	count := 0
	for _, values := range [][]float64{n.Weight, n.Bias} {
		for _, v := range values {
			if v != 0 {
				count++
			}
		}
	}
	return count
}

// Row returns the sources, weights and bias of a neuron that is not an input.
func (n *Network) Row(neuron int) (sources []int32, weights []float64, bias float64) {
	r := neuron - n.Inputs()
	from, to := n.RowStart[r], n.RowStart[r+1]
	return n.Column[from:to], n.Weight[from:to], n.Bias[r]
}

// Validate reports the first way in which n is not a well-formed network of finite weights.
func (n *Network) Validate() error {
	if err := n.validateShape(); err != nil {
		return err
	}
	first := n.Inputs()
	for _, size := range n.LayerSize[1:] {
		for neuron := first; neuron < first+size; neuron++ {
			if err := n.validateRow(neuron, first); err != nil {
				return fmt.Errorf("neuron %d %w", neuron, err)
			}
		}
		first += size
	}
	return nil
}

func (n *Network) validateShape() error {
	if len(n.LayerSize) < 2 {
		return errors.New("a network needs an input layer and an output layer")
	}
	rows := 0
	for layer, size := range n.LayerSize {
		if size < 1 || size > MaxWeights {
			return fmt.Errorf("layer %d has %d neurons", layer, size)
		}
		if layer > 0 {
			rows += size
		}
	}
	if len(n.Bias) != rows || len(n.RowStart) != rows+1 {
		return fmt.Errorf("the layers hold %d rows, but there are %d biases and %d row offsets", rows, len(n.Bias), len(n.RowStart))
	}
	if len(n.Column) != len(n.Weight) || n.RowStart[0] != 0 || n.RowStart[rows] != len(n.Weight) {
		return fmt.Errorf("the row offsets do not span the %d columns and %d weights", len(n.Column), len(n.Weight))
	}
	for r := range rows {
		if n.RowStart[r] > n.RowStart[r+1] {
			return fmt.Errorf("the offsets of row %d run backwards", r)
		}
	}
	if len(n.Weight) > MaxWeights {
		return fmt.Errorf("%d weights are past the limit of %d", len(n.Weight), MaxWeights)
	}
	return nil
}

func (n *Network) validateRow(neuron, layerStart int) error {
	sources, weights, bias := n.Row(neuron)
	if !finite(bias) {
		return fmt.Errorf("has the bias %v", bias)
	}
	for k, source := range sources {
		if source < 0 || int(source) >= layerStart {
			return fmt.Errorf("reads neuron %d, which is not in an earlier layer", source)
		}
		if !finite(weights[k]) {
			return fmt.Errorf("has the weight %v", weights[k])
		}
	}
	return nil
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
