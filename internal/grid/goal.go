package grid

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/norm"
)

// goal is the tolerance of one output.
type goal struct {
	box  []interval.Interval
	norm norm.Norm
	// whole limits the norm, and each of derivatives, if there are any, the Lᵖ norm of one derivative.
	whole       float64
	derivatives []float64
}

// used is the share of the tolerance that an error takes.
func (g goal) used(d deviation) float64 {
	used := interval.DivUp(g.norm.Bound(g.box, d.value, d.gradient), g.whole)
	for i, limit := range g.derivatives {
		used = max(used, interval.DivUp(norm.Norm{P: g.norm.P}.Bound(g.box, d.gradient[i], nil), limit))
	}
	return used
}

func (g goal) metBy(bound model.Bound) bool {
	return g.used(deviation{bound.Value, bound.Gradient}) <= 1
}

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

// askedGoal reads the tolerances as the default method does.
func askedGoal(t *target, o Options) goal {
	pick := func(tolerances []float64) float64 { return tolerances[min(t.output, len(tolerances)-1)] }
	g := goal{box: intervals(boxOf(t.problem)), norm: o.Norm, whole: pick(o.Eps)}
	if len(o.GradEps) == 0 && o.Relative && o.Norm.S == 1 {
		o.GradEps = o.Eps
	}
	if len(o.GradEps) > 0 {
		for range g.box {
			g.derivatives = append(g.derivatives, pick(o.GradEps))
		}
		if g.norm.S == 1 {
			g.norm.S = 0
		}
	}
	if o.Relative {
		spread, slopes := t.extent()
		g.whole *= g.norm.OfOne(g.box) * spread
		for i := range g.derivatives {
			g.derivatives[i] *= g.norm.OfOne(g.box) * cmp.Or(slopes[i], spread/g.box[i].Width())
		}
	}
	return g
}

// nearGoal asks for little more than the least error that a grid allows.
func nearGoal(t *target, least deviation, n norm.Norm) goal {
	const allowance = 1.25
	g := goal{box: intervals(boxOf(t.problem)), norm: norm.Norm{P: math.Inf(1)}, whole: allowance * least.value}
	if n.S > 0 {
		for _, slope := range least.gradient {
			g.derivatives = append(g.derivatives, allowance*slope)
		}
	}
	return g
}

// extent samples the output's range and the largest size of each derivative.
// Points can only show too little, which makes a relative tolerance stricter.
func (t *target) extent() (spread float64, slopes []float64) {
	const samples = 4096
	box, leaves := boxOf(t.problem), []formula.ID{}
	for i := range box {
		leaves = append(leaves, formula.ID(i))
	}
	tape := t.problem.Graph.Tape([]formula.ID{t.problem.Outputs[t.output].Node}, leaves)
	x, y, dy := make([]float64, len(box)), make([]float64, 1), make([]float64, len(box))
	random, lo, hi := rand.New(rand.NewPCG(1, 1)), math.Inf(1), math.Inf(-1)
	slopes = make([]float64, len(box))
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
	return cmp.Or(hi-lo, math.Abs(hi), 1), slopes
}
