package measure

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
)

// A rule is Gauss–Legendre quadrature on [0, 1].
type rule struct{ nodes, weights []float64 }

func newRule(n int) rule {
	r := rule{make([]float64, n), make([]float64, n)}
	quad.Legendre{}.FixedLocations(r.nodes, r.weights, 0, 1)
	return r
}

const (
	cellNodes  = 10
	cellPoints = cellNodes + 2
)

var (
	cellRule = sync.OnceValue(func() rule { return newRule(cellNodes) })
	// barycentric holds the weights of the polynomial through the nodes of cellRule.
	barycentric = sync.OnceValue(func() (weights [cellNodes]float64) {
		for i, t := range cellRule().nodes {
			weights[i] = float64(1-i%2*2) * math.Sqrt(t*(1-t)*cellRule().weights[i])
		}
		return weights
	})
)

// A cell is an interval, with an integral over it or the largest value on it.
type cell struct {
	lo, hi float64
	estimate
}

func cellsBetween(cuts []float64) []cell {
	cells := make([]cell, len(cuts)-1)
	for i := range cells {
		cells[i] = cell{lo: cuts[i], hi: cuts[i+1]}
	}
	return cells
}

func (c cell) halves() []cell {
	middle := c.lo + (c.hi-c.lo)/2
	return []cell{{lo: c.lo, hi: middle}, {lo: middle, hi: c.hi}}
}

// A lineIntegral is adaptive quadrature in one variable.
type lineIntegral struct {
	*measurement
	integrand batch
	grain     float64
	goal      goal
	budget    int // of points
	chunk     int // cells that a core takes at once
}

// over halves the worst cells until the goal is met, the budget is spent, or only noise is left.
func (l lineIntegral) over(cells []cell) estimate {
	const patience, small = 3, 1e-8 // rounds without halving an error that is small enough to be noise
	fresh, spent, mark := cells, 0, math.Inf(1)
	for idle := 0; ; idle++ {
		l.inChunks(len(fresh), l.chunk, func(from, to int) { l.judge(fresh[from:to]) })
		spent += len(fresh) * cellPoints
		total := sumOf(cells)
		if total.err < mark/2 {
			mark, idle = total.err, 0
		}
		if total.err <= l.goal(total.value) || idle > patience && total.err < small*total.value || l.ctx.Err() != nil {
			return total
		}
		var halves []cell
		threshold := total.err / float64(2*len(cells))
		cells = slices.DeleteFunc(cells, func(c cell) bool {
			split := c.err > threshold && c.hi-c.lo > 8*l.grain && spent+len(halves)*cellPoints < l.budget
			if split {
				halves = append(halves, c.halves()...)
			}
			return split
		})
		if len(halves) == 0 {
			return total
		}
		cells = append(cells, halves...)
		fresh = cells[len(cells)-len(halves):]
	}
}

// sumOf adds pairwise, which keeps the rounding of a million cells small.
func sumOf(cells []cell) (total estimate) {
	if len(cells) > 16 {
		return sumOf(cells[:len(cells)/2]).plus(sumOf(cells[len(cells)/2:]))
	}
	for _, c := range cells {
		total = total.plus(c.estimate)
	}
	return total
}

// judge integrates each cell. The error is judged by how far the polynomial through the nodes misses the
// integrand just inside both ends: a second rule would overlook a kink between the outermost node and the end.
func (l lineIntegral) judge(cells []cell) {
	r := cellRule()
	x := make([]float64, 0, len(cells)*cellPoints)
	for _, c := range cells {
		for _, t := range r.nodes {
			x = append(x, c.lo+t*(c.hi-c.lo))
		}
		inset := min(l.grain, (c.hi-c.lo)/128)
		x = append(x, c.lo+inset, c.hi-inset)
	}
	g := make([]float64, len(x))
	l.integrand(x, g)
	for i := range cells {
		c, x, g := &cells[i], x[i*cellPoints:][:cellPoints], g[i*cellPoints:][:cellPoints]
		width, miss := c.hi-c.lo, 0.0
		for k := cellNodes; k < cellPoints; k++ {
			miss += math.Abs(g[k] - interpolate(g[:cellNodes], (x[k]-c.lo)/width))
		}
		c.estimate = estimate{floats.Dot(r.weights, g[:cellNodes]), miss / 2}.times(width)
	}
}

func interpolate(values []float64, t float64) float64 {
	nodes, sum, norm := cellRule().nodes, 0.0, 0.0
	for i, weight := range barycentric() {
		weight /= t - nodes[i]
		sum, norm = sum+weight*values[i], norm+weight
	}
	return sum / norm
}
