package interval

import "math"

// Between erfNear and erfFar, erfc = 1 − erf is a Taylor series about the next
// multiple of erfStep.
const (
	erfNear = 0.75
	erfFar  = 6.5
	erfStep = 0.25
)

var (
	// erf x = 2/√π·(x + x³·Σ (−1)ⁿ⁺¹·x²ⁿ/((n+1)!·(2n+3))), for |x| up to erfNear.
	erfSeries = taylor(0.57, func(n float64) (num, den float64) { return -(2*n + 1), (n + 1) * (2*n + 3) })

	// erfcFar encloses erfc from erfFar on, as 0 < erfc x ≤ exp(−x²).
	erfcFar    = Interval{0, expAt(-erfFar * erfFar).Hi}
	erfcPieces = newErfcPieces()
)

// Erf encloses the error function of x.
func Erf(x Interval) Interval { return increasingOdd(erfAt, x) }

func erfAt(v float64) Interval {
	switch {
	case v <= erfNear:
		return erfSeries.odd(exact(v)).mul(twoOverSqrtPi).enclosure().clamp(0, 1)
	case v >= erfFar:
		return Point(1).Sub(erfcFar)
	}
	steps := math.Ceil(v / erfStep)
	h := Point(steps * erfStep).Shift(-v)
	return Point(1).Sub(erfcPieces[int(steps)].at(h)).clamp(0, 1)
}

// An erfcPiece encloses erfc(c − h) = erfc(c) + h·P(h), for h in [0, erfStep].
type erfcPiece struct {
	atCentre Interval
	growth   *series
}

func (p erfcPiece) at(h Interval) Interval { return p.atCentre.Add(h.Mul(p.growth.at(h))) }

// newErfcPieces returns the pieces, indexed by c/erfStep. It works inward, each
// piece giving the next its erfc(c), so that errors stay small beside erfc.
func newErfcPieces() []erfcPiece {
	pieces := make([]erfcPiece, erfFar/erfStep+1)
	erfc := erfcFar
	for i := len(pieces) - 1; i > erfNear/erfStep; i-- {
		pieces[i] = erfcPiece{erfc, erfcGrowth(float64(i) * erfStep)}
		erfc = pieces[i].at(Point(erfStep))
	}
	return pieces
}

// erfcGrowth returns P(h) = Σ aₙ·hⁿ/(n+1), where Σ aₙ·tⁿ = 2/√π·exp(−(c−t)²)
// and so (n+1)·aₙ₊₁ = 2c·aₙ − 2aₙ₋₁. On the circle |t| = 2 that function is at
// most 2/√π·e⁴ < 62, so |aₙ| ≤ 62/2ⁿ by Cauchy's estimate. For h ≤ ¼ the terms
// from n = 20 on therefore sum to at most 62/21·8⁻²⁰·8/7 < 2⁻⁵⁸.
func erfcGrowth(c float64) *series {
	const terms, remainder = 20, 0x1p-58
	coeffs := make([]Interval, terms)
	previous, a := Point(0), twoOverSqrtPi.mul(expSplit(-c*c)).enclosure()
	for n := range coeffs {
		divisor := Point(float64(n + 1))
		coeffs[n] = a.Div(divisor)
		previous, a = a, a.Scale(c).Sub(previous).Scale(2).Div(divisor)
	}
	return newSeries(coeffs, erfStep, remainder)
}
