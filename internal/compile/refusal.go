package compile

import (
	"errors"
	"fmt"
	"math"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/program"
	"github.com/sobolev/sobolev/internal/prove"
)

// ErrNoNetwork matches the refusals of requests that no network can meet: an unbounded
// slope, a kink along a curve, too few layers, or values finer than the precision's numbers.
var ErrNoNetwork = errors.New("no network can meet the request")

// ErrTooSteep matches the refusal of a fractional norm where the slope is unbounded. Such a
// norm may be finite, but its bound follows from one on the slope.
var ErrTooSteep = errors.New("the slope is unbounded")

// classified is a refusal that also matches its class.
type classified struct {
	error
	class error
}

func (e classified) Unwrap() []error { return []error{e.error, e.class} }

func impossible(err error) error { return classified{err, ErrNoNetwork} }

func (p *planner) describe(s int) string { return p.program.Graph.Describe(p.program.Steps[s].Node) }

func (p *planner) refuse(s int, message string) error {
	return p.program.Graph.Errorf(p.program.Steps[s].Node, "%s", message)
}

func (p *planner) middleOf(at *site) string {
	x := make([]float64, len(at.box))
	for i, side := range at.box {
		x[i] = side.Mid()
	}
	return p.program.Graph.Point(x)
}

// refuseAtPoints ends the work early where single points already show that there is no bound.
func (p *planner) refuseAtPoints() error {
	for s, step := range p.program.Steps {
		var above, below bool
		for _, at := range p.survey.points {
			if p.survey.unbounded(at, s) {
				return p.unboundedRefusal(at, s)
			}
			above, below = above || at.steps[s].lead.Lo > 0, below || at.steps[s].lead.Hi < 0
		}
		if above && below && p.survey.sense == circuit.EitherBranch && !step.Exact {
			return p.kinkRefusal(s, "inside the box")
		}
	}
	return nil
}

func (p *planner) unboundedRefusal(at *site, s int) error {
	switch {
	case !at.values[s].IsFinite():
		return p.refuse(s, fmt.Sprintf("%s has no finite bound that can be proved near %s: keep the box farther from its poles, or rescale it", p.describe(s), p.middleOf(at)))
	case p.program.Steps[s].Kind == program.Max:
		return p.kinkRefusal(s, "near "+p.middleOf(at))
	}
	err := p.refuse(s, fmt.Sprintf("the slope of %s is unbounded, or cannot be bounded, near %s: keep the box away from there, or bound values only with --norm Linf or any Lp",
		p.describe(s), p.middleOf(at)))
	if p.options.Norm.Fractional() {
		return classified{err, ErrTooSteep}
	}
	return impossible(err)
}

func (p *planner) kinkRefusal(s int, where string) error {
	return impossible(p.refuse(s, fmt.Sprintf("%s switches %s between branches that a network can only approximate, so its kink would move and the gradient there would be wrong: "+
		"use --norm Linf, any Lp, or Ws,p with s < 1; or, if the kink is straight, put it on a linear term, as in abs(x)*abs(y) or sin(abs(x))", p.describe(s), where)))
}

// belowRounding marks a refusal that a wider tolerance would lift.
type belowRounding struct{ error }

func (e belowRounding) Unwrap() error { return e.error }

func (p *planner) precision() string {
	if p.style.Single {
		return "float32"
	}
	return "float64"
}

func (p *planner) refuseBelowRounding() error {
	finestShare := 2 * p.style.Roundoff()
	for o, t := range p.goal.tolerances() {
		out, name := &p.goal.outputs[o], p.problem.Outputs[o].Name
		if t.value < finestShare*out.Size {
			err := fmt.Errorf("the tolerance is below rounding: %s reaches %.3g, where %s numbers are %.2g apart, and its values would have to be within %.2g; raise --eps",
				name, out.Size, p.precision(), finestShare*out.Size, t.value)
			if asked := out.Whole / out.Norm.OfOne(p.program.Box); math.IsInf(out.Norm.P, 1) && asked < finestShare*out.Size/8 && asked < out.Spread/4 {
				err = impossible(err)
			}
			return belowRounding{err}
		}
		for j, input := range out.inputs {
			if t.gradient[j] < finestShare*out.Slopes[input] {
				return belowRounding{fmt.Errorf("the tolerance is below rounding: d%s/d%s reaches %.3g, and would have to be within %.2g; raise --eps or --grad-eps, or try --relative",
					name, p.problem.Inputs[input].Name, out.Slopes[input], t.gradient[j])}
			}
		}
	}
	return nil
}

// loudestStep is the step whose rounding weighs most on the outputs.
func (p *planner) loudestStep() int {
	loudest, most := p.program.Outputs[0], 0.0
	for s, price := range p.market.prices() {
		if cost := price.Value * p.market.floors[s].Value; cost > most && !math.IsInf(cost, 1) {
			loudest, most = s, cost
		}
	}
	return loudest
}

func (p *planner) roundingRefusal(s int) error {
	return belowRounding{p.refuse(s, fmt.Sprintf("rounding in %s would pass the tolerance: %s, which ranges from %.3g to %.3g, cannot be followed closely enough; "+
		"raise --eps, narrow the box, or rewrite the formula without very large or very steep intermediate values", p.precision(), p.describe(s), p.ranges[s].Lo, p.ranges[s].Hi))}
}

// missRefusal explains a proof whose bounds pass the tolerance.
func (p *planner) missRefusal(proof *prove.Proof) error {
	for _, bound := range proof.Outputs {
		for i, mean := range bound.MeanGradient {
			if mean > 2*bound.Gradient[i] {
				return belowRounding{fmt.Errorf("rounding in %s may move a kink of the formula by %.2g, and the wrong slope on that sliver would pass the tolerance in %v: "+
					"raise --eps, or use --norm W1,inf, which allows either slope there", p.precision(), proof.KinkMargin, p.options.Norm)}
			}
		}
	}
	return p.roundingRefusal(p.loudestStep())
}

func (p *planner) intricacyRefusal(s int) error {
	return p.refuse(s, fmt.Sprintf("%s has more waves or other features on the box than the limit for one function of one variable: narrow the box", p.describe(s)))
}
