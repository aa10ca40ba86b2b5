package construct

import (
	"fmt"
	"math"
	"slices"

	"github.com/sobolev/sobolev/relu"
)

// DirectionalDerivative returns each output's one-sided derivative at x along v, which exists at kinks too (Lemma D.1).
// No neuron switches between x and x + reach·v, so the network is affine there. The reach may be +Inf.
// Which side of a kink x is on is decided in floating point.
func DirectionalDerivative(net *relu.Network, x, v []float64) (slopes []float64, reach float64, err error) {
	if err := net.Validate(); err != nil {
		return nil, 0, err
	}
	if len(x) != net.Inputs() || len(v) != net.Inputs() {
		return nil, 0, fmt.Errorf("the point and the direction have %d and %d values, but the network has %d inputs", len(x), len(v), net.Inputs())
	}
	values, slopes, reach := slices.Clone(x), slices.Clone(v), math.Inf(1)
	firstOutput := net.Inputs() + net.Hidden()
	for neuron := net.Inputs(); neuron < net.Neurons(); neuron++ {
		sources, weights, value := net.Row(neuron)
		slope := 0.0
		for k, source := range sources {
			value, slope = value+weights[k]*values[source], slope+weights[k]*slopes[source]
		}
		if neuron < firstOutput {
			if crossing := -value / slope; crossing > 0 {
				reach = min(reach, crossing)
			}
			if value < 0 || value == 0 && slope < 0 {
				value, slope = 0, 0
			}
		}
		values, slopes = append(values, value), append(slopes, slope)
	}
	return slopes[firstOutput:], reach, nil
}
