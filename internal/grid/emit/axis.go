package emit

import (
	"math"

	"github.com/sobolev/sobolev/relu"
)

// Axis maps an input x in Side to the coordinate Scale·x + Shift, once, in a
// neuron that is always on. Every kink is then at a knot of that one rounded
// number, so kinks that should coincide do.
type Axis struct {
	Side         relu.Range
	Scale, Shift float64
	// Knots are the coordinates of the nodes, rising from the image of Side.Lo, at least 1, to that of Side.Hi.
	Knots []float64
}

// Spacing puts node m of an even axis at the coordinate First + m·Step.
type Spacing struct{ First, Step float64 }

// Map returns the scale and shift for an axis with so many cells.
func (s Spacing) Map(side relu.Range, cells int) (scale, shift float64) {
	scale = s.Step * float64(cells) / (side.Hi - side.Lo)
	return scale, math.FMA(-scale, side.Lo, s.First)
}

// Axes lays an even grid over a box.
func (s Spacing) Axes(box []relu.Range, cells []int) []Axis {
	axes := make([]Axis, len(box))
	for i, side := range box {
		axes[i] = Axis{Side: side, Knots: make([]float64, cells[i]+1)}
		axes[i].Scale, axes[i].Shift = s.Map(side, cells[i])
		for m := range axes[i].Knots {
			axes[i].Knots[m] = s.First + s.Step*float64(m)
		}
	}
	return axes
}

// onAxes starts a network, and returns the coordinates.
func onAxes(axes []Axis) (*Emitter, []Value) {
	box := make([]relu.Range, len(axes))
	for i, axis := range axes {
		box[i] = axis.Side
	}
	e, t := New(box)
	for i, axis := range axes {
		t[i] = e.ReLU(t[i].Times(axis.Scale).Shift(axis.Shift).within(axis.Knots[0], axis.Knots[len(axis.Knots)-1]))
	}
	return e, t
}

// finishWith gives each output its own combination of the basis.
func (e *Emitter) finishWith(basis []Value, coefficients [][]float64) (*relu.Network, []relu.Range) {
	outputs := make([]Value, len(coefficients))
	for o := range outputs {
		outputs[o] = combine(basis, coefficients[o])
	}
	return e.Finish(outputs...)
}
