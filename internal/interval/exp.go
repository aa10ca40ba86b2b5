package interval

import "math"

// Beyond these arguments the exponential leaves the floats.
const (
	expOverflow  = 711 // even when halved
	expUnderflow = -746
)

// eʳ = 1 + r + r²·Σ rⁿ/(n+2)!, for |r| up to ln(2)/2.
var expSeries = taylor(0.35, func(n float64) (num, den float64) { return 1, n + 2 })

// Exp encloses eˣ.
func Exp(x Interval) Interval { return increasing(expAt, x) }

// Expm1 encloses eˣ − 1.
func Expm1(x Interval) Interval {
	return increasing(func(v float64) Interval { return expSplit(v).shift(-1).enclosure() }, x)
}

// Sigmoid encloses 1/(1 + e⁻ˣ).
func Sigmoid(x Interval) Interval { return increasing(sigmoidAt, x).clamp(0, 1) }

// Softplus encloses log(1 + eˣ).
func Softplus(x Interval) Interval { return increasing(softplusAt, x).clamp(0, inf) }

func expAt(v float64) Interval { return scaledExp(exact(v), 0) }

func sigmoidAt(v float64) Interval {
	if v > 0 {
		return exact(1).div(expSplit(-v).shift(1)).enclosure()
	}
	e := expSplit(v)
	return e.div(e.shift(1)).enclosure()
}

// softplusAt uses max(v, 0) + log(1 + e^−|v|), where the logarithm's slope is in [0, 1].
func softplusAt(v float64) Interval {
	e := expAt(-math.Abs(v))
	return log1pSplit(e.Lo).plus(Interval{0, e.Width()}).enclosure().Shift(max(v, 0))
}

// reducedExp returns eˣ as mantissa·2ᵏ, for x between expUnderflow and expOverflow.
func reducedExp(x split) (mantissa split, k int) {
	multiple := math.RoundToEven(x.head * math.Log2E)
	if multiple != 0 {
		x = x.add(ln2.scale(-multiple))
	}
	r := x.enclosure()
	return x.plus(r.Sqr().Mul(expSeries.at(r))).shift(1), int(multiple)
}

// scaledExp encloses eˣ·2^shift, for a shift of 0 or −1 and a tail below 0.1.
func scaledExp(x split, shift int) Interval {
	switch {
	case x.head > expOverflow:
		return overflow
	case x.head < expUnderflow:
		return Interval{0, math.SmallestNonzeroFloat64}
	}
	mantissa, k := reducedExp(x)
	k += shift
	// 2ᵏ may lie outside the floats, but its two halves do not.
	return mantissa.enclosure().Scale(powerOfTwo(k / 2)).Scale(powerOfTwo(k - k/2))
}

// expSplit encloses eᵛ, with extra precision unless it is huge or tiny.
func expSplit(v float64) split {
	if math.Abs(v) > 600 {
		return split{tail: expAt(v)}
	}
	mantissa, k := reducedExp(exact(v))
	return mantissa.scale(powerOfTwo(k))
}

// powerOfTwo returns 2ᵏ for k from −1022 to 1023.
func powerOfTwo(k int) float64 { return math.Float64frombits(uint64(k+1023) << 52) }
