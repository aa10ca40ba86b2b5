package interval

import "math"

var (
	// atan x = x + x³·Σ (−1)ⁿ⁺¹·x²ⁿ/(2n+3), for |x| up to √2 − 1.
	atanSeries = taylor(0.172, func(n float64) (num, den float64) { return -(2*n + 1), 2*n + 3 })
	// asin x = x + x³/6 + 3x⁵/40 + …, for |x| up to ½.
	asinSeries = taylor(0.251, func(n float64) (num, den float64) {
		return (2*n + 1) * (2*n + 1), (2*n + 2) * (2*n + 3)
	})
)

// Atan encloses the arctangent of x.
func Atan(x Interval) Interval { return increasingOdd(atanAt, x) }

// Asin encloses the arcsine of x clamped to [−1, 1].
func Asin(x Interval) Interval { return increasingOdd(asinAt, x.clamp(-1, 1)) }

// Acos encloses the arccosine of x clamped to [−1, 1].
func Acos(x Interval) Interval { return decreasing(acosAt, x.clamp(-1, 1)) }

func atanAt(v float64) Interval {
	switch {
	case v <= math.Sqrt2-1:
		return atanSeries.odd(exact(v)).enclosure()
	case v <= math.Sqrt2+1:
		turned := exactSum(v, -1).div(exactSum(v, 1))
		return halfPi.scale(0.5).add(atanSeries.odd(turned)).enclosure()
	}
	return halfPi.add(atanSeries.odd(split{tail: Point(-v).Recip()})).enclosure()
}

func asinAt(v float64) Interval {
	if v <= 0.5 {
		return asinSeries.odd(exact(v)).enclosure()
	}
	return halfPi.add(acosNearOne(v).neg()).enclosure()
}

func acosAt(v float64) Interval {
	switch {
	case v > 0.5:
		return acosNearOne(v).enclosure()
	case v < -0.5:
		return halfPi.scale(2).add(acosNearOne(-v).neg()).enclosure()
	}
	return halfPi.add(asinSeries.odd(exact(-v))).enclosure()
}

// acosNearOne uses acos v = 2·asin √((1−v)/2). For v in [½, 1] the radicand is exact.
func acosNearOne(v float64) split {
	root := sqrtAt((1 - v) / 2)
	return asinSeries.odd(split{root.Lo, Interval{0, root.Width()}}).scale(2)
}
