package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// maxCandidates is how many points are searched for centers.
const maxCandidates = 5000

// basis is a set of functions whose sum, with independent weights of variance 1, is close to the prior.
// They are its covariances with the values at a few centers, whitened.
type basis struct {
	prior    prior
	centers  [][]float64
	cholesky blas64.Triangular // of the centers' covariance
	missed   float64           // the mean variance that the functions leave out
}

// newBasis adds the point that is least explained as a center, until
// there are so many or no more than a variance of enough is left.
func newBasis(p prior, points [][]float64, most int, enough float64) *basis {
	points = (&sample{points: points}).thinned(maxCandidates).points
	most = min(most, len(points))
	rows := mat.NewDense(len(points), most, nil)
	left := slices.Repeat([]float64{1}, len(points))
	b := &basis{prior: p}
	var pivots []int
	for k := range most {
		pivot := floats.MaxIdx(left)
		if k > 0 && left[pivot] <= enough {
			break
		}
		pivots, b.centers = append(pivots, pivot), append(b.centers, points[pivot])
		known, size := rows.RawRowView(pivot)[:k], math.Sqrt(left[pivot])
		for i, c := range entries(p.cross(points, valueOnly, points[pivot:][:1])) {
			row := rows.RawRowView(i)
			row[k] = (c - floats.Dot(row[:k], known)) / size
			left[i] -= row[k] * row[k]
		}
		rows.Set(pivot, k, size)
		left[pivot] = 0
	}
	b.cholesky = blas64.Triangular{Uplo: blas.Lower, Diag: blas.NonUnit, N: len(pivots), Stride: len(pivots)}
	for _, pivot := range pivots {
		b.cholesky.Data = append(b.cholesky.Data, rows.RawRowView(pivot)[:len(pivots)]...)
	}
	b.missed = max(0, floats.Sum(left)/float64(len(left)))
	return b
}

// at observes the functions, a column for each.
func (b *basis) at(points [][]float64, kinds []kind) *mat.Dense {
	features := b.prior.cross(points, kinds, b.centers)
	blas64.Trsm(blas.Right, blas.Trans, 1, b.cholesky, features.RawMatrix())
	return features
}

// sum turns weights of the functions into weights of the centers.
func (b *basis) sum(weights []float64) *kernelSum {
	blas64.Trsv(blas.Trans, b.cholesky, blas64.Vector{N: len(weights), Inc: 1, Data: weights})
	return &kernelSum{b.prior, &sample{b.centers, valueOnly, weights}}
}
