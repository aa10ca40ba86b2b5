package compile

import (
	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/relu"
)

// adopt completes a draft that fits, and keeps it if it is the smallest so far.
func (p *planner) adopt(d *draft) error {
	p.trimProducts(d)
	cert := &circuit.Certificate{
		Setting: p.style.Setting, Choices: p.choices, Steps: d.steps, Banks: d.banks,
		Gradients: p.survey.sense, Power: integralPower(p.options.Norm), Units: p.goal.units(), Apart: p.style.Steady && p.market.gradients,
		KinkMargin: p.kinkMargin, Splits: p.survey.root.splits(nil),
	}
	for s, bits := range d.bits {
		cert.Steps[s].Product = new(circuit.Product)
		for k := range bits {
			fold, found := p.style.Fold(bits[k], 2)
			if !found {
				return circuit.ErrTooLarge
			}
			cert.Steps[s].Product[k], d.cost = fold.Square, d.cost+p.style.Cost(fold.Weights, fold.Relus)
		}
	}
	reading := chooseKept(p.program, cert, &p.style)
	if reading > relu.MaxWeights || (p.style.Budget > 0 && max(reading, d.cost) > 2*p.style.Budget) {
		return circuit.ErrTooLarge
	}
	made, err := expanded(p.program, p.style, cert)
	if err != nil {
		return err
	}
	if p.cert == nil || made.cost() < p.cost() {
		p.shaped = made
	}
	return nil
}

// trimBudget bounds the work, in the survey's units, of taking spare bits off products.
const trimBudget = 20_000_000

// trimProducts spends what the draft leaves of the tolerance.
func (p *planner) trimProducts(d *draft) {
	var open []int
	for s := range d.steps {
		if d.bits[s] != nil {
			open = append(open, s)
		}
	}
	trials := trimBudget / (len(p.market.sites) * (p.program.Derivatives + len(d.steps)))
	for ; len(open) > 0 && trials > 0; trials-- {
		s, before := open[0], *d.bits[open[0]]
		open = open[1:]
		d.setBits(s, [2]int{before[1], before[0] - 1})
		if before[0] > 1 && p.market.fits(d.claims) && p.withinReach(d) {
			open = append(open, s)
		} else {
			d.setBits(s, before)
		}
	}
}

func (p *planner) withinReach(d *draft) bool {
	for _, at := range p.market.sites {
		p.market.forward(at, d.claims)
		for s, value := range at.values {
			if !d.steps[s].Reach.Encloses(value.Widen(1.1 * p.market.values[s])) {
				return false
			}
		}
	}
	return true
}
