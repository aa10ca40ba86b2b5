package gadget

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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

// bitRow is one curve at one sample.
type bitRow struct {
	curve, sample int
	tolerance     Errors
	exact         Errors    // with true squares
	adjoints      []float64 // by node, so far apart:
	stride        int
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

func (d *draft) newBitPlan() *bitPlan {
	nodes := len(d.nodes)
	p := &bitPlan{draft: d, greed: make([]Errors, nodes), resultNoise: make([]Errors, len(d.curves)), own: make([]Errors, nodes), drift: make([]float64, nodes), slopeNoise: make([]float64, nodes)}
	p.weights, p.passed = make([]Errors, len(d.samples)), make([]float64, len(d.samples))
	for _, node := range d.nodes {
		p.noises = append(p.noises, d.lineNoise(node.line))
	}
	for _, result := range d.results {
		p.noises = append(p.noises, d.lineNoise(result))
	}
	// With many curves of high degree the rows would fill the memory, so one pass only
	// learns the squares' effects, and a second keeps each curve's worst rows.
	crowded := len(d.curves)*len(d.samples)*nodes > maxAdjoints
	var adjoints []float64
	for k := range d.curves {
		if k == 0 || !crowded {
			adjoints = make([]float64, len(d.samples)*(nodes+1))
		}
		rows := p.rowsOf(k, adjoints)
		switch {
		case rows == nil:
			return nil
		case crowded:
		case k == 0:
			p.rows = rows
		default:
			p.rows = append(p.rows, rows...)
		}
	}
	if crowded {
		p.predict(p.bitsAt(math.Log2(float64(nodes))))
		for k := range d.curves {
			p.rows = append(p.rows, p.worst(p.rowsOf(k, adjoints))...)
		}
	}
	return p
}

const (
	maxAdjoints = 2_000_000
	worstRows   = 40 // of a crowded curve, by value and by slope
)

// rowsOf returns nil if the curve is out of tolerance even with true squares.
func (p *bitPlan) rowsOf(k int, adjoints []float64) []bitRow {
	c, rows := p.curves[k], make([]bitRow, len(p.samples))
	for s, want := range p.wanted[k] {
		row := &rows[s]
		row.curve, row.sample, row.tolerance, row.adjoints = k, s, c.toleranceOn(interval.Point(want.t)), adjoints[s:]
		if row.exact.Value = math.Abs(p.results[k].values[s] - want.value); !c.Tolerance.valuesOnly() {
			row.exact.Slope = math.Abs(p.results[k].slopes[s] - want.slope)
		}
		if row.exact.share(row.tolerance) > 1 {
			return nil
		}
		row.stride, p.weights[s] = len(rows), Errors{1 / row.tolerance.Value, 1 / row.tolerance.Slope}
	}
	p.differentiate(k, adjoints)
	return rows
}

// worst picks among the rows of one curve, and gives those their own adjoints.
func (p *bitPlan) worst(rows []bitRow) (worst []bitRow) {
	loads := make([]Errors, len(rows))
	for n := range p.nodes { // errors, for all rows at once
		own, slopes := p.own[n], p.nodes[n].line.slopes
		steady := own.Slope*p.drift[n] + p.slopeNoise[n]
		for s, adjoint := range rows[0].adjoints[n*len(rows):][:len(rows)] {
			loads[s].Value += math.Abs(adjoint) * own.Value
			loads[s].Slope += math.Abs(adjoint) * (own.Slope*math.Abs(slopes[s]) + steady)
		}
	}
	for _, part := range []Errors{{Value: 1}, {Slope: 1}} {
		order, shares := make([]int, len(rows)), make([]float64, len(rows))
		for s, row := range rows {
			shares[s] = -Errors{part.Value * (loads[s].Value + row.exact.Value), part.Slope * (loads[s].Slope + row.exact.Slope)}.share(row.tolerance)
		}
		floats.Argsort(shares, order)
		for _, s := range order[:min(len(rows), worstRows)] {
			row := rows[s]
			row.adjoints, row.stride = make([]float64, len(p.nodes)), 1
			for n := range p.nodes {
				row.adjoints[n] = rows[s].adjoints[n*len(rows)]
			}
			worst = append(worst, row)
		}
	}
	return worst
}

// differentiate sets a curve's derivatives with respect to each node, for all samples in a row.
func (p *bitPlan) differentiate(k int, adjoints []float64) {
	count := len(p.samples)
	of := func(node int) []float64 { return adjoints[node*count:][:count] }
	clear(adjoints)
	for _, use := range p.results[k].uses {
		floats.AddConst(use.Weight, of(use.Node))
	}
	for n := len(p.nodes) - 1; n >= 0; n-- {
		node, adjoint, passed := &p.nodes[n], of(n), p.passed[:count]
		if node.squared {
			greed, values, slopes := p.greed[n], node.line.values[:count], node.line.slopes[:count]
			for s, weight := range p.weights[:count] {
				size := math.Abs(adjoint[s])
				if effect := size * weight.Value; effect > greed.Value {
					greed.Value = effect
				}
				if effect := size * math.Abs(slopes[s]) * weight.Slope; effect > greed.Slope {
					greed.Slope = effect
				}
				passed[s] = 2 * values[s] * adjoint[s]
			}
			p.greed[n] = greed
		} else {
			passed = adjoint
		}
		for _, use := range node.line.uses {
			floats.AddScaled(of(use.Node), use.Weight, passed)
		}
	}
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
