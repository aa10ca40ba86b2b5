package fit

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/table"
)

func wave(x []float64) float64 { return math.Sin(3*x[0]+x[1]) * math.Exp(x[len(x)-1]) }

func slopeOf(f func([]float64) float64, x []float64, axis int) float64 {
	from, to := slices.Clone(x), slices.Clone(x)
	from[axis] -= 1e-6
	to[axis] += 1e-6
	return (f(to) - f(from)) / 2e-6
}

func tabulate(f func([]float64) float64, points [][]float64) *table.Samples {
	inputs := len(points[0])
	s := &table.Samples{Inputs: table.Identifiers(nil, "x", inputs), Outputs: []string{"f"}, X: make([][]float64, inputs), Y: make([][]float64, 1)}
	for _, x := range points {
		for axis := range x {
			s.X[axis] = append(s.X[axis], x[axis])
		}
		s.Y[0] = append(s.Y[0], f(x))
	}
	return s
}

// lattice returns a grid on the unit box, with the first axis fastest.
func lattice(sizes ...int) [][]float64 {
	points := [][]float64{nil}
	for _, size := range sizes {
		var next [][]float64
		for level := range size {
			for _, x := range points {
				next = append(next, append(slices.Clone(x), float64(level)/float64(size-1)))
			}
		}
		points = next
	}
	return points
}

func scattered(points, inputs int) [][]float64 {
	return randomPoints(seeded(), points+200, inputs)[200:]
}

// distance is the root mean square difference of a problem file from f, on its box.
func distance(t *testing.T, text string, f func([]float64) float64) float64 {
	t.Helper()
	problem, err := formula.Parse(formula.Source{File: text})
	if err != nil {
		t.Fatal(err)
	}
	var leaves []formula.ID
	for input := range problem.Inputs {
		leaves = append(leaves, formula.ID(input))
	}
	tape, y, sum := problem.Graph.Tape([]formula.ID{problem.Outputs[0].Node}, leaves), make([]float64, 1), 0.0
	for _, x := range randomPoints(seeded(), 200, len(problem.Inputs)) {
		for axis, input := range problem.Inputs {
			x[axis] = input.Lo + x[axis]*(input.Hi-input.Lo)
		}
		tape.Floats(x, y)
		sum += math.Pow(y[0]-f(x), 2)
	}
	return math.Sqrt(sum / 200)
}

func mustFit(t *testing.T, s *table.Samples) *Model {
	t.Helper()
	m, err := Table(t.Context(), s, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestLayoutsOfRows(t *testing.T) {
	for name, points := range map[string][][]float64{
		"grid":       lattice(9, 8, 7),
		"large grid": lattice(350, 60),
		"ragged":     slices.DeleteFunc(lattice(12, 11), func(x []float64) bool { return int(97*x[0]+61*x[1])%5 == 1 }),
		"scattered":  scattered(120, 3),
	} {
		t.Run(name, func(t *testing.T) {
			m := mustFit(t, tabulate(wave, points))
			if got, estimate := distance(t, m.Text, wave), m.Outputs[0].HeldOut; got > 2e-3 || got > 4*estimate || estimate > 0.03 {
				t.Errorf("the error is %g, and its estimate %g", got, estimate)
			}
		})
	}
}

func TestNoiseIsAveragedAndReported(t *testing.T) {
	random, points := seeded(), scattered(maxExact/2+1, 2)
	m := mustFit(t, tabulate(func(x []float64) float64 { return wave(x) + 0.1*random.NormFloat64() }, append(points, points...)))
	if got, o := distance(t, m.Text, wave), m.Outputs[0]; got > 0.015 || math.Abs(o.HeldOut-0.1) > 0.015 || o.Conflicts != len(points) {
		t.Errorf("the error is %g, with %+v", got, o)
	}
}

func TestDerivativesImproveAFit(t *testing.T) {
	points := scattered(16, 2)
	s := tabulate(wave, points)
	without := distance(t, mustFit(t, s).Text, wave)
	s.Slopes = [][][]float64{make([][]float64, 2)}
	for axis := range 2 {
		s.Slopes[0][axis] = tabulate(func(x []float64) float64 { return slopeOf(wave, x, axis) }, points).Y[0]
	}
	if with := distance(t, mustFit(t, s).Text, wave); with > without/10 {
		t.Errorf("the error is %g with derivatives and %g without", with, without)
	}
}

func TestALogarithmicSweep(t *testing.T) {
	var points [][]float64
	for i := range 30 {
		points = append(points, []float64{math.Pow(10, float64(i)/5)})
	}
	f := func(x []float64) float64 { return math.Sin(math.Log(x[0])) }
	s := tabulate(f, points)
	s.Slopes = [][][]float64{tabulate(func(x []float64) float64 { return math.Cos(math.Log(x[0])) / x[0] }, points).Y}
	if got := distance(t, mustFit(t, s).Text, f); got > 1e-3 {
		t.Errorf("the error is %g", got)
	}
}

func TestRowOrderAndCopiesDoNotMatter(t *testing.T) {
	points := lattice(5, 4)
	whole := func(x []float64) float64 { return math.Round(64 * wave(x)) }
	first := mustFit(t, tabulate(whole, points))
	slices.Reverse(points)
	second := mustFit(t, tabulate(whole, append(points, points...)))
	if a, b := distance(t, first.Text, whole), distance(t, second.Text, whole); math.Abs(a-b) > 1e-4*a || second.Outputs[0].Conflicts > 0 {
		t.Errorf("the errors are %g and %g, with %+v", a, b, second.Outputs[0])
	}
}

func TestMadeUpNamesAvoidTheTables(t *testing.T) {
	s := tabulate(wave, lattice(8, 8))
	s.Inputs, s.Outputs = []string{"T1_1", "output"}, []string{"_T1_2"}
	if got := distance(t, mustFit(t, s).Text, wave); got > 2e-3 {
		t.Errorf("the error is %g", got)
	}
}

func TestEvidenceGradients(t *testing.T) {
	points := scattered(12, 2)
	column := tabulate(wave, points).Y[0]
	withSlopes, _ := newSample(Box{{Hi: 1}, {Hi: 1}}, points, column, [][]float64{column, column})
	grid := &Grid{Axes: [][]float64{{0, 0.3, 1}, {0, 0.2, 0.5, 1}}, Values: column}
	for i, f := range families {
		for _, w := range []witness{withSlopes, grid} {
			parameters, gradient := []float64{-1, -0.5, 1.5, 0, -3, -2}, make([]float64, 6)
			candidate{family: f, warped: true, parameters: parameters}.costOn([]witness{w}, gradient)
			cost := func(p []float64) float64 {
				return candidate{family: f, warped: true, parameters: p}.costOn([]witness{w}, nil)
			}
			for k, got := range gradient {
				if want := slopeOf(cost, parameters, k); math.Abs(got-want) > 1e-5 {
					t.Errorf("family %d on a %T, parameter %d: got %g, want %g", i, w, k, got, want)
				}
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, s := range map[string]*table.Samples{
		"need at least 5":       tabulate(wave, scattered(4, 3)),
		"past the limit of 32 ": tabulate(wave, scattered(50, MaxInputs+1)),
	} {
		if _, err := Table(t.Context(), s, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Table(ctx, tabulate(wave, scattered(50, 2)), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after a cancellation", err)
	}
}

func TestLookup(t *testing.T) {
	s := tabulate(func(x []float64) float64 { return 10*x[0] + x[1] }, lattice(2, 3))
	if grids, err := Lookup(s); err != nil || !slices.Equal(grids[0].Values, []float64{0, 0.5, 1, 10, 10.5, 11}) {
		t.Errorf("got %v, %v", grids, err)
	}
	s.X[1][2] = 0
	if _, err := Lookup(s); err == nil || !strings.Contains(err.Error(), "two values at x1=0,x2=0") {
		t.Errorf("got %v for a repeated point", err)
	}
	s.Y[0][2] = 0
	if _, err := Lookup(s); err == nil || !strings.Contains(err.Error(), "no row at x1=0,x2=0.5") {
		t.Errorf("got %v for a missing point", err)
	}
}

func TestAFunctionThatIsSteepAtOneEnd(t *testing.T) {
	steep := func(x []float64) float64 { return math.Sin(2*x[1]) / (0.1 + x[0]) }
	if got := distance(t, mustFit(t, tabulate(steep, lattice(9, 9))).Text, steep); got > 0.02 {
		t.Errorf("the error is %g", got)
	}
}
