package prove

import (
	"errors"
	"fmt"
	"math"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/relu"
)

const (
	unitRoundoff = 0x1p-53
	// underflow covers all that a row loses to subnormal numbers, flushed or not.
	underflow = 0x1p-990
	// The dense chain of relu.Network.Chain adds this many roundings to a row, on terms at most this much larger.
	chainRoundings = 4
	chainGrowth    = 8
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
	ideal    *circuit.Circuit
	network  *relu.Network
	position []int // circuit neuron → network neuron
	neuron   []int // the inverse
	fanOut   []int
	// For each circuit neuron, once it is set: its pre-activation, and the size of its gradient in units.
	ranges    []interval.Interval
	steepness []float64
	outputs   []interval.Interval
	stored    []float64 // scratch: one row of the network, by circuit neuron
	stray     error     // the first weight found that the circuit has no place for
}

func newRounding(ideal *circuit.Circuit, network *relu.Network, cert *circuit.Certificate, box []interval.Interval) (*rounding, error) {
	if err := network.Validate(); err != nil {
		return nil, err
	}
	count := ideal.Inputs + len(ideal.Hidden)
	if network.Inputs() != ideal.Inputs || network.Hidden() != len(ideal.Hidden) || network.Outputs() != len(ideal.Outputs) ||
		len(cert.Neurons) != count || len(cert.Units) != ideal.Inputs {
		return nil, errors.New("the network does not have the neurons that its certificate describes")
	}
	r := &rounding{
		ideal: ideal, network: network, position: cert.Neurons,
		neuron: make([]int, count), fanOut: make([]int, count), stored: make([]float64, count),
		ranges: make([]interval.Interval, count), steepness: make([]float64, count),
		outputs: make([]interval.Interval, len(ideal.Outputs)),
	}
	taken := make([]bool, count)
	for neuron, position := range cert.Neurons {
		if position < 0 || position >= count || taken[position] || (neuron < ideal.Inputs && position != neuron) {
			return nil, fmt.Errorf("the certificate gives neuron %d the place %d", neuron, position)
		}
		taken[position], r.neuron[position] = true, neuron
		r.ranges[neuron], r.steepness[neuron] = interval.Entire(), math.Inf(1)
	}
	for _, source := range network.Column {
		r.fanOut[r.neuron[source]]++
	}
	for i, unit := range cert.Units {
		if !(0x1p-500 <= unit && unit <= 0x1p500) {
			return nil, fmt.Errorf("the certificate gives input %d the unit %v", i, unit)
		}
		r.ranges[i], r.steepness[i] = box[i], unit
	}
	return r, nil
}

func gamma(n int) float64 {
	nu := float64(n) * unitRoundoff // exact
	return interval.DivUp(nu, interval.AddDown(1, -nu))
}

// hidden bounds the noise of a hidden neuron. The caller gives the size of its
// undisturbed gradient, and must show that its pre-activation, noise included, is within reach.
func (r *rounding) hidden(neuron int, reach interval.Interval, steepness float64) noise {
	n := r.row(r.position[neuron], r.ideal.Hidden[neuron-r.ideal.Inputs])
	r.ranges[neuron], r.steepness[neuron] = reach, add(steepness, n.gradient)
	return n
}

// output bounds the noise of an output whose undisturbed value is within reach.
func (r *rounding) output(output int, reach interval.Interval) noise {
	n := r.row(len(r.position)+output, r.ideal.Outputs[output])
	r.outputs[output] = reach.Widen(n.value)
	return n
}

// row compares a stored row with its exact form, and adds the rounding of its evaluation.
func (r *rounding) row(position int, ideal circuit.Form) noise {
	sources, weights, bias := r.network.Row(position)
	for k, source := range sources {
		if r.stored[r.neuron[source]] != 0 {
			r.reject(position)
		}
		r.stored[r.neuron[source]] = weights[k]
	}
	size := math.Abs(bias)
	n := noise{add(ideal.Offset.Shift(-bias).Mag(), underflow), underflow}
	for _, term := range ideal.Terms {
		weight := r.stored[term.Neuron]
		r.stored[term.Neuron] = 0
		largest, steepness := r.largest(term.Neuron), r.steepness[term.Neuron]
		size = add(size, mul(math.Abs(weight), largest))
		misfit := term.Weight.Shift(-weight).Mag()
		slip := mul(math.Abs(weight), gamma(max(len(sources), r.fanOut[term.Neuron])))
		n = n.plus(noise{mul(misfit, largest), mul(add(misfit, slip), steepness)})
	}
	for _, source := range sources {
		if r.stored[r.neuron[source]] != 0 {
			r.stored[r.neuron[source]] = 0
			r.reject(position)
		}
	}
	n.value = add(n.value, mul(gamma(len(sources)+chainRoundings), mul(chainGrowth, size)))
	if math.IsInf(mul(n.gradient, 4/unitRoundoff), 1) {
		n.gradient = math.Inf(1) // a term of the gradient may overflow
	}
	return n
}

func (r *rounding) reject(position int) {
	if r.stray == nil {
		r.stray = fmt.Errorf("neuron %d has a weight that its certificate does not describe", position)
	}
}

// largest bounds the size of a neuron's value.
func (r *rounding) largest(neuron int) float64 {
	if neuron < r.ideal.Inputs {
		return r.ranges[neuron].Mag()
	}
	return max(r.ranges[neuron].Hi, 0)
}

// derivativeUnderflow bounds, in units, what underflow adds to an output's
// gradient beyond each row's own term: in reverse mode an adjoint's error is
// multiplied by its neuron's gradient.
func (r *rounding) derivativeUnderflow() float64 {
	total := 0.0
	for _, steepness := range r.steepness {
		total = add(total, mul(underflow, steepness))
	}
	return total
}

// adjointsFinite reports whether reverse mode cannot overflow, given a proved
// gradient bound in units. That bound includes a rounding of each weight times
// its source's gradient and its target's adjoint, and so limits the adjoints.
func (r *rounding) adjointsFinite(bound float64) bool {
	gentlest := math.Inf(1)
	for neuron, steepness := range r.steepness {
		if r.fanOut[neuron] > 0 {
			gentlest = min(gentlest, steepness)
		}
	}
	return mul(bound, 0x1p-900) < gentlest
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
