package relu

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// randomSkipNetwork has one to four layers and skip connections.
func randomSkipNetwork(rng *rand.Rand, inputs, outputs int) *Network {
	n := &Network{LayerSize: []int{inputs}, RowStart: []int{0}}
	for range rng.IntN(4) {
		n.LayerSize = append(n.LayerSize, 1+rng.IntN(4))
	}
	n.LayerSize = append(n.LayerSize, outputs)
	earlier := inputs
	for _, size := range n.LayerSize[1:] {
		for range size {
			for _, source := range rng.Perm(earlier)[:rng.IntN(earlier+1)] {
				n.Column, n.Weight = append(n.Column, int32(source)), append(n.Weight, rng.NormFloat64())
			}
			n.endRow(rng.NormFloat64() * float64(rng.IntN(2)))
		}
		earlier += size
	}
	return n
}

func realization(n *Network, x []float64) []float64 {
	y, _ := reference(n, x, 0)
	return y
}

// checkRealization compares n with want on the cube of that radius, and checks that no row repeats a source.
func checkRealization(t *testing.T, rng *rand.Rand, n *Network, radius float64, got, want func([]float64) []float64) {
	t.Helper()
	must(t, n.Validate())
	must(t, n.checkDistinctSources())
	for range 10 {
		x := make([]float64, n.Inputs())
		for i := range x {
			x[i] = radius * (2*rng.Float64() - 1)
		}
		if !near(got(x), want(x), 1e-9) {
			t.Fatalf("at %v: got %v, want %v", x, got(x), want(x))
		}
	}
}

func realizing(n *Network) func([]float64) []float64 {
	return func(x []float64) []float64 { return realization(n, x) }
}

func forRandomCases(check func(rng *rand.Rand, small func() int)) {
	for seed := range 300 {
		rng := seeded(seed)
		check(rng, func() int { return 1 + rng.IntN(3) })
	}
}

func TestConcatenate(t *testing.T) {
	forRandomCases(func(rng *rand.Rand, small func() int) {
		inner := randomSkipNetwork(rng, small(), small())
		outer := randomSkipNetwork(rng, inner.Outputs(), small())
		n, err := Concatenate(outer, inner)
		must(t, err)
		checkRealization(t, rng, n, 10, realizing(n), func(x []float64) []float64 { return realization(outer, realization(inner, x)) })
		if n.Layers() != outer.Layers()+inner.Layers()-1 {
			t.Fatalf("%d layers from %d and %d", n.Layers(), outer.Layers(), inner.Layers())
		}
	})
}

func TestIdentity(t *testing.T) {
	for d := 1; d <= 4; d++ {
		n, err := Identity(d)
		must(t, err)
		checkRealization(t, seeded(d), n, 1e6, realizing(n), slices.Clone)
		if n.Layers() != 2 || n.Neurons() != 4*d || n.Weights() != 4*d {
			t.Errorf("d = %d: L, N, M = %d, %d, %d", d, n.Layers(), n.Neurons(), n.Weights())
		}
	}
}

func TestSparseConcatenate(t *testing.T) {
	forRandomCases(func(rng *rand.Rand, small func() int) {
		inner := randomSkipNetwork(rng, small(), small())
		outer := randomSkipNetwork(rng, inner.Outputs(), small())
		n, err := SparseConcatenate(outer, inner)
		must(t, err)
		checkRealization(t, rng, n, 10, realizing(n), func(x []float64) []float64 { return realization(outer, realization(inner, x)) })
		if n.Layers() != outer.Layers()+inner.Layers() ||
			n.Weights() > 2*(outer.Weights()+inner.Weights()) || n.Neurons() > 2*(outer.Neurons()+inner.Neurons()) {
			t.Fatalf("L, N, M = %d, %d, %d from %+v and %+v", n.Layers(), n.Neurons(), n.Weights(), outer, inner)
		}
	})
}

func TestParallelize(t *testing.T) {
	forRandomCases(func(rng *rand.Rand, small func() int) {
		d := small()
		nets := make([]*Network, small())
		L, N, M := 0, d, 0
		for i := range nets {
			nets[i] = randomSkipNetwork(rng, d, small())
			L, N, M = max(L, nets[i].Layers()), N+nets[i].Neurons()-d, M+nets[i].Weights()
		}
		n, err := Parallelize(nets...)
		must(t, err)
		checkRealization(t, rng, n, 10, realizing(n), func(x []float64) (y []float64) {
			for _, part := range nets {
				y = append(y, realization(part, x)...)
			}
			return y
		})
		if n.Layers() != L || n.Neurons() != N || n.Weights() != M {
			t.Fatalf("L, N, M = %d, %d, %d, want %d, %d, %d", n.Layers(), n.Neurons(), n.Weights(), L, N, M)
		}
	})
}

func TestStandard(t *testing.T) {
	skipping := 0
	forRandomCases(func(rng *rand.Rand, small func() int) {
		from := randomSkipNetwork(rng, small(), small())
		from.repeatSomeSources(rng)
		if len(from.Weight) > 0 {
			from.Weight[rng.IntN(len(from.Weight))] = 0
		}
		n, err := from.Standard()
		must(t, err)
		checkRealization(t, rng, n, 100, realizing(n), realizing(from))
		L, N, M := from.Layers(), from.Neurons(), from.Weights()
		if !n.IsStandard() || n.Layers() != L || n.Neurons() > 2*L*N || n.Weights() > 2*(L*N+M) {
			t.Fatalf("%+v from %+v", n, from)
		}
		if _, err := n.Chain(nil); err != nil {
			t.Fatalf("the standard form needs ranges for its chain: %v", err)
		}
		if from.IsStandard() != (n.Neurons() == N) {
			t.Fatalf("IsStandard is %v, but %d neurons became %d", from.IsStandard(), N, n.Neurons())
		}
		if !from.IsStandard() {
			skipping++
		}
	})
	if skipping < 100 {
		t.Errorf("only %d cases had skip connections", skipping)
	}
}

func TestArchitecture(t *testing.T) {
	forRandomCases(func(rng *rand.Rand, small func() int) {
		from := randomSkipNetwork(rng, small(), small())
		a := from.Architecture()
		if a.Layers() != from.Layers() || a.Neurons() != from.Neurons() || a.Weights() != from.Weights() {
			t.Fatalf("L, N, M = %d, %d, %d for %+v", a.Layers(), a.Neurons(), a.Weights(), from)
		}
		w, err := a.Vector(from)
		must(t, err)
		n, err := a.Fill(w)
		must(t, err)
		checkRealization(t, rng, n, 10, realizing(n), realizing(from))
		if len(w) == 0 {
			return
		}
		w[rng.IntN(len(w))] = 0
		fewer, err := a.Fill(w)
		must(t, err)
		if back, err := a.Vector(fewer); err != nil || !slices.Equal(back, w) {
			t.Fatalf("filled with %v, read back %v, %v", w, back, err)
		}
		if _, err := fewer.Architecture().Vector(from); err == nil {
			t.Fatal("a network fits an architecture that lacks one of its weights")
		}
	})
}

func randomActivation(rng *rand.Rand) Activation {
	s := Activation{Slopes: []float64{rng.NormFloat64() * float64(rng.IntN(2))}, Value: rng.NormFloat64()}
	for k := range 1 + rng.IntN(3) {
		s.Knots = append(s.Knots, float64(k)-1+rng.Float64()/2)
		s.Slopes = append(s.Slopes, s.Slopes[k]+math.Copysign(0.5+rng.Float64(), rng.NormFloat64()))
	}
	return s
}

func realizingWith(t *testing.T, s Activation, n *Network) func([]float64) []float64 {
	return func(x []float64) []float64 {
		y, err := s.Realize(n, x)
		must(t, err)
		return y
	}
}

func TestActivationToReLU(t *testing.T) {
	forRandomCases(func(rng *rand.Rand, small func() int) {
		s, from := randomActivation(rng), randomSkipNetwork(rng, small(), small())
		n, err := s.ToReLU(from)
		must(t, err)
		checkRealization(t, rng, n, 5, realizing(n), realizingWith(t, s, from))
		if k := len(s.Slopes); n.Layers() != from.Layers() || n.Hidden() != k*from.Hidden() || n.Weights() > k*k*from.Weights()+k*from.Neurons() {
			t.Fatalf("%+v from %+v", n, from)
		}
	})
}

func TestActivationFromReLU(t *testing.T) {
	forRandomCases(func(rng *rand.Rand, small func() int) {
		s, from := randomActivation(rng), randomSkipNetwork(rng, small(), small())
		n, err := s.FromReLU(from, slices.Repeat([]Range{{-3, 3}}, from.Inputs()))
		must(t, err)
		checkRealization(t, rng, n, 3, realizingWith(t, s, n), realizing(from))
		if n.Layers() != from.Layers() || n.Hidden() != 2*from.Hidden() || n.Weights() > 4*from.Weights()+2*from.Neurons() {
			t.Fatalf("%+v from %+v", n, from)
		}
	})
}

func TestCalculusRefusals(t *testing.T) {
	one, _ := Identity(1)
	two, _ := Identity(2)
	huge := &Network{LayerSize: []int{1, 1}, RowStart: []int{0, 1}, Column: []int32{0}, Weight: []float64{1e300}, Bias: []float64{0}}
	leaky := Activation{Knots: []float64{0}, Slopes: []float64{0.1, 1}}
	failure := func(_ *Network, err error) error { return err }
	for want, err := range map[string]error{
		"has 1 inputs, but the inner one has 2": failure(SparseConcatenate(one, two)),
		"has the weight +Inf":                   failure(Concatenate(huge, huge)),
		"network 2: a network needs":            failure(Concatenate(one, &Network{})),
		"network 2 has 2 inputs":                failure(Parallelize(one, two)),
		"no networks":                           failure(Parallelize()),
		"not 0":                                 failure(Identity(0)),
		"the vector has 0":                      failure(one.Architecture().Fill(nil)),
		"at least one knot":                     failure(Activation{Slopes: []float64{1}}.ToReLU(one)),
		"does not change":                       failure(Activation{Knots: []float64{0}, Slopes: []float64{1, 1}}.ToReLU(one)),
		"must be bounded":                       failure(leaky.FromReLU(one, []Range{{0, math.Inf(1)}})),
		"past the limit":                        failure(longSkips(11_000).Standard()),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// longSkips is a chain of single neurons that the output reads, so its standard form is quadratic in size.
func longSkips(depth int) *Network {
	n := &Network{LayerSize: slices.Repeat([]int{1}, depth+2), RowStart: []int{0}}
	for neuron := range depth {
		n.Column = append(n.Column, int32(neuron))
		n.RowStart = append(n.RowStart, neuron+1)
	}
	n.Column = slices.Repeat(n.Column, 2)
	n.RowStart = append(n.RowStart, 2*depth)
	n.Weight, n.Bias = slices.Repeat([]float64{1}, 2*depth), make([]float64, depth+1)
	return n
}
