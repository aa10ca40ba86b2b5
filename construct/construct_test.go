package construct

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/sobolev/sobolev/internal/grid/multi"
	"github.com/sobolev/sobolev/relu"
)

func made[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// realize returns a function that gives a network's outputs and derivatives.
func realize(net *relu.Network) func(x ...float64) (y, dy []float64) {
	e := relu.NewEvaluator(net)
	return func(x ...float64) (y, dy []float64) {
		y, dy = make([]float64, net.Outputs()), make([]float64, net.Outputs()*len(x))
		return y, made(dy, e.Gradient(x, y, dy))
	}
}

func uniform(r *rand.Rand, d int, lo, hi float64) []float64 {
	x := make([]float64, d)
	for i := range x {
		x[i] = lo + (hi-lo)*r.Float64()
	}
	return x
}

// paperSquare is sqₘ as the paper writes it, with tents.
func paperSquare(m int, x float64) float64 {
	square, g := x, x
	for k := 1; k <= m; k++ {
		g = 2*max(g, 0) - 4*max(g-0.5, 0) + 2*max(g-1, 0)
		square -= math.Ldexp(g, -2*k)
	}
	return square
}

func TestSquare(t *testing.T) {
	for m := 1; m <= MaxBits; m++ {
		if net := made(Square(m)); net.Weights() > 6*m+1 || net.Layers() > 3*m/2+1 {
			t.Errorf("m = %d: %d weights in %d layers", m, net.Weights(), net.Layers())
		}
	}
	for m := 1; m <= 10; m++ {
		square, h := realize(made(Square(m))), math.Ldexp(1, -m)
		var value, slope float64
		for x := 0.0; x <= 1; x += h / 4 {
			y, dy := square(x)
			if y[0] != paperSquare(m, x) || math.Abs(dy[0]) > 2 {
				t.Fatalf("m = %d at %v: %v with slope %v, want %v", m, x, y, dy, paperSquare(m, x))
			}
			value, slope = max(value, math.Abs(y[0]-x*x)), max(slope, math.Abs(dy[0]-2*x))
		}
		if value != h*h/4 || slope != h {
			t.Errorf("m = %d: the errors are %v and %v, want %v and %v", m, value, slope, h*h/4, h)
		}
	}
}

func TestMultiply(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, K := range []float64{1, 0.3, 49} {
		for _, m := range []int{1, 2, 5, 12, MaxBits} {
			net := made(Multiply(K, m))
			times, h, rounding := realize(net), math.Ldexp(2*K, -m), 1e-13*K
			if net.Weights() > 18*m+30 {
				t.Errorf("m = %d: %d weights", m, net.Weights())
			}
			sq := func(v float64) float64 { return paperSquare(m, math.Abs(v)/(2*K)) }
			for range 200 {
				x := uniform(r, 2, -K, K)
				y, dy := times(x...)
				zero, _ := times(x[0], 0)
				if math.Abs(y[0]-2*K*K*(sq(x[0]+x[1])-sq(x[0])-sq(x[1]))) > K*rounding || math.Abs(y[0]-x[0]*x[1]) > h*h/4+K*rounding ||
					max(math.Abs(dy[0]-x[1]), math.Abs(dy[1]-x[0])) > h+rounding || math.Abs(zero[0]) > K*rounding {
					t.Fatalf("K = %v, m = %d at %v: %v with slopes %v, and %v for a zero factor", K, m, x, y, dy, zero)
				}
			}
		}
	}
}

func TestProduct(t *testing.T) {
	const m = 8
	r := rand.New(rand.NewPCG(3, 4))
	for k := 1; k <= 6; k++ {
		net := made(Product(k, m))
		product := realize(net)
		for range 200 {
			x := uniform(r, k, -1, 1)
			y, dy := product(x...)
			if math.Abs(y[0]-floats.Prod(x)) > math.Ldexp(float64(k-1), -2*m) || math.Abs(dy[0]-floats.Prod(x[1:])) > math.Ldexp(float64(3*k), -m) {
				t.Fatalf("at %v: %v with slopes %v", x, y, dy)
			}
			x[r.IntN(k)] = 0
			if y, _ := product(x...); math.Abs(y[0]) > 1e-14 || net.Weights() > k*(18*m+30) {
				t.Fatalf("at %v: %v, with %d weights", x, y, net.Weights())
			}
		}
	}
}

func TestPartitionOfUnity(t *testing.T) {
	if psi := Psi(); psi.Layers() != 2 || psi.Weights() != 12 || psi.Neurons() != 6 {
		t.Errorf("ψ has %d layers, %d weights and %d neurons", psi.Layers(), psi.Weights(), psi.Neurons())
	}
	const N = 3
	r := rand.New(rand.NewPCG(5, 6))
	for range 30 {
		x, total := uniform(r, 2, 0, 1), 0.0
		for _, m := range multi.Nodes([]int{N, N}) {
			factors, slopes := realize(made(PartitionOfUnity(N, m)))(x...)
			phi, away := floats.Prod(factors), max(math.Abs(x[0]*N-float64(m[0])), math.Abs(x[1]*N-float64(m[1])))
			if total += phi; phi < -1e-14 || away > 2.0/3 && phi > 1e-14 || floats.Norm(slopes, math.Inf(1)) > 3*N {
				t.Fatalf("node %v at %v: %v with slopes %v", m, x, factors, slopes)
			}
		}
		if math.Abs(total-1) > 1e-13 {
			t.Fatalf("at %v the sum is %v", x, total)
		}
	}
}

// wave is sin(2x₁ + x₂ + … + x_d + 1).
func wave(alpha []int, x []float64) float64 {
	phase := 1 + x[0] + floats.Sum(x)
	for _, k := range alpha {
		phase += float64(k) * math.Pi / 2
	}
	return math.Ldexp(math.Sin(phase), alpha[0])
}

// cubic is x²y.
func cubic(alpha []int, x []float64) float64 {
	return []float64{x[0] * x[0], 2 * x[0], 2, 0}[min(alpha[0], 3)] * []float64{x[1], 1, 0}[min(alpha[1], 2)]
}

func TestAveragedTaylor(t *testing.T) {
	centre, x := []float64{0.3, -0.2}, []float64{1.5, 2}
	if got := made(AveragedTaylor(cubic, 4, centre, 0.4)).At(x); math.Abs(got-4.5) > 1e-12 {
		t.Errorf("Q⁴ changes x²y to %v at %v", got, x)
	}
	both := func(alpha []int, x []float64) float64 { return cubic(alpha, x) - 3*wave(alpha, x) }
	q := func(f Function) float64 { return made(AveragedTaylor(f, 3, centre, 0.4)).At(x) }
	if got, want := q(both), q(cubic)-3*q(wave); math.Abs(got-want) > 1e-12 {
		t.Errorf("Q³ is not linear: %v, want %v", got, want)
	}
	// Q²x² at the centre is minus the variance of the cut-off function.
	square := func(alpha []int, x []float64) float64 { return []float64{x[0] * x[0], 2 * x[0]}[alpha[0]] }
	if got := made(AveragedTaylor(square, 2, []float64{0}, 1)).Coefficients[0]; math.Abs(got+0.1581136) > 1e-5 {
		t.Errorf("the variance is %v", -got)
	}
}

func TestBrambleHilbert(t *testing.T) {
	for n := 1; n <= 4; n++ {
		miss := func(h float64) float64 {
			x := []float64{h, h / 2}
			return math.Abs(made(AveragedTaylor(wave, n, []float64{0, 0}, h)).At(x) - wave([]int{0, 0}, x))
		}
		if rate := math.Log2(miss(0.02) / miss(0.01)); math.Abs(rate-float64(n)) > 0.1 {
			t.Errorf("order %d: the error falls as h^%.2f", n, rate)
		}
	}
}

// errorsOf samples the largest errors of the value and of the first derivative.
func errorsOf(net *relu.Network, f Function) (value, slope float64) {
	r, d, run := rand.New(rand.NewPCG(7, 8)), net.Inputs(), realize(net)
	for range 150 {
		x, alpha := uniform(r, d, 0, 1), make([]int, d)
		y, dy := run(x...)
		value, alpha[0] = max(value, math.Abs(y[0]-f(alpha, x))), 1
		slope = max(slope, math.Abs(dy[0]-f(alpha, x)))
	}
	return value, slope
}

func TestUpperBoundRates(t *testing.T) {
	for _, c := range []struct{ d, n, N int }{{1, 2, 8}, {1, 3, 8}, {1, 5, 4}, {2, 2, 3}, {2, 3, 2}} {
		coarse, fine := made(made(NewUpperBound(c.d, c.n, c.N)).Network(wave)), made(made(NewUpperBound(c.d, c.n, 4*c.N)).Network(wave))
		value, slope := errorsOf(coarse, wave)
		fineValue, fineSlope := errorsOf(fine, wave)
		rate := func(a, b float64) float64 { return math.Log2(a/b) / 2 }
		growth, n := rate(float64(fine.Weights()), float64(coarse.Weights())), float64(c.n)
		if rate(value, fineValue) < n-0.4 || rate(slope, fineSlope) < n-1.4 || growth > float64(c.d)+0.4 || fine.Layers() > 3*coarse.Layers() {
			t.Errorf("%+v: rates %.2f and %.2f, weights grow as N^%.2f, layers from %d to %d",
				c, rate(value, fineValue), rate(slope, fineSlope), growth, coarse.Layers(), fine.Layers())
		}
	}
}

func TestUpperBoundIsTheBlendOfItsPolynomials(t *testing.T) {
	const N = 4
	u, x := made(NewUpperBound(2, 3, N)), []float64{0.11, 0.63}
	polynomials, want := made(u.Polynomials(wave)), 0.0
	for number, m := range multi.Nodes([]int{N, N}) {
		factors, _ := realize(made(PartitionOfUnity(N, m)))(x...)
		want += floats.Prod(factors) * polynomials[number].At(x)
	}
	if got, _ := realize(made(u.Network(wave)))(x...); math.Abs(got[0]-want) > 1e-4 {
		t.Errorf("the network gives %v, and Σφₘpₘ %v", got, want)
	}
}

func TestArchitectureDoesNotDependOnF(t *testing.T) {
	u := made(NewUpperBound(2, 3, 2))
	a, b := made(u.Architecture().Vector(made(u.Network(wave)))), made(u.Architecture().Vector(made(u.Network(cubic))))
	if hidden := len(a) - (9*6 + 1); !slices.Equal(a[:hidden], b[:hidden]) || slices.Equal(a, b) {
		t.Error("two functions should differ in the last layer, and only there")
	}
}

func TestStandardNetwork(t *testing.T) {
	u := made(NewUpperBound(2, 2, 2))
	net, standard := made(u.Network(wave)), made(u.StandardNetwork(wave))
	want, _ := errorsOf(net, wave)
	got, _ := errorsOf(standard, wave)
	if !standard.IsStandard() || standard.Layers() != net.Layers() || standard.Weights() > 2*(net.Layers()*net.Neurons()+net.Weights()) || math.Abs(got-want) > 1e-12 {
		t.Errorf("%d weights in %d layers, with the error %v for %v", standard.Weights(), standard.Layers(), got, want)
	}
}

func TestInterpolant(t *testing.T) {
	r, all := rand.New(rand.NewPCG(9, 10)), [][]float64{{-1, 0.1, 0.15, 4}, {3, 5}, {0, 1e-3, 1}}
	for d := 1; d <= 3; d++ {
		axes, cells := all[:d], []int{3, 1, 2}[:d]
		values := uniform(r, int(multi.CountNodes(cells)), -1, 1)
		run, stride := realize(made(Interpolant(axes, values))), 0
		for i := range cells {
			stride += int(multi.CountNodes(cells[i+1:]))
		}
		for number, node := range multi.Nodes(cells) {
			// Every simplex of a cell holds its main diagonal.
			x, want, along := make([]float64, d), values[number], 0.3
			for i, m := range node {
				if m == cells[i] {
					along = 0
				}
			}
			for i, m := range node {
				x[i] = axes[i][m] + along*(axes[i][min(m+1, cells[i])]-axes[i][m])
			}
			if along > 0 {
				want += along * (values[number+stride] - want)
			}
			if y, _ := run(x...); math.Abs(y[0]-want) > 1e-11 {
				t.Errorf("at %v: %v, want %v", x, y, want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	failed := func(_ *relu.Network, err error) error { return err }
	_, order := NewUpperBound(1, 1, 4)
	_, size := NewUpperBound(3, 4, 100)
	_, rough := AveragedTaylor(func(_ []int, x []float64) float64 { return math.Sqrt(x[0]) }, 2, []float64{0}, 1)
	for k, err := range []error{
		order, size, rough, failed(Square(0)), failed(Multiply(math.NaN(), 3)), failed(Product(0, 3)), failed(PartitionOfUnity(2, []int{3})),
		failed(Interpolant([][]float64{{1, 0}}, []float64{0, 0})), failed(Interpolant([][]float64{{0, 1}}, []float64{0})),
		failed(Interpolant([][]float64{{0, 1}}, []float64{0, math.Inf(1)})),
	} {
		if err == nil {
			t.Errorf("bad input %d was accepted", k)
		}
	}
}
