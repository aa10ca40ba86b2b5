package prove

import (
	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/interval"
)

// squareError bounds a square whose argument a, as computed, lies in (−1, 1) with room for the
// argument noise. Its value is a² ± value, and its gradient (2a ± slope)·∇a ± gradient.
type squareError struct {
	argument               noise // of the neuron that keeps a, if there is one; counts as part of a
	value, slope, gradient float64
	steepness              float64 // of the result
}

// square bounds the errors of a fold chain whose argument has the given steepness.
//
// Whichever hinges are on, the chain is affine, and the identity behind
// circuit.square holds for it as one between polynomials. Noise moves the folded
// value by at most drift, since folds have slope ±1, so the exactly folded value
// lies within 3·drift of the last cell, which bounds the term that is left out.
func (r *rounding) square(s *circuit.Square, neurons circuit.SquareNeurons, steepness float64) (e squareError, ok bool) {
	cells := s.Cells()
	clearance := circuit.Clearance(cells)
	keptRange := func(cell interval.Interval) interval.Interval {
		return interval.Interval{Lo: 0, Hi: add(cell.Hi, 2*clearance)}
	}
	if s.Kept {
		e.argument = r.hidden(neurons.Kept, keptRange(cells[0]), steepness)
		steepness = add(steepness, e.argument.gradient)
	}
	var drift, lag, result noise // lag: between what the hinges read and what was kept beside them
	for j, level := range s.Levels {
		wide, narrow := cells[j], cells[j+1]
		var added noise
		for i := 1; i < level.Ways; i++ {
			reach := interval.Interval{Lo: 0, Hi: wide.Hi}.Sub(narrow.Scale(float64(i))).Widen(clearance)
			hinge := r.hidden(neurons.Levels[j].FirstHinge+i-1, reach, add(steepness, drift.gradient))
			added = added.plus(hinge.plus(lag).times(2))
		}
		lag = noise{}
		if level.Keep != circuit.Unkept {
			kept := r.hidden(neurons.Levels[j].Kept, keptRange(narrow), add(steepness, drift.plus(added).gradient))
			added = added.plus(kept)
			if level.Keep == circuit.KeptBeside {
				lag = kept
			}
		}
		result = result.plus(drift.times(wide.Sub(narrow).Hi)).plus(added.times(narrow.Hi))
		drift = drift.plus(added)
	}
	last, spill := cells[len(s.Levels)].Hi, mul(3, drift.value)
	e.value = add(add(mul(0.125, mul(last, last)), mul(spill, add(last, spill))), result.value)
	e.slope = add(last, mul(2, spill))
	e.gradient = result.gradient
	e.steepness = add(mul(add(2, e.slope), steepness), e.gradient)
	// This keeps each folded value within the ranges given above, and a level's hinges in order.
	return e, mul(2, drift.value) < clearance
}
