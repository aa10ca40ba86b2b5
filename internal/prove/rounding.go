package prove

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/relu"
)

// Shorthands: every bound in this package is rounded up.
var (
	add = interval.AddUp
	mul = interval.MulUp
)

// noise bounds a disturbance of a value, and of its derivatives, each times its input's unit.
type noise struct{ value, gradient float64 }

func (n noise) plus(m noise) noise { return noise{add(n.value, m.value), add(n.gradient, m.gradient)} }

func (n noise) times(factor float64) noise {
	return noise{mul(n.value, factor), mul(n.gradient, factor)}
}

// rounding views a floating-point run of the network as an exact run of the
// circuit in which every pre-activation, and its gradient, is disturbed.
//
// Forward and reverse differentiation both give the exact gradient of a network
// whose weights are off by a factor 1 ± γ(fan-in or fan-out), so one bound covers both.
type rounding struct {
	arithmetic
	ideal      *circuit.Circuit
	network    *relu.Network
	layerStart []int
	position   []int // circuit neuron, or after those a subtotal → network neuron
	neuron     []int // the inverse
	fanOut     []int
	leastUnit  float64
	// For each circuit neuron, once it is set: its pre-activation, and the size of its gradient in units.
	ranges    []interval.Interval
	steepness []float64
	outputs   []interval.Interval
	stored    []float64 // scratch: one row of the network, by circuit neuron
	written   []int     // scratch: where it was written
	stray     error     // the first weight found that the circuit has no place for
}

var errNotDescribed = errors.New("the network does not have the neurons that its certificate describes")

func newRounding(ideal *circuit.Circuit, network *relu.Network, cert *circuit.Certificate, box []interval.Interval) (*rounding, error) {
	if err := network.Validate(); err != nil {
		return nil, err
	}
	count := network.Inputs() + network.Hidden()
	if network.Inputs() != ideal.Inputs || network.Hidden() < len(ideal.Hidden) || network.Outputs() != len(ideal.Outputs) ||
		len(cert.Neurons) != ideal.Inputs+len(ideal.Hidden) || len(cert.Units) != ideal.Inputs {
		return nil, errNotDescribed
	}
	r := &rounding{
		leastUnit: 1, ideal: ideal, network: network, layerStart: []int{0},
		neuron: make([]int, count), fanOut: make([]int, count), stored: make([]float64, count),
		ranges: make([]interval.Interval, count), steepness: make([]float64, count),
		outputs: make([]interval.Interval, len(ideal.Outputs)),
	}
	if r.arithmetic = double; cert.Single {
		r.arithmetic = single
	}
	for _, values := range [][]float64{network.Weight, network.Bias} {
		if slices.ContainsFunc(values, func(v float64) bool { return cert.Round(v) != v }) {
			return nil, errors.New("the network has a weight that its precision cannot hold")
		}
	}
	if err := r.number(cert.Neurons); err != nil {
		return nil, err
	}
	for i, unit := range cert.Units {
		if !(0x1p-900 <= unit && unit <= 1) {
			return nil, fmt.Errorf("the certificate gives input %d the unit %v", i, unit)
		}
		r.ranges[i], r.steepness[i], r.leastUnit = box[i], unit, min(r.leastUnit, unit)
	}
	return r, nil
}

// along starts afresh, to follow the derivative by one input only.
func (r *rounding) along(input int) *rounding {
	alone := *r
	alone.ranges, alone.outputs = slices.Clone(r.ranges), slices.Clone(r.outputs)
	alone.steepness = slices.Repeat([]float64{math.Inf(1)}, len(r.steepness))
	clear(alone.steepness[:r.ideal.Inputs])
	alone.steepness[input] = r.steepness[input]
	return &alone
}

// number matches the circuit's neurons with the network's. Those that are left over must be subtotals.
func (r *rounding) number(positions []int) error {
	taken := make([]bool, len(r.neuron))
	for neuron, position := range positions {
		if position < 0 || position >= len(taken) || taken[position] || (neuron < r.ideal.Inputs && position != neuron) {
			return fmt.Errorf("the certificate gives neuron %d the place %d", neuron, position)
		}
		taken[position] = true
	}
	r.position = slices.Clone(positions)
	for position, taken := range taken {
		if !taken {
			r.position = append(r.position, position)
		}
	}
	for neuron, position := range r.position {
		r.neuron[position], r.ranges[neuron], r.steepness[neuron] = neuron, interval.Entire(), math.Inf(1)
	}
	for _, source := range r.network.Column {
		r.fanOut[r.neuron[source]]++
	}
	if unread := slices.Index(r.fanOut[len(positions):], 0); unread >= 0 {
		return fmt.Errorf("the certificate does not describe neuron %d", r.position[len(positions)+unread])
	}
	for layer, size := range r.network.LayerSize {
		r.layerStart = append(r.layerStart, r.layerStart[layer]+size)
	}
	return nil
}

// hidden bounds the noise of a hidden neuron. The caller gives the size of its
// undisturbed gradient, and must show that its pre-activation is within reach, with or without the noise.
func (r *rounding) hidden(neuron int, reach interval.Interval, steepness float64) noise {
	n := r.row(r.position[neuron], r.ideal.Hidden[neuron-r.ideal.Inputs], max(reach.Hi, 0))
	if reach.Lo < 0 {
		reach.Lo = -mul(-reach.Lo, add(1, r.gamma(3))) // the rounding that the ReLU hides; see evaluation
	}
	r.ranges[neuron], r.steepness[neuron] = reach, add(steepness, n.gradient)
	return n
}

// output bounds the noise of an output whose undisturbed value is within reach.
func (r *rounding) output(output int, reach interval.Interval) noise {
	n := r.row(len(r.position)+output, r.ideal.Outputs[output], reach.Mag())
	r.outputs[output] = reach.Widen(n.value)
	return n
}

// isSubtotal reports whether a neuron is none of the circuit's, and so may only sum part of another's row.
func (r *rounding) isSubtotal(neuron int) bool { return neuron >= r.ideal.Inputs+len(r.ideal.Hidden) }

// values encloses what other rows read of a neuron.
func (r *rounding) values(neuron int) interval.Interval {
	if neuron < r.ideal.Inputs {
		return r.ranges[neuron]
	}
	return interval.Interval{Lo: 0, Hi: max(r.ranges[neuron].Hi, 0)}
}

func (r *rounding) largest(neuron int) float64 { return r.values(neuron).Mag() }

// derivativeUnderflow bounds, in units, what underflow adds to an output's
// gradient beyond each row's own term: in reverse mode an adjoint's error is
// multiplied by its neuron's gradient.
func (r *rounding) derivativeUnderflow() float64 {
	total := 0.0
	for _, steepness := range r.steepness {
		total = add(total, mul(r.underflow, steepness))
	}
	return total
}

// adjointsFinite reports whether reverse mode cannot overflow, given a proved
// gradient bound in units. That bound includes a rounding of each weight times
// its source's gradient and its target's adjoint, and so limits the adjoints.
// A bound for one input alone may limit them maxApart times less, which the ceiling leaves room for.
func (r *rounding) adjointsFinite(bound float64) bool {
	gentlest := math.Inf(1)
	for neuron, steepness := range r.steepness {
		if r.fanOut[neuron] > 0 {
			gentlest = min(gentlest, steepness)
		}
	}
	return interval.DivUp(bound, interval.MulDown(r.roundoff, r.ceiling)) < gentlest
}

func (r *rounding) networkRanges() []relu.Range {
	ranges := make([]relu.Range, len(r.position), len(r.position)+len(r.outputs))
	for neuron, position := range r.position {
		ranges[position] = relu.Range(r.ranges[neuron])
	}
	for _, reach := range r.outputs {
		ranges = append(ranges, relu.Range(reach))
	}
	return ranges
}
