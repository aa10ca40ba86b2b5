package series

import (
	"math"

	"github.com/sobolev/sobolev/internal/interval"
)

// An Expansion sets dst to the Taylor coefficients of a function on the cell
// at. Compose applies them to an inner series. A function with a closed domain
// takes its edge value beyond the edge.
type Expansion func(dst Series, at interval.Interval)

// singular starts dst with an unbounded coefficient of the given sign, after
// which nothing is known.
func singular(dst Series, sign interval.Interval) {
	unknown(dst)
	dst[0] = sign.Mul(interval.Interval{Hi: math.Inf(1)})
}

// continuePower fills dst[from:] for a function whose derivative is a multiple
// of xᵖ⁻¹. Once the exponents are negative, each step multiplies two falling
// magnitudes and so loses nothing to the width of the cell.
func continuePower(dst Series, from int, at, p interval.Interval) {
	for k := from; k < len(dst); k++ {
		dst[k] = dst[k-1].Mul(p.Sub(whole(k - 1)).Div(whole(k))).Div(at)
	}
}

// PowInt expands xⁿ.
func PowInt(dst Series, at interval.Interval, n int) {
	Constant(dst, at.PowInt(n))
	if n < 0 && at.Contains(0) {
		unknown(dst[1:])
		return
	}
	binomial := whole(1)
	for k := 1; k < len(dst) && k-1 != n; k++ {
		binomial = binomial.Mul(whole(n - k + 1)).Div(whole(k))
		dst[k] = binomial.Mul(at.PowInt(n - k))
	}
}

// Pow expands max(x, 0)ᵖ.
func Pow(dst Series, at, p interval.Interval) {
	Constant(dst, interval.Pow(at, p))
	if at.Hi < 0 && p.Lo > 0 {
		return
	}
	binomial := whole(1)
	for k := 1; k < len(dst); k++ {
		binomial = binomial.Mul(p.Sub(whole(k - 1))).Div(whole(k))
		exponent := p.Sub(whole(k))
		if at.Lo <= 0 && exponent.Lo <= 0 {
			singular(dst[k:], binomial)
			return
		}
		dst[k] = binomial.Mul(interval.Pow(at, exponent))
		if exponent.Hi < 0 {
			continuePower(dst, k+1, at, p)
			return
		}
	}
}

// Sqrt expands √max(x, 0).
func Sqrt(dst Series, at interval.Interval) {
	Constant(dst, interval.Sqrt(at))
	if at.Hi >= 0 {
		root(dst, at, 2)
	}
}

// Cbrt expands ∛x.
func Cbrt(dst Series, at interval.Interval) {
	dst[0] = interval.Cbrt(at)
	root(dst, at, 3)
}

// root expands the nth root, whose value is in dst[0].
func root(dst Series, at interval.Interval, n int) {
	switch {
	case len(dst) == 1:
	case at.Contains(0):
		singular(dst[1:], whole(1))
	default:
		p := whole(n).Recip()
		dst[1] = p.Div(dst[0].PowInt(n - 1))
		continuePower(dst, 2, at, p)
	}
}

// Log expands the natural logarithm.
func Log(dst Series, at interval.Interval) {
	dst[0] = interval.Log(at)
	logarithm(dst, at)
}

// Log1p expands log(1 + x).
func Log1p(dst Series, at interval.Interval) {
	dst[0] = interval.Log1p(at)
	logarithm(dst, at.Shift(1))
}

func logarithm(dst Series, at interval.Interval) {
	switch {
	case len(dst) == 1:
	case at.Lo <= 0:
		singular(dst[1:], whole(1))
	default:
		dst[1] = at.Recip()
		continuePower(dst, 2, at, whole(0))
	}
}
