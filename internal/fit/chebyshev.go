package fit

import (
	"math"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/mat"
)

// maxTerms is one more than the highest degree of a model in any input.
const maxTerms = 257

// node maps a share of the half circle to the unit interval, from 1 down to 0.
func node(share float64) float64 { return (1 + math.Cos(math.Pi*share)) / 2 }

// nodes returns the extrema of the highest Chebyshev polynomial, on the unit interval.
func nodes() []float64 {
	x := make([]float64, maxTerms)
	for i := range x {
		x[i] = node(float64(i) / (maxTerms - 1))
	}
	return x
}

// chebyshevSeries turns each column from values at Chebyshev extrema into coefficients, in place.
func chebyshevSeries(values *mat.Dense) *mat.Dense {
	n := height(values)
	dct, column := fourier.NewDCT(n), make([]float64, n)
	for j := range width(values) {
		dct.Transform(column, mat.Col(column, j, values))
		column[0] /= 2
		column[n-1] /= 2
		values.SetCol(j, column)
	}
	values.Scale(1/float64(n-1), values)
	return values
}

// chebyshevAt fills in the first polynomials at a point of the unit interval.
func chebyshevAt(into []float64, x float64) {
	t := 2*x - 1
	previous, current := t, 1.0
	for k := range into {
		into[k] = current
		previous, current = current, 2*t*current-previous
	}
}
