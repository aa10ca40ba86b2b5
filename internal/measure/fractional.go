package measure

import (
	"maps"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sobolev/sobolev/relu"
)

// A doubleIntegral is ∬ |u(x) − u(y)|ᵖ/|x − y|^(σp+d), divided by the volume and by scaleᵖ.
//
// It is written as ∫ F(r) dr/r, where F gathers the pairs at distance r. For small r, F falls like r^rate,
// and as σ nears 1 so slowly that much of the integral lies where differences are lost to rounding.
// So pairs are taken from the distance nearest on, and the power law gives the rest.
type doubleIntegral struct {
	*field
	scale, noise      float64 // noise is that of the p-th root
	nearest, farthest float64
	rate              float64
	slopes            *field // gives F's limit, if that is better than F(nearest)
}

func (f *field) fractionalSeminorm() Result {
	p, sigma, d := f.Norm.P, f.fraction(), float64(len(f.Box))
	if math.IsInf(p, 1) {
		return f.holderSeminorm()
	}
	w := doubleIntegral{field: f, rate: p * (1 - sigma), nearest: math.Inf(1)}
	for _, side := range f.Box {
		w.nearest = min(w.nearest, max(0x1p-26*(side.Hi-side.Lo), 8*grain(side)))
		w.farthest = max(w.farthest, math.Sqrt(d)*(side.Hi-side.Lo))
	}
	rough := f.unboundedAt(float64(f.highest + 1))
	for _, s := range rough {
		w.rate = min(w.rate, s.decay(f.Norm))
	}
	if f.Network != nil && len(rough) == 0 {
		w.slopes = f.newField(1, 1)
		w.nearest = w.clearOfNoise()
	}
	// Independent noise in the values has about this seminorm on the distances that are taken.
	noise := f.noise * math.Pow(w.nearest, -sigma) * math.Exp((logSphereArea(d)+math.Log(float64(f.terms)/(sigma*p)))/p)
	w.scale = max(f.roughPeak(f.quotients, 2*len(f.Box)+1, f.pairSeeds(), len(f.unboundedAt(f.Norm.S)) == 0), noise, 0x1p-1000)
	w.noise = noise / w.scale
	total := estimate{err: math.Inf(1)}
	if f.cuts != nil && len(f.cuts)*cellPoints*outerPoints < f.budget() {
		total = w.alongLine()
	}
	total, method := f.orSampled(total, Piecewise, w.noise, w.sampled)
	return f.normFromMean(total, w.scale, w.noiseBias(total)*w.scale, method)
}

// noiseBias is what rounding may add to the p-th root of the total. Noise that is small beside
// the differences averages out to first order.
func (w doubleIntegral) noiseBias(total estimate) float64 {
	share := w.noise / (w.noise + math.Pow(total.value, 1/w.Norm.P))
	if !(share > 0) {
		return 0
	}
	return w.noise * min(8*share+1e-3, 1)
}

// clearOfNoise returns a distance over which a small error changes by much more than its rounding.
func (w doubleIntegral) clearOfNoise() float64 {
	t, slope := make([]float64, 64*len(w.Box)), make([]float64, 64)
	newLattice(len(w.Box)).fill(0, t)
	w.slopes.onCube(func(terms []float64) float64 { return lp(2, terms) })(t, slope)
	if enough := 100 * w.field.noise / (floats.Sum(slope) / 64); enough > w.nearest {
		return min(enough, 0x1p14*w.nearest, w.farthest/1024)
	}
	return w.nearest
}

func logSphereArea(d float64) float64 {
	logGamma, _ := math.Lgamma(d / 2)
	return math.Ln2 + d/2*math.Log(math.Pi) - logGamma
}

// density is Σ |change/(scale·distance^σ)|ᵖ.
func (w doubleIntegral) density(change []float64, distance float64) float64 {
	return powerSum(w.Norm.P, math.Pow(distance, -w.fraction())/w.scale, change)
}

// tail is the part of the integral below nearest, given F and its limiting form at nearest.
func (w doubleIntegral) tail(at func(r float64) estimate, limit func() estimate) estimate {
	const zoom = 16
	var other estimate
	used := at(w.nearest)
	if w.slopes != nil {
		used, other = limit(), used
	} else {
		other = at(zoom * w.nearest).times(math.Pow(zoom, -w.rate))
	}
	caution := 2.0
	if len(w.unboundedAt(float64(w.highest+1))) > 0 {
		caution += 1 / w.rate // the law may hold only up to a logarithm
	}
	used.err += caution * math.Abs(used.value-other.value)
	return used.times(1 / w.rate)
}

// outerPoints is the budget of distances for one input.
const outerPoints = 600

// alongLine nests two adaptive integrals, over log r and over the pairs at distance r.
func (w doubleIntegral) alongLine() estimate {
	const precision = 1e-10
	var mutex sync.Mutex
	innerErrors := map[float64]float64{} // by log r
	outer := lineIntegral{w.measurement, nil, 0x1p-40, powerGoal(w.Norm.P, precision, w.noise/1e3), outerPoints, 1}
	outer.integrand = func(logs, g []float64) {
		for i, logR := range logs {
			e := w.pairsAt(math.Exp(logR), precision)
			g[i] = e.value
			mutex.Lock()
			innerErrors[logR] = e.err
			mutex.Unlock()
		}
	}
	span := relu.Range{Lo: math.Log(w.nearest), Hi: math.Log(w.farthest)}
	total := outer.over(cellsBetween(merged(span, floats.Span(make([]float64, 12), span.Lo, span.Hi)[1:11])))
	total.err += trapezoid(innerErrors)
	return total.plus(w.tail(func(r float64) estimate { return w.pairsAt(r, precision) }, w.limitAlongLine))
}

func trapezoid(heights map[float64]float64) (area float64) {
	at := slices.Sorted(maps.Keys(heights))
	for i := 1; i < len(at); i++ {
		area += (at[i] - at[i-1]) * (heights[at[i]] + heights[at[i-1]]) / 2
	}
	return area
}

// pairsAt is F(r) for one input.
func (w doubleIntegral) pairsAt(r, precision float64) estimate {
	side := w.inner[0]
	starts := relu.Range{Lo: side.Lo, Hi: side.Hi - r}
	if starts.Hi <= starts.Lo {
		return estimate{}
	}
	behind := slices.Clone(w.cuts)
	floats.AddConst(-r, behind)
	noise := 4 * w.field.noise * math.Pow(r, -w.fraction()) / w.scale
	l := lineIntegral{w.measurement, nil, grain(side), powerGoal(w.Norm.P, precision, noise), w.budget() / outerPoints, math.MaxInt32}
	l.integrand = func(x, g []float64) {
		pairs := make([]float64, 0, 2*len(x))
		for _, at := range x {
			pairs = append(pairs, at, min(at+r, side.Hi))
		}
		factor := math.Pow(r, -w.fraction()) / w.scale
		w.each(pairs, 2, func(i int, pair []float64) {
			g[i] = powerSum(w.Norm.P, factor, difference(pair)) / (side.Hi - side.Lo)
		})
	}
	return l.over(cellsBetween(merged(starts, w.cuts, behind))).times(2)
}

func (w doubleIntegral) limitAlongLine() estimate {
	slopes := powerMean{field: w.slopes, scale: w.scale * math.Pow(w.nearest, w.fraction()-1)}
	return slopes.alongLine().times(2)
}

// sampled draws the distance, the direction and the first point of each pair.
func (w doubleIntegral) sampled() estimate {
	d, span := len(w.Box), math.Log(w.farthest/w.nearest)
	mean := func(integrand batch, goal goal, parts int) estimate {
		return sampledMean{w.measurement, integrand, 2*d + 1, 0, goal, w.budget() / parts}.run()
	}
	share := 0.5 // of the tolerance; the rest is for the tail
	if w.rate >= 1 {
		share = 0.8 // as that is then next to nothing
	}
	goal := powerGoal(w.Norm.P, share*w.Tolerance, w.noise/8)
	// Long distances get more points, as smooth functions have most of their integral there.
	distanceAt := func(t float64) (r, weight float64) { return w.farthest * math.Exp(-span*t*t), 2 * span * t }
	// A network's error has most of it at the size of its pieces, which the pilot finds.
	spent := newDensity([]float64{1, 1})
	if len(w.unboundedAt(float64(w.highest+1))) == 0 { // it would miss the rare pairs around a spot
		spent = w.pilotDensity(w.pairs(distanceAt), 2*d+1, w.budget()/32)
	}
	total := mean(w.pairs(func(u float64) (r, weight float64) {
		t, height := spent.quantile(u)
		r, weight = distanceAt(t)
		return r, weight / height
	}), goal, 2)
	tailGoal := func(value float64) float64 { return goal(total.value+value/w.rate) * w.rate / 4 }
	at := func(r float64) estimate {
		return mean(w.pairs(func(float64) (float64, float64) { return r, 1 }), tailGoal, 8)
	}
	total = total.plus(w.tail(at, func() estimate { return mean(w.limits, tailGoal, 4) }))
	return widenedForSpots(total, w.unboundedAt(w.Norm.S), func(s spot) float64 { return s.decay(w.Norm) })
}

// directionAt maps a point of the unit cube to one of the sphere.
func directionAt(theta, t []float64) {
	if len(theta) == 2 { // an angle is cheaper, and smooth in t
		theta[1], theta[0] = math.Sincos(2 * math.Pi * t[0])
		return
	}
	for i := range theta {
		theta[i] = distuv.UnitNormal.Quantile(t[i])
	}
	floats.Scale(1/floats.Norm(theta, 2), theta)
}

// pairs is the integrand on the unit cube: the distance, then the first point, then the direction.
func (w doubleIntegral) pairs(distanceAt func(t float64) (r, weight float64)) batch {
	d := len(w.Box)
	area := math.Exp(logSphereArea(float64(d)))
	return func(t, g []float64) {
		x, step := make([]float64, 2*d*len(g)), make([]float64, d)
		weight, distance := make([]float64, len(g)), make([]float64, len(g))
		for k := range g {
			t, pair := t[k*(2*d+1):], x[2*d*k:]
			r, share := distanceAt(t[0])
			directionAt(step, t[1+d:])
			distance[k], weight[k] = w.stretch(step, r)
			weight[k] *= area * share
			for i, side := range w.inner {
				room := max(side.Hi-side.Lo-math.Abs(step[i]), 0)
				weight[k] *= room / (side.Hi - side.Lo)
				pair[i] = min(side.Lo+max(-step[i], 0)+room*t[1+i], side.Hi)
				pair[d+i] = min(max(pair[i]+step[i], side.Lo), side.Hi)
			}
		}
		w.each(x, 2, func(k int, pair []float64) { g[k] = weight[k] * w.density(difference(pair), distance[k]) })
	}
}

// stretch turns a direction into a step on the sphere of radius r, flattened along the sides that are much shorter
// than r, so that few steps leave a thin box. It returns the step's length, and the volume element over lengthᵈ.
func (w doubleIntegral) stretch(step []float64, r float64) (length, weight float64) {
	root := math.Sqrt(float64(len(step)))
	for i, side := range w.Box {
		radius := min(r, root*(side.Hi-side.Lo))
		if radius == r {
			weight += step[i] * step[i]
		}
		step[i] *= radius
	}
	length = floats.Norm(step, 2)
	for _, side := range w.Box {
		weight *= min(r, root*(side.Hi-side.Lo)) / length
	}
	return length, weight
}

// limits is pairs at the distance nearest, with directional derivatives for the differences.
func (w doubleIntegral) limits(t, g []float64) {
	d := len(w.Box)
	area := math.Exp(logSphereArea(float64(d)))
	x, theta, change := make([]float64, 0, d*len(g)), make([]float64, d), make([]float64, w.outputs)
	for point := range slices.Chunk(t, 2*d+1) {
		for i, side := range w.slopes.inner {
			x = append(x, across(side, point[1+i]))
		}
	}
	w.slopes.each(x, 1, func(k int, gradients []float64) {
		directionAt(theta, t[k*(2*d+1)+1+d:])
		for j := range change {
			change[j] = w.nearest * floats.Dot(theta, gradients[j*d:][:d])
		}
		g[k] = area * w.density(change, w.nearest)
	})
}
