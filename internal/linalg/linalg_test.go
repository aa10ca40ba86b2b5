package linalg

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// wholes are small whole numbers, whose products and sums are exact in any order.
func wholes(random *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(random.IntN(7) - 3)
	}
	return values
}

func TestOuterProductTouchesOnlyItsEntries(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for columns := range 90 {
		rows, stride, offset := random.IntN(6), columns+random.IntN(3), random.IntN(5)
		x, y, got := wholes(random, rows), wholes(random, columns), wholes(random, offset+rows*stride+8)
		want, portable := slices.Clone(got), slices.Clone(got)
		for i := range x {
			for j := range y {
				want[offset+i*stride+j] += x[i] * y[j]
			}
		}
		AddOuter(got[offset:], stride, x, y)
		addOuterPortable(portable[offset:], stride, x, y)
		if !slices.Equal(got, want) || !slices.Equal(portable, want) {
			t.Fatalf("%d×%d: got %v and %v, want %v", rows, columns, got, portable, want)
		}
	}
}

func TestTileAgreesWithItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for depth := 1; depth < 9; depth++ {
		a, b, got := wholes(random, depth*tileRows), wholes(random, depth*tileColumns), wholes(random, 80)
		want := slices.Clone(got)
		addTile(got[depth:], 11, a, b, depth)
		if addTilePortable(want[depth:], 11, a, b, depth); !slices.Equal(got, want) {
			t.Fatalf("depth %d: got %v, want %v", depth, got, want)
		}
	}
}

func TestProducts(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	factor := func(rows, columns int) Matrix {
		if data := wholes(random, (rows+1)*(columns+1)); random.IntN(2) == 0 {
			return View(data, rows, columns, columns+1)
		}
		return View(wholes(random, rows*columns), columns, rows, rows).T()
	}
	for range 60 {
		sizes := []int{1, 2, 5, 6, 8, 13, 24, blockColumns + 3}
		rows, depth, columns := sizes[random.IntN(7)], sizes[random.IntN(8)], sizes[random.IntN(8)]
		a, b, got := factor(rows, depth), factor(depth, columns), wholes(random, (rows+1)*(columns+2))
		want := slices.Clone(got)
		for i := range rows {
			for j := range columns {
				for k := range depth {
					want[i*(columns+2)+j+1] -= 2 * a.At(i, k) * b.At(k, j)
				}
			}
		}
		if View(got[1:], rows, columns, columns+2).AddProduct(-2, a, b); !slices.Equal(got, want) {
			t.Fatalf("%d×%d×%d is wrong", rows, depth, columns)
		}
	}
}

func definite(random *rand.Rand, n int) Matrix {
	k := New(n, n)
	k.AddGram(1/float64(n), View(wholes(random, n*n), n, n, n))
	for i := range n {
		k.Row(i)[i]++
	}
	return k
}

func TestCholeskyAgreesWithGonum(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, n := range []int{1, 2, 7, 13, 50, 97, blockColumns + 9} {
		k, y := definite(random, n), wholes(random, n)
		var theirs mat.Cholesky
		var solution mat.VecDense
		var inverse mat.SymDense
		if !theirs.Factorize(mat.NewSymDense(n, k.data)) || theirs.SolveVecTo(&solution, mat.NewVecDense(n, y)) != nil || theirs.InverseTo(&inverse) != nil {
			t.Fatal("the matrix is singular")
		}
		ours, ok := Factorize(k)
		if !ok || math.Abs(ours.LogDet()-theirs.LogDet()) > 1e-10 || !floats.EqualApprox(ours.Solve(y), solution.RawVector().Data, 1e-12) ||
			!mat.EqualApprox(mat.NewSymDense(n, ours.Inverse().data), &inverse, 1e-12) {
			t.Errorf("size %d: the determinant, the solution or the inverse differs", n)
		}
	}
	for _, last := range []float64{4, 3, math.NaN()} {
		if _, ok := Factorize(View([]float64{1, 2, 2, last}, 2, 2, 2)); ok {
			t.Errorf("a matrix that ends in %v passed as positive definite", last)
		}
	}
}

func BenchmarkFactorize(b *testing.B) {
	k := definite(rand.New(rand.NewPCG(1, 2)), 2000)
	for b.Loop() {
		Factorize(View(slices.Clone(k.data), k.Rows, k.Rows, k.Rows))
	}
}
