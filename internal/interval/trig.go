package interval

// Both series reach a little beyond |x| = π/4.
var (
	// sin x = x + x³·Σ (−1)ⁿ⁺¹·x²ⁿ/(2n+3)!
	sinSeries = taylor(0.62, func(n float64) (num, den float64) { return -1, (2*n + 2) * (2*n + 3) })
	// cos x = 1 + x²·Σ (−1)ⁿ⁺¹·x²ⁿ/(2n+2)!
	cosSeries = taylor(0.62, func(n float64) (num, den float64) { return -1, (2*n + 1) * (2*n + 2) })
)

const (
	// An interval wider than this holds a whole period.
	fullTurn = 6.3

	// sin(x)/x falls from 0 to its least value, −0.2172336282…, at 4.4934094579….
	sincFallsUntil = 4.4934094579
	sincFloor      = -0.2172336283
)

// Sin encloses the sine of x.
func Sin(x Interval) Interval { return wave(x, 0) }

// Cos encloses the cosine of x.
func Cos(x Interval) Interval { return wave(x, 1) }

// Tan encloses the tangent of x. Across a pole it is the whole line.
func Tan(x Interval) Interval {
	if x.Width() > fullTurn {
		return Entire()
	}
	a := reduce(x.Lo)
	if x.IsPoint() {
		return a.tan()
	}
	b := reduce(x.Hi)
	if multiples := passed(a, b); multiples[1] || multiples[3] {
		return Entire()
	}
	return Interval{a.tan().Lo, b.tan().Hi}
}

// Sinc encloses sin(x)/x, which is 1 at 0. Around a turning point other than 0
// the result may be wider than the true range.
func Sinc(x Interval) Interval {
	x = x.Abs()
	switch {
	case x.IsPoint() || x.Hi <= sincFallsUntil:
		return decreasing(sincAt, x)
	case x.Lo < sincFallsUntil:
		return Sinc(Interval{x.Lo, sincFallsUntil}).Hull(Sinc(Interval{sincFallsUntil, x.Hi}))
	}
	sine := Sin(x)
	if slope := x.Mul(Cos(x)).Sub(sine); !slope.Contains(0) { // x² times the derivative
		return sincAt(x.Lo).Hull(sincAt(x.Hi))
	}
	return sine.Div(x).clamp(sincFloor, 1)
}

// wave encloses sin(x + phase·π/2), for a phase of 0 or 1.
func wave(x Interval, phase uint64) Interval {
	if x.Width() > fullTurn {
		return Interval{-1, 1}
	}
	a := reduce(x.Lo)
	y := a.sin(phase).enclosure()
	if !x.IsPoint() {
		b := reduce(x.Hi)
		y = y.Hull(b.sin(phase).enclosure())
		multiples := passed(a, b)
		if multiples[1-phase] {
			y.Hi = 1
		}
		if multiples[3-phase] {
			y.Lo = -1
		}
	}
	return y.clamp(-1, 1)
}

// sin encloses sin(a + phase·π/2).
func (a angle) sin(phase uint64) split {
	quarters := a.quarters + phase
	var y split
	if quarters%2 == 0 {
		y = sinSeries.odd(a.rest)
	} else {
		y = split{1, cosSeries.even(a.rest.enclosure())}
	}
	if quarters%4 >= 2 {
		return y.neg()
	}
	return y
}

func (a angle) tan() Interval {
	// tan r lies between r and r + r³. A quotient could lose a subnormal's sign.
	if r := a.rest.enclosure(); a.quarters%2 == 0 && r.Mag() < 0x1p-30 {
		return a.rest.plus(r.Mul(Interval{0, r.Sqr().Hi})).enclosure()
	}
	return a.sin(0).div(a.sin(1).rebalanced()).enclosure()
}

func sincAt(v float64) Interval {
	if v <= 0.75 {
		return sinSeries.even(Point(v)).Shift(1)
	}
	sine := reduce(v).sin(0)
	return sine.div(exact(v)).enclosure()
}
