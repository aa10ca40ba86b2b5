package compile

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/gadget"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/parallel"
	"github.com/sobolev/sobolev/internal/program"
)

// draft is one design of all gadgets.
type draft struct {
	style  *gadget.Style
	steps  []circuit.Step
	banks  []circuit.Bank
	claims []gadget.Errors // by step, as the model counts them
	bits   map[int]*[2]int // by Product step
	cost   int             // of the banks
	unmet  []int           // Curve steps for which no gadget was found
}

func (p *planner) draft(ctx context.Context, shares []gadget.Errors) (*draft, error) {
	reaches := p.reaches(shares)
	d := &draft{style: &p.style, steps: make([]circuit.Step, len(reaches)), claims: make([]gadget.Errors, len(reaches)), bits: map[int]*[2]int{}}
	for s, reach := range reaches {
		d.steps[s].Reach, p.market.radii[s] = reach, circuit.FrameOf(reach).Radius
		if !p.market.gradients {
			shares[s].Slope = math.Inf(1)
		}
		if !reach.IsFinite() {
			return nil, p.roundingRefusal(s)
		}
	}
	for s, step := range p.program.Steps {
		if step.Kind != program.Product {
			continue
		}
		if !d.draftProduct(s, shares[s]) {
			return nil, p.roundingRefusal(s)
		}
		p.regrow(s, 2*p.style.Growth(d.bits[s][0], !p.market.gradients), d.claims[s], shares[s])
	}
	return d, p.draftBanks(ctx, d, reaches, shares)
}

func (d *draft) setBits(s int, bits [2]int) {
	first, second := d.style.SquareErrors(bits[0]), d.style.SquareErrors(bits[1])
	d.bits[s], d.claims[s] = &bits, gadget.Errors{Value: first.Value + second.Value, Slope: first.Slope + second.Slope}
}

func (d *draft) draftProduct(s int, share gadget.Errors) bool {
	needed := math.Ceil(d.style.BitsFor(share.Times(0.5)))
	if !(needed <= float64(d.style.MaxBits())) {
		return false
	}
	bits := int(max(needed, 1))
	if d.setBits(s, [2]int{bits, bits - 1}); bits == 1 || d.claims[s].Value > share.Value || d.claims[s].Slope > share.Slope {
		d.setBits(s, [2]int{bits, bits})
	}
	return true
}

func (p *planner) draftBanks(ctx context.Context, d *draft, reaches []interval.Interval, shares []gadget.Errors) error {
	var arguments []int
	targets := map[int][]gadget.Target{}
	caution := func(s int) float64 { return math.Pow(missCaution, float64(len(p.misses[s]))) }
	for s, step := range p.program.Steps {
		if step.Kind != program.Curve {
			continue
		}
		arg := step.Args[0]
		if targets[arg] == nil {
			arguments = append(arguments, arg)
		}
		targets[arg] = append(targets[arg], gadget.Target{Step: s, Tolerance: shares[s].Times(1 / caution(s)), Zones: p.zones[s], Misses: p.misses[s]})
	}
	designs := make([][]*gadget.Design, len(arguments))
	misses := make([]*gadget.Unreachable, len(arguments))
	if err := parallel.Each(ctx, len(arguments), func(k int) (err error) {
		designs[k], err = gadget.Plan(ctx, p.program, reaches[arguments[k]], targets[arguments[k]], &p.style)
		if !errors.As(err, &misses[k]) {
			return err
		}
		if misses[k].TooIntricate {
			return p.intricacyRefusal(misses[k].Step)
		}
		return nil
	}); err != nil {
		return err
	}
	for k, miss := range misses {
		if miss == nil {
			continue
		}
		// A bank's design stops at its first miss. In a crowd, those that have less room above rounding would miss too.
		d.unmet = append(d.unmet, miss.Step)
		room := func(s int) float64 { return shares[s].Value / p.roundingFloor(s) }
		for _, other := range targets[arguments[k]] {
			if len(targets[arguments[k]]) >= gadget.Crowd && other.Step != miss.Step && room(other.Step) < 4*room(miss.Step) {
				d.unmet = append(d.unmet, other.Step)
			}
		}
	}
	for _, design := range slices.Concat(designs...) {
		for k := range design.Bank.Curves {
			curve := &design.Bank.Curves[k]
			s := curve.Step
			seen := gadget.Errors{Value: curve.Value, Slope: curve.Slope}.Times(caution(s))
			p.regrow(s, design.Growth/float64(len(design.Bank.Curves)), seen, shares[s])
			curve.Value, curve.Slope = max(samplingSlack*seen.Value, leastClaim*shares[s].Value), 0
			if p.market.gradients {
				curve.Slope = max(samplingSlack*seen.Slope, leastClaim*shares[s].Slope)
			}
			d.claims[s] = gadget.Errors{Value: curve.Value, Slope: curve.Slope}
		}
		d.banks, d.cost = append(d.banks, design.Bank), d.cost+design.Cost
	}
	return nil
}

// regrow sets a gadget's growth, and moves it towards whichever of its two tolerances it used more of.
func (p *planner) regrow(s int, growth float64, used, share gadget.Errors) {
	g := &p.market.growth[s]
	growth = max(growth, 1)
	if !p.market.gradients {
		g.Value = growth
		return
	}
	lean := (used.Value/share.Value + 0.05) / (used.Slope/share.Slope + 0.05)
	odds := min(max(g.Value/g.Slope*lean, 0.005), 50)
	*g = gadget.Errors{Value: odds, Slope: 1}.Times(growth / (1 + odds))
}
