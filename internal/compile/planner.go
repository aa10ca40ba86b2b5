package compile

import (
	"cmp"
	"context"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/gadget"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/program"
	"github.com/sobolev/sobolev/internal/prove"
)

// planner designs the network for one program, and learns from proofs that fail.
type planner struct {
	candidate
	problem *formula.Problem
	options Options
	survey  *survey
	goal    *goal
	market  *market

	ranges     []interval.Interval   // of each step's exact values
	leeways    []float64             // how far errors may take each step out of its range
	zones      map[int]circuit.Zones // by Curve step
	kinkMargin float64
	boldness   float64           // multiplies the shares, since gadgets seldom use all of theirs
	misses     map[int][]float64 // by Curve step: where proofs have failed

	shaped // the current design, if its cert is set
}

func newPlanner(ctx context.Context, problem *formula.Problem, c candidate, options Options) (*planner, error) {
	p := &planner{candidate: c, problem: problem, options: options, misses: map[int][]float64{}}
	p.style = *options.style()
	p.kinkMargin = p.kinkNoise()
	p.survey = newSurvey(newModel(c.program, options.gradients() != circuit.NoGradients, p.kinkMargin), options.gradients())
	if err := p.refuseAtPoints(); err != nil {
		return nil, err
	}

	// A first sharing of the tolerance, on the points alone, tells which boxes are too loose.
	p.goal = newGoal(c.program, options, p.survey.extents())
	p.openMarket(p.survey.points, p.survey.seen, outputLimits(c.program, p.goal.tolerances()))
	unbounded, err := p.survey.refine(ctx, newLooseness(p.survey, p.market.limits, p.market.trade(openingRounds), &options))
	if err != nil {
		return nil, err
	}
	if unbounded != nil {
		return nil, p.unboundedRefusal(unbounded.site, unbounded.culprit)
	}

	p.goal = newGoal(c.program, options, p.survey.extents())
	if err := p.refuseBelowRounding(); err != nil {
		return nil, err
	}
	p.ranges = p.survey.ranges()
	p.findLeeways()
	p.openMarket(p.survey.sites(), p.ranges, p.limits())
	p.zones = p.market.findZones()
	p.market.open()
	return p, nil
}

func (p *planner) openMarket(sites []*site, ranges []interval.Interval, limits []limit) {
	m := p.survey.model
	m.ranges, m.secants = ranges, map[secant]float64{}
	p.market = &market{model: m, sites: sites, limits: limits, floors: make([]gadget.Errors, len(ranges)), ceilings: make([]gadget.Errors, len(ranges))}
	for s, step := range p.program.Steps {
		m.radii[s], m.noises[s] = ranges[s].Rad(), p.style.Noise()*p.noise(s, ranges)
		switch step.Kind {
		case program.Product:
			p.market.floors[s], p.market.ceilings[s] = p.style.SquareErrors(p.style.MaxBits()).Times(2.5), p.style.SquareErrors(1).Times(2)
		case program.Curve:
			size, arg := max(ranges[s].Width(), p.leastSize(ranges[s])), ranges[step.Args[0]]
			slope := size / cmp.Or(arg.Width(), 1)
			for _, at := range sites {
				slope = max(slope, at.steps[s].rates[0])
			}
			p.market.ceilings[s] = gadget.Errors{Value: size, Slope: slope}
			p.market.floors[s] = p.singularFloor(s, sites, arg)
			p.market.floors[s].Value += p.roundingFloor(s)
		default:
		}
	}
	p.restyle(p.style)
}

// restyle starts the sharing of the tolerance afresh, for gadgets of another style.
func (p *planner) restyle(style gadget.Style) {
	p.shaped = shaped{style: style}
	p.market.growth = firstGrowth(p.program, &p.style, p.market.gradients)
	p.market.open()
}

// maxMisses bounds the failed proofs of one curve.
const maxMisses = 5

// learn changes what the next design assumes, and reports whether that may help.
func (p *planner) learn(failure *prove.Failure) bool {
	s := failure.Step
	switch failure.Cause {
	case prove.CurveError:
		for _, curve := range p.cert.Banks[p.circuit.Steps[s].Bank].Curves {
			p.misses[curve.Step] = append(p.misses[curve.Step], failure.At)
		}
		return len(p.misses[s]) <= maxMisses
	case prove.OutOfReach:
		overshoot := max(p.ranges[s].Lo-failure.Found.Lo, failure.Found.Hi-p.ranges[s].Hi)
		p.ranges[s] = p.ranges[s].Hull(failure.Found)
		if !p.survey.read[s] || 2*overshoot < p.leeways[s] {
			p.ranges[s] = p.ranges[s].Widen(overshoot)
		}
		return p.ranges[s].IsFinite()
	case prove.KinkMoves:
		p.kinkMargin = 4 * failure.Found.Hi
		return failure.Found.IsFinite()
	default:
		return false
	}
}
