package compile

import (
	"cmp"
	"context"
	"math"
	"slices"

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

// kinkNoise is ample for how far rounding moves a kink, in units of noise of its branches.
const kinkNoise = 0x1p11

func newPlanner(ctx context.Context, problem *formula.Problem, c candidate, options Options) (*planner, error) {
	p := &planner{candidate: c, problem: problem, options: options, misses: map[int][]float64{}}
	p.style = *options.style()
	for _, step := range c.program.Steps {
		if step.Kind == program.Max && step.Exact && options.gradients() == circuit.EitherBranch {
			for _, arg := range step.Args {
				p.kinkMargin = max(p.kinkMargin, kinkNoise*p.style.Noise()*c.program.Graph.Node(c.program.Steps[arg].Node).Range.Mag())
			}
		}
	}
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

func (p *planner) roundingFloor(s int) float64 {
	r := p.market.ranges[s]
	return p.style.Noise() * (curveNoise*r.Width() + 16*r.Mag())
}

// singularShares of a curve's change, in value and in slope, remain as the error of a line over the same stretch.
var singularShares = [2]float64{0.15, 0.5}

// singularFloor is what the shortest piece must miss a curve by, where its slope or its curvature is unbounded.
func (p *planner) singularFloor(s int, sites []*site, arg interval.Interval) (floor gadget.Errors) {
	if p.program.Steps[p.program.Steps[s].Args[0]].Kind == program.Input && arg.Lo > 0 {
		return floor // knots may come as near zero as they like
	}
	for order, least := range []*float64{&floor.Value, &floor.Slope} {
		if (order == 0 || p.market.gradients) && slices.ContainsFunc(sites, func(at *site) bool { return at.steps[s].singular[order] }) {
			if change := p.survey.encloser.Profile(s).Change(order, arg, p.style.Shortest(arg)); change < math.MaxFloat64 {
				*least = singularShares[order] * change
			}
		}
	}
	return floor
}

// leastSize is what a step counts as if its range is narrower still. The far tail
// of an exponential must stay clear of underflow, and so must the square of a step that is always zero.
func (p *planner) leastSize(r interval.Interval) float64 {
	switch {
	case r == interval.Interval{}:
		return 0x1p-20
	case p.style.Single:
		return max(0x1p-60, 0x1p-12*r.Mag())
	}
	return max(0x1p-800, 0x1p-20*r.Mag())
}

// curveNoise is about the least rounding of a bank, in roundoffs of its range.
const curveNoise = 500

// noise estimates, in roundoffs, the rounding of the row that gathers a step. Curves count theirs in their own errors.
func (p *planner) noise(s int, ranges []interval.Interval) (noise float64) {
	switch step := &p.program.Steps[s]; step.Kind {
	case program.Input:
		switch side := ranges[s]; {
		case p.style.Clamp && p.style.Single:
			return 12*side.Width() + 7*side.Mag()
		case p.style.Clamp && program.FarFromZero(side):
			return 12 * side.Width()
		case p.style.Clamp:
			return 12*side.Width() + 6*side.Mag()
		case p.style.KeepsInput(side) && !program.FarFromZero(side):
			return 6 * side.Mag()
		}
	case program.Sum:
		for k, arg := range step.Args {
			offset := 2 * ranges[arg].Mag()
			if p.program.Steps[arg].Kind == program.Input && (p.style.Clamp || p.style.KeepsInput(ranges[arg])) {
				offset = 0 // it is held as a distance from one end
			}
			noise += step.Coefs[k].Mag() * (offset + 4*float64(len(step.Args)+4)*ranges[arg].Width())
		}
	case program.Product:
		a, b := ranges[step.Args[0]], ranges[step.Args[1]]
		return 40*(a.Width()*b.Mag()+a.Mag()*b.Width()) + 2*a.Mag()*b.Mag()
	case program.Max:
		return 20 * (ranges[step.Args[0]].Mag() + ranges[step.Args[1]].Mag())
	default:
	}
	return noise
}

// restyle starts the sharing of the tolerance afresh, for gadgets of another style.
func (p *planner) restyle(style gadget.Style) {
	p.shaped = shaped{style: style}
	p.market.growth = firstGrowth(p.program, &p.style, p.market.gradients)
	p.market.open()
}

// findLeeways keeps the errors of what gadgets read small beside its range, clear of
// the poles of curves, and clear of kinks that must not move.
func (p *planner) findLeeways() {
	p.leeways = slices.Repeat([]float64{math.Inf(1)}, len(p.ranges))
	p.openMarket(p.survey.sites(), p.ranges, nil)
	unavoidable := p.largestErrors(p.market.floors)
	for s, step := range p.program.Steps {
		if p.survey.read[s] {
			p.leeways[s] = max(p.ranges[s].Width()/16, p.leastSize(p.ranges[s]), 64*unavoidable[s])
		}
		switch arg := step.Args; {
		case step.Kind == program.Curve && p.program.Steps[arg[0]].Kind != program.Input:
			p.leeways[arg[0]] = p.clearOfPoles(s, p.leeways[arg[0]])
		case step.Kind == program.Max && p.survey.sense == circuit.EitherBranch && !step.Exact:
			for _, at := range p.survey.sites() {
				gap := at.steps[s].lead.Mig() / 3
				p.leeways[arg[0]], p.leeways[arg[1]] = min(p.leeways[arg[0]], gap), min(p.leeways[arg[1]], gap)
			}
		}
	}
}

func (p *planner) clearOfPoles(s int, leeway float64) float64 {
	profile, u := p.survey.encloser.Profile(s), p.ranges[p.program.Steps[s].Args[0]]
	inside := profile.On(u)
	for range 16 {
		outside := profile.On(u.Widen(leeway))
		if outside[0].Mag() <= 2*inside[0].Mag() && outside[1].Mag() <= 4*inside[1].Mag() {
			break
		}
		leeway /= 8
	}
	return leeway
}

func (p *planner) limits() []limit {
	limits := outputLimits(p.program, p.goal.tolerances())
	for s, leeway := range p.leeways {
		if !math.IsInf(leeway, 1) && !p.program.Steps[s].Exact {
			limits = append(limits, limit{s, valueEntry, leeway / reachMargin})
		}
	}
	return limits
}

// reachMargin is the room that a reach gives to predicted errors.
const reachMargin = 1.5

func (p *planner) largestErrors(own []gadget.Errors) []float64 {
	errs := make([]float64, len(p.ranges))
	for _, at := range p.market.sites {
		p.market.forward(at, own)
		for s := range errs {
			errs[s] = max(errs[s], p.market.values[s])
		}
	}
	return errs
}

// reaches widens the ranges by the errors that the gadgets will have at most, and by rounding.
func (p *planner) reaches(own []gadget.Errors) []interval.Interval {
	errs := p.largestErrors(own)
	var reaches []interval.Interval
	for _, side := range p.program.Box {
		rounding := p.style.ClampMargin(side)
		if p.style.KeepsInput(side) {
			rounding += 32 * p.style.Roundoff() * side.Mag()
		}
		reaches = append(reaches, side.Widen(rounding))
	}
	for s := len(reaches); s < len(errs); s++ {
		rounding := max(0x1p-8*p.ranges[s].Width(), 0x1p10*p.style.Roundoff()*p.ranges[s].Mag(), p.leastSize(p.ranges[s]))
		if p.survey.read[s] {
			rounding = max(0x1p-24*p.ranges[s].Width(), p.style.Roundoff()*(0x1p11*p.ranges[s].Width()+16*p.ranges[s].Mag()), p.leastSize(p.ranges[s])*0x1p-24)
		}
		reaches = append(reaches, p.ranges[s].Widen(min(reachMargin*errs[s]+rounding, p.leeways[s])))
	}
	return reaches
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
