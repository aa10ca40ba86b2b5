package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sobolev/sobolev/internal/linalg"
)

// maxCandidates is how many points are searched for centers.
const maxCandidates = 5000

// basis is a set of functions whose sum, with independent weights of variance 1, is close to the prior.
// They are its covariances with the values at a few centers, whitened.
type basis struct {
	prior    prior
	centers  [][]float64
	cholesky linalg.Cholesky // of the centers' covariance
	missed   float64         // the mean variance that the functions leave out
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
	b.cholesky.U = linalg.New(len(pivots), len(pivots))
	for j, pivot := range pivots {
		for i, v := range rows.RawRowView(pivot)[:j+1] {
			b.cholesky.U.Row(i)[j] = v
		}
	}
	b.missed = max(0, floats.Sum(left)/float64(len(left)))
	return b
}

// at observes the functions, a row for each.
func (b *basis) at(points [][]float64, kinds []kind) *mat.Dense {
	features := b.prior.cross(points, kinds, b.centers)
	b.cholesky.Whiten(view(features))
	return features
}

// sum turns weights of the functions into weights of the centers.
func (b *basis) sum(weights []float64) *kernelSum {
	b.cholesky.Unwhiten(weights)
	return &kernelSum{b.prior, &sample{b.centers, valueOnly, weights}}
}
