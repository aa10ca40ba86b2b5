package gadget

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sobolev/sobolev/internal/interval"
)

// Heuristics for polynomials.
const (
	minWeightsPerDegree = 22
	minRelusPerDegree   = 3
	samplesPerDegree    = 8
	usableResidual      = 0.9  // of the tolerance: above this the squares get too little
	ampleResidual       = 0.3  // below this a further degree does not pay
	negligibleTerm      = 0.01 // of the tolerance
)

// variable is what a polynomial is in, scaled to [−1, 1]: t, or its squared distance from axis.
type variable struct {
	span    interval.Interval
	squared bool
	axis    float64
}

func (c *curve) wholeSpan() variable { return variable{span: c.span} }

// scaling returns the middle and the radius of the variable before it is scaled.
func (v variable) scaling() (middle, radius float64) {
	r := v.span
	if v.squared {
		r = r.Shift(-v.axis).Sqr()
	}
	return r.Mid(), r.Rad()
}

// samplePoints are spread as the extremes of a Chebyshev polynomial in the variable are.
func (v variable) samplePoints(degree int) []float64 {
	count := min(samplesPerDegree*max(degree, 3), samplesPerDegree/2*degree+200)
	middle, radius := v.scaling()
	ts := make([]float64, count+1)
	for k := range ts {
		t := middle - radius*math.Cos(math.Pi*float64(k)/float64(count))
		switch {
		case v.squared && v.span.Lo < v.axis && v.axis < v.span.Hi:
			t = v.span.Mid() - v.span.Rad()*math.Cos(math.Pi*float64(k)/float64(count))
		case v.squared:
			t = v.axis + math.Copysign(math.Sqrt(max(t, 0)), v.span.Mid()-v.axis)
		}
		ts[k] = min(max(t, v.span.Lo), v.span.Hi)
	}
	return ts
}

func (c *contest) polynomials(target *curve, v variable, degree int) {
	for _, coefs := range target.fitPolynomials(v, degree) {
		c.offer(draftPolynomials([]*curve{target}, v, [][]float64{coefs}, c.limit))
	}
}

// fitPolynomials returns the Chebyshev coefficients of the least-squares fits, to values
// and slopes, of the few lowest degrees that meet the tolerance. One Gram–Schmidt pass serves all degrees.
func (c *curve) fitPolynomials(v variable, highest int) (fits [][]float64) {
	ts := v.samplePoints(highest)
	middle, radius := v.scaling()
	x, dx := make([]float64, len(ts)), make([]float64, len(ts))
	residual, weights := make([]float64, 2*len(ts)), make([]float64, 2*len(ts)) // values, then slopes, in tolerances
	for k, t := range ts {
		x[k], dx[k] = (t-middle)/radius, 1/radius
		if v.squared {
			x[k], dx[k] = ((t-v.axis)*(t-v.axis)-middle)/radius, 2*(t-v.axis)/radius
		}
		p, tolerance := c.at(t), c.toleranceOn(interval.Point(t))
		if residual[k], weights[k] = p.value, 1/tolerance.Value; !tolerance.valuesOnly() {
			residual[len(ts)+k], weights[len(ts)+k] = p.slope, 1/tolerance.Slope
		}
	}
	floats.Mul(residual, weights)

	var basis, triangle [][]float64
	var projections, sizes []float64
	for column := range chebyshevColumns(x, dx, weights) {
		sizes = append(sizes, floats.Norm(column, math.Inf(1)))
		overlaps := make([]float64, len(basis)+1)
		for j, q := range basis {
			overlaps[j] = floats.Dot(q, column)
			floats.AddScaled(column, -overlaps[j], q)
		}
		overlaps[len(basis)] = floats.Norm(column, 2)
		floats.Scale(1/overlaps[len(basis)], column)
		basis, triangle = append(basis, column), append(triangle, overlaps)
		projections = append(projections, floats.Dot(column, residual))
		floats.AddScaled(residual, -projections[len(basis)-1], column)

		worst := floats.Norm(residual, math.Inf(1))
		if worst < usableResidual {
			if coefs := solveTriangle(triangle, projections, sizes); len(fits) == 0 || coefs[len(coefs)-1] != 0 {
				fits = append(fits, coefs)
			}
		}
		if !(worst >= ampleResidual) || len(basis) > highest || len(fits) == 3 {
			break
		}
	}
	return fits
}

// chebyshevColumns yields T₀, T₁, … at x, values and then slopes, times weights.
func chebyshevColumns(x, dx, weights []float64) iter.Seq[[]float64] {
	return func(yield func([]float64) bool) {
		n := len(x)
		current := append(slices.Repeat([]float64{1}, n), make([]float64, n)...)
		previous := slices.Concat(x, dx) // T₋₁ = T₁
		for {
			if !yield(floats.MulTo(make([]float64, 2*n), current, weights)) {
				return
			}
			for k := range n {
				previous[n+k] = 2*(dx[k]*current[k]+x[k]*current[n+k]) - previous[n+k]
				previous[k] = 2*x[k]*current[k] - previous[k]
			}
			previous, current = current, previous
		}
	}
}

// solveTriangle back-substitutes, and drops terms too small to be worth a square.
func solveTriangle(columns [][]float64, right, sizes []float64) []float64 {
	coefs := slices.Clone(right)
	for j := len(coefs) - 1; j >= 0; j-- {
		coefs[j] /= columns[j][j]
		if math.Abs(coefs[j])*sizes[j] < negligibleTerm {
			coefs[j] = 0
		}
		floats.AddScaled(coefs[:j], -coefs[j], columns[j][:j])
	}
	return coefs
}

// draftPolynomials builds Chebyshev sums from squares alone, on one basis. It may return nil if they would cost more than limit.
func draftPolynomials(curves []*curve, v variable, coefs [][]float64, limit int) *draft {
	d := &draft{curves: curves, ends: []float64{v.span.Lo, v.span.Hi}}
	users := map[int]int{} // by degree
	degree := 0
	for _, sum := range coefs {
		for k, coef := range sum {
			if coef != 0 {
				users[k]++
				degree = max(degree, k)
			}
		}
	}
	// Each degree takes about a square, unless the curves are even.
	if d.style().Cost(minWeightsPerSquare, 1)*(len(users)-3) > limit {
		return nil
	}
	ts := v.samplePoints(degree + 2)
	for _, c := range curves {
		for _, p := range c.landmarks {
			ts = append(ts, p.t)
		}
	}
	slices.Sort(ts)
	ts = slices.Compact(ts)
	for _, t := range ts {
		d.samples = append(d.samples, sample{t: t})
	}
	for _, c := range curves {
		d.wanted = append(d.wanted, c.atAll(ts))
	}

	basis := d.chebyshev(v, degree, users)
	for _, sum := range coefs {
		result := d.constant(0)
		for k, coef := range sum {
			if coef != 0 {
				result = result.plus(coef, basis[k])
			}
		}
		d.results = append(d.results, result)
	}
	return d
}

// chebyshev makes the Tₖ that have users, by T₂ₖ = 2Tₖ² − 1 and
// T₂ₖ₊₁ = (Tₖ + Tₖ₊₁)² − (T₂ₖ + T₂ₖ₊₂)/2 − 1 − T₁.
func (d *draft) chebyshev(v variable, degree int, users map[int]int) map[int]line {
	needed, squared := map[int]bool{}, map[int]bool{}
	var need func(k int)
	need = func(k int) {
		if k < 2 || needed[k] {
			return
		}
		needed[k], squared[k/2], squared[(k+1)/2] = true, true, true
		need(k / 2)
		if k%2 == 1 {
			need(k/2 + 1)
			need(k - 1)
			need(k + 1)
		}
	}
	for k := range users {
		need(k)
	}
	basis := map[int]line{0: d.constant(1)}
	define := func(k int, l line) {
		if basis[k] = l; squared[k] || users[k] > 1 {
			basis[k] = d.keep(l)
		}
	}
	define(1, d.variable(v))
	for k := 2; k <= degree+1; k += 2 {
		if needed[k] {
			define(k, d.square(basis[k/2]).times(2, -1))
		}
		if odd := k - 1; needed[odd] {
			square := d.square(basis[odd/2].plus(1, basis[k/2]))
			define(odd, square.plus(-0.5, basis[odd-1]).plus(-0.5, basis[k]).plus(-1, basis[1]).times(1, -1))
		}
	}
	return basis
}

func (d *draft) variable(v variable) line {
	middle, radius := v.scaling()
	if !v.squared {
		return d.broken([]float64{(v.span.Lo - middle) / radius, (v.span.Hi - middle) / radius})
	}
	// (t − axis)² = (t − c)² + 2(c − axis)(t − c) + (c − axis)², with c the middle of the span.
	c := v.span.Mid()
	centred := d.broken([]float64{v.span.Lo - c, v.span.Hi - c})
	offset := c - v.axis
	return d.constant((offset*offset-middle)/radius).plus(1/radius, d.square(centred)).plus(2*offset/radius, centred)
}
