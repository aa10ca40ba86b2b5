package jet

import (
	"errors"
	"math"
	"testing"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/series"
)

func parse(t *testing.T, text string) *formula.Problem {
	t.Helper()
	problem, err := formula.Parse(formula.Source{Variables: []string{"x=0:2", "y=0:1", "z=1:1.5"}, Formulas: []string{text}})
	if err != nil {
		t.Fatal(err)
	}
	return problem
}

// Along any line, a jet must give the series that the formula's own tape gives.
func TestJetsAgreeWithSeriesAlongALine(t *testing.T) {
	const degree = 5
	at, direction, widths := []float64{0.7, 0.2, 1.1}, []float64{0.3, -0.9, 0.5}, []float64{2, 1, 0.5}
	for _, text := range []string{"x*y^3/z^2 - 4", "sin(x*y)*exp(z - x)", "(x + z)^2.5 + atan(y/z)", "max(x^2, y)*log(z + y)"} {
		problem := parse(t, text)
		cell, line, want := make([]interval.Interval, 3), make([]series.Series, 3), []series.Series{make(series.Series, degree+1)}
		for i := range cell {
			cell[i], line[i] = interval.Point(at[i]), make(series.Series, degree+1)
			line[i][0], line[i][1] = cell[i], interval.Point(direction[i]*widths[i])
		}
		problem.Graph.Tape([]formula.ID{problem.Outputs[0].Node}, []formula.ID{0, 1, 2}).Series(line, want)
		program, got := Compile(problem, 0, degree), make([]float64, degree+1)
		for k, c := range program.Expand(cell) {
			term := c.Mid()
			for i, exponent := range program.monomials[k].Exponents {
				term *= math.Pow(direction[i], float64(exponent))
			}
			got[program.monomials[k].Degree] += term
		}
		for k, c := range want[0] {
			if math.Abs(got[k]-c.Mid()) > 1e-12 {
				t.Errorf("%s: coefficient %d is %v, want %v", text, k, got[k], c)
			}
		}
	}
}

func TestSurveyFindsANarrowPeakAndIsTight(t *testing.T) {
	whole, err := Compile(parse(t, "1/(1e-6 + (y - 0.377)^2)"), 0, 2).Survey(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	const yy = 7 // after 1, x, y, z, x², xy, xz
	if got := whole[yy].Mag(); got < 1e12 || got > 1.1e12 {
		t.Errorf("half the second derivative peaks at 1e12, and is bounded by %v", got)
	}
}

func TestSurveyFindsAKink(t *testing.T) {
	_, err := Compile(parse(t, "z + abs(x*y - 1.9)"), 0, 2).Survey(t.Context())
	if rough, ok := errors.AsType[*RoughError](err); !ok || rough.Degree != 2 || math.Abs(rough.Near[0]*rough.Near[1]-1.9) > 1e-4 {
		t.Errorf("got %v", err)
	}
}
