package prove

import (
	"math"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/series"
)

// stripCount is a power of two, so that the strips' ends are exact.
const stripCount = 16

// strips encloses a function of s on each of the equal parts of [−1, 1].
type strips [stripCount]interval.Interval

func (s *strips) largest() (size float64) {
	for _, strip := range s {
		size = max(size, strip.Mag())
	}
	return size
}

// slopeStrips is valueStrips for the function's derivative.
func slopeStrips(middle, across series.Series) strips {
	var atMiddle, overAll [maxOrder]interval.Interval
	order := len(middle) - 1
	for k := range order {
		atMiddle[k], overAll[k] = middle[k+1].Scale(float64(k+1)), across[k+1].Scale(float64(k+1))
	}
	return valueStrips(atMiddle[:order], overAll[:order])
}

// valueStrips encloses a function from its Taylor series at s = 0 and over the cell,
// cut where the Lagrange remainder is least. The polynomial
// is sampled at the strips' ends, and between them it leaves the chord by at most Δ²/8·max|p″|.
func valueStrips(middle, across series.Series) (result strips) {
	cut := 0
	for k := 1; k < len(across); k++ {
		if across[k].IsFinite() && (cut == 0 || across[k].Width() <= across[cut].Width()) {
			cut = k
		}
	}
	var coefs [maxOrder + 1]float64
	var slack, size, curvature float64
	for k := 0; k <= cut; k++ {
		coef := middle[k]
		if k == cut {
			coef = across[k]
		}
		coefs[k] = coef.Mid()
		slack, size = add(slack, coef.Rad()), add(size, math.Abs(coefs[k]))
		curvature = add(curvature, mul(float64(k*(k-1)), math.Abs(coefs[k])))
	}
	const width = 2.0 / stripCount
	slack = add(add(slack, mul(curvature, width*width/8)), add(mul(double.gamma(2*cut), size), double.underflow))
	if cut == 0 || math.IsInf(add(slack, mul(2, size)), 1) {
		for strip := range result {
			result[strip] = across[0]
		}
		return result
	}
	left := horner(coefs[:cut+1], -1)
	for strip := range result {
		right := horner(coefs[:cut+1], float64(strip+1)*width-1)
		result[strip] = interval.Interval{Lo: min(left, right), Hi: max(left, right)}.Widen(slack).Intersect(across[0])
		left = right
	}
	return result
}

// horner is within γ(2·degree)·Σ|coefs| of the polynomial for |s| ≤ 1.
func horner(coefs []float64, s float64) (value float64) {
	for k := len(coefs) - 1; k >= 0; k-- {
		value = float64(value*s) + coefs[k]
	}
	return value
}
