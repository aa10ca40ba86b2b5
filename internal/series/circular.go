package series

import "github.com/sobolev/sobolev/internal/interval"

// sineDerivatives encloses the sine and its first three derivatives.
func sineDerivatives(at interval.Interval) [4]interval.Interval {
	sin, cos := interval.Sin(at), interval.Cos(at)
	return [4]interval.Interval{sin, cos, sin.Neg(), cos.Neg()}
}

// Sin expands the sine.
func Sin(dst Series, at interval.Interval) {
	d := sineDerivatives(at)
	cyclic(dst, d[:]...)
}

// Cos expands the cosine.
func Cos(dst Series, at interval.Interval) {
	d := sineDerivatives(at)
	cyclic(dst, d[1], d[2], d[3], d[0])
}

// Tan expands the tangent.
func Tan(dst Series, at interval.Interval) {
	dst[0] = interval.Tan(at)
	if len(dst) == 1 || !dst[0].IsFinite() {
		unknown(dst[1:])
		return
	}
	dst[1] = dst[0].Sqr().Shift(1)
	continueTangent(dst, 1)
}

// Asin expands the arcsine of x clamped to [−1, 1].
func Asin(dst Series, at interval.Interval) {
	Constant(dst, interval.Asin(at))
	arcsine(dst, at, whole(1))
}

// Acos expands the arccosine of x clamped to [−1, 1].
func Acos(dst Series, at interval.Interval) {
	Constant(dst, interval.Acos(at))
	arcsine(dst, at, whole(-1))
}

// arcsine fills dst[1:] for sign·asin, from (1 − x²)·y″ = x·y′.
func arcsine(dst Series, at, sign interval.Interval) {
	if len(dst) == 1 || at.Mig() > 1 {
		return
	}
	if at.Mag() >= 1 {
		singular(dst[1:], sign)
		return
	}
	size := at.Abs()
	gap := whole(1).Sub(size).Mul(size.Shift(1)).Intersect(whole(1).Sub(at.Sqr()))
	dst[1] = sign.Div(interval.Sqrt(gap))
	for k := 2; k < len(dst); k++ {
		sum := at.Mul(dst[k-1]).Mul(whole((k - 1) * (2*k - 3))).Add(dst[k-2].Mul(whole((k - 2) * (k - 2))))
		dst[k] = sum.Div(gap.Mul(whole(k * (k - 1))))
	}
}

// Atan expands the arctangent. With cot θ = x, coefficient k is
// −(−sin θ)ᵏ·sin(kθ)/k.
func Atan(dst Series, at interval.Interval) {
	dst[0] = interval.Atan(at)
	if len(dst) == 1 {
		return
	}
	dst[1] = at.Sqr().Shift(1).Recip()
	angle, sine := interval.Pi().Scale(0.5).Sub(dst[0]), interval.Sqrt(dst[1])
	if len(dst) > 2 && at.Mig() > 1 { // the difference above cancels
		angle = interval.Atan(at.Recip())
		sine = interval.Sin(angle)
	}
	for k := 2; k < len(dst); k++ {
		dst[k] = sine.Neg().PowInt(k).Mul(interval.Sin(angle.Scale(float64(k)))).Div(whole(-k))
	}
}

// Sinc expands sin(x)/x. Its derivatives dₖ satisfy x·dₖ + k·dₖ₋₁ = sin⁽ᵏ⁾(x)
// and |dₖ| ≤ 1/(k+1). The recurrence damps errors upward while k < |x| and
// downward while k > |x|, so it is run both ways.
func Sinc(dst Series, at interval.Interval) {
	sine := sineDerivatives(at)
	bound := func(k int) interval.Interval { return interval.Symmetric(interval.DivUp(1, float64(k+1))) }
	dst[0] = interval.Sinc(at)
	for k := 1; k < len(dst); k++ {
		dst[k] = bound(k)
		if !at.Contains(0) {
			dst[k] = dst[k].Intersect(sine[k%4].Sub(dst[k-1].Mul(whole(k))).Div(at))
		}
	}
	if at.Mig() < float64(len(dst)) {
		start := 2*len(dst) + 24 // far enough for the bound's width to fall below rounding
		d := bound(start)
		for k := start; k > 1; k-- {
			d = sine[k%4].Sub(at.Mul(d)).Div(whole(k)).Intersect(bound(k - 1))
			if k <= len(dst) {
				dst[k-1] = dst[k-1].Intersect(d)
			}
		}
	}
	divideByFactorials(dst)
}
