package program

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
)

func parse(t *testing.T, formulas ...string) *formula.Problem {
	t.Helper()
	problem, err := formula.Parse(formula.Source{Variables: []string{"x=-1:2", "y=0.5:3", "z=-3:-1", "w=-1001:-999.3", "v=1e5:7e5"}, Formulas: formulas})
	if err != nil {
		t.Fatal(err)
	}
	return problem
}

func lowered(t *testing.T, problem *formula.Problem, choices Choices) *Program {
	t.Helper()
	p, err := Lower(problem, choices)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func enclose(p *Program, box []interval.Interval) *Enclosure {
	in, encloser := NewEnclosure(p, box), NewEncloser(p, true)
	for s := range p.Steps {
		encloser.Step(in, s, 0)
	}
	return in
}

// Every choice must give the formula's own values and gradients, at points and over boxes around them.
func TestEveryLoweringEqualsTheFormula(t *testing.T) {
	problem := parse(t,
		"x*y*z + x*y*sin(z) - 3*x*exp(y) + x^2 - x^3", "y^0.3*z^-3*(2 + x)^2/(y - z)", "sqrt(exp(x)*exp(-y))*log(2*exp(x) + exp(z) + 3)",
		"exp(x)/(exp(x) + exp(y) + exp(z)) - 1/(-exp(y) - exp(z))^3", "max(0, x*y - 1)^2 + abs(x - y)*x + min(x, y, -z)", "sin(40*x)*x + cos(x + y)*(2*x + 2*y + 1)", "7", "z",
		"y*sqrt(y)*x^3/(y^3)^0.3*sqrt(x^4)*sqrt(-z)^3*z*sqrt(y^-2)*(z^2)^0.7",
		"sin(x*y^2)*(x*y^2)^2/(y*z)^3 + (y*z)^-2*x", "hypot(x*y, z) + (3 + x^2 + 2*y^-2 + z^4)^-1.5 + hypot(x, y, 1 + (x*z)^2)", "abs(w + 1000)*x + sin(w*y/1000)^2*(w + 999)^2", "x*(v/1e5)^3 + sqrt(v)")
	var roots []formula.ID
	for _, output := range problem.Outputs {
		roots = append(roots, output.Node)
	}
	tape := problem.Graph.Tape(roots, []formula.ID{0, 1, 2, 3, 4})
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 144 {
		choices := Choices{Factor: trial%2 == 0, ThroughKinks: trial/2%2 == 0, JoinPowers: trial/4%2 == 0, Logarithms: Logarithms(trial % 3),
			Centre: trial/8%2 == 0, Rescale: trial/16%2 == 0, Roots: Roots(trial / 3 % 3)}
		for range trial / 36 * 4 {
			choices.Cuts = append(choices.Cuts, formula.ID(random.IntN(problem.Graph.Len())))
		}
		p := lowered(t, problem, choices)
		x, y, dy := make([]float64, 5), make([]float64, len(roots)), make([]float64, 5*len(roots))
		point, box := make([]interval.Interval, 5), make([]interval.Interval, 5)
		for i, side := range p.Box {
			x[i] = side.Lo + random.Float64()*side.Width()
			point[i], box[i] = interval.Point(x[i]), interval.Point(x[i]).Widen(random.Float64()).Intersect(side)
		}
		tape.Gradients(x, y, dy)
		atPoint, onBox := enclose(p, point), enclose(p, box)
		check := func(what string, want float64, narrow, wide interval.Interval) {
			if slack := 1e-11 * (1 + math.Abs(want)); narrow.Width() > slack || !narrow.Widen(slack).Contains(want) || !wide.Widen(slack).Contains(want) {
				t.Errorf("with %+v, %s is %v at %v, but is enclosed by %v and %v", choices, what, want, x, narrow, wide)
			}
		}
		for o, s := range p.Outputs {
			step := &p.Steps[s]
			check(problem.Source.Formulas[o], y[o], atPoint.Values[s], onBox.Values[s])
			for j, input := range step.Inputs {
				check("a derivative of "+problem.Source.Formulas[o], dy[5*o+int(input)], GradientOf(step, atPoint.Gradients)[j], GradientOf(step, onBox.Gradients)[j])
			}
		}
	}
}

// Certificates name steps by number, so these counts are part of the file format.
func TestGadgetCounts(t *testing.T) {
	for _, c := range []struct {
		formula          string
		choices          Choices
		curves, products int
	}{
		{"(6*x - 2)^2*sin(12*x - 4) + exp(x)", Choices{}, 1, 0},
		{"exp(x + y)*sin(2*x + 2*y)", Choices{}, 1, 0},
		{"sin(x)*y*cos(x)/y^3", Choices{}, 2, 1},
		{"x*y*z + x*y*sin(z)", Choices{}, 1, 3},
		{"x*y*z + x*y*sin(z)", Choices{Factor: true}, 1, 2},
		{"exp(x)/(exp(x) + exp(y) + exp(z))", Choices{Logarithms: OfExponentials}, 2, 0},
		{"y^0.3*z^2*(2 + x)^0.5", Choices{Logarithms: OfAllFactors}, 4, 0},
		{"max(0, x*y - 1)^2", Choices{ThroughKinks: true}, 1, 1},
		{"log(1 + (x*y)^2)", Choices{}, 3, 1},
		{"log(1 + (x*y)^2)", Choices{Roots: OfProducts}, 1, 1},
		{"hypot(x, y)", Choices{Roots: OfSums}, 2, 2},
		{"sin(w + 1000)*w", Choices{Centre: true}, 1, 0},
	} {
		counts := map[Kind]int{}
		for _, step := range lowered(t, parse(t, c.formula), c.choices).Steps {
			counts[step.Kind]++
		}
		if counts[Curve] != c.curves || counts[Product] != c.products || counts[Max] != 0 {
			t.Errorf("%s with %+v has the steps %v", c.formula, c.choices, counts)
		}
	}
}

func profileOf(t *testing.T, text string) *Profile {
	t.Helper()
	problem := parse(t, text)
	return NewProfile(problem.Graph.Tape([]formula.ID{problem.Outputs[0].Node}, []formula.ID{0}), true)
}

func TestProfileIsTightWhereTermsCancel(t *testing.T) {
	shape := profileOf(t, "(exp(x) - exp(-x))/(exp(x) + exp(-x))").On(interval.Interval{Lo: -20, Hi: 20})
	for order, largest := range []float64{math.Tanh(20), 1, 4 / math.Sqrt(27)} {
		if got := shape[order].Mag(); got < largest || got > 1.6*largest {
			t.Errorf("derivative %d is enclosed by %v, and reaches %v", order, shape[order], largest)
		}
	}
}

func TestChangeIsAModulusAtASingularity(t *testing.T) {
	unit := interval.Interval{Lo: 0, Hi: 1}
	for _, c := range []struct {
		formula string
		order   int
		exact   float64
	}{{"sqrt(x)", 0, 1e-4}, {"x^1.5", 1, 1.5e-4}, {"x^2", 0, 2e-8}} {
		if got := profileOf(t, c.formula).Change(c.order, unit, 1e-8); got < c.exact || got > 2*c.exact {
			t.Errorf("%s moves by %v, but the bound is %v", c.formula, c.exact, got)
		}
	}
}
