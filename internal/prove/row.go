package prove

import (
	"fmt"
	"math"
	"sort"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/interval"
)

// maxSubtotalDepth is more than a balanced tree of the longest row needs.
const maxSubtotalDepth = 64

// row compares a stored row with its exact form, and adds the rounding of its
// evaluation. The row's undisturbed value, after any ReLU, is at most top in size.
func (r *rounding) row(position int, ideal circuit.Form, top float64) noise {
	r.written = r.written[:0]
	bias := r.writeOut(position, 1, 0)
	misfit := noise{value: ideal.Offset.Sub(bias).Mag()}
	for _, term := range ideal.Terms {
		off := term.Weight.Shift(-r.stored[term.Neuron]).Mag()
		misfit = misfit.plus(noise{r.largest(term.Neuron), r.steepness[term.Neuron]}.times(off))
		r.stored[term.Neuron] = 0
	}
	for _, neuron := range r.written {
		if r.stored[neuron] != 0 {
			r.stored[neuron] = 0
			r.reject(position)
		}
	}
	if r.stray != nil {
		return noise{math.Inf(1), math.Inf(1)}
	}
	return misfit.plus(r.run(position, add(top, misfit.value)).noise)
}

// writeOut puts sign times a row's weights, and those of the subtotals that it reads, into r.stored. It returns their bias.
func (r *rounding) writeOut(position int, sign float64, depth int) interval.Interval {
	sources, weights, bias := r.network.Row(position)
	total := interval.Point(sign * bias)
	for k, source := range sources {
		switch neuron := r.neuron[source]; {
		case r.stored[neuron] != 0:
			r.reject(position)
		case !r.isSubtotal(neuron):
			r.stored[neuron], r.written = sign*weights[k], append(r.written, neuron)
		case math.Abs(weights[k]) == 1 && r.fanOut[neuron] == 1 && depth < maxSubtotalDepth:
			total = total.Add(r.writeOut(int(source), sign*weights[k], depth+1))
		default:
			r.reject(position)
		}
	}
	return total
}

func (r *rounding) reject(position int) {
	if r.stray == nil {
		r.stray = fmt.Errorf("neuron %d has a weight that its certificate does not describe", position)
	}
}

// run describes the floating-point evaluation of a stored row.
type run struct {
	noise
	reach     interval.Interval // of its result
	steepness float64
}

// run bounds the rounding of a row, its subtotals' included.
func (r *rounding) run(position int, top float64) run {
	sources, weights, bias := r.network.Row(position)
	layer := sort.SearchInts(r.layerStart, position+1) - 1
	sizes := rowSizes{terms: len(sources)}
	own, passed, steepest := noise{r.underflow, r.underflow}, noise{}, 0.0
	for k, source := range sources {
		neuron, size := r.neuron[source], math.Abs(weights[k])
		if r.isSubtotal(neuron) {
			passed = passed.plus(r.subtotal(neuron))
		}
		values, largest, steepness := r.values(neuron), r.largest(neuron), r.steepness[neuron]
		// A source that is subnormal may be read as zero, and a weight likewise.
		flushed := 0.0
		if size < r.underflow {
			flushed = size
		}
		skips := int(source) < r.layerStart[layer-1]
		if skips && neuron < r.ideal.Inputs && values.Lo < r.underflow {
			sizes.shifted = add(sizes.shifted, mul(size, largest))
			own.value = add(own.value, mul(flushed, mul(1.01, largest))) // the bias would still take the shift
		} else {
			sizes.add(weights[k], values, skips)
		}
		steepest = add(steepest, mul(size, steepness))
		slip := mul(size, r.gamma(max(len(sources), r.fanOut[neuron])))
		own = own.plus(noise{mul(flushed, largest), mul(add(flushed, slip), steepness)}).plus(noise{r.underflow, r.underflow}.times(size))
	}
	own.value = add(own.value, r.evaluation(sizes, bias, add(top, add(passed.value, own.value))))
	if !(add(add(sizes.all.Width(), sizes.shifted), math.Abs(bias)) < r.ceiling) || len(sources) > r.longest {
		own.value = math.Inf(1)
	}
	if !(steepest < interval.MulDown(r.ceiling, r.leastUnit)) {
		own.gradient = math.Inf(1)
	}
	return run{own.plus(passed), sizes.all.Shift(bias).Widen(add(sizes.shifted, own.value)), add(steepest, own.gradient)}
}

// subtotal bounds the noise of a neuron that sums part of another's row, which it does only while it is on.
func (r *rounding) subtotal(neuron int) noise {
	found := r.run(r.position[neuron], math.Inf(1))
	r.ranges[neuron], r.steepness[neuron] = found.reach, found.steepness
	if !(found.reach.Lo > r.underflow) {
		return noise{math.Inf(1), math.Inf(1)}
	}
	return found.noise
}
