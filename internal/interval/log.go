package interval

import "math"

// atanh s = s + s³·Σ s²ⁿ/(2n+3), for |s| up to (√2−1)/(√2+1).
var atanhSeries = taylor(0.03, func(n float64) (num, den float64) { return 2*n + 1, 2*n + 3 })

// Log encloses the natural logarithm on the positive part of x. It is the whole
// line if there is no such part.
func Log(x Interval) Interval { return logAbove(0, logSplit, x) }

// Log1p encloses log(1 + x) on the part of x above −1. It is the whole line if
// there is no such part.
func Log1p(x Interval) Interval { return logAbove(-1, log1pSplit, x) }

// logAbove extends a logarithm from the finite floats above its pole to x.
func logAbove(pole float64, log func(float64) split, x Interval) Interval {
	if x.Hi <= pole {
		return Entire()
	}
	return increasing(func(v float64) Interval {
		if v <= pole || v == inf {
			return Entire()
		}
		return log(v).enclosure()
	}, x)
}

// logSplit uses log(m·2ᵏ) = k·ln 2 + 2·atanh((m−1)/(m+1)), for finite v > 0.
func logSplit(v float64) split {
	m, k := math.Frexp(v)
	if m < math.Sqrt2/2 {
		m, k = 2*m, k-1
	}
	s := exact(m - 1).div(exactSum(m, 1)) // m − 1 is exact, as m is in [½, 2]
	return atanhSeries.odd(s).scale(2).add(ln2.scale(float64(k)))
}

// log1pSplit writes 1 + v as u·(1 + d), with u a float and |d| ≤ 2⁻⁵³. Then
// log(1 + d) is in [d − d², d].
func log1pSplit(v float64) split {
	u := split{v, Point(1)} // a form that TwoSum cannot overflow on
	if v < 0x1p53 {
		u = exactSum(1, v)
	}
	d := u.tail.Div(Point(u.head))
	return logSplit(u.head).plus(d.Sub(Interval{0, d.Sqr().Hi}))
}
