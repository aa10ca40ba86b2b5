package grid

import (
	"math"
	"math/rand/v2"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/norm"
)

// goal is the tolerance of one output.
type goal struct{ norm.Limits }

// used is the share of the tolerance that an error takes.
func (g goal) used(d deviation) float64 { return g.Used(d.value, d.gradient) }

func (g goal) metBy(bound model.Bound) bool { return g.Used(bound.Value, bound.Gradient) <= 1 }

// strain is like used, but falls when any one part of the error does.
func (g goal) strain(d deviation) float64 {
	alone := noDeviation(len(d.gradient))
	strain := sum(g.used(d), g.used(deviation{d.value, alone.gradient}))
	for i, slope := range d.gradient {
		alone.gradient[i] = slope
		strain = sum(strain, g.used(alone))
		alone.gradient[i] = 0
	}
	return strain
}

func askedGoal(t *target, tolerance *norm.Tolerance) goal {
	var extent norm.Extent
	if tolerance.Relative {
		extent = Extent(t.problem, t.output)
	}
	return goal{tolerance.For(t.output, intervals(boxOf(t.problem)), extent)}
}

// nearGoal asks for little more than the least error that a grid allows.
func nearGoal(t *target, least deviation, n norm.Norm) goal {
	const allowance = 1.25
	g := goal{norm.Limits{Box: intervals(boxOf(t.problem)), Norm: norm.Norm{P: math.Inf(1)}, Whole: allowance * least.value}}
	if n.S > 0 {
		for _, slope := range least.gradient {
			g.Derivatives = append(g.Derivatives, allowance*slope)
		}
	}
	return g
}

// Extent samples an output's range and the largest size of each derivative.
func Extent(problem *formula.Problem, output int) norm.Extent {
	const samples = 4096
	box, leaves := boxOf(problem), []formula.ID{}
	for i := range box {
		leaves = append(leaves, formula.ID(i))
	}
	tape := problem.Graph.Tape([]formula.ID{problem.Outputs[output].Node}, leaves)
	x, y, dy := make([]float64, len(box)), make([]float64, 1), make([]float64, len(box))
	random, lo, hi := rand.New(rand.NewPCG(1, 1)), math.Inf(1), math.Inf(-1)
	slopes := make([]float64, len(box))
	for range samples {
		for i, side := range box { // a third of the coordinates land on faces
			x[i] = min(max(math.FMA(math.FMA(1.5, random.Float64(), -0.25), side.Hi-side.Lo, side.Lo), side.Lo), side.Hi)
		}
		tape.Gradients(x, y, dy)
		lo, hi = min(lo, y[0]), max(hi, y[0])
		for i, slope := range dy {
			slopes[i] = max(slopes[i], math.Abs(slope))
		}
	}
	return norm.Extent{Spread: hi - lo, Size: math.Abs(hi), Slopes: slopes}
}
