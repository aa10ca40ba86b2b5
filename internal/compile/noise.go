package compile

import (
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/gadget"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/program"
)

// curveNoise is about the least rounding of a bank, in units of noise of its range.
const curveNoise = 500

// roundingFloor is about the least that a bank misses its curve's values by.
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

// noise estimates, in the style's units, the rounding of the row that gathers a step. Curves count theirs in their own errors.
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

// kinkNoise is ample for how far rounding moves the kinks at which either branch will do.
func (p *planner) kinkNoise() (margin float64) {
	for _, step := range p.program.Steps {
		if step.Kind == program.Max && step.Exact && p.options.gradients() == circuit.EitherBranch {
			for _, arg := range step.Args {
				margin = max(margin, 0x1p11*p.style.Noise()*p.program.Graph.Node(p.program.Steps[arg].Node).Range.Mag())
			}
		}
	}
	return margin
}
