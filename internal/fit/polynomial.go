package fit

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// productCost is about how many weights a product takes. A coefficient takes one.
const productCost = 60

// budget limits the size of one output's polynomial.
type budget struct{ cost, terms int }

// The costs that keep a network to about 50,000 weights, as a default, and within reach of the compiler.
const modestCost, highestCost = 18_000, 150_000

// maxTextTerms keeps all outputs together within the limit for a problem file.
const maxTextTerms = 28_000

func newBudget(cost, outputs int) budget { return budget{cost, maxTextTerms / outputs} }

func (b budget) covers(spent budget) bool { return spent.cost <= b.cost && spent.terms <= b.terms }

// polynomial is a train whose entries are each cut to a length of their own. It is the model that is compiled.
type polynomial struct {
	scale
	order  []int
	curves [][][]curve // by core, row and column
	cost   int
	digits int // that matter in a coefficient
}

// curve is a Chebyshev series on the unit interval. It is empty where it is zero.
type curve []float64

// entry is a curve before it is cut, with the squared error of cutting it at each length.
type entry struct {
	curve *curve
	tails []float64
}

// cut returns the cheapest polynomial within about the tolerance of the train, in the mean square.
// If that would cost more than the budget, it returns the nearest that does not.
func (t *train) cut(s scale, tolerance float64, limit budget) *polynomial {
	p := &polynomial{scale: s, order: t.order, digits: min(17, 4+int(max(2, -math.Log10(tolerance))))}
	var all []entry
	for _, c := range t.cores {
		curves := c.curves()
		for row := range curves {
			for column := range curves[row] {
				all = append(all, newEntry(&curves[row][column], c.weights[row]))
			}
		}
		p.curves = append(p.curves, curves)
	}
	// Each entry trades error for cost at one price, which is found by bisection of its logarithm.
	low, high := -80.0, 10.0
	for range 30 {
		middle := (low + high) / 2
		if loss, spent := totals(all, math.Exp(middle)); loss <= tolerance*tolerance || !limit.covers(spent) {
			low = middle
		} else {
			high = middle
		}
	}
	if _, spent := totals(all, math.Exp(low)); !limit.covers(spent) {
		low = high
	}
	for _, e := range all {
		*e.curve = (*e.curve)[:e.length(math.Exp(low))]
		p.cost += costOf(len(*e.curve))
	}
	return p
}

func (c core) curves() [][]curve {
	curves := make([][]curve, height(c.numbers))
	for row := range curves {
		series := times(c.functions, reshape(c.numbers.RawRowView(row), width(c.functions)))
		for column := range width(series) {
			curves[row] = append(curves[row], mat.Col(nil, column, series))
		}
	}
	return curves
}

func newEntry(c *curve, weight float64) entry {
	tails := make([]float64, len(*c)+1)
	for k := len(*c) - 1; k >= 0; k-- {
		tails[k] = tails[k+1] + weight*weight*(*c)[k]*(*c)[k]
	}
	return entry{c, tails}
}

func costOf(length int) int {
	if length > 1 {
		return length + productCost
	}
	return length
}

// length is the best one, where a unit of cost is worth so much squared error.
func (e entry) length(price float64) int {
	best, least := 0, e.tails[0]
	for length, tail := range e.tails {
		charge := price * float64(costOf(length))
		if charge > least {
			break
		}
		if tail+charge < least {
			best, least = length, tail+charge
		}
	}
	return best
}

func totals(all []entry, price float64) (loss float64, spent budget) {
	for _, e := range all {
		length := e.length(price)
		loss += e.tails[length]
		spent.cost += costOf(length)
		spent.terms += length + min(length, 2) // with its factor and its name
	}
	return loss, spent
}

// at evaluates the polynomial at a point of the unit box, in the output's own units.
func (p *polynomial) at(x []float64) float64 {
	var basis [maxTerms]float64
	vector := []float64{1}
	for k, curves := range p.curves {
		chebyshevAt(basis[:], x[p.order[k]])
		next := make([]float64, len(curves[0]))
		for row, v := range vector {
			for column, c := range curves[row] {
				if len(c) > 0 {
					next[column] += v * floats.Dot(c, basis[:len(c)])
				}
			}
		}
		vector = next
	}
	return p.mean + p.deviation*vector[0]
}
