package interval

// sinh x = x + x³·Σ x²ⁿ/(2n+3)!, for |x| up to ¾.
var sinhSeries = taylor(0.57, func(n float64) (num, den float64) { return 1, (2*n + 2) * (2*n + 3) })

// Sinh encloses the hyperbolic sine of x.
func Sinh(x Interval) Interval { return increasingOdd(sinhAt, x) }

// Cosh encloses the hyperbolic cosine of x.
func Cosh(x Interval) Interval {
	return increasing(func(v float64) Interval { return meanOfExps(v, 1) }, x.Abs()).clamp(1, inf)
}

// Tanh encloses the hyperbolic tangent of x.
func Tanh(x Interval) Interval { return increasingOdd(tanhAt, x) }

func sinhAt(v float64) Interval {
	if v <= 0.75 {
		return sinhSeries.odd(exact(v)).enclosure()
	}
	return meanOfExps(v, -1)
}

// meanOfExps encloses (eᵛ + sign·e⁻ᵛ)/2 for v ≥ 0.
func meanOfExps(v, sign float64) Interval {
	if v > 20 {
		half := scaledExp(exact(v), -1) // still a float when eᵛ is just too large
		return half.Add(Point(sign / 4).Div(half))
	}
	e := expSplit(v)
	return e.add(exact(sign).div(e)).enclosure().Scale(0.5)
}

// tanhAt uses (1 − e)/(1 + e) with e = e⁻²ᵛ.
func tanhAt(v float64) Interval {
	e := expSplit(-2 * v)
	return e.neg().shift(1).div(e.shift(1)).enclosure().clamp(0, min(v, 1))
}
