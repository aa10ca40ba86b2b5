package train

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var wavesBox = [][2]float64{{0, 3}, {10, 12}}

// waves has two inputs and two outputs.
func waves(t *testing.T) *Target {
	t.Helper()
	target, err := FromFunction(t.Context(), wavesBox, 2, func(s Samples) error {
		for i := 0; i < len(s.X); i += 2 {
			x, y := s.X[i], s.X[i+1]-11
			copy(s.Y[i:], []float64{math.Sin(x) * y, 100 + x*x/4})
			copy(s.DY[2*i:], []float64{math.Cos(x) * y, math.Sin(x), x / 2, 0})
		}
		return nil
	}, 1)
	must(t, err)
	return target
}

func run(ctx context.Context, t *testing.T, target *Target, options Options) *Result {
	t.Helper()
	result, err := Train(ctx, target, options)
	must(t, err)
	return result
}

func TestTrainingFindsValuesAndSlopes(t *testing.T) {
	for _, options := range []Options{{Widths: []int{24, 24}}, {Widths: slices.Repeat([]int{12}, 16)}, {Widths: []int{mostAxes + 1}, Single: true}} {
		options.Steps = 500
		for output, e := range run(t.Context(), t, waves(t), options).Errors {
			if !(e.Value.RMS < 0.025 && e.Slopes[0].RMS < 0.12 && e.Slopes[1].RMS < 0.12) {
				t.Errorf("widths %v, output %d: errors %v", options.Widths, output, e)
			}
		}
	}
}

func TestOnlyTheSeedChangesTheResult(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	with := func(threads int, seed uint64) *Result {
		runtime.GOMAXPROCS(threads)
		return run(t.Context(), t, waves(t), Options{Widths: []int{9, 17}, Steps: 60, Seed: seed})
	}
	if want := with(1, 1); !reflect.DeepEqual(with(5, 1), want) || reflect.DeepEqual(with(1, 2), want) {
		t.Error("the result depends on the threads, or not on the seed")
	}
}

func TestCancellingKeepsTheBestSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var first, last float64
	result := run(ctx, t, waves(t), Options{Widths: []int{16}, Steps: 1e9, Progress: func(step int, errors []Errors) {
		if last = errors[0].Value.RMS; step == 0 {
			first = last
		} else if step > 300 {
			cancel()
		}
	}})
	if got := result.Errors[0].Value.RMS; result.Steps > 600 || got > first/5 || math.Abs(got-last) > last/10 {
		t.Errorf("after %d steps the error is %v; progress went from %v to %v", result.Steps, got, first, last)
	}
}

func TestDerivativeColumnsHelpAndMayBeMissing(t *testing.T) {
	table := Table{X: make([][]float64, 2), Y: make([][]float64, 1)}
	random := rand.New(rand.NewPCG(1, 2))
	var slopes []float64
	for range 100 {
		x, y := 3*random.Float64(), 2*random.Float64()
		table.X[0], table.X[1] = append(table.X[0], x), append(table.X[1], 10+y)
		table.Y[0], slopes = append(table.Y[0], math.Sin(4*x)+y), append(slopes, 4*math.Cos(4*x))
	}
	table.Slopes = [][][]float64{{slopes, nil}}
	target, err := FromTable(wavesBox, table, 1)
	must(t, err)
	options := Options{Widths: []int{24, 24}, Steps: 600}
	with := run(t.Context(), t, target, options)
	options.ValuesOnly = true
	without := run(t.Context(), t, target, options)
	if a, b := with.Errors[0], without.Errors[0]; with.Samples != 10 || a.HasGradient() || !(a.Slopes[0].RMS < b.Slopes[0].RMS) {
		t.Errorf("on %d rows: %v with derivatives, %v without", with.Samples, a, b)
	}
}

func TestATargetThatIsNotFiniteIsRefused(t *testing.T) {
	_, err := FromFunction(t.Context(), wavesBox, 1, func(s Samples) error {
		s.DY[3] = math.Inf(1)
		return nil
	}, 1)
	if err == nil || !strings.Contains(err.Error(), "+Inf at the point [") {
		t.Errorf("got %v", err)
	}
}
