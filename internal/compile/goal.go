package compile

import (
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
	leastLevel      = 0.004  // of the first; below it, rounding has taken all the tolerance
	smallestUseful  = 0x1p17 // roundoffs
	fractionalTries = 4
)

// goal turns the user's tolerances into pointwise ones to design for, and judges proofs.
type goal struct {
	options Options
	box     []interval.Interval
	outputs []outputGoal
	judged  int
}

type outputGoal struct {
	inputs []int32 // on which the output depends
	kinked bool
	extent
	// level multiplies the pointwise tolerances, to make up for what the design's model leaves out.
	level, firstLevel float64
}

// extent is what points have shown of an output, so it is never an overestimate.
type extent struct {
	spread, size float64
	slopes       []float64 // the largest size of each derivative, in the order of the output's inputs
}

// tolerance is a pointwise limit on one output's errors.
type tolerance struct {
	value    float64
	gradient []float64 // in the order of the output's inputs; +Inf for none
}

func newGoal(p *program.Program, options Options, extents []extent) *goal {
	g := &goal{options: options, box: p.Box}
	kinked := make([]bool, len(p.Steps))
	for s, step := range p.Steps {
		kinked[s] = step.Kind == program.Max || slices.ContainsFunc(step.Args, func(arg int) bool { return kinked[arg] })
	}
	for o, step := range p.Outputs {
		g.outputs = append(g.outputs, outputGoal{inputs: p.Steps[step].Inputs, kinked: kinked[step], extent: extents[o], level: 1})
		if options.Norm.Fractional() {
			g.outputs[o].level = g.fractionalLevel(o)
		}
		g.outputs[o].firstLevel = g.outputs[o].level
	}
	return g
}

// limits returns the tolerance for the output's norm, or for its values where derivatives have their own, and theirs.
func (g *goal) limits(o int) (whole float64, derivatives []float64) {
	out, lp := &g.outputs[o], norm.Norm{P: g.options.Norm.P}
	whole = forOutput(g.options.Eps, o)
	separate := math.Inf(1)
	switch {
	case len(g.options.GradEps) > 0:
		separate = forOutput(g.options.GradEps, o)
	case g.options.Relative && g.options.Norm.S == 1:
		separate = whole
	}
	derivatives = slices.Repeat([]float64{separate}, len(out.inputs))
	if !g.options.Relative {
		return whole, derivatives
	}
	// An output or a derivative that never varies has no scale of its own, and borrows one.
	ofOne, spread := lp.OfOne(g.box), firstPositive(out.spread, out.size, 1)
	for j, input := range out.inputs {
		derivatives[j] *= ofOne * firstPositive(out.slopes[j], spread/g.box[input].Width())
	}
	return whole * ofOne * spread, derivatives
}

func firstPositive(values ...float64) float64 {
	return values[max(slices.IndexFunc(values, func(v float64) bool { return v > 0 }), 0)]
}

// wholeNorm is what the first of limits applies to.
func (g *goal) wholeNorm() norm.Norm {
	if n := g.options.Norm; n.S == 1 && (len(g.options.GradEps) > 0 || g.options.Relative) {
		return norm.Norm{P: n.P}
	}
	return g.options.Norm
}

func (g *goal) tolerances() []tolerance {
	all := make([]tolerance, len(g.outputs))
	for o := range all {
		if all[o] = g.toleranceAt(o, g.outputs[o].level); g.options.shifted() {
			all[o].value *= 0.499
		}
	}
	return all
}

func (g *goal) toleranceAt(o int, level float64) tolerance {
	out, n := &g.outputs[o], g.wholeNorm()
	ofOne := n.OfOne(g.box)
	whole, derivatives := g.limits(o)
	t := tolerance{value: level * whole / ofOne, gradient: derivatives}
	for j := range t.gradient {
		t.gradient[j] *= level / ofOne
	}
	switch {
	case n.S == 1:
		for j := range t.gradient {
			t.gradient[j] = t.value * math.Pow((1-valueShare)/float64(len(t.gradient)), 1/n.P)
		}
		t.value *= math.Pow(valueShare, 1/n.P)
	case n.Fractional():
		// Gadgets' value errors go as the square of their slope errors, until rounding stops them.
		spread := firstPositive(out.spread, out.size, 1)
		t.value = spread * max(level*level/8, min(level, smallestUseful*g.options.Setting.Roundoff()))
		if out.kinked {
			t.value = spread * level * level / 8 // a kink that moves leaves only the values to gain from
		}
		_, separate := g.limits(o)
		for j, input := range out.inputs {
			slope := firstPositive(slices.Max(out.slopes), spread/g.box[input].Width())
			t.gradient[j] = min(level*slope, separate[j]/ofOne*0.9)
		}
	}
	return t
}

// fractionalLevel is the level at which the predicted norm meets its tolerance.
func (g *goal) fractionalLevel(o int) float64 {
	whole, _ := g.limits(o)
	good, bad := -200.0, 0.0
	for range 24 {
		mid := (good + bad) / 2
		t := g.toleranceAt(o, math.Exp2(mid))
		if g.outputs[o].kinked {
			for j, slope := range g.outputs[o].slopes {
				t.gradient[j] += 2 * slope
			}
		}
		if g.options.Norm.Bound(g.box, t.value, append(t.gradient, 0)) <= whole {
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
	n := g.wholeNorm()
	for o, bound := range proof.Outputs {
		out := &g.outputs[o]
		whole, derivatives := g.limits(o)
		used := interval.DivUp(n.Bound(g.box, bound.Value, bound.MeanGradient), whole)
		for j, input := range out.inputs {
			if !math.IsInf(derivatives[j], 1) {
				used = max(used, interval.DivUp(norm.Norm{P: n.P}.Bound(g.box, bound.MeanGradient[input], nil), derivatives[j]))
			}
		}
		order := 1.0 // of the bound in the level
		if n.Fractional() {
			if order = 2 - n.S; out.kinked {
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
	return !g.options.Norm.Fractional() && slices.ContainsFunc(g.outputs, func(out outputGoal) bool { return out.level < leastLevel*out.firstLevel })
}

// units weighs each input by the inverse of its tightest tolerance for a derivative, the tightest of all counting 1.
func (g *goal) units() []float64 {
	tightest := slices.Repeat([]float64{math.Inf(1)}, len(g.box))
	for o, t := range g.tolerances() {
		for j, input := range g.outputs[o].inputs {
			tightest[input] = min(tightest[input], t.gradient[j])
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
