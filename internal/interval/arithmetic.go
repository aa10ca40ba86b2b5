package interval

import "math"

// Neg returns −x.
func (x Interval) Neg() Interval { return Interval{negate(x.Hi), negate(x.Lo)} }

// Abs returns |x|.
func (x Interval) Abs() Interval { return Interval{x.Mig(), x.Mag()} }

// Add encloses x + y.
func (x Interval) Add(y Interval) Interval {
	return Interval{negate(sumUp(-x.Lo, -y.Lo)), sumUp(x.Hi, y.Hi)}
}

// Sub encloses x − y.
func (x Interval) Sub(y Interval) Interval { return x.Add(Interval{-y.Hi, -y.Lo}) }

// Shift encloses x + c.
func (x Interval) Shift(c float64) Interval { return x.Add(Point(c)) }

// Scale encloses c·x.
func (x Interval) Scale(c float64) Interval { return Point(c).Mul(x) }

// Mul encloses x·y. Zero times an unbounded interval is zero.
func (x Interval) Mul(y Interval) Interval {
	if x.crossesZero() {
		if y.crossesZero() {
			return products(x.Lo, y.Hi, x.Lo, y.Lo).Hull(products(x.Hi, y.Lo, x.Hi, y.Hi))
		}
		x, y = y, x
	}
	// The sign of x picks the end of y for each bound, and the sign of that end
	// picks the end of x. Indexing avoids branches, which would mispredict.
	xs, ys := [2]float64{x.Lo, x.Hi}, [2]float64{y.Lo, y.Hi}
	forLo, forHi := ys[bit(x.Lo < 0)], ys[bit(x.Lo >= 0)]
	return products(xs[bit(forLo < 0)], forLo, xs[bit(forHi >= 0)], forHi)
}

func (x Interval) crossesZero() bool { return bit(x.Lo < 0)&bit(x.Hi > 0) != 0 }

// products encloses [a·b, c·d]. Its usual case avoids the calls, as MulUp is
// too large to be inlined.
func products(a, b, c, d float64) Interval {
	negLo, hi := float64(-a*b), float64(c*d)
	if math.Abs(negLo) >= underflowRisk && math.Abs(hi) >= underflowRisk {
		return Interval{-roundProductUp(-a, b, negLo), roundProductUp(c, d, hi)}
	}
	return Interval{MulDown(a, b), MulUp(c, d)}
}

// Sqr encloses x², which unlike x.Mul(x) is never negative.
func (x Interval) Sqr() Interval {
	x = x.Abs()
	return products(x.Lo, x.Lo, x.Hi, x.Hi)
}

// Div encloses x/y. If y ends at zero, the result covers the rest of y, and is
// a half-line where x has one sign. If y crosses zero or is only zero, the
// result is the whole line.
func (x Interval) Div(y Interval) Interval {
	if y.Hi <= 0 {
		x, y = x.Neg(), y.Neg()
	}
	if y.Lo < 0 || y.Hi == 0 {
		return Entire()
	}
	forLo, forHi := y.Hi, y.Hi
	if x.Lo < 0 {
		forLo = y.Lo
	}
	if x.Hi > 0 {
		forHi = y.Lo
	}
	return Interval{DivDown(x.Lo, forLo), DivUp(x.Hi, forHi)}
}

// Recip encloses 1/x, with the rules of Div at zero.
func (x Interval) Recip() Interval { return Point(1).Div(x) }

// PowInt encloses xⁿ, where x⁰ is 1. Rounding grows in proportion to |n|.
func (x Interval) PowInt(n int) Interval {
	if n >= 0 {
		return x.powUint(uint(n))
	}
	// Inverting last rounds less, unless the power leaves the normal floats.
	power := x.powUint(uint(-n))
	if power.Mig() >= underflowRisk && power.IsFinite() {
		return power.Recip()
	}
	return power.Recip().Intersect(x.Recip().powUint(uint(-n)))
}

func (x Interval) powUint(n uint) Interval {
	switch {
	case n == 0:
		return Point(1)
	case n == 1:
		return x
	case n%2 == 0:
		return x.powUint(n / 2).Sqr()
	case x.crossesZero():
		return Interval{x.Lo, 0}.powUint(n).Hull(Interval{0, x.Hi}.powUint(n))
	}
	return x.powUint(n - 1).Mul(x)
}
