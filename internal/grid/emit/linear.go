package emit

import (
	"context"

	"github.com/sobolev/sobolev/internal/grid/multi"
	"github.com/sobolev/sobolev/relu"
)

// LinearSpacing is the spacing of an even grid for Interpolant.
var LinearSpacing = Spacing{First: 1, Step: 1}

// HatSpacing is LinearSpacing for several inputs. A sum of hats is flat past
// the last node, so no part of the box may lie there.
var HatSpacing = Spacing{First: 1, Step: 1, Inward: true}

// Interpolant is the piecewise-linear function that takes values[output][node]
// at the nodes, numbered as by multi.Nodes. The axes may be uneven.
//
// With one input it is a sum of hinges. With more it is a sum of hats on the
// Kuhn triangulation, and the weights of an output are its values.
func Interpolant(ctx context.Context, axes []Axis, values [][]float64) (*relu.Network, []relu.Range, error) {
	return onAxes(ctx, axes, func(e *Emitter, t []Value) []Value {
		if len(axes) == 1 {
			return e.spline(ctx, t[0], axes[0].Knots, values)
		}
		distances := make([][]distance, len(axes))
		for i, axis := range axes {
			distances[i] = e.distances(t[i], axis.Knots)
		}
		total := newSums(values)
		e.hats(ctx, total, distance{}, distances)
		return total.outputs
	})
}

// InterpolantSize bounds the weights of an Interpolant.
func InterpolantSize(cells []int, outputs int) float64 {
	nodes, d := multi.CountNodes(cells), len(cells)
	if d == 1 {
		return nodes * float64(2+outputs)
	}
	size := nodes * float64(2*d+1+outputs)
	for i, n := range cells {
		size += 2 + 4*float64(n)
		if i > 0 {
			size += multi.CountNodes(cells[:i+1]) * float64(2*(i+1))
		}
	}
	return size
}

// spline gives the coordinate the first slope, and each inner knot a hinge for its change of slope.
func (e *Emitter) spline(ctx context.Context, t Value, knots []float64, values [][]float64) []Value {
	changes := make([][]float64, len(values))
	for o, y := range values {
		before := 0.0
		changes[o] = make([]float64, len(knots)-1)
		for m := range changes[o] {
			slope := (y[m+1] - y[m]) / (knots[m+1] - knots[m])
			changes[o][m], before = slope-before, slope
		}
	}
	total := newSums(changes)
	total.add(t.Shift(-knots[0]))
	for m := 1; m < len(knots)-1 && ctx.Err() == nil; m++ {
		total.add(e.ReLU(t.Shift(-knots[m])))
	}
	for o, y := range values {
		total.outputs[o] = total.outputs[o].Shift(y[0])
	}
	return total.outputs
}

// distance is how far a point is above and below a node, in cells. Both are at least zero.
type distance struct{ above, below Value }

func (e *Emitter) distances(t Value, knots []float64) []distance {
	all := make([]distance, len(knots))
	for m := range len(knots) - 1 {
		perCell := 1 / (knots[m+1] - knots[m])
		all[m].above = e.ReLU(t.Shift(-knots[m])).Times(perCell)
		all[m+1].below = e.ReLU(t.Times(-1).Shift(knots[m+1])).Times(perCell)
	}
	return all
}

// hats adds 1 − max(above) − max(below), cut off at zero, for every node of the
// remaining axes. farthest holds the maxima over the axes before, which these nodes share.
func (e *Emitter) hats(ctx context.Context, total *sums, farthest distance, remaining [][]distance) {
	if len(remaining) == 0 {
		total.add(e.ReLU(constant(1).Plus(-1, farthest.above).Plus(-1, farthest.below)))
		return
	}
	for _, next := range remaining[0] {
		if ctx.Err() != nil {
			return
		}
		e.hats(ctx, total, distance{e.larger(farthest.above, next.above), e.larger(farthest.below, next.below)}, remaining[1:])
	}
}

// larger is max(a, b), for values that are at least zero.
func (e *Emitter) larger(a, b Value) Value {
	if len(a.terms) == 0 || len(b.terms) == 0 {
		return a.Plus(1, b)
	}
	return a.Plus(1, e.ReLU(b.Plus(-1, a))).within(0, max(a.hi, b.hi))
}
