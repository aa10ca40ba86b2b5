package emit

import (
	"context"
	"math"

	"github.com/sobolev/sobolev/internal/interval"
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

// AxisThrough makes the axis of an interpolant with two or more unevenly spaced nodes.
// If some node's knot is not above the one before, it also returns the first such node; otherwise 0.
func AxisThrough(nodes []float64) (axis Axis, stalled int) {
	axis.Side = relu.Range{Lo: nodes[0], Hi: nodes[len(nodes)-1]}
	axis.Scale, axis.Shift = LinearSpacing.Map(axis.Side, len(nodes)-1)
	for m, node := range nodes {
		if axis.Knots = append(axis.Knots, math.FMA(axis.Scale, node, axis.Shift)); m > 0 && !(axis.Scale > 0 && axis.Knots[m] > axis.Knots[m-1]) {
			return axis, m
		}
	}
	return axis, 0
}

// Spacing puts node m of an even axis at the coordinate First + m·Step.
type Spacing struct {
	First, Step float64
	// Inward rounds the map so that the exact image of the side lies between the first node and the last.
	Inward bool
}

// Map returns the scale and shift for an axis with so many cells.
func (s Spacing) Map(side relu.Range, cells int) (scale, shift float64) {
	scale = s.Step * float64(cells) / (side.Hi - side.Lo)
	if !s.Inward {
		return scale, math.FMA(-scale, side.Lo, s.First)
	}
	last := s.First + s.Step*float64(cells)
	for cut := 0x1p-53; ; cut *= 2 { // the cut of 1 leaves no scale at all
		shift = interval.Point(side.Lo).Scale(-scale).Shift(s.First).Hi
		if cut > 1 || interval.Point(side.Hi).Scale(scale).Shift(shift).Hi <= last {
			return scale, shift
		}
		scale = math.FMA(-cut, scale, scale)
	}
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

// onAxes runs a construction whose inputs are the coordinates.
func onAxes(ctx context.Context, axes []Axis, construct Construction) (*relu.Network, []relu.Range, error) {
	box := make([]relu.Range, len(axes))
	for i, axis := range axes {
		box[i] = axis.Side
	}
	return networkUnlessDone(ctx, box, func(e *Emitter, t []Value) []Value {
		for i, axis := range axes {
			t[i] = e.ReLU(t[i].Times(axis.Scale).Shift(axis.Shift).within(axis.Knots[0], axis.Knots[len(axis.Knots)-1]))
		}
		return construct(e, t)
	})
}
