// Package interval is interval arithmetic on float64 with outward rounding.
//
// Every operation obeys one rule: its result contains the exact result for
// every choice of real numbers from its operands. Rounding is outward only
// where an operation is inexact, so exact results stay points.
//
// The package assumes IEEE 754 arithmetic that rounds to nearest and keeps
// subnormals, and trusts only + − × ÷, math.Sqrt, math.FMA and exact helpers.
// A product whose rounding matters is wrapped in float64(), which forbids the
// compiler to fuse it into a sum.
package interval

import (
	"math"
	"math/big"
)

// Interval is the set of reals from Lo to Hi, ends included. It is never empty
// and holds no NaN. Lo may be −Inf and Hi may be +Inf, but not the reverse.
type Interval struct{ Lo, Hi float64 }

var (
	inf = math.Inf(1)

	// overflow encloses every real that is too large for a float64.
	overflow = Interval{math.MaxFloat64, inf}
)

// Point returns the interval that holds only v. An infinity stands for some
// real beyond the finite floats, and NaN for any real.
func Point(v float64) Interval {
	if math.Abs(v) <= math.MaxFloat64 {
		return Interval{v, v}
	}
	if v > 0 {
		return overflow
	}
	if v < 0 {
		return Interval{v, -math.MaxFloat64}
	}
	return Entire()
}

// Entire returns the whole real line.
func Entire() Interval { return Interval{-inf, inf} }

// Symmetric returns [−|radius|, |radius|], or the whole line for NaN.
func Symmetric(radius float64) Interval {
	if math.IsNaN(radius) {
		return Entire()
	}
	radius = math.Abs(radius)
	return Interval{negate(radius), radius}
}

// FromRat returns the tightest interval that contains r.
func FromRat(r *big.Rat) Interval {
	nearest, _ := r.Float64()
	x := Point(nearest)
	if !x.IsPoint() {
		return x
	}
	switch r.Cmp(new(big.Rat).SetFloat64(nearest)) {
	case -1:
		x.Lo = math.Nextafter(nearest, -inf)
	case 1:
		x.Hi = math.Nextafter(nearest, inf)
	}
	return x
}

// Hull returns the smallest interval that contains x and y.
func (x Interval) Hull(y Interval) Interval {
	return Interval{min(x.Lo, y.Lo), max(x.Hi, y.Hi)}
}

// Intersect combines two enclosures of one quantity. It returns x if they are
// disjoint.
func (x Interval) Intersect(y Interval) Interval {
	if x.Hi < y.Lo || y.Hi < x.Lo {
		return x
	}
	return Interval{max(x.Lo, y.Lo), min(x.Hi, y.Hi)}
}

// Max encloses the larger of x and y.
func (x Interval) Max(y Interval) Interval {
	return Interval{max(x.Lo, y.Lo), max(x.Hi, y.Hi)}
}

// Min encloses the smaller of x and y.
func (x Interval) Min(y Interval) Interval {
	return Interval{min(x.Lo, y.Lo), min(x.Hi, y.Hi)}
}

// Widen moves both ends outward by |radius|.
func (x Interval) Widen(radius float64) Interval { return x.Add(Symmetric(radius)) }

// Mid returns a finite point of x: its centre or, if x is unbounded, its point
// nearest to zero.
func (x Interval) Mid() float64 {
	centre := 0.0
	if x.IsFinite() {
		centre = float64(x.Lo/2) + float64(x.Hi/2)
	}
	return min(max(centre, x.Lo), x.Hi)
}

// Rad returns a radius such that [Mid−Rad, Mid+Rad] covers x.
func (x Interval) Rad() float64 {
	mid := x.Mid()
	return max(sumUp(x.Hi, -mid), sumUp(mid, -x.Lo))
}

// Width returns Hi − Lo, rounded up.
func (x Interval) Width() float64 { return sumUp(x.Hi, -x.Lo) }

// Mag returns the largest absolute value in x.
func (x Interval) Mag() float64 { return max(-x.Lo, x.Hi, 0) }

// Mig returns the smallest absolute value in x.
func (x Interval) Mig() float64 { return max(x.Lo, -x.Hi, 0) }

// Contains reports whether v lies in x.
func (x Interval) Contains(v float64) bool { return x.Lo <= v && v <= x.Hi }

// Encloses reports whether all of y lies in x.
func (x Interval) Encloses(y Interval) bool { return x.Lo <= y.Lo && y.Hi <= x.Hi }

// IsFinite reports whether both ends are finite.
func (x Interval) IsFinite() bool { return x.Lo >= -math.MaxFloat64 && x.Hi <= math.MaxFloat64 }

// IsPoint reports whether x holds a single number.
func (x Interval) IsPoint() bool { return x.Lo == x.Hi }

// clamp moves every point of x to the nearest point of [lo, hi].
func (x Interval) clamp(lo, hi float64) Interval {
	return Interval{min(max(x.Lo, lo), hi), min(max(x.Hi, lo), hi)}
}
