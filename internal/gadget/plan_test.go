package gadget

import (
	"errors"
	"math"
	"testing"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/program"
)

// plan designs each formula, a function of x, as one curve.
func plan(t *testing.T, style Style, tolerance Errors, side string, formulas ...string) ([]*Design, error) {
	t.Helper()
	problem, err := formula.Parse(formula.Source{Variables: []string{"x=" + side}, Formulas: formulas})
	if err != nil {
		t.Fatal(err)
	}
	p, err := program.Lower(problem, program.Choices{})
	if err != nil {
		t.Fatal(err)
	}
	var targets []Target
	for _, s := range p.Outputs {
		targets = append(targets, Target{Step: s, Tolerance: tolerance})
	}
	return Plan(t.Context(), p, p.Box[0], targets, &style)
}

func squares(bank *circuit.Bank) (count int) {
	for _, node := range bank.Nodes {
		if node.Square != nil {
			count++
		}
	}
	return count
}

func TestEachKindOfBankWinsSomewhere(t *testing.T) {
	for _, c := range []struct {
		kind, side, formula string
		tolerance           Errors
		holds               func(*circuit.Bank) bool
	}{
		{"a broken line", "0:2", "atan(9*x)", Errors{3e-2, math.Inf(1)}, func(b *circuit.Bank) bool { return squares(b) == 0 && len(b.Knots) > 0 }},
		{"one square", "0:1", "x^2", Errors{1e-9, 1e-6}, func(b *circuit.Bank) bool { return squares(b) == 1 && len(b.Knots) == 0 }},
		{"quartic pieces", "0.01:9", "log(x)", Errors{1e-5, 1e-4}, func(b *circuit.Bank) bool { return squares(b) == 3 && len(b.Knots) > 10 }},
		{"mirrors", "0:1", "sin(400*x)", Errors{1e-4, 1}, func(b *circuit.Bank) bool { return len(b.Mirrors) >= 7 && len(b.Knots) < 30 }},
	} {
		designs, err := plan(t, Style{Nesting: AnyNesting}, c.tolerance, c.side, c.formula)
		if err != nil {
			t.Fatal(err)
		}
		bank := &designs[0].Bank
		if seen := (Errors{bank.Curves[0].Value, bank.Curves[0].Slope}).share(c.tolerance); !c.holds(bank) || seen > 1 || seen < 0.25 {
			t.Errorf("%s should get %s, but has %d mirrors, %d knots and %d squares, and uses %.2f of its tolerance",
				c.formula, c.kind, len(bank.Mirrors), len(bank.Knots), squares(bank), seen)
		}
	}
}

func TestManyCurvesShareOneBank(t *testing.T) {
	designs, err := plan(t, Style{Nesting: AnyNesting}, Errors{1e-6, 1e-5}, "0:1", "exp(x)", "exp(-x)", "sin(x)", "cos(2*x)", "log(x + 3)", "sqrt(x + 4)", "atan(x/2)")
	if err != nil || len(designs) != 1 {
		t.Errorf("%d banks: %v", len(designs), err)
	}
}

func TestAStyleLimitsSquaresInSeries(t *testing.T) {
	for nesting := range 2 {
		designs, err := plan(t, Style{Nesting: nesting}, Errors{1e-4, 1e-2}, "0:2", "exp(x)")
		if err != nil || squares(&designs[0].Bank) != nesting {
			t.Errorf("with a nesting of %d: %+v, %v", nesting, designs, err)
		}
	}
}

func TestACurveBeyondReachIsNamed(t *testing.T) {
	for _, c := range []struct {
		formula   string
		tolerance Errors
		intricate bool
	}{{"exp(x)", Errors{1e-15, 1}, false}, {"sin(1e9*x)", Errors{1e-3, 1e6}, true}} {
		var miss *Unreachable
		if _, err := plan(t, Style{Nesting: AnyNesting}, c.tolerance, "0:1", c.formula); !errors.As(err, &miss) || miss.TooIntricate != c.intricate {
			t.Errorf("%s gives %v", c.formula, err)
		}
	}
}
