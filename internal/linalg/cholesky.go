package linalg

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Cholesky holds the factor U of a positive definite matrix K = UᵀU, in the upper triangle.
type Cholesky struct{ U Matrix }

// smallest is the size up to which halving a triangle gains nothing.
const smallest = 12

// Factorize overwrites a symmetric matrix, of which it reads the upper triangle, with
// its factor. It reports false if the matrix is not positive definite.
func Factorize(k Matrix) (c Cholesky, ok bool) { return Cholesky{k}, factorize(k) }

func factorize(k Matrix) bool {
	if k.Rows == 1 {
		k.data[0] = math.Sqrt(k.data[0])
		return k.data[0] > 0
	}
	half := k.Rows / 2
	rest := k.Rows - half
	first, beside, last := k.Part(0, 0, half, half), k.Part(0, half, half, rest), k.Part(half, half, rest, rest)
	if !factorize(first) {
		return false
	}
	Cholesky{first}.Whiten(beside)
	last.AddGram(-1, beside)
	return factorize(last)
}

// Whiten overwrites b with U⁻ᵀb.
func (c Cholesky) Whiten(b Matrix) {
	n := c.U.Rows
	if n <= smallest {
		for i := range n {
			floats.Scale(1/c.U.At(i, i), b.Row(i))
			if i+1 < n {
				var column [smallest]float64
				AddOuter(b.data[(i+1)*b.down:], b.down, floats.ScaleTo(column[:n-i-1], -1, c.U.Row(i)[i+1:]), b.Row(i))
			}
		}
		return
	}
	half := (n/2 + tileRows - 1) / tileRows * tileRows
	rest := n - half
	top, bottom := b.Part(0, 0, half, b.Columns), b.Part(half, 0, rest, b.Columns)
	Cholesky{c.U.Part(0, 0, half, half)}.Whiten(top)
	bottom.AddProduct(-1, c.U.Part(0, half, half, rest).T(), top)
	Cholesky{c.U.Part(half, half, rest, rest)}.Whiten(bottom)
}

// Solve returns K⁻¹y.
func (c Cholesky) Solve(y []float64) []float64 {
	x := append([]float64(nil), y...)
	for i := range x {
		x[i] /= c.U.At(i, i)
		floats.AddScaled(x[i+1:], -x[i], c.U.Row(i)[i+1:])
	}
	c.Unwhiten(x)
	return x
}

// Unwhiten overwrites the weights x of whitened rows with those of the original rows, U⁻¹x.
func (c Cholesky) Unwhiten(x []float64) {
	for i := len(x) - 1; i >= 0; i-- {
		x[i] = (x[i] - floats.Dot(x[i+1:], c.U.Row(i)[i+1:])) / c.U.At(i, i)
	}
}

// LogDet returns the logarithm of K's determinant.
func (c Cholesky) LogDet() (sum float64) {
	for i := range c.U.Rows {
		sum += 2 * math.Log(c.U.At(i, i))
	}
	return sum
}

// Inverse returns K⁻¹ in the upper triangle. It works in bands, to skip the zeros of U⁻ᵀ.
func (c Cholesky) Inverse() Matrix {
	const band = 96
	n := c.U.Rows
	lower, inverse := New(n, n), New(n, n)
	for i := range n {
		lower.Row(i)[i] = 1
	}
	for j := 0; j < n; j += band {
		Cholesky{c.U.Part(j, j, n-j, n-j)}.Whiten(lower.Part(j, j, n-j, min(band, n-j)))
	}
	for i := 0; i < n; i += band {
		end := min(i+band, n)
		inverse.Part(0, 0, end, end).AddGram(1, lower.Part(i, 0, end-i, end))
	}
	return inverse
}
