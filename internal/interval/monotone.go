package interval

// A kernel encloses a function at one float. At an infinity it encloses the
// function's limit, or the reals beyond the floats if the limit is infinite.
type kernel func(float64) Interval

// increasing encloses an increasing function on x.
func increasing(f kernel, x Interval) Interval {
	if x.IsPoint() {
		return f(x.Lo)
	}
	return Interval{f(x.Lo).Lo, f(x.Hi).Hi}
}

// decreasing encloses a decreasing function on x.
func decreasing(f kernel, x Interval) Interval {
	return increasing(f, Interval{Lo: x.Hi, Hi: x.Lo})
}

// increasingOdd encloses an increasing odd function from its kernel for v ≥ 0.
func increasingOdd(f kernel, x Interval) Interval {
	return increasing(func(v float64) Interval {
		if v < 0 {
			return f(-v).Neg()
		}
		return f(v)
	}, x)
}
