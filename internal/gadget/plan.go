// Package gadget designs small banks for the curves of one argument. It works
// on samples in plain floating point: the prover has the last word.
package gadget

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/program"
)

// Errors holds an error, or a tolerance, in value and in slope. A slope tolerance of +Inf asks for values only.
type Errors struct{ Value, Slope float64 }

// Times scales both.
func (e Errors) Times(factor float64) Errors { return Errors{e.Value * factor, e.Slope * factor} }

func (e Errors) valuesOnly() bool { return math.IsInf(e.Slope, 1) }

// share is the larger of the two errors, each as a share of its tolerance; +Inf if it is NaN.
func (e Errors) share(tolerance Errors) float64 {
	share := math.Abs(e.Value) / tolerance.Value
	if !tolerance.valuesOnly() {
		share = max(share, math.Abs(e.Slope)/tolerance.Slope)
	}
	if math.IsNaN(share) {
		return math.Inf(1)
	}
	return share
}

// Target asks for one Curve step.
type Target struct {
	Step      int
	Tolerance Errors
	Zones     circuit.Zones // loosen the tolerance in places
	// Misses are arguments at which an earlier design failed its proof. They are
	// sampled closely, and from the second on no symmetry is assumed.
	Misses []float64
}

// Design is a bank, in which each curve's Value and Slope are the errors seen on samples.
type Design struct {
	Bank circuit.Bank
	Cost int // by the style's measure
	// Growth is about how much more it costs to divide the errors by e.
	Growth float64
}

// Unreachable tells that no gadget meets a curve's tolerance.
type Unreachable struct {
	Step int
	// TooIntricate is set where the curve has too many features; otherwise rounding is in the way.
	TooIntricate bool
}

func (u *Unreachable) Error() string {
	return fmt.Sprintf("no gadget meets the tolerance of step %d", u.Step)
}

// Degrees of polynomials. Low ones are cheap to try, so they go first and set the cost to beat.
const (
	lowDegree       = 8
	maxSharedDegree = 40
	maxDegree       = 128
	maxSharings     = 6
)

// Plan designs banks for curves of one argument, which lies in reach.
func Plan(ctx context.Context, p *program.Program, reach interval.Interval, targets []Target, style *Style) ([]*Design, error) {
	curves := make([]*curve, len(targets))
	alone := make([]*Design, len(targets))
	for k, target := range targets {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		curves[k] = newCurve(p, reach, target, style)
		var err error
		if alone[k], err = designAlone(curves[k]); err != nil {
			return nil, err
		}
	}
	if len(targets) == 1 {
		return alone, nil
	}
	return share(curves, alone), nil
}

// contest keeps the cheapest design offered.
type contest struct {
	best  *Design
	limit int // only designs that cost less are of use
}

func (c *contest) offer(d *draft) {
	if d == nil {
		return
	}
	if design := d.finish(c.limit); design != nil {
		c.best, c.limit = design, design.Cost
	}
}

func designAlone(whole *curve) (*Design, error) {
	c := contest{limit: cmp.Or(whole.style.Budget, whole.style.Cost(maxWeights, maxWeights))}
	folded := whole.mirrored()
	if !folded.findLandmarks() {
		return nil, &Unreachable{Step: whole.Step, TooIntricate: true}
	}
	plain := folded
	if len(folded.mirrors) == 1 && whole.findLandmarks() {
		plain = whole // a polynomial gets a lone mirror for free, as its first fold
	}
	c.polynomials(plain, plain.wholeSpan(), lowDegree)
	if c.best != nil && len(c.best.Bank.Nodes) <= 1 && whole.style.SquareLayers != 1 {
		return c.best, nil
	}
	even, isEven := folded.evenVariable()
	if isEven {
		c.polynomials(folded, even, lowDegree)
	}
	for _, degree := range []int{4, 2, 1} {
		if degree/2 <= whole.style.Nesting {
			c.splines(folded, degree)
		}
	}
	// Each degree costs at least a short square, so the cost to beat limits the degree.
	if degree := min(maxDegree, c.limit/whole.style.Cost(minWeightsPerDegree, minRelusPerDegree)); degree > lowDegree && whole.style.Nesting > 3 {
		c.polynomials(plain, plain.wholeSpan(), degree)
		if isEven {
			c.polynomials(folded, even, degree)
		}
	}
	if c.best == nil {
		return nil, &Unreachable{Step: whole.Step}
	}
	return c.best, nil
}

// share lets the curves of lowest degree use one polynomial basis, where that is cheaper than their own banks.
func share(curves []*curve, alone []*Design) []*Design {
	type member struct {
		index int
		coefs []float64
	}
	var members []member
	for k, c := range curves {
		for _, degree := range []int{lowDegree, maxSharedDegree} {
			if fits := c.fitPolynomials(c.wholeSpan(), degree); len(fits) > 0 && c.findLandmarks() {
				members = append(members, member{k, fits[len(fits)-1]})
				break
			}
		}
	}
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(len(a.coefs), len(b.coefs)) })

	var best *Design
	var bestCount, bestSaving, tried int
	for count := len(members); count >= 2 && tried < maxSharings; count-- {
		if count < len(members) && len(members[count].coefs) == len(members[count-1].coefs) {
			continue
		}
		tried++
		var group []*curve
		var coefs [][]float64
		apart := 0
		for _, m := range members[:count] {
			group, coefs, apart = append(group, curves[m.index]), append(coefs, m.coefs), apart+alone[m.index].Cost
		}
		if design := draftPolynomials(group, group[0].wholeSpan(), coefs).finish(apart - bestSaving); design != nil {
			best, bestCount, bestSaving = design, count, apart-design.Cost
		}
	}
	if best == nil {
		return alone
	}
	for _, m := range members[:bestCount] {
		alone[m.index] = nil
	}
	return append(slices.DeleteFunc(alone, func(d *Design) bool { return d == nil }), best)
}
