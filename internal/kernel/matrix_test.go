package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// randomMatrix lies between guards, so that a stray read shows as a NaN.
func randomMatrix(rng *rand.Rand, rows, columns int) (m Matrix, all []float32) {
	m = NewMatrix(rows, columns)
	m.data, all = guarded(m.data, float32(math.NaN()), 1+rng.IntN(columnStep))
	for i := range rows {
		for j := range columns {
			m.Row(i)[j] = number[float32](rng)
		}
	}
	return m, all
}

// checkEverySet runs the same operation under each instruction set, and compares the result and its guards.
func checkEverySet(t *testing.T, rows, columns int, operate func(m Matrix)) {
	t.Helper()
	all := available
	defer func() { available = all }()
	var want []float32
	for i := range slices.Backward(all) {
		available = all[i:]
		m, got := randomMatrix(rand.New(rand.NewPCG(5, 6)), rows, columns)
		if operate(m); want == nil {
			want = got
		}
		if !slices.EqualFunc(got, want, sameBits) {
			t.Fatalf("%s differs from the portable loops on %d×%d", all[i].singles.wide.name, rows, columns)
		}
	}
}

func TestMatrixKernelsMatchTheirTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	random := func(rows, columns int) Matrix {
		m, _ := randomMatrix(rng, rows, columns)
		return m
	}
	for columns := 1; columns <= 130; columns++ {
		rows, depth := 1+rng.IntN(11), 1+rng.IntN(9)
		left, turned, right, bias := random(rows, depth), random(depth, rows), random(depth, columns), random(1, columns)
		a, b, z, height := random(rows, columns), random(rows, columns), random(rows, columns), random(rows, columns)
		for i, h := range height.data {
			height.data[i] = max(h, -h)
		}
		for _, operate := range []func(m Matrix){
			func(m Matrix) { m.Multiply(left.Plain(), right) },
			func(m Matrix) { m.MultiplyAdd(turned.T(), right, m) },
			func(m Matrix) { m.MultiplyAdd(left.Plain(), right, bias) },
			func(m Matrix) { m.Gate(a, z) },
			func(m Matrix) { m.AddGated(a, z) },
			func(m Matrix) { m.AddNearZero(a, b, z, height) },
		} {
			checkEverySet(t, rows, columns, operate)
		}
	}
}

func TestMatrixProduct(t *testing.T) {
	a, turned, c := NewMatrix(2, 3), NewMatrix(3, 2), NewMatrix(2, 2)
	copy(a.Row(0), []float32{1, 2, 3})
	copy(a.Row(1), []float32{4, 5, 6})
	turned.Transpose(a)
	c.Multiply(a.Plain(), turned)
	c.MultiplyAdd(turned.T(), turned, c)
	if got := slices.Concat(c.Row(0), c.Row(1)); !slices.Equal(got, []float32{28, 64, 64, 154}) {
		t.Errorf("got %v", got)
	}
}

func BenchmarkMatrixProduct(b *testing.B) {
	a, w, c := NewMatrix(128, 64), NewMatrix(64, 64), NewMatrix(128, 64)
	for b.Loop() {
		c.Multiply(a.Plain(), w)
	}
}
