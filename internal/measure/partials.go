package measure

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/series"
	"github.com/sobolev/sobolev/relu"
)

// The limits on the derivatives of a formula.
const (
	MaxOrder    = series.MaxOrder - 1 // judging smoothness takes one more
	MaxPartials = 2000                // of all orders together
)

// countPartials counts the multi-indices in d variables up to an order, or returns more than MaxPartials.
func countPartials(d, order int) int {
	if order < 0 {
		return 0
	}
	count := 1
	for k := 1; k <= order && count <= MaxPartials; k++ {
		count = count * (d + k) / k
	}
	return count
}

// partials gets mixed derivatives from Taylor series along lines. If cₖ(β) is coefficient k along β,
// then D^α f = Σ_{β≤α} (−1)^|α−β|·C(α,β)·c_|α|(β).
type partials struct {
	count      int
	directions []direction
}

type direction struct {
	step []float64
	uses []use
}

// use adds weight·(coefficient order) to one partial derivative.
type use struct {
	partial, order int
	weight         float64
}

// eachIndex visits the multi-indices up to limit whose sum is at most total. The slice is reused.
func eachIndex(limit []int, total int, visit func(index []int, sum int)) {
	index := make([]int, len(limit))
	var extend func(from, sum int)
	extend = func(from, sum int) {
		visit(index, sum)
		for i := from; i < len(limit) && sum < total; i++ {
			if index[i] < limit[i] {
				index[i]++
				extend(i, sum+1)
				index[i]--
			}
		}
	}
	extend(0, 0)
}

func newPartials(box []relu.Range, lowest, highest int) *partials {
	p := &partials{}
	known := map[string]int{}
	// Steps are in proportion to the box, so that no input's derivatives drown another's.
	directionOf := func(beta []int) int {
		key := fmt.Sprint(beta)
		if _, ok := known[key]; !ok {
			known[key] = len(p.directions)
			step := make([]float64, len(box))
			for i, side := range box {
				step[i] = float64(beta[i]) * (side.Hi - side.Lo)
			}
			p.directions = append(p.directions, direction{step: step})
		}
		return known[key]
	}
	eachIndex(slices.Repeat([]int{highest}, len(box)), highest, func(alpha []int, order int) {
		if order < lowest {
			return
		}
		unit := 1.0
		for i, side := range box {
			unit *= math.Pow(side.Hi-side.Lo, float64(alpha[i]))
		}
		for at, exact := range polarize(alpha, order, directionOf) {
			weight, _ := exact.Float64()
			p.directions[at].uses = append(p.directions[at].uses, use{p.count, order, weight / unit})
		}
		p.count++
	})
	return p
}

// polarize returns the weight of each direction in D^α. Parallel directions merge, in integers, as their weights cancel.
func polarize(alpha []int, order int, directionOf func(beta []int) int) map[int]*big.Int {
	weights := map[int]*big.Int{}
	eachIndex(alpha, order, func(beta []int, sum int) {
		if sum == 0 && order > 0 {
			return
		}
		weight, common := big.NewInt(int64(1-(order-sum)%2*2)), new(big.Int)
		for i, b := range beta {
			weight.Mul(weight, new(big.Int).Binomial(int64(alpha[i]), int64(b)))
			common.GCD(nil, nil, common, big.NewInt(int64(b)))
		}
		reduced := make([]int, len(beta))
		reduced[0] = 1 // any direction gives the value
		if sum > 0 {
			for i, b := range beta {
				reduced[i] = b / int(common.Int64())
			}
			weight.Mul(weight, common.Exp(common, big.NewInt(int64(order)), nil))
		}
		at := directionOf(reduced)
		if earlier := weights[at]; earlier != nil {
			weight.Add(weight, earlier)
		}
		weights[at] = weight
	})
	return weights
}

// expander holds the space to expand a tape along a line.
type expander struct{ in, out []series.Series }

func newExpander(inputs, outputs, order int) *expander {
	all := make([]series.Series, inputs+outputs)
	for i := range all {
		all[i] = make(series.Series, order+1)
	}
	return &expander{all[:inputs], all[inputs:]}
}

// along returns each output's series at x + t·step. The result is valid until the next call.
func (e *expander) along(tape *formula.Tape, x, step []float64) []series.Series {
	for i, s := range e.in {
		s[0], s[1] = interval.Point(x[i]), interval.Point(step[i])
	}
	tape.Series(e.in, e.out)
	return e.out
}

// subtract takes the derivatives at x from terms, output by output.
func (p *partials) subtract(e *expander, tape *formula.Tape, x, terms []float64) {
	for _, dir := range p.directions {
		for output, s := range e.along(tape, x, dir.step) {
			for _, u := range dir.uses {
				coefficient := math.NaN()
				if s[u.order].IsFinite() {
					coefficient = s[u.order].Mid()
				}
				terms[output*p.count+u.partial] -= u.weight * coefficient
			}
		}
	}
}
