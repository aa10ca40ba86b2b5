package construct

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sobolev/sobolev/internal/grid/multi"
)

// Function gives the derivative D^α f at x. For α = 0 that is the value.
// It must not change or keep its arguments.
type Function func(alpha []int, x []float64) float64

// Polynomial is Σ Coefficients[k]·(x − Centre)^Exponents[k].
type Polynomial struct {
	Centre       []float64
	Exponents    [][]int
	Coefficients []float64
}

// At evaluates the polynomial.
func (p Polynomial) At(x []float64) (value float64) {
	for k, term := range p.Coefficients {
		for i, exponent := range p.Exponents[k] {
			term *= math.Pow(x[i]-p.Centre[i], float64(exponent))
		}
		value += term
	}
	return value
}

// The limits of the quadrature and of the polynomials.
const (
	maxDimension = 6
	maxOrder     = 16
	maxTerms     = 1000
)

func checkOrder(d, n, least int) error {
	switch {
	case d < 1 || d > maxDimension:
		return fmt.Errorf("the dimension is %d: it must be from 1 to the limit of %d", d, maxDimension)
	case n < least || n > maxOrder || multi.CountBelow(d, n) > maxTerms:
		return fmt.Errorf("the order is %d: it must be at least %d, and within the limits of %d and of %d terms", n, least, maxOrder, maxTerms)
	}
	return nil
}

// AveragedTaylor returns Qⁿf of Definition B.7: the Taylor polynomials of f of
// degree below n, averaged over a ball with the weight exp(−1/(1 − |y−centre|²/radius²)).
//
// The integral is a midpoint rule with positive weights that sum to 1, so Qⁿ is
// linear and keeps every polynomial of degree below n, whatever the rule's error.
func AveragedTaylor(f Function, n int, centre []float64, radius float64) (Polynomial, error) {
	if err := checkOrder(len(centre), n, 1); err != nil {
		return Polynomial{}, err
	}
	if !(radius > 0 && radius <= math.MaxFloat64) {
		return Polynomial{}, fmt.Errorf("the radius is %v: it must be finite and above zero", radius)
	}
	return newAverager(len(centre), n).average(f, centre, radius, centre)
}

// averager holds a quadrature rule for the cut-off function on the unit ball.
type averager struct {
	monomials []multi.Monomial
	points    [][]float64
	weights   []float64
}

func newAverager(d, n int) *averager {
	a := &averager{monomials: multi.Below(d, n)}
	across := [maxDimension]int{64, 24, 10, 7, 5, 5}[d-1]
	for _, node := range multi.Nodes(slices.Repeat([]int{across - 1}, d)) {
		point := make([]float64, d)
		for i, k := range node {
			point[i] = float64(2*k+1)/float64(across) - 1
		}
		if square := floats.Dot(point, point); square < 1 {
			a.points, a.weights = append(a.points, point), append(a.weights, math.Exp(-1/(1-square)))
		}
	}
	floats.Scale(1/floats.Sum(a.weights), a.weights)
	return a
}

// average returns Qⁿf over a ball, in powers of x − about.
func (a *averager) average(f Function, centre []float64, radius float64, about []float64) (Polynomial, error) {
	p := Polynomial{Centre: slices.Clone(about), Coefficients: make([]float64, len(a.monomials))}
	for _, m := range a.monomials {
		p.Exponents = append(p.Exponents, m.Exponents)
	}
	y, step := make([]float64, len(centre)), make([]float64, len(centre))
	for q, point := range a.points {
		floats.SubTo(step, about, floats.AddScaledTo(y, centre, radius, point))
		for k, alpha := range p.Exponents {
			derivative := f(alpha, y)
			if math.IsNaN(derivative) || math.IsInf(derivative, 0) {
				return Polynomial{}, fmt.Errorf("the derivative %v of f is %v at %v: f must be smooth enough for the order", alpha, derivative, y)
			}
			for j, beta := range p.Exponents[:k+1] {
				p.Coefficients[j] += a.weights[q] * derivative * recentred(alpha, beta, step)
			}
		}
	}
	return p, nil
}

// recentred is the coefficient of z^β in (z + step)^α/α!.
func recentred(alpha, beta []int, step []float64) float64 {
	c := 1.0
	for i := range alpha {
		if beta[i] > alpha[i] {
			return 0
		}
		for k := 1; k <= beta[i]; k++ {
			c /= float64(k)
		}
		for k := 1; k <= alpha[i]-beta[i]; k++ {
			c *= step[i] / float64(k)
		}
	}
	return c
}
