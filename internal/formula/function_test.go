package formula

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/series"
)

// parse reads one formula, with its ranges separated by spaces.
func parse(formula, ranges string) (*Problem, error) {
	return Parse(Source{Formulas: []string{formula}, Variables: strings.Fields(ranges)})
}

func mustParse(t testing.TB, formula, ranges string) *Problem {
	t.Helper()
	p, err := parse(formula, ranges)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// tapeOf computes a problem's outputs from all of its inputs.
func tapeOf(p *Problem) *Tape {
	var roots, leaves []ID
	for _, o := range p.Outputs {
		roots = append(roots, o.Node)
	}
	for i := range p.Inputs {
		leaves = append(leaves, ID(i))
	}
	return p.Graph.Tape(roots, leaves)
}

// expansion is the series of a tape's one root along its first leaf.
func expansion(tape *Tape, order int, cell ...interval.Interval) series.Series {
	x := make([]series.Series, len(cell))
	for i, side := range cell {
		x[i] = make(series.Series, order+1)
		series.Constant(x[i], side)
	}
	series.Variable(x[0], cell[0])
	y := make(series.Series, order+1)
	tape.Series(x, []series.Series{y})
	return y
}

func overlap(a, b interval.Interval) bool { return a.Lo <= b.Hi && b.Lo <= a.Hi }

func near(v float64, e interval.Interval, tolerance float64) bool {
	return e.Widen(tolerance*math.Abs(v) + 1e-300).Contains(v)
}

var samplePoints = []float64{-800, -37.3, -11.2, -2.6, -0.93, -0.31, -1e-7, 0, 1e-7, 0.07, 0.55, 0.97, 1.3, 4.4, 19.1, 300, 800}

// TestFunctionsConform runs each row of the table, and some powers, through every
// arithmetic. The enclosure of the value is the reference: the mean value theorem
// ties each coefficient to the one before it.
func TestFunctionsConform(t *testing.T) {
	formulas := []string{"x^2.5", "x^-0.3", "x^7", "x^-3"}
	for _, f := range functions {
		formulas = append(formulas, f.Name+"(x)")
	}
	for _, formula := range formulas {
		t.Run(formula, func(t *testing.T) {
			tape := tapeOf(mustParse(t, formula, "x=-1000:1000"))
			tested := 0
			for _, x := range samplePoints {
				p := mustParse(t, formula, fmt.Sprintf("x=%g:%g", x-1e-8, x+1e-8))
				if p.CheckDomain(t.Context()) != nil || formula == "cbrt(x)" && x == 0 {
					continue
				}
				tested++
				checkFloats(t, tape, x)
				checkCoefficients(t, tape, x)
			}
			if tested < 8 {
				t.Errorf("only %d points lie in the domain", tested)
			}
			checkCells(t, tape)
		})
	}
}

func checkFloats(t *testing.T, tape *Tape, x float64) {
	t.Helper()
	s := expansion(tape, 1, interval.Point(x))
	y, dy, enclosure := []float64{0}, []float64{0}, make(box, 1)
	tape.Gradients([]float64{x}, y, dy)
	tape.Intervals(box{interval.Point(x)}, enclosure)
	if s[0] != enclosure[0] || !near(y[0], s[0], 1e-12) || !near(dy[0], s[1], 1e-12) {
		t.Errorf("at %g: value %g in %v, slope %g, series %v", x, y[0], enclosure[0], dy[0], s)
	}
}

func checkCoefficients(t *testing.T, tape *Tape, x float64) {
	t.Helper()
	const order = 30
	cell := interval.Interval{Lo: x, Hi: x + 1e-6*min(math.Abs(x)+1e-9, 1)}
	left, right := expansion(tape, order, interval.Point(x)), expansion(tape, order, interval.Point(cell.Hi))
	over, step := expansion(tape, order, cell), interval.Point(cell.Hi).Shift(-x)
	for k := range order {
		if predicted := left[k].Add(over[k+1].Scale(float64(k + 1)).Mul(step)); !overlap(predicted, right[k]) {
			t.Errorf("at %g: coefficient %d moves to %v, but the next one predicts %v", x, k, right[k], predicted)
		}
		size, tolerance := max(left[k].Mag(), left[k+1].Mag()), 1e-10
		if k > 12 {
			tolerance = 1e-5
		}
		if !left[k].IsFinite() || left[k].Width() > tolerance*size+1e-250 {
			t.Errorf("at %g: coefficient %d is loose: %v", x, k, left[k])
		}
	}
}

// checkCells takes wide cells, across edges and poles too.
func checkCells(t *testing.T, tape *Tape) {
	t.Helper()
	const order = 8
	for i, lo := range samplePoints {
		for j := i + 1; j < len(samplePoints); j += 2 {
			cell := interval.Interval{Lo: lo, Hi: samplePoints[j]}
			over := expansion(tape, order, cell)
			for _, x := range samplePoints[i : j+1] {
				for k, c := range expansion(tape, order, interval.Point(x)) {
					if !overlap(c, over[k]) || over[k].IsFinite() && !c.IsFinite() {
						t.Fatalf("coefficient %d is %v on %v, but %v at %g", k, over[k], cell, c, x)
					}
				}
			}
		}
	}
}

func TestBoundedFunctionsHaveBoundedSeriesOnWideCells(t *testing.T) {
	for _, name := range []string{"tanh", "sigmoid", "softplus", "erf", "atan", "sinc"} {
		tape := tapeOf(mustParse(t, name+"(x)", "x=-800:800"))
		for k, c := range expansion(tape, series.MaxOrder, interval.Interval{Lo: -800, Hi: 800})[1:] {
			if c.Mag() > 2 {
				t.Errorf("coefficient %d of %s is %v", k+1, name, c)
			}
		}
	}
}

func TestClosedDomainsAreClamped(t *testing.T) {
	for formula, want := range map[string]float64{"sqrt(x)": 0, "x^1.5": 0, "asin(x)": -math.Pi / 2, "acos(x)": math.Pi} {
		tape := tapeOf(mustParse(t, formula, "x=-2:2"))
		checkFloats(t, tape, -2)
		if s := expansion(tape, 2, interval.Point(-2)); !s[0].Contains(want) || s[1].Mag() != 0 || s[2].Mag() != 0 {
			t.Errorf("%s at -2: %v", formula, s)
		}
		if s := expansion(tape, 2, interval.Interval{Lo: -2, Hi: 0.5}); s[2].IsFinite() {
			t.Errorf("%s is smooth across its edge: %v", formula, s)
		}
	}
}
