package series

import "github.com/sobolev/sobolev/internal/interval"

// cyclic expands a function whose derivatives, from the value on, repeat.
func cyclic(dst Series, derivatives ...interval.Interval) {
	for k := range dst {
		dst[k] = derivatives[k%len(derivatives)]
	}
	divideByFactorials(dst)
}

// divideByFactorials turns derivatives into coefficients.
func divideByFactorials(dst Series) {
	factorial := whole(1)
	for k := 2; k < len(dst); k++ {
		factorial = factorial.Scale(float64(k))
		dst[k] = dst[k].Div(factorial)
	}
}

// integrate turns the expansion of a derivative, in dst[1:], into the function's.
func integrate(dst Series) {
	for k := 2; k < len(dst); k++ {
		dst[k] = dst[k].Div(whole(k))
	}
}

// Exp expands eˣ.
func Exp(dst Series, at interval.Interval) { cyclic(dst, interval.Exp(at)) }

// Expm1 expands eˣ − 1.
func Expm1(dst Series, at interval.Interval) {
	Exp(dst, at)
	dst[0] = interval.Expm1(at)
}

// Sinh expands the hyperbolic sine.
func Sinh(dst Series, at interval.Interval) { cyclic(dst, interval.Sinh(at), interval.Cosh(at)) }

// Cosh expands the hyperbolic cosine.
func Cosh(dst Series, at interval.Interval) { cyclic(dst, interval.Cosh(at), interval.Sinh(at)) }

// Tanh expands the hyperbolic tangent.
func Tanh(dst Series, at interval.Interval) {
	dst[0] = interval.Tanh(at)
	if len(dst) > 1 {
		dst[1] = interval.Cosh(at).Recip().Sqr() // 1 − tanh² would cancel in the tails
		continueTangent(dst, -1)
	}
}

// continueTangent fills dst[2:] from y′ = 1 + sign·y².
func continueTangent(dst Series, sign int) {
	for k := 2; k < len(dst); k++ {
		dst[k] = dst.squareCoefficient(k - 1).Div(whole(sign * k))
	}
}

// Sigmoid expands 1/(1 + e⁻ˣ), which is (1 + tanh(x/2))/2.
func Sigmoid(dst Series, at interval.Interval) {
	Tanh(dst, at.Scale(0.5))
	dst[0] = interval.Sigmoid(at)
	for k, scale := 1, 0.25; k < len(dst); k, scale = k+1, scale/2 {
		dst[k] = dst[k].Scale(scale)
	}
}

// Softplus expands log(1 + eˣ).
func Softplus(dst Series, at interval.Interval) {
	dst[0] = interval.Softplus(at)
	if len(dst) > 1 {
		Sigmoid(dst[1:], at)
		integrate(dst)
	}
}

// Erf expands the error function. Coefficient k of exp(−x²) is exp(−x²)·hₖ,
// with hₖ = Hₖ(−x)/k! for the Hermite polynomial Hₖ. On wide cells Cramér's
// inequality is tighter: |hₖ|·exp(−x²/2) < 1.09·√(2ᵏ/k!).
func Erf(dst Series, at interval.Interval) {
	dst[0] = interval.Erf(at)
	scale := whole(2).Div(interval.Sqrt(interval.Pi()))
	bell := interval.Exp(at.Sqr().Neg())
	cramer := interval.Sqrt(bell).Scale(1.09)
	previous, h := whole(0), whole(1)
	for k := 1; k < len(dst); k++ {
		dst[k] = bell.Mul(h).Intersect(interval.Symmetric(cramer.Hi)).Mul(scale)
		ratio := whole(2).Div(whole(k))
		previous, h = h, at.Mul(h).Add(previous).Mul(ratio).Neg()
		cramer = cramer.Mul(interval.Sqrt(ratio))
	}
	integrate(dst)
}
