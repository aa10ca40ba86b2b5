package milp

import (
	"fmt"
	"math"

	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/relu"
)

// Inputs and outputs keep the user's units, so scaling cannot help them.
const (
	// narrowest is the usual feasibility tolerance and absolute gap: a narrower range counts as a point.
	narrowest = 1e-6
	// With an input of 1e10 or an output of 2e12, HiGHS 1.15 reports wrong optima and false infeasibility.
	largestInput, largestOutput = 1e9, 1e11
)

// checkRanges refuses what a solver would take for another problem.
func (e *encoder) checkRanges(m *model.Model, needed []bool) error {
	for i, side := range m.Box {
		if err := checkUnit("the range of "+m.Inputs[i], relu.Range{Lo: side[0], Hi: side[1]}, side[0] < side[1], largestInput); err != nil {
			return err
		}
	}
	firstOutput := len(e.values)
	for neuron, r := range m.Ranges[:firstOutput] {
		if needed[neuron] && max(-r.Lo, r.Hi) > math.MaxFloat64/4 {
			return fmt.Errorf("no finite range is proved for neuron %d, so it has no big-M value; narrow the box", neuron)
		}
	}
	for o, r := range m.Ranges[firstOutput:] {
		if err := checkUnit("the proved range of "+m.Outputs[o], r, e.varies(firstOutput+o), largestOutput); err != nil {
			return err
		}
	}
	return nil
}

func checkUnit(what string, r relu.Range, varies bool, largest float64) error {
	if width := r.Hi - r.Lo; varies && width < narrowest {
		return fmt.Errorf("%s is %.2g wide, and a solver takes one under %g for a point; use a smaller unit for it", what, width, narrowest)
	}
	if size := max(-r.Lo, r.Hi); size > largest {
		return fmt.Errorf("%s reaches %.3g, and past %g a solver finds wrong optima; use a larger unit for it, or narrow the box", what, size, largest)
	}
	return nil
}

// varies reports whether a neuron has a term that is not fixed on the box.
func (e *encoder) varies(neuron int) bool {
	sources, weights, _ := e.network.Row(neuron)
	for i, source := range sources {
		if r := e.ranges[source]; e.contributes(source, weights[i]) && r.Hi-r.Lo > 0x1p-30*max(-r.Lo, r.Hi) {
			return true
		}
	}
	return false
}
