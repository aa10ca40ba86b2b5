package prove

import (
	"math"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/relu"
)

// arithmetic describes a floating-point format.
type arithmetic struct {
	roundoff  float64
	underflow float64 // covers all that a row loses to subnormal numbers, flushed or not
	ceiling   float64 // sums this large, however they are carried, do not overflow
	longest   int     // row for which the dense chain's carries stay positive
}

var (
	double = arithmetic{roundoff: 0x1p-53, underflow: 0x1p-990, ceiling: 0x1p1016, longest: relu.MaxWeights}
	single = arithmetic{roundoff: 0x1p-24, underflow: 0x1p-108, ceiling: 0x1p120, longest: 1 << 15}
)

// gamma bounds the relative error of n roundings in a row.
func (a arithmetic) gamma(n int) float64 {
	nu := float64(n) * a.roundoff // exact
	return interval.DivUp(nu, max(interval.AddDown(1, -nu), 0))
}

// rowSizes sums how large the terms of a row can be.
type rowSizes struct {
	terms int
	// all holds every sum of some of the terms, and early every sum of those that skip a layer.
	all, early interval.Interval
	skips      bool
	inexact    float64 // the products that round: those whose weight is no power of two
	shifted    float64 // the inputs that the dense chain may shift, which count nowhere else
}

func (s *rowSizes) add(weight float64, source interval.Interval, skips bool) {
	term := source.Scale(weight).Hull(interval.Interval{})
	if s.all = s.all.Add(term); skips {
		s.early, s.skips = s.early.Add(term), true
	}
	if fraction, _ := math.Frexp(weight); math.Abs(fraction) != 0.5 {
		s.inexact = add(s.inexact, term.Mag())
	}
}

// evaluation bounds the rounding of a row, as it is stored or as relu.Chain lays it out, by that type's contract.
//
// Each operation errs by a roundoff of its result. In any order, a sum on the way is one of some of
// the terms, and the last is the row's own value: at most top, or else negative and hidden by the ReLU.
func (a arithmetic) evaluation(s rowSizes, bias, top float64) float64 {
	b := math.Abs(bias)
	reach := s.all.Add(interval.Point(bias).Hull(interval.Interval{})).Mag()
	switch {
	case s.shifted > 0 && s.terms == 1:
		return mul(a.gamma(2), mul(5, add(s.shifted, b)))
	case s.shifted > 0:
		carry := carryOf(s.all.Add(interval.Point(bias).Hull(interval.Interval{})))
		return mul(a.gamma(s.terms+4), add(add(reach, carry), add(mul(8, s.shifted), b)))
	}
	sums, results := s.terms, s.inexact
	if bias == 0 {
		sums--
	}
	if s.terms == 1 {
		// The sign of w·v + b is in doubt only where |w·v| is near |b|, however large v may be.
		results = min(results, add(top, b))
	} else if s.skips && s.terms > 2 {
		// A partial sum's shift is one more term, and the bias is rounded once more to take it out.
		carry := carryOf(s.early)
		sums, reach, results = s.terms+1, add(reach, carry), add(results, add(b, carry))
	}
	if sums > 0 {
		results = add(results, add(mul(float64(sums-1), reach), min(reach, top)))
	}
	return mul(mul(a.roundoff, results), add(1, a.gamma(s.terms+4)))
}

// carryOf bounds the shift that keeps a partial sum in this range positive.
func carryOf(sum interval.Interval) float64 { return add(mul(1.01, -sum.Lo), mul(0.01, sum.Hi)) }
