package interval

import "math"

// A series encloses a power series P on |z| ≤ radius. It is summed in plain
// floats, and widened by a bound that is worked out once, when it is built.
type series struct {
	coeffs []float64 // highest power first
	radius float64
	err    float64 // bounds |computed sum − P(z)|
	slope  float64 // bounds the derivative of the terms that are kept
}

// newSeries takes enclosures of the first coefficients, lowest power first, and
// a bound on the sum of all later terms.
//
// A Horner step computes p′ = p·z + c with one rounding. So an error e in p
// becomes at most radius·e + |error in c| + 2⁻⁵³·|p·z + c| + 2⁻¹⁰⁷⁴.
func newSeries(coeffs []Interval, radius, remainder float64) *series {
	s := &series{radius: radius}
	size := 0.0 // bounds both the exact and the computed partial sum
	for n := len(coeffs) - 1; n >= 0; n-- {
		c := coeffs[n]
		s.coeffs = append(s.coeffs, c.Mid())
		s.slope = AddUp(MulUp(s.slope, radius), size)
		size = AddUp(MulUp(size, radius), c.Mag())
		rounding := AddUp(MulUp(size, 0x1p-53), math.SmallestNonzeroFloat64)
		s.err = AddUp(MulUp(s.err, radius), AddUp(c.Rad(), rounding))
		size = AddUp(size, rounding)
	}
	s.err = AddUp(s.err, remainder)
	return s
}

// taylor builds the series with coefficients cₙ = ratio(n)·cₙ₋₁ from c₋₁ = 1.
// It needs radius < 1, and ratio to give small integers num and den with
// |num| ≤ den: the terms from n on then sum to at most |cₙ|·radiusⁿ/(1−radius).
func taylor(radius float64, ratio func(n float64) (num, den float64)) *series {
	var coeffs []Interval
	c, weight := Point(1), DivUp(1, AddDown(1, -radius))
	for n := 0.0; ; n++ {
		num, den := ratio(n)
		c = c.Scale(num).Div(Point(den))
		if remainder := MulUp(c.Mag(), weight); remainder < 0x1p-58 {
			return newSeries(coeffs, radius, remainder)
		}
		coeffs = append(coeffs, c)
		weight = MulUp(weight, radius)
	}
}

// at encloses P on a narrow interval. An argument beyond the radius gives the
// whole line, so soundness does not rest on the caller's range reduction.
func (s *series) at(z Interval) Interval {
	if z.Lo < -s.radius || z.Hi > s.radius {
		return Entire()
	}
	sum := 0.0
	for _, c := range s.coeffs {
		sum = math.FMA(sum, z.Lo, c)
	}
	return Point(sum).Widen(sumUp(s.err, MulUp(s.slope, z.Width())))
}

// even encloses x²·P(x²).
func (s *series) even(x Interval) Interval {
	z := x.Sqr()
	return z.Mul(s.at(z))
}

// odd encloses x + x³·P(x²).
func (s *series) odd(x split) split {
	whole := x.enclosure()
	return x.plus(whole.Mul(s.even(whole)))
}
