package model

import (
	"errors"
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
	return m.rangesCoveredBy(ranges)
}

// rangesCoveredBy also refuses ranges that are too wide. The dense chain shifts
// its carries by the stated ranges, and the proof counts the rounding of that.
func (m *Model) rangesCoveredBy(proved []relu.Range) error {
	if len(m.Ranges) != len(proved) {
		return errors.New("the neurons' ranges, on which the bounds of its exports rest, are missing")
	}
	for neuron, stated := range m.Ranges {
		hidden := neuron >= len(m.Inputs) && neuron < len(proved)-len(m.Outputs)
		switch {
		case !interval.Interval(stated).Encloses(interval.Interval(proved[neuron])):
			return fmt.Errorf("the range stated for neuron %d is narrower than can be proved", neuron)
		case neuron < len(m.Inputs) && stated != proved[neuron], hidden && stated.Hi > rangeSlack*max(proved[neuron].Hi, 0):
			return fmt.Errorf("the range stated for neuron %d is wider than the proof allows for", neuron)
		}
	}
	return nil
}
