package compile

import (
	"cmp"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/internal/program"
	"github.com/sobolev/sobolev/internal/prove"
)

// Heuristics of the goal.
const (
	valueShare      = 0.1    // of the p-th power of a W^{1,p} tolerance
	amplyMet        = 0.5    // a fractional norm below this share of its tolerance is worth another design
	leastLevel      = 0.004  // below it, rounding has taken all the tolerance
	smallestUseful  = 0x1p14 // units of noise
	fractionalTries = 4
)

// goal turns the user's tolerances into pointwise ones to design for, and judges proofs.
type goal struct {
	options Options
	box     []interval.Interval
	outputs []outputGoal
	judged  int
	// leastValueShare of an output's range is about as close as rounding lets values come.
	leastValueShare float64
}

type outputGoal struct {
	norm.Extent
	norm.Limits
	inputs []int32 // on which the output depends
	kinked bool
	// level multiplies the pointwise tolerances, to make up for what the design's model leaves out.
	level float64
}

// tolerance is a pointwise limit on one output's errors.
type tolerance struct {
	value    float64
	gradient []float64 // in the order of the output's inputs; +Inf for none
}

func newGoal(p *program.Program, options Options, extents []norm.Extent) *goal {
	g := &goal{options: options, box: p.Box, leastValueShare: smallestUseful * options.style().Noise()}
	kinked := make([]bool, len(p.Steps))
	for s, step := range p.Steps {
		kinked[s] = step.Kind == program.Max || slices.ContainsFunc(step.Args, func(arg int) bool { return kinked[arg] })
	}
	for o, step := range p.Outputs {
		out := outputGoal{Extent: extents[o], Limits: options.For(o, p.Box, extents[o]), inputs: p.Steps[step].Inputs, kinked: kinked[step], level: 1}
		if options.Norm.Fractional() {
			out.level = g.fractionalLevel(&out)
		}
		g.outputs = append(g.outputs, out)
	}
	return g
}

func (g *goal) tolerances() []tolerance {
	all := make([]tolerance, len(g.outputs))
	for o := range all {
		if all[o] = g.toleranceAt(&g.outputs[o], g.outputs[o].level); g.options.shifted() {
			all[o].value *= 0.499
		}
	}
	return all
}

func (g *goal) toleranceAt(out *outputGoal, level float64) tolerance {
	n := out.Norm
	ofOne := n.OfOne(g.box)
	t := tolerance{value: level * out.Whole / ofOne}
	for _, input := range out.inputs {
		most := level * out.Derivatives[input] / ofOne
		if n.S == 1 {
			most = t.value * math.Pow((1-valueShare)/float64(len(out.inputs)), 1/n.P)
		} else if n.Fractional() {
			most = min(level*cmp.Or(slices.Max(out.Slopes), out.Scale()/g.box[input].Width()), 0.9*out.Derivatives[input]/ofOne)
		}
		t.gradient = append(t.gradient, most)
	}
	// In a fractional norm, gadgets' value errors go as the square of their slope errors, until rounding stops them.
	switch {
	case n.S == 1:
		t.value *= math.Pow(valueShare, 1/n.P)
	case n.Fractional() && out.kinked && math.IsInf(n.P, 1): // a kink that moves leaves only the values to gain from
		t.value = out.Scale() * level * level / 8
	case n.Fractional():
		t.value = out.Scale() * max(level*level/8, min(level/8, g.leastValueShare))
	}
	return t
}

// fractionalLevel is the level at which the predicted norm meets its tolerance.
func (g *goal) fractionalLevel(out *outputGoal) float64 {
	good, bad := -200.0, 0.0
	for range 24 {
		mid := (good + bad) / 2
		t := g.toleranceAt(out, math.Exp2(mid))
		for j := 0; out.kinked && j < len(out.inputs); j++ {
			t.gradient[j] += 2 * out.Slopes[out.inputs[j]] * math.Pow(min(4*t.value/out.Scale(), 1), 1/max(out.Norm.P, 2))
		}
		if out.Norm.Bound(g.box, t.value, append(t.gradient, 0)) <= out.Whole {
			good = mid
		} else {
			bad = mid
		}
	}
	return math.Exp2(good)
}

// judge reports whether the proof meets the goal, and whether so closely that
// no other design is called for. If one is, it moves the levels for that.
func (g *goal) judge(proof *prove.Proof) (met, settled bool) {
	g.judged++
	met, settled = true, true
	for o, bound := range proof.Outputs {
		out := &g.outputs[o]
		used, n := out.Used(bound.Value, bound.MeanGradient), out.Norm
		order := 1.0 // of the bound in the level
		if n.Fractional() {
			if order = 2 - n.S; out.kinked && math.IsInf(n.P, 1) {
				order = max(2*(1-n.S), 0.5)
			}
		}
		switch {
		case used > 1:
			met, settled = false, false
			out.level *= math.Pow(0.97/min(used, 1e3), float64(g.judged)/order)
		case n.Fractional() && used < amplyMet && g.judged < fractionalTries && out.level < 1:
			settled = false
			out.level = min(1, out.level*math.Pow(0.8/max(used, 1e-3), 1/order))
		}
	}
	return met, settled
}

func (g *goal) hopeless() bool {
	return !g.options.Norm.Fractional() && slices.ContainsFunc(g.outputs, func(out outputGoal) bool { return out.level < leastLevel })
}

// units weighs each input by the inverse of its tightest tolerance for a derivative, the tightest of all counting 1.
// Outputs may be of any scale, so each is measured by the most that its tolerances let it stray across the box.
func (g *goal) units() []float64 {
	tightest := slices.Repeat([]float64{math.Inf(1)}, len(g.box))
	for o, t := range g.tolerances() {
		scale := math.SmallestNonzeroFloat64
		for j, input := range g.outputs[o].inputs {
			scale = max(scale, min(t.gradient[j]*g.box[input].Width(), math.MaxFloat64))
		}
		for j, input := range g.outputs[o].inputs {
			tightest[input] = min(tightest[input], t.gradient[j]/scale)
		}
	}
	least := slices.Min(tightest)
	units := slices.Repeat([]float64{1}, len(g.box))
	for i, t := range tightest {
		if !math.IsInf(t, 1) && least > 0 {
			units[i] = max(least/t, 0x1p-900)
		}
	}
	return units
}
