package compile

import (
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/gadget"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/program"
)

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
