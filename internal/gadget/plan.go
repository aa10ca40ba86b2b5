// Package gadget designs small banks for the curves of one argument. It works
// on samples in plain floating point: the prover has the last word.
package gadget

import (
	"context"
	"fmt"
	"math"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/program"
)

// Errors holds an error, or a tolerance, in value and in slope. A slope tolerance of +Inf asks for values only.
type Errors struct{ Value, Slope float64 }

// Times scales both.
func (e Errors) Times(factor float64) Errors { return Errors{e.Value * factor, e.Slope * factor} }

func (e Errors) valuesOnly() bool { return e.Slope > math.MaxFloat64 }

// share is the larger of the two errors, each as a share of its tolerance; +Inf if it is NaN.
func (e Errors) share(tolerance Errors) float64 {
	value, slope := math.Abs(e.Value)/tolerance.Value, 0.0
	if !tolerance.valuesOnly() {
		slope = math.Abs(e.Slope) / tolerance.Slope
	}
	switch {
	case value >= slope:
		return value
	case value < slope:
		return slope
	}
	return math.Inf(1)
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
	lowDegree = 8
	maxDegree = 128
)

// maxMirrors keeps the proof, which visits every half period, to seconds. It allows about 20,000 periods.
const maxMirrors = 17

// Heuristics that save trying what cannot win.
const (
	fewParabolas        = 20
	leastQuarticWeights = 130
	leastQuarticRelus   = 12
)

// Plan designs banks for curves of one argument, which lies in reach.
func Plan(ctx context.Context, p *program.Program, reach interval.Interval, targets []Target, style *Style) ([]*Design, error) {
	curves := make([]*curve, len(targets))
	for k, target := range targets {
		curves[k] = newCurve(p, reach, target, style)
	}
	if len(curves) > 1 {
		return designTogether(ctx, curves)
	}
	design, err := designAlone(curves[0], style.limit())
	if err != nil {
		return nil, err
	}
	return []*Design{design}, nil
}

// contest keeps the cheapest design offered.
type contest struct {
	best  *Design
	limit int // only designs that cost less are of use
}

func (c *contest) offer(d *draft) {
	if design := d.finish(c.limit); design != nil {
		c.best, c.limit = design, design.Cost
	}
}

func designAlone(whole *curve, limit int) (*Design, error) {
	folded := whole.mirrored()
	if len(folded.mirrors) > maxMirrors || !folded.findLandmarks() {
		return nil, &Unreachable{Step: whole.Step, TooIntricate: true}
	}
	design := cheapest(whole, folded, limit)
	// A mirror rounds the argument, and hides its zones.
	if design == nil && whole.style.Steady && len(folded.mirrors) == 1 && whole.findLandmarks() {
		design = cheapest(whole, whole, limit)
	}
	if design == nil {
		return nil, &Unreachable{Step: whole.Step}
	}
	return design, nil
}

func cheapest(whole, folded *curve, limit int) *Design {
	c := contest{limit: limit}
	plain := folded
	if len(folded.mirrors) == 1 && whole.findLandmarks() {
		plain = whole // a polynomial gets a lone mirror for free, as its first fold
	}
	c.polynomials(plain, plain.wholeSpan(), lowDegree)
	if c.best != nil && len(c.best.Bank.Nodes) <= 1 && whole.style.SquareLayers != 1 {
		return c.best
	}
	even, isEven := folded.evenVariable()
	if isEven {
		c.polynomials(folded, even, lowDegree)
	}
	// A few parabolas are quickly tried, and if they will do, quartics have too many squares to win.
	c.splines(folded, 2, fewParabolas)
	if c.limit > whole.style.Cost(leastQuarticWeights, leastQuarticRelus) {
		c.splines(folded, 4, maxPieces)
		c.splines(folded, 2, maxPieces)
	}
	c.splines(folded, 1, maxWeights/4)
	// Each degree costs at least a short square, so the cost to beat limits the degree.
	if degree := min(maxDegree, c.limit/whole.style.Cost(minWeightsPerDegree, minRelusPerDegree)); degree > lowDegree && whole.style.Nesting > 3 {
		c.polynomials(plain, plain.wholeSpan(), degree)
		if isEven {
			c.polynomials(folded, even, degree)
		}
	}
	return c.best
}
