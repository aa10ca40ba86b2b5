package relu

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
)

// Activation is a continuous piecewise-linear function σ with at least one breakpoint.
// It and the ReLU can replace each other at a constant factor in size (the remark after Theorem 4.1).
// A leaky ReLU is Activation{Knots: []float64{0}, Slopes: []float64{0.01, 1}}.
type Activation struct {
	Knots  []float64 // the breakpoints, increasing
	Slopes []float64 // before the first knot, and after each; neighbours differ
	Value  float64   // at the first knot
}

func (s Activation) validate() error {
	if len(s.Knots) == 0 || len(s.Slopes) != len(s.Knots)+1 {
		return fmt.Errorf("an activation needs at least one knot, and one more slope than knots, not %d knots and %d slopes", len(s.Knots), len(s.Slopes))
	}
	for _, v := range slices.Concat(s.Knots, s.Slopes, []float64{s.Value}) {
		if !finite(v) {
			return fmt.Errorf("the activation holds the number %v", v)
		}
	}
	for k, knot := range s.Knots {
		if k > 0 && knot <= s.Knots[k-1] {
			return errors.New("the activation's knots must increase")
		}
		if s.Slopes[k] == s.Slopes[k+1] {
			return fmt.Errorf("the activation's slope does not change at the knot %v", knot)
		}
	}
	return nil
}

func (s Activation) at(t float64) float64 {
	v := s.Value + s.Slopes[0]*(t-s.Knots[0])
	for k, knot := range s.Knots {
		v += (s.Slopes[k+1] - s.Slopes[k]) * max(t-knot, 0)
	}
	return v
}

// Realize computes the outputs of n at the point x, with σ in place of every ReLU (Definition 2.1).
func (s Activation) Realize(n *Network, x []float64) ([]float64, error) {
	if err := errors.Join(s.validate(), n.Validate()); err != nil {
		return nil, err
	}
	if len(x) != n.Inputs() {
		return nil, fmt.Errorf("the point has %d values, but the network has %d inputs", len(x), n.Inputs())
	}
	value := slices.Clone(x)
	for neuron := n.Inputs(); neuron < n.Neurons(); neuron++ {
		sources, weights, sum := n.Row(neuron)
		for k, source := range sources {
			sum += weights[k] * value[source]
		}
		if neuron < n.firstOutput() {
			sum = s.at(sum)
		}
		value = append(value, sum)
	}
	return value[n.firstOutput():], nil
}

// ToReLU returns a ReLU network that computes, on all of ℝᵈ, what n computes with σ.
// It has the same layers, and for k knots k + 1 times the hidden neurons.
func (s Activation) ToReLU(n *Network) (*Network, error) {
	if err := errors.Join(s.validate(), n.Validate()); err != nil {
		return nil, err
	}
	r := replacement{constant: s.Value, units: []unit{{-1, s.Knots[0], -s.Slopes[0]}, {1, -s.Knots[0], s.Slopes[1]}}}
	for k := 1; k < len(s.Knots); k++ {
		r.units = append(r.units, unit{1, -s.Knots[k], s.Slopes[k+1] - s.Slopes[k]})
	}
	return n.replaceHidden(len(r.units), func(int) replacement { return r })
}

// FromReLU returns a network that computes with σ, on the box, what n computes with the ReLU.
// It has the same layers and twice the hidden neurons.
//
// Each pre-activation is shrunk to fit around the first knot, by a range from interval arithmetic.
// Those ranges can grow by a factor in every layer, and rounding errors grow with them.
func (s Activation) FromReLU(n *Network, box []Range) (*Network, error) {
	if err := errors.Join(s.validate(), n.Validate()); err != nil {
		return nil, err
	}
	reach, err := n.reaches(box)
	if err != nil {
		return nil, err
	}
	knot, left, bend, room := s.Knots[0], s.Slopes[0], s.Slopes[1]-s.Slopes[0], 1.0
	if len(s.Knots) > 1 {
		room = (s.Knots[1] - knot) / 2
	}
	// For |u| ≤ room, σ(knot + u) − σ(knot − room + u) = bend·ReLU(u) + left·room.
	return n.replaceHidden(2, func(neuron int) replacement {
		shrink := room / reach[neuron]
		gain := 1 / (shrink * bend)
		return replacement{constant: -gain * left * room, units: []unit{{shrink, knot, gain}, {shrink, knot - room, -gain}}}
	})
}

// reaches returns a positive bound on the size of every pre-activation on the box.
func (n *Network) reaches(box []Range) ([]float64, error) {
	if len(box) != n.Inputs() {
		return nil, fmt.Errorf("the box has %d ranges, but the network has %d inputs", len(box), n.Inputs())
	}
	value, reach := make([]interval.Interval, n.Neurons()), make([]float64, n.Neurons())
	for i, side := range box {
		if !finite(side.Lo) || !finite(side.Hi) || side.Lo > side.Hi {
			return nil, fmt.Errorf("input %d has the range %v:%v; the box must be bounded and not empty", i+1, side.Lo, side.Hi)
		}
		value[i] = interval.Interval(side)
	}
	for neuron := n.Inputs(); neuron < n.firstOutput(); neuron++ {
		sources, weights, bias := n.Row(neuron)
		sum := interval.Point(bias)
		for k, source := range sources {
			sum = sum.Add(value[source].Scale(weights[k]))
		}
		if !sum.IsFinite() {
			return nil, fmt.Errorf("the range of neuron %d overflows on this box", neuron)
		}
		value[neuron], reach[neuron] = sum.Max(interval.Point(0)), math.Max(sum.Mag(), 0x1p-100)
	}
	return reach, nil
}

// A replacement writes one activation of t as constant + Σ weight·other(scale·t + shift).
type replacement struct {
	constant float64
	units    []unit
}

type unit struct{ scale, shift, weight float64 }

// replaceHidden puts the same number of units in the place of every hidden neuron.
func (n *Network) replaceHidden(units int, of func(neuron int) replacement) (*Network, error) {
	sizes := slices.Clone(n.LayerSize)
	for l := 1; l < n.Layers(); l++ {
		sizes[l] *= units
	}
	a, err := newAssembly(sizes)
	if err != nil {
		return nil, err
	}
	substitute := func(source int, weight float64) {
		if source < n.Inputs() {
			a.add(source, weight)
			return
		}
		r := of(source)
		a.bias += weight * r.constant
		for j, u := range r.units {
			a.add(n.Inputs()+(source-n.Inputs())*units+j, weight*u.weight)
		}
	}
	for neuron := n.Inputs(); neuron < n.Neurons(); neuron++ {
		rows := []unit{{scale: 1}}
		if neuron < n.firstOutput() {
			rows = of(neuron).units
		}
		for _, u := range rows {
			if err := a.copyRow(n, neuron, u.scale, u.shift, substitute); err != nil {
				return nil, err
			}
		}
	}
	return a.finish()
}
