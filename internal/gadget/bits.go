package gadget

import (
	"cmp"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
)

// bitPlan predicts, on the samples, what the prover will find for a choice of bits.
type bitPlan struct {
	*draft
	rows []bitRow
	// greed is each square's largest effect on any row, in tolerances, for unit errors.
	greed       []Errors
	noises      []lineNoise // of each node's line, and then of each result
	resultNoise []Errors    // scratch, by curve
	own         []Errors    // scratch, by node: its own errors
	drift       []float64   // scratch, by node: the error in its line's slope
	slopeNoise  []float64   // scratch, by node
	weights     []Errors    // scratch, by sample: one over its tolerance
	passed      []float64   // scratch, by sample
	tightest    int         // the row that failed last, and is tried first
}

// finish gives each square as few bits as it can, or returns nil if the draft cannot cost less than limit.
func (d *draft) finish(limit int) *Design {
	if d == nil {
		return nil
	}
	if knots := len(d.ends) - 2; d.style().Cost(2*knots+4*len(d.nodes), knots) >= limit || d.nesting() > d.style().Nesting {
		return nil
	}
	p := d.newBitPlan()
	if p == nil {
		return nil
	}
	// Equal shares of the tolerance are nearly best, since every bit costs the same.
	lean, ample := 0.0, math.Log2(float64(len(d.nodes)+1))+6
	if least := d.design(p.bitsAt(lean - 1)); least == nil || least.Cost >= limit || !p.feasible(p.bitsAt(ample)) {
		return nil
	}
	for range 7 {
		if mid := (lean + ample) / 2; p.feasible(p.bitsAt(mid)) {
			ample = mid
		} else {
			lean = mid
		}
	}
	bits := p.bitsAt(ample)
	if len(p.rows)*len(bits)*len(bits) < trimBudget {
		p.trim(bits)
	}
	design := d.design(bits)
	if design == nil || design.Cost >= limit {
		return nil
	}
	p.predict(bits)
	for r := range p.rows {
		e, curve := p.errors(&p.rows[r]), &design.Bank.Curves[p.rows[r].curve]
		factors := d.curves[p.rows[r].curve].factorsOn(interval.Point(d.samples[p.rows[r].sample].t))
		curve.Value, curve.Slope = max(curve.Value, e.Value/factors.Value), max(curve.Slope, e.Slope/factors.Slope)
	}
	return design
}

// bitsAt gives each square the share 2^−rigour of the tolerance, and enough bits to keep later lines in range.
func (p *bitPlan) bitsAt(rigour float64) []int {
	bits := make([]int, len(p.nodes))
	reach := make([]float64, len(p.nodes)) // the largest effect of a node's value error on a later line, in that line's room
	for n := len(p.nodes) - 1; n >= 0; n-- {
		node := &p.nodes[n]
		gain := reach[n]
		if node.squared {
			share := Errors{1 / max(p.greed[n].Value, reach[n]), 1 / p.greed[n].Slope}.Times(math.Exp2(-rigour))
			bits[n] = int(min(max(math.Ceil(p.style().BitsFor(share)), 1), float64(p.style().MaxBits())))
			gain *= 2
		}
		for _, use := range node.line.uses {
			reach[use.Node] = max(reach[use.Node], math.Abs(use.Weight)*max(gain, 1/node.room))
		}
	}
	return bits
}

// predict follows the prover's rough recurrence through the nodes, and reports whether all lines stay in range.
func (p *bitPlan) predict(bits []int) bool {
	type rough struct{ value, slope, steepness float64 }
	signals := make([]rough, len(p.nodes))
	gather := func(l line, n lineNoise) (in rough, noise Errors) {
		terms := 0
		for _, use := range l.uses {
			weight, used := math.Abs(use.Weight), signals[use.Node]
			in = rough{in.value + weight*used.value, in.slope + weight*used.slope, in.steepness + weight*used.steepness}
			terms += bits[use.Node] + 1
		}
		noise = n.errors(terms, in.steepness, p.style())
		return rough{in.value + noise.Value, in.slope, in.steepness + n.steepest}, noise
	}
	inRange := true
	for n, node := range p.nodes {
		in, noise := gather(node.line, p.noises[n])
		inRange = inRange && in.value <= node.room
		signals[n], p.own[n], p.slopeNoise[n] = in, Errors{Value: noise.Value}, noise.Slope
		if node.squared {
			e := p.style().SquareErrors(bits[n])
			p.own[n], p.drift[n], p.slopeNoise[n] = Errors{e.Value + in.value*in.value + 2*noise.Value, e.Slope + 2*in.value}, in.slope, 2*noise.Slope
			signals[n] = rough{2*in.value + e.Value, 2*in.slope + p.own[n].Slope*in.steepness, (2 + e.Slope) * in.steepness}
		}
	}
	for k, result := range p.results {
		_, p.resultNoise[k] = gather(result, p.noises[len(p.nodes)+k])
	}
	return inRange
}

func (p *bitPlan) errors(row *bitRow) Errors {
	e := Errors{row.exact.Value + p.resultNoise[row.curve].Value, row.exact.Slope + p.resultNoise[row.curve].Slope}
	for n := range p.nodes {
		adjoint := math.Abs(row.adjoints[n*row.stride])
		e.Value += adjoint * p.own[n].Value
		e.Slope += adjoint * (p.own[n].Slope*(math.Abs(p.nodes[n].line.slopes[row.sample])+p.drift[n]) + p.slopeNoise[n])
	}
	return e
}

func (p *bitPlan) feasible(bits []int) bool {
	if !p.predict(bits) {
		return false
	}
	for k := range p.rows {
		r := (p.tightest + k) % len(p.rows)
		if p.errors(&p.rows[r]).share(p.rows[r].tolerance) > 1 {
			p.tightest = r
			return false
		}
	}
	return true
}

// trimBudget bounds the work of trim.
const trimBudget = 30_000_000

// trim takes off the bits that rounding up left spare, the least missed first.
func (p *bitPlan) trim(bits []int) {
	effect := func(n int) float64 {
		e := p.style().SquareErrors(bits[n])
		return 3*e.Value*p.greed[n].Value + e.Slope*p.greed[n].Slope
	}
	var open []int
	for n := range bits {
		open = append(open, n)
	}
	for len(open) > 0 {
		n := slices.MinFunc(open, func(a, b int) int { return cmp.Compare(effect(a), effect(b)) })
		if bits[n]--; bits[n] < 1 || !p.feasible(bits) {
			bits[n]++
			open = slices.DeleteFunc(open, func(other int) bool { return other == n })
		}
	}
}
