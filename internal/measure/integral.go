package measure

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/relu"
)

// fullPrecision is the relative uncertainty at which quadrature stops.
const fullPrecision = 1e-13

// A powerMean is the mean over the box of Σ |term/scale|ᵖ. The scale keeps large powers in range.
type powerMean struct {
	*field
	scale     float64
	noise     float64 // of the mean's p-th root
	peak      float64 // the highest density that a search has seen
	unbounded []spot
}

func (f *field) integralNorm() Result {
	p := f.Norm.P
	m := powerMean{field: f, unbounded: f.unboundedAt(float64(f.highest))}
	size := f.onCube(func(terms []float64) float64 { return lp(p, terms) })
	noise := f.noise * math.Pow(float64(f.terms), 1/p)
	peak := f.roughPeak(size, len(f.Box), f.suspects, len(m.unbounded) == 0)
	m.scale = max(peak, noise, 0x1p-1000)
	m.noise, m.peak = noise/m.scale, m.density([]float64{peak})
	mean, method := m.best()
	return f.normFromMean(mean, m.scale, noise, method)
}

// normFromMean is scale·(volume·mean)^(1/p), with the noise of a term added to the uncertainty.
func (m *measurement) normFromMean(mean estimate, scale, noise float64, method Method) Result {
	logVolume := 0.0
	for _, side := range m.Box {
		logVolume += math.Log(side.Hi - side.Lo)
	}
	root := mean.through(func(v float64) float64 { return math.Pow(v, 1/m.Norm.P) }).times(scale)
	root.err += noise + 0x1p-48*(1+math.Abs(logVolume))*root.value
	root = root.times(math.Exp(logVolume / m.Norm.P))
	return Result{root.value, root.err, method}
}

func (m powerMean) density(terms []float64) float64 { return powerSum(m.Norm.P, 1/m.scale, terms) }

// best tries quadrature where it applies, and samples unless that has gone well.
func (m powerMean) best() (estimate, Method) {
	e, method := estimate{err: math.Inf(1)}, Piecewise
	switch {
	case m.cuts != nil:
		e = m.alongLine()
	case m.Network == nil && len(m.spots) == 0 && !m.kinked:
		e, method = m.byTensorRules(), Gauss
	}
	return m.orSampled(e, method, m.noise, m.sampled)
}

func (m *measurement) orSampled(e estimate, method Method, noise float64, sample func() estimate) (estimate, Method) {
	if e.err <= powerGoal(m.Norm.P, m.Tolerance/10, 4*noise)(e.value) {
		return e, method
	}
	if sampled := sample(); !(e.err < sampled.err) {
		return sampled, Sampling
	}
	return e, method
}

func (m powerMean) decay(s spot) float64 {
	return s.decay(norm.Norm{S: float64(m.highest), P: m.Norm.P})
}

func (m powerMean) sampled() estimate {
	s := sampledMean{m.measurement, m.onCube(m.density), len(m.Box), m.peak, powerGoal(m.Norm.P, m.Tolerance, m.noise), m.budget()}
	if len(m.unbounded) > 0 {
		s.peak, s.goal = 0, func(float64) float64 { return 0 }
	}
	return widenedForSpots(s.run(), m.unbounded, m.decay)
}

// holeGrains is the radius of the hole that is left around an unbounded spot.
const holeGrains = 1 << 12

// alongLine integrates piece by piece. A hole around each unbounded spot is filled by its power law.
func (m powerMean) alongLine() estimate {
	side := m.Box[0]
	l := lineIntegral{m.measurement, nil, grain(side), powerGoal(m.Norm.P, fullPrecision, m.noise), m.budget(), 64}
	l.integrand = func(x, g []float64) {
		m.each(x, 1, func(i int, terms []float64) { g[i] = m.density(terms) / (side.Hi - side.Lo) })
	}
	radius := holeGrains * l.grain
	var total estimate
	var rims []float64
	for _, s := range m.unbounded {
		for _, reach := range []float64{-radius, radius} {
			rims = append(rims, s.at[0]+reach)
			if far := s.at[0] + 16*reach; side.Lo <= far && far <= side.Hi {
				total = total.plus(l.hole(s.at[0], reach, m.decay(s)))
			}
		}
	}
	cells := slices.DeleteFunc(cellsBetween(merged(side, m.cuts, rims)), func(c cell) bool {
		return slices.ContainsFunc(m.unbounded, func(s spot) bool { return math.Abs(c.lo+(c.hi-c.lo)/2-s.at[0]) < radius })
	})
	total = total.plus(l.over(cells))
	total.err += m.blind * m.peak * float64(min(m.highest, 1))
	total.err += total.value * float64(len(m.cuts)) * l.grain / (side.Hi - side.Lo) / 64 // the cuts are rounded
	return total
}

// hole integrates from a spot to reach beyond it. Shells that are a quarter as far form a geometric series.
func (l lineIntegral) hole(at, reach, decay float64) estimate {
	shell := func(from float64) estimate {
		return l.over([]cell{{lo: min(at+from, at+4*from), hi: max(at+from, at+4*from)}})
	}
	l.goal = func(value float64) float64 { return 1e-9 * value }
	inner, outer, ratio := shell(reach), shell(4*reach), math.Pow(4, -decay)
	sum := inner.times(ratio / (1 - ratio))
	sum.err += 4 * math.Abs(inner.value-ratio*outer.value) / ((1 - ratio) * (1 - ratio))
	return sum
}

// byTensorRules applies ever finer products of Gauss rules to a smooth formula.
func (m powerMean) byTensorRules() estimate {
	e, lastChange := estimate{err: math.Inf(1)}, math.Inf(1)
	goal := powerGoal(m.Norm.P, fullPrecision, m.noise)
	for n := 2; math.Pow(float64(n), float64(len(m.Box))) < float64(m.budget())/4 && m.ctx.Err() == nil; n += (n + 2) / 3 {
		value, peak, points := m.tensorRule(newRule(n))
		change := math.Abs(value - e.value)
		// Where |term|ᵖ has a kink, two rules may agree by chance, and the error falls only slowly.
		e, lastChange = estimate{value, 2 * max(change, lastChange)}, change
		if peak < m.peak/2 { // no node is near the highest point, which may be a spike
			e.err += 2 * m.peak / float64(points)
		}
		if e.err <= 8*goal(value) {
			break
		}
	}
	return e
}

func (m powerMean) tensorRule(r rule) (mean, peak float64, points int) {
	const size = 256
	d, n := len(m.Box), len(r.nodes)
	points = int(math.Round(math.Pow(float64(n), float64(d))))
	sums, peaks := make([]float64, points/size+1), make([]float64, points/size+1)
	m.inChunks(points, size, func(from, to int) {
		x, weight := make([]float64, 0, (to-from)*d), slices.Repeat([]float64{1}, to-from)
		for k := range weight {
			digits := from + k
			for _, side := range m.Box {
				x, weight[k] = append(x, across(side, r.nodes[digits%n])), weight[k]*r.weights[digits%n]
				digits /= n
			}
		}
		m.each(x, 1, func(k int, terms []float64) {
			g := m.density(terms)
			sums[from/size], peaks[from/size] = sums[from/size]+weight[k]*g, max(peaks[from/size], g)
		})
	})
	return floats.SumCompensated(sums), slices.Max(peaks), points
}

// across is the point a fraction t of the way along a side.
func across(side relu.Range, t float64) float64 {
	return min(max(side.Lo+t*(side.Hi-side.Lo), side.Lo), side.Hi)
}
