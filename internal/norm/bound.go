package norm

import (
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
)

// Bound gives a proved upper bound on the norm, for S ≤ 1, of a Lipschitz
// function on box whose size is at most value everywhere and whose i-th
// derivative is at most gradient[i]: everywhere, or in the mean of power P, which
// for 0 < S < 1 must be at least 2. For S = 0 the gradient is not read.
func (n Norm) Bound(box []interval.Interval, value float64, gradient []float64) float64 {
	parts := []float64{value}
	switch {
	case n.S == 1:
		parts = append(parts, gradient...)
	case n.S > 0:
		parts = append(parts, n.fractionalSeminorm(len(box), value, combine(2, gradient)))
	}
	return interval.MulUp(combine(n.P, parts), n.OfOne(box))
}

// OfOne is an upper bound on the Lᵖ norm of the constant 1: the p-th root of the volume.
func (n Norm) OfOne(box []interval.Interval) float64 {
	var logVolume interval.Interval // the volume itself overflows in many dimensions
	for _, side := range box {
		logVolume = logVolume.Add(interval.Log(interval.Point(side.Width())))
	}
	return n.rootOfExp(logVolume)
}

func (n Norm) rootOfExp(log interval.Interval) float64 {
	if math.IsInf(n.P, 1) {
		return 1
	}
	return interval.Exp(log.Div(interval.Point(n.P))).Hi
}

// fractionalSeminorm bounds the seminorm for a unit volume. The difference of
// two values at distance r is at most min(2·value, lipschitz·r) in the mean; integrating that
// over all of ℝᵈ gives ω·(2·value)^(p(1−s))·lipschitz^(sp) / (p·s·(1−s)).
func (n Norm) fractionalSeminorm(dimension int, value, lipschitz float64) float64 {
	if value == 0 || lipschitz == 0 {
		return 0
	}
	if math.IsInf(value+lipschitz, 1) {
		return math.Inf(1)
	}
	s := interval.Point(n.S)
	rest := interval.Point(1).Sub(s)
	holder := interval.Pow(interval.Point(value).Scale(2), rest).Mul(interval.Pow(interval.Point(lipschitz), s)).Hi
	if math.IsInf(n.P, 1) {
		return holder
	}
	logConstant := logSphereArea(dimension).Sub(interval.Log(s.Mul(rest).Scale(n.P)))
	return interval.MulUp(holder, n.rootOfExp(logConstant))
}

// logSphereArea follows ω₁ = 2, ω₂ = 2π and ω_{d+2} = 2π·ω_d/d.
func logSphereArea(dimension int) interval.Interval {
	turn := interval.Pi().Scale(2)
	d, log := 1, interval.Ln2()
	if dimension%2 == 0 {
		d, log = 2, interval.Log(turn)
	}
	for ; d < dimension; d += 2 {
		log = log.Add(interval.Log(turn.Div(interval.Point(float64(d)))))
	}
	return log
}

// combine bounds the ℓᵖ norm of nonnegative parts, scaled so that no power overflows.
func combine(p float64, parts []float64) float64 {
	largest := slices.Max(parts)
	if math.IsInf(p, 1) || largest == 0 || math.IsInf(largest, 1) {
		return largest
	}
	power := interval.Point(p)
	sum := 0.0
	for _, part := range parts {
		sum = interval.AddUp(sum, interval.Pow(interval.Point(interval.DivUp(part, largest)), power).Hi)
	}
	return interval.MulUp(largest, interval.Pow(interval.Point(sum), power.Recip()).Hi)
}
