package relu

import (
	"fmt"
	"math"
	"slices"
)

// headroom is how far a carry stays above zero, as a part of its magnitude. It dwarfs
// the rounding of any float64 sum that the limits allow, and covers 2¹⁵ terms in float32.
const headroom = 1.0 / 128

// leastShift keeps a carry positive when all its terms vanish, and where subnormal numbers are flushed to zero.
func (c *Chain) leastShift() float64 {
	if c.single {
		return 0x1p-110
	}
	return 0x1p-1000
}

// stored is the one place where a shift, or a bias that takes shifts, becomes
// a number of the chain. It reports whether that number is usable.
func (c *Chain) stored(v float64) (float64, bool) {
	if c.single {
		v = float64(float32(v))
	}
	return v, finite(v)
}

// holds reports whether a carry this large does not overflow.
func (c *Chain) holds(v float64) bool {
	_, ok := c.stored(v)
	return ok
}

// chooseShifts keeps every carried input and partial sum strictly positive, and
// takes the shifts out again in the consumers' biases.
//
// A term is largest for a negative weight on a shifted input: 2.01·|w|·V, with
// 2.03·|w|·V of shift for the partial sum and 1.02·|w|·V left in the bias. These
// pass through at most k+2 roundings. Working out the bias adds γ(k+1)·1.01·|w|·V,
// and single roundings of the input and the bias less than 4u·|w|·V: in all,
// less than the 8·γ(k+4)·|w|·V of the contract. Without such terms,
// every sum on the way lies within max(P, N) + c of zero, and there are k+1 of them;
// the products and the bias round by no more than three further ones.
func (c *Chain) chooseShifts(ranges []Range) error {
	n := c.net
	if len(ranges) != n.Neurons() {
		return fmt.Errorf("%d ranges were given for %d neurons", len(ranges), n.Neurons())
	}
	for neuron, r := range ranges {
		if math.IsNaN(r.Lo) || math.IsNaN(r.Hi) || r.Lo > r.Hi {
			return fmt.Errorf("neuron %d has the empty range [%v, %v]", neuron, r.Lo, r.Hi)
		}
	}
	c.shift, c.bias = make([]float64, n.Neurons()), slices.Clone(n.Bias)
	for input, r := range ranges[:n.Inputs()] {
		if c.lasts[input] == 0 || r.Lo >= c.leastShift() {
			continue
		}
		shift, ok := c.stored(math.FMA(headroom, max(-r.Lo, r.Hi), -r.Lo))
		if !ok || r.Lo+shift < c.leastShift() || !c.holds(r.Hi+shift) || shift/max(-r.Lo, r.Hi) > 1.01 {
			return fmt.Errorf("input %d cannot be carried through dense layers: its range [%v, %v] is too small or too large", input, r.Lo, r.Hi)
		}
		c.shift[input] = shift
	}
	for neuron := n.Inputs(); neuron < n.Neurons(); neuron++ {
		if !c.shiftRow(int32(neuron), ranges) {
			return fmt.Errorf("the sum of neuron %d cannot be carried through dense layers: its terms may overflow; try a smaller box", neuron)
		}
	}
	return nil
}

// shiftRow sets the shift of a neuron's partial sum and its bias, and reports whether nothing overflows.
func (c *Chain) shiftRow(neuron int32, ranges []Range) bool {
	sources, weights, bias := c.net.Row(int(neuron))
	var below, magnitude float64 // of the terms in the partial sum: how far they reach below zero, and either way
	for k, source := range sources {
		w, l := weights[k], c.appliedIn(source, neuron)
		if w == 0 {
			continue
		}
		r := ranges[source]
		switch {
		case c.layer[source] > 0:
			r = Range{0, max(r.Hi, 0)}
		case l > 1:
			r = Range{0, r.Hi + c.shift[source]}
			bias = math.FMA(-w, c.shift[source], bias)
		}
		if l < c.layer[neuron] {
			below -= min(w*r.Lo, w*r.Hi, 0)
			magnitude += max(math.Abs(w*r.Lo), math.Abs(w*r.Hi))
		}
	}
	if c.opens[neuron] < c.layer[neuron] {
		shift, ok := c.stored(math.FMA(headroom, magnitude, below) + c.leastShift())
		if !ok || !c.holds(shift+magnitude) {
			return false
		}
		c.shift[neuron] = shift
		bias -= shift
	}
	bias, ok := c.stored(bias)
	c.bias[int(neuron)-c.net.Inputs()] = bias
	return ok
}
