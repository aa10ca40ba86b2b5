package compile

import (
	"cmp"
	"context"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/gadget"
)

// Heuristics of the design loop.
const (
	openingRounds = 10 // of the market
	firstRounds   = 24
	laterRounds   = 12
	usualDrafts   = 4
	maxDrafts     = 14
	largeProgram  = 5000 // in the survey's units of work; beyond it only two drafts are made
	samplingSlack = 1.04 // between the errors on samples and those that the prover is asked for
	leastClaim    = 0.2  // of a curve's tolerance: proving less is not worth the time
	missCaution   = 1.5  // for each failed proof of a curve
	// A share of so many times its rounding floor may be what a curve misses; beyond the second, it cannot be.
	nearFloor, amplyAboveFloor = 100, 1e4
	roundingRoom               = 0.99 // of the tolerance, for the gadgets' errors
)

// design drafts the gadgets about so many times, since each draft shows how their sizes grow and
// how much of its share each leaves unused. It keeps the smallest design that fits, any earlier one included.
func (p *planner) design(ctx context.Context, wanted int) error {
	p.market.limits = p.limits()
	for k := range p.market.limits {
		p.market.limits[k].most *= roundingRoom
	}
	if p.cert == nil {
		p.boldness = 1 / samplingSlack
	} else {
		wanted--
	}
	culprit := circuit.None
	for count := 1; count <= wanted || (p.cert == nil && count <= maxDrafts); count++ {
		if p.market.worstLoad(p.market.floors) > 1 {
			break
		}
		rounds := laterRounds
		if count == 1 && p.cert == nil {
			rounds = firstRounds
		}
		shares := p.market.trade(rounds)
		for s := range shares {
			shares[s] = p.market.scaled(s, shares[s], p.boldness)
		}
		d, err := p.draft(ctx, shares)
		if err != nil {
			return cmp.Or(ctx.Err(), p.unlessDesigned(err))
		}
		if len(d.unmet) > 0 {
			if culprit = d.unmet[0]; !p.relieve(d.unmet, shares) {
				break
			}
			continue
		}
		load := p.market.worstLoad(d.claims)
		if load <= 1 {
			if err := p.adopt(d); err != nil {
				return p.unlessDesigned(err)
			}
		}
		if len(d.banks)+len(d.bits) == 0 {
			break
		}
		if p.boldness *= min(0.99/load, 1.5); count >= wanted && p.cert == nil {
			p.boldness *= 0.95
		}
	}
	if p.cert != nil {
		return nil
	}
	if culprit == circuit.None {
		culprit = p.loudestStep()
	}
	return p.roundingRefusal(culprit)
}

// drafts is how many a design deserves.
func (p *planner) drafts() int {
	if p.survey.work() > largeProgram {
		return 2
	}
	return usualDrafts
}

// relieve gives more of the tolerance to curves that rounding kept from meeting their shares, and reports whether that may help.
func (p *planner) relieve(steps []int, shares []gadget.Errors) (helps bool) {
	if p.style.Budget > 0 {
		return false // it is the budget that they missed
	}
	for _, s := range steps {
		// Rounding of values is mostly what is in the way, unless their share is ample already.
		floor := &p.market.floors[s]
		if ample := shares[s].Value / p.roundingFloor(s); ample < nearFloor || (ample < amplyAboveFloor && floor.Slope == 0) || !p.market.gradients {
			floor.Value, helps = min(1.5+ample/4, 4)*shares[s].Value, true
		} else if p.gadgets() > 1 {
			floor.Slope, helps = 1.6*shares[s].Slope, true
		}
	}
	return helps
}

func (p *planner) gadgets() (count int) {
	for _, growth := range p.market.growth {
		if growth.Value > 0 {
			count++
		}
	}
	return count
}

// unlessDesigned drops the failure of a later draft if an earlier one will do.
func (p *planner) unlessDesigned(err error) error {
	if p.cert != nil {
		return nil
	}
	return err
}
