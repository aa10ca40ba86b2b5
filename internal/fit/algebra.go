package fit

import (
	"errors"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/sobolev/sobolev/internal/linalg"
)

var errSingular = errors.New("the fit broke down in rounding; look for a value far from all others, or inputs that differ only in their last digits")

func times(a, b mat.Matrix) *mat.Dense {
	product := mat.NewDense(height(a), width(b), nil)
	view(product).AddProduct(1, view(a), view(b))
	return product
}

// view shares the numbers of a dense matrix or of its transpose, and copies any other's.
func view(m mat.Matrix) linalg.Matrix {
	switch m := m.(type) {
	case mat.Transpose:
		return view(m.Matrix).T()
	case *mat.Dense:
		raw := m.RawMatrix()
		return linalg.View(raw.Data, raw.Rows, raw.Cols, raw.Stride)
	}
	return view(mat.DenseCopyOf(m))
}

// reshape views contiguous numbers as a matrix of so many rows.
func reshape(numbers []float64, rows int) *mat.Dense {
	return mat.NewDense(rows, len(numbers)/rows, numbers)
}

func entries(m *mat.Dense) []float64 { return m.RawMatrix().Data }

func height(m mat.Matrix) int {
	rows, _ := m.Dims()
	return rows
}

func width(m mat.Matrix) int {
	_, columns := m.Dims()
	return columns
}

// transform applies one matrix along each axis of a tensor whose last axis runs fastest.
func transform(tensor []float64, matrices []mat.Matrix) []float64 {
	for _, m := range matrices { // each step takes the first axis, and leaves it last
		tensor = entries(times(reshape(tensor, width(m)).T(), m.T()))
	}
	return tensor
}

// outer is the tensor of all products of one entry from each vector.
func outer(vectors [][]float64) []float64 {
	tensor := []float64{1}
	for _, vector := range vectors {
		next := make([]float64, 0, len(tensor)*len(vector))
		for _, a := range tensor {
			for _, b := range vector {
				next = append(next, a*b)
			}
		}
		tensor = next
	}
	return tensor
}

// eigen decomposes a covariance, whose eigenvalues only rounding can make negative.
func eigen(covariance *mat.SymDense) (spectrum []float64, vectors *mat.Dense, ok bool) {
	var e mat.EigenSym
	if !e.Factorize(covariance, true) {
		return nil, nil, false
	}
	spectrum, vectors = e.Values(nil), new(mat.Dense)
	e.VectorsTo(vectors)
	for i, v := range spectrum {
		spectrum[i] = max(v, 0)
	}
	return spectrum, vectors, true
}

// negligible is the share of the largest singular value below which the others are rounding.
const negligible = 1e-13

// leadingColumns returns the left singular vectors of m and their singular values,
// down to a share of the largest, and at most so many.
func leadingColumns(m mat.Matrix, share float64, most int) (*mat.Dense, []float64, error) {
	var svd mat.SVD
	if !svd.Factorize(m, mat.SVDThinU) {
		return nil, nil, errSingular
	}
	var u mat.Dense
	svd.UTo(&u)
	rank := max(1, min(most, svd.Rank(share)))
	return mat.DenseCopyOf(u.Slice(0, height(m), 0, rank)), svd.Values(nil)[:rank], nil
}

// randomSigns fills a matrix with ±1. A product with it keeps the leading columns of any other.
func randomSigns(random *rand.Rand, rows, columns int) *mat.Dense {
	signs := make([]float64, rows*columns)
	for i := range signs {
		signs[i] = float64(2*random.IntN(2) - 1)
	}
	return reshape(signs, rows)
}
