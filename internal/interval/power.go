package interval

import "math"

// Sqrt encloses the square root of x, with negative points taken as zero.
func Sqrt(x Interval) Interval { return increasing(sqrtAt, x.clamp(0, inf)) }

// Cbrt encloses the real cube root of x.
func Cbrt(x Interval) Interval { return increasingOdd(cbrtAt, x) }

// Pow encloses base^exponent, with negative points of base taken as zero.
// 0⁰ is 1, and a negative power of zero is beyond every float. An exponent in
// the hundreds or more can widen the result to about 100 ulps on each side.
func Pow(base, exponent Interval) Interval {
	// The power is monotonic in each argument, so its extremes are at corners.
	base = base.clamp(0, inf)
	power := powFloat(base, exponent.Lo)
	if exponent.IsPoint() {
		return power
	}
	return power.Hull(powFloat(base, exponent.Hi))
}

func sqrtAt(v float64) Interval {
	root := math.Sqrt(v)
	switch square := products(root, root, root, root); {
	case square.Hi > v:
		return Interval{math.Nextafter(root, 0), root}
	case square.Lo < v:
		return Interval{root, math.Nextafter(root, inf)}
	}
	return Point(root)
}

// cbrtAt moves each end out from a guess until cubing proves it.
func cbrtAt(v float64) Interval {
	switch {
	case v == 0 || v == inf:
		return Point(v)
	case v < underflowRisk:
		return cbrtAt(v * 0x1p300).Scale(0x1p-100)
	}
	root := Point(math.Cbrt(v))
	for MulUp(MulUp(root.Lo, root.Lo), root.Lo) > v {
		root.Lo = math.Nextafter(root.Lo, 0)
	}
	for MulDown(MulDown(root.Hi, root.Hi), root.Hi) < v {
		root.Hi = math.Nextafter(root.Hi, inf)
	}
	return root
}

func powFloat(base Interval, p float64) Interval {
	power := func(v float64) Interval { return powAt(v, p) }
	if p < 0 {
		return decreasing(power, base)
	}
	return increasing(power, base)
}

func powAt(v, p float64) Interval {
	if v == 1 || p == 0 {
		return Point(1)
	}
	aboveOne := (v > 1) == (p > 0)
	// In these cases p·log v is beyond ±2¹¹, where exp leaves the floats.
	if v == 0 || v == inf || math.Abs(p) > 0x1p64 {
		switch {
		case aboveOne:
			return overflow
		case v == 0:
			return Point(0)
		}
		return expAt(-inf)
	}
	if power := algebraicPow(v, p); power.IsPoint() {
		return power
	}
	power := scaledExp(logSplit(v).scale(p).rebalanced(), 0)
	if aboveOne {
		return power.clamp(1, inf)
	}
	return power.clamp(0, 1)
}

// algebraicPow finds the powers that are exact, such as 3² and 4^1.5. It gives
// the whole line unless p is a modest multiple of ½.
func algebraicPow(v, p float64) Interval {
	if halves := 2 * p; halves != math.Floor(halves) || math.Abs(p) > 1074 {
		return Entire()
	}
	if p == math.Floor(p) {
		return Point(v).PowInt(int(p))
	}
	return sqrtAt(v).PowInt(int(2 * p))
}
