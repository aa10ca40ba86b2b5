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

// arithmetic describes a floating-point format.
type arithmetic struct {
	roundoff  float64
	underflow float64 // covers all that a row loses to subnormal numbers, flushed or not
	ceiling   float64 // sums this large, however they are carried, do not overflow
	longest   int     // row for which the dense chain's carries stay positive
}

var (
	double = arithmetic{roundoff: 0x1p-53, underflow: 0x1p-990, ceiling: 0x1p1016, longest: relu.MaxWeights}
	single = arithmetic{roundoff: 0x1p-24, underflow: 0x1p-108, ceiling: 0x1p120, longest: 1 << 15}
)

// gamma bounds the relative error of n roundings in a row.
func (a arithmetic) gamma(n int) float64 {
	nu := float64(n) * a.roundoff // exact
	return interval.DivUp(nu, max(interval.AddDown(1, -nu), 0))
}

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
	ideal     *circuit.Circuit
	network   *relu.Network
	position  []int // circuit neuron → network neuron
	neuron    []int // the inverse
	fanOut    []int
	leastUnit float64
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
		leastUnit: 1, ideal: ideal, network: network, position: cert.Neurons,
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
		if !(0x1p-900 <= unit && unit <= 1) {
			return nil, fmt.Errorf("the certificate gives input %d the unit %v", i, unit)
		}
		r.ranges[i], r.steepness[i], r.leastUnit = box[i], unit, min(r.leastUnit, unit)
	}
	return r, nil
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
	n := r.row(len(r.position)+output, r.ideal.Outputs[output], math.Inf(1))
	r.outputs[output] = reach.Widen(n.value)
	return n
}

// row compares a stored row with its exact form, and adds the rounding of its
// evaluation. The row's value, after any ReLU, is at most top.
func (r *rounding) row(position int, ideal circuit.Form, top float64) noise {
	sources, weights, bias := r.network.Row(position)
	for k, source := range sources {
		if r.stored[r.neuron[source]] != 0 {
			r.reject(position)
		}
		r.stored[r.neuron[source]] = weights[k]
	}
	n := noise{add(ideal.Offset.Shift(-bias).Mag(), r.underflow), r.underflow}
	var sizes rowSizes
	steepest := 0.0
	for _, term := range ideal.Terms {
		weight := r.stored[term.Neuron]
		r.stored[term.Neuron] = 0
		largest, steepness := r.largest(term.Neuron), r.steepness[term.Neuron]
		if term.Neuron < r.ideal.Inputs && r.ranges[term.Neuron].Lo < r.underflow {
			sizes.shifted = add(sizes.shifted, mul(math.Abs(weight), largest))
			n.value = add(n.value, mul(flushed(weight, r.underflow), mul(1.01, largest))) // the bias would still take the shift
		} else {
			sizes.add(weight, largest)
		}
		steepest = add(steepest, mul(math.Abs(weight), steepness))
		// A source that is subnormal may be read as zero, and a weight likewise.
		misfit := add(term.Weight.Shift(-weight).Mag(), flushed(weight, r.underflow))
		slip := mul(math.Abs(weight), r.gamma(max(len(sources), r.fanOut[term.Neuron])))
		n = n.plus(noise{mul(misfit, largest), mul(add(misfit, slip), steepness)}).plus(noise{r.underflow, r.underflow}.times(math.Abs(weight)))
	}
	for _, source := range sources {
		if r.stored[r.neuron[source]] != 0 {
			r.stored[r.neuron[source]] = 0
			r.reject(position)
		}
	}
	if !r.subtractsExactly(sources, weights, bias) {
		n.value = add(n.value, r.evaluation(len(sources), sizes, bias, add(top, n.value)))
	}
	if !(add(add(sizes.above, sizes.below), add(sizes.shifted, math.Abs(bias))) < r.ceiling) || len(sources) > r.longest {
		n.value = math.Inf(1)
	}
	if !(steepest < interval.MulDown(r.ceiling, r.leastUnit)) {
		n.gradient = math.Inf(1)
	}
	return n
}

func flushed(weight, underflow float64) float64 {
	if math.Abs(weight) < underflow {
		return math.Abs(weight)
	}
	return 0
}

// rowSizes sums how far a row's terms reach above and below zero. Inputs that
// are not positive count apart, since the dense chain may shift them.
type rowSizes struct{ above, below, shifted float64 }

func (s *rowSizes) add(weight, largest float64) {
	if weight > 0 {
		s.above = add(s.above, mul(weight, largest))
	} else {
		s.below = add(s.below, mul(-weight, largest))
	}
}

// evaluation bounds the rounding of a row of so many terms, as it is stored or as
// relu.Chain lays it out: these are the bounds of that type's contract.
func (r *rounding) evaluation(terms int, s rowSizes, bias, top float64) float64 {
	term, b := add(s.above, s.below), math.Abs(bias)
	switch {
	case terms > 1:
		s.add(bias, 1)
		reach := add(max(s.above, s.below), add(mul(1.01, s.below), mul(0.01, s.above)))
		if s.shifted > 0 {
			reach = add(reach, add(mul(8, s.shifted), b))
		}
		return mul(r.gamma(terms+4), reach)
	case s.shifted > 0:
		return mul(r.gamma(2), mul(5, add(s.shifted, b)))
	}
	// The sign of w·v + b is in doubt only where |w·v| is near |b|, and far below zero
	// the ReLU hides all error. So only |w·v| ≤ top + |b| counts, however large v may be.
	return mul(r.gamma(3), add(min(term, add(top, b)), b))
}

// subtractsExactly reports whether the row takes from a positive input a number within
// a factor of two of it, which by Sterbenz's lemma does not round.
func (r *rounding) subtractsExactly(sources []int32, weights []float64, bias float64) bool {
	if len(sources) != 1 || int(sources[0]) >= r.ideal.Inputs || weights[0] != 1 {
		return false
	}
	x := r.ranges[sources[0]]
	return x.Lo > r.underflow && -bias <= 2*x.Lo && x.Hi <= -2*bias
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
		total = add(total, mul(r.underflow, steepness))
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
