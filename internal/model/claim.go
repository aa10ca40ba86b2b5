package model

import (
	"fmt"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/relu"
)

// rangeSlack is within what the contract of relu.Chain allows beyond the shifts that it makes.
const rangeSlack = 1 + 0x1p-12

// CoveredBy returns the first of a valid model's bounds and ranges that the proved ones do not imply.
func (m *Model) CoveredBy(bounds []Bound, ranges []relu.Range) error {
	for o, stated := range m.Bounds {
		proved := bounds[o]
		if len(stated.Gradient) > len(proved.Gradient) {
			return fmt.Errorf("bounds are stated for the derivatives of %s, but none can be proved", m.Outputs[o])
		}
		holds := proved.Value <= stated.Value && proved.Norm <= stated.Norm
		for i, bound := range stated.Gradient {
			holds = holds && proved.Gradient[i] <= bound
		}
		if !holds {
			return fmt.Errorf("the bounds stated for %s are below those that can be proved: %.3g for values and %.3g for derivatives",
				m.Outputs[o], proved.Value, proved.Gradient)
		}
	}
	for neuron, stated := range m.Ranges {
		if !interval.Interval(stated).Encloses(interval.Interval(ranges[neuron])) {
			return fmt.Errorf("the range stated for neuron %d is narrower than can be proved", neuron)
		}
		// The dense chain shifts its carries by the stated ranges, and the proof counts the rounding of that.
		if stated.Hi > rangeSlack*max(ranges[neuron].Hi, 0) && neuron < m.Network.Neurons()-len(m.Outputs) {
			return fmt.Errorf("the range stated for neuron %d is wider than the proof allows for", neuron)
		}
	}
	return nil
}
