package gadget

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/sobolev/sobolev/internal/interval"
)

// bitRow is one curve at one sample.
type bitRow struct {
	curve, sample int
	tolerance     Errors
	exact         Errors    // with true squares
	adjoints      []float64 // that of a node is at stride times its number
	stride        int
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
