package relu

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func near(a, b []float64, tolerance float64) bool {
	return slices.EqualFunc(a, b, func(u, v float64) bool { return math.Abs(u-v) <= tolerance*(1+math.Abs(v)) })
}

func results(n *Network, points int) (y, dy []float64) {
	return make([]float64, points*n.Outputs()), make([]float64, points*n.Outputs()*n.Inputs())
}

// checkEvaluator compares a batch with the reference, and bit for bit with its points taken alone.
func checkEvaluator(t *testing.T, compile func(*Network) *Evaluator, n *Network, x []float64, tolerance float64) {
	t.Helper()
	must(t, n.Validate())
	e, d, m := compile(n), n.Inputs(), n.Outputs()
	y, dy := results(n, len(x)/d)
	must(t, e.Gradient(x, y, dy))
	alone := make([]float64, len(y))
	must(t, e.Eval(x, alone))
	if !slices.Equal(alone, y) {
		t.Fatal("Eval and Gradient give different values")
	}
	for p := range len(x) / d {
		point, value, slope := x[p*d:][:d], y[p*m:][:m], dy[p*m*d:][:m*d]
		wantY, wantDy := reference(n, point, 0)
		if !near(value, wantY, tolerance) || !near(slope, wantDy, tolerance) {
			t.Fatalf("at %v: got %v and %v, want %v and %v", point, value, slope, wantY, wantDy)
		}
		must(t, e.Gradient(point, wantY, wantDy))
		if !slices.Equal(value, wantY) || !slices.Equal(slope, wantDy) {
			t.Fatalf("point %d differs when evaluated alone", p)
		}
	}
}

func (n *Network) repeatSomeSources(rng *rand.Rand) {
	for neuron := n.Inputs(); neuron < n.Neurons(); neuron++ {
		if sources, _, _ := n.Row(neuron); len(sources) > 1 && rng.IntN(2) == 0 {
			sources[0] = sources[rng.IntN(len(sources))]
		}
	}
}

func TestEvaluatorMatchesReference(t *testing.T) {
	for seed := range 300 {
		rng := seeded(seed)
		n := finished(randomBuilder(rng, false))
		if seed%3 == 0 {
			n.repeatSomeSources(rng)
		}
		checkEvaluator(t, NewEvaluator, n, uniform(rng, n.Inputs()*(seed%140)), 1e-12)
	}
}

// grid returns points with coordinates −1, 0 and 1.
func grid(seed, count int) []float64 {
	x := uniform(seeded(seed), count)
	for i := range x {
		x[i] = math.Round(x[i])
	}
	return x
}

func TestEvaluatorIsExactAtKinks(t *testing.T) {
	for seed := range 200 {
		n := finished(randomBuilder(seeded(seed), true))
		checkEvaluator(t, NewEvaluator, n, grid(seed, 20*n.Inputs()), 0)
		checkEvaluator(t, NewEvaluator32, n, grid(seed, 20*n.Inputs()), 1e-6)
	}
}

func TestEvaluatorOnLargeShapes(t *testing.T) {
	for name, b := range map[string]*Builder{
		"folds in several segments": foldBuilder(3, 300),
		"splines":                   splineBuilder(2, 300, 5),
		"dense":                     denseBuilder(3, 64, 50, 7, 2),
		"more outputs than inputs":  denseBuilder(2, 30, 9),
		"rows longer than a step":   denseBuilder(2, 5000, 5, 1),
	} {
		t.Run(name, func(t *testing.T) {
			n := finished(b)
			checkEvaluator(t, NewEvaluator, n, uniform(seeded(1), 9*n.Inputs()), 1e-10)
		})
	}
}

func TestEvaluator32MatchesReference(t *testing.T) {
	for _, b := range []*Builder{splineBuilder(3, 30, 5), denseBuilder(3, 64, 50, 7, 2), denseBuilder(2, 30, 9)} {
		n := finished(b)
		checkEvaluator(t, NewEvaluator32, n, uniform(seeded(1), 150*n.Inputs()), 1e-4)
	}
}

func TestEvaluator32RoundsPointsAndSums(t *testing.T) {
	b := NewBuilder(1)
	b.Output([]Term{{0, 1}}, 0)
	b.Output([]Term{{0, 0x1p-30}}, 1)
	y := make([]float64, 2)
	must(t, NewEvaluator32(finished(b)).Eval([]float64{0.1}, y))
	if want := []float64{float64(float32(0.1)), 1}; !slices.Equal(y, want) {
		t.Errorf("got %v, want %v", y, want)
	}
}

func TestRepeatedSourcesStaySeparateTerms(t *testing.T) {
	b := NewBuilder(1)
	for range 4 {
		b.Output([]Term{{0, 1}, {0, 0x1p-60}}, -1)
	}
	y := make([]float64, 4)
	must(t, NewEvaluator(finished(b)).Eval([]float64{1}, y))
	if y[0] != 0x1p-60 {
		t.Errorf("got %v, want 2^-60", y[0])
	}
}

func TestNaNReachesTheOutput(t *testing.T) {
	y := make([]float64, 1)
	must(t, NewEvaluator(finished(denseBuilder(1, 5, 1))).Eval([]float64{math.NaN()}, y))
	if !math.IsNaN(y[0]) {
		t.Errorf("got %v", y[0])
	}
}

func TestWrongLengthsAreErrors(t *testing.T) {
	e := NewEvaluator(finished(denseBuilder(2, 4, 3)))
	of := func(length int) []float64 { return make([]float64, length) }
	for _, c := range []struct {
		err  error
		want string
	}{
		{e.Eval(of(3), of(3)), "x has length 3"},
		{e.EvalParallel(of(4), of(7)), "y has length 7"},
		{e.Gradient(of(2), of(3), nil), "dy has length 0"},
		{e.GradientParallel(of(2), of(3), of(7)), "dy has length 7"},
	} {
		if c.err == nil || !strings.HasPrefix(c.err.Error(), c.want) {
			t.Errorf("got %v, want %q", c.err, c.want)
		}
	}
	must(t, e.GradientParallel(nil, nil, nil))
}

func TestEvaluatorDoesNotAllocate(t *testing.T) {
	n := finished(foldBuilder(2, 5))
	e, single := NewEvaluator(n), NewEvaluator32(n)
	for _, points := range []int{1, 130} {
		x := uniform(seeded(1), 2*points)
		y, dy := results(n, points)
		least := math.Inf(1)
		for range 20 { // under the race detector, a sync.Pool drops some of what it is given
			least = min(least, testing.AllocsPerRun(1, func() {
				must(t, e.Eval(x, y))
				must(t, single.Gradient(x, y, dy))
				must(t, e.Gradient(x, y, dy))
			}))
		}
		if least > 0 {
			t.Errorf("%v allocations for %d points", least, points)
		}
	}
}

func TestGoroutinesGetTheSameBits(t *testing.T) {
	const points = 3001
	n := finished(foldBuilder(3, 30))
	x := uniform(seeded(1), 3*points)
	wantY, wantDy := results(n, points)
	must(t, NewEvaluator(n).Gradient(x, wantY, wantDy))
	e := NewEvaluator(n)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			y, dy := results(n, points)
			if err := e.EvalParallel(x, y); err != nil || !slices.Equal(y, wantY) {
				t.Errorf("values differ (error: %v)", err)
			}
			if err := e.GradientParallel(x, y, dy); err != nil || !slices.Equal(dy, wantDy) {
				t.Errorf("gradients differ (error: %v)", err)
			}
		})
	}
	group.Wait()
}
