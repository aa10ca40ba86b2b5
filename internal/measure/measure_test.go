package measure

import (
	"context"
	"errors"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/relu"
)

// A trial is one norm with a closed form. The name of a seminorm starts with a bar.
type trial struct {
	formulas, box, norm string
	net                 *relu.Network
	want                float64
	precision           float64 // the largest relative uncertainty that is acceptable
}

func (c trial) run(ctx context.Context, t *testing.T) (Result, error) {
	t.Helper()
	source := formula.Source{Variables: strings.Fields(c.box), Formulas: strings.Split(c.formulas, ";")}
	if c.formulas == "" {
		source.Formulas = []string{"0"}
	}
	problem, err := formula.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	var s Subject
	for _, v := range problem.Inputs {
		s.Box = append(s.Box, relu.Range{Lo: v.Lo, Hi: v.Hi})
	}
	if c.formulas != "" {
		s.Target = problem
	}
	if c.net != nil {
		s.Network, s.Evaluator, s.Work = c.net, relu.NewEvaluator(c.net), len(c.net.Weight)
	}
	name, seminorm := strings.CutPrefix(c.norm, "|")
	n, err := norm.Parse(name)
	if err != nil {
		return Result{}, err
	}
	return Norm(ctx, s, Options{Norm: n, Seminorm: seminorm, Tolerance: min(max(c.precision/2, DefaultTolerance), 0.01)})
}

// checkTrials demands both honesty and precision, since a huge uncertainty covers everything.
func checkTrials(t *testing.T, trials []trial) {
	for _, c := range trials {
		t.Run(c.formulas+" in "+c.norm, func(t *testing.T) {
			got, err := c.run(t.Context(), t)
			if err != nil {
				t.Fatal(err)
			}
			t.Logf("off by %.1e, uncertainty %.1e, %s", got.Estimate/c.want-1, got.Uncertainty/c.want, got.Method)
			if !(math.Abs(got.Estimate-c.want) <= got.Uncertainty) {
				t.Errorf("%.15g ± %.2g misses %.15g", got.Estimate, got.Uncertainty, c.want)
			}
			if got.Uncertainty > c.precision*c.want {
				t.Errorf("the uncertainty is over %g", c.precision)
			}
		})
	}
}

const (
	unit   = "x=0:1"
	square = "x=0:1 y=0:1"
)

var sqrt, pow = math.Sqrt, math.Pow

func TestFormulasOfOneInput(t *testing.T) {
	checkTrials(t, []trial{
		{"sin(x)", "x=0:2*pi", "H1", nil, sqrt(2 * math.Pi), 1e-12},
		{"sin(x)", "x=0:2*pi", "L1", nil, 4, 1e-12},
		{"sin(x)", "x=0:3", "Linf", nil, 1, 1e-12},
		{"sin(1000*x)", "x=0:pi", "|H1", nil, 1000 * sqrt(math.Pi/2), 1e-11},
		{"exp(2*x)", unit, "|W12,1", nil, 2048 * math.Expm1(2), 1e-12},
		{"exp(2*x)", unit, "W5,inf", nil, 32 * math.Exp(2), 1e-11},
		{"x", unit, "L1000", nil, pow(1001, -1e-3), 1e-12},
		{"1e200*x", unit, "L3.5", nil, 1e200 * pow(4.5, -1/3.5), 1e-12},
		{"x - 0.5001", unit, "L1", nil, (0.5001*0.5001 + 0.4999*0.4999) / 2, 1e-12},
		{"relu(x - 0.5001)", unit, "|H1", nil, sqrt(0.4999), 1e-12},
		{"x*abs(x)", "x=-1:2", "|W2,inf", nil, 2, 1e-12},
		{"exp(-1e12*(x - 0.3)^2)", unit, "L1", nil, math.SqrtPi * 1e-6, 1e-8},
		{"x; 2*x", unit, "H1", nil, sqrt(5 * 4.0 / 3), 1e-12},
		{"x; 2*x", unit, "W1,inf", nil, 2, 1e-12},
		{"x - 1e6", "x=1e6:1e6+1", "L2", nil, sqrt(1.0 / 3), 1e-8},
	})
}

func TestIntegrableSingularities(t *testing.T) {
	checkTrials(t, []trial{
		{"sqrt(x)", unit, "W1,1", nil, 5.0 / 3, 1e-10},
		{"sqrt(x)", unit, "L2", nil, sqrt(0.5), 1e-11},
		{"(1 - x)^0.6", unit, "|H1", nil, sqrt(1.8), 1e-6},
		{"x^0.6 + x", unit, "|H1", nil, sqrt(4.8), 1e-4},
		{"cbrt(x - 0.3)", unit, "|W1,1", nil, math.Cbrt(0.3) + math.Cbrt(0.7), 1e-6},
		{"asin(x)", "x=-1:1", "|W1,1", nil, math.Pi, 1e-8},
		{"sqrt(abs(sin(20*x)))", "x=0:pi", "|W1,1", nil, 40, 1e-7},
		{"1 - sqrt(abs(x - 0.3))", unit, "Linf", nil, 1, 1e-6},
		{"sqrt(1 - cos(x))", unit, "|H1", nil, sqrt(1+math.Sin(1)) / 2, 1e-6},
		{"x^1.5", unit, "|W2,1", nil, 1.5, 1e-9},
		{"sqrt(x) + y", square, "|W1,1", nil, 2, 1e-2},
		{"x^0.6 + y", square, "|H1", nil, sqrt(2.8), 1},
		{"hypot(x, y)", "x=-1:1 y=-1:1", "|H1", nil, 2, 1e-5},
		{"hypot(x, y)", "x=-1:1 y=-1:1", "|W1,inf", nil, 1, 1e-6},
	})
}

func TestFormulasOfSeveralInputs(t *testing.T) {
	const many = "a=0:1 b=0:1 c=0:1 d=0:1 f=0:1 g=0:1 h=0:1 i=0:1 j=0:1 k=0:1 l=0:1 m=0:1"
	checkTrials(t, []trial{
		{"x^2 + y^2", square, "W2,2", nil, sqrt(508.0 / 45), 1e-12},
		{"exp(x + 2*y)", square, "|W3,1", nil, 15 * math.Expm1(1) * math.Expm1(2) / 2, 1e-11},
		{"x^2*y*z", "x=0:1000 y=0:1e-3 z=0:1", "|W4,inf", nil, 2, 1e-7},
		{"sin(pi*x)*sin(pi*y)", square, "H1", nil, sqrt(0.25 + math.Pi*math.Pi/2), 1e-12},
		{"sin(3*x)*sin(5*y)", square, "W1,inf", nil, 5, 1e-7},
		{"x - y", square, "L1", nil, 1.0 / 3, 1e-4},
		{"max(x, y)", square, "H1", nil, sqrt(1.5), 1e-4},
		{"exp(-1e10*((x - 0.3)^2 + (y - 0.7)^2))", square, "Linf", nil, 1, 1e-6},
		{"exp(-1e10*((x - 0.3)^2 + (y - 0.7)^2))", square, "L1", nil, math.Pi * 1e-10, 1e5},
		{"a+b+c+d+f+g+h+i+j+k+l+m", many, "L2", nil, sqrt(37), 1e-3},
		{"sin(3*a)+sin(3*b)+sin(3*c)+sin(3*d)+f+g+h+i+j*k*l*m", many, "Linf", nil, 9, 1e-6},
	})
}

// ofX is the fractional seminorm of x on the unit interval.
func ofX(s, p float64) float64 { return pow(2/(p*(1-s)*(p*(1-s)+1)), 1/p) }

func TestFractionalNorms(t *testing.T) {
	checkTrials(t, []trial{
		{"x", unit, "W0.5,2", nil, sqrt(4.0 / 3), 1e-8},
		{"x", unit, "|W0.9,2", nil, ofX(0.9, 2), 1e-7},
		{"x", unit, "|W0.999,1", nil, ofX(0.999, 1), 1e-6},
		{"x", unit, "|W0.05,7", nil, ofX(0.05, 7), 1e-8},
		{"x", "x=0:100", "|W0.9,2", nil, ofX(0.9, 2) * pow(100, 0.6), 1e-7},
		{"x^2", unit, "|W0.5,2", nil, sqrt(7.0 / 6), 1e-8},
		{"x^2/2", unit, "|W1.9,2", nil, ofX(0.9, 2), 1e-7},
		{"sqrt(x)", unit, "|W0.5,2", nil, sqrt(4*math.Ln2 - 2), 1e-6},
		{"abs(x)", "x=-1:1", "|W1.25,2", nil, sqrt(32 * (2 - math.Sqrt2)), 1e-4},
		{"sqrt(x)", unit, "W0.5,inf", nil, 1, 1e-5},
		{"sqrt(abs(x - 0.3))", unit, "|W0.5,inf", nil, 1, 1e-5},
		{"x + y", square, "|W0.5,inf", nil, pow(2, 0.75), 1e-7},
		// By symmetry, x and y each have half of ∬ |x − y|^(−1), which is known for the unit square.
		{"x", square, "|W0.5,2", nil, sqrt(2*math.Asinh(1) - 2*(math.Sqrt2-1)/3), 1e-3},
		{"x", square, "|W0.9,2", nil, sqrt(rieszEnergy(1.8) / 2), 1e-3},
		{"x", "x=0:1 y=0:1e-5", "|W0.5,2", nil, 1e-5 * sqrt(thinEnergy(1e-5)), 2e-3},
	})
}

// rieszEnergy is ∬ |x − y|^(−a) over the unit square, in polar coordinates.
func rieszEnergy(a float64) (sum float64) {
	r := newRule(40)
	for i, t := range r.nodes {
		sin, cos := math.Sincos(t * math.Pi / 4)
		sum += r.weights[i] * (pow(cos, a-2)/(2-a) - (sin+cos)*pow(cos, a-3)/(3-a) + sin*pow(cos, a-3)/(4-a))
	}
	return 2 * math.Pi * sum
}

// thinEnergy is ∬ (x₁ − y₁)²/|x − y|³ over a strip of length 1, divided by width², as the width nears 0.
func thinEnergy(width float64) float64 { return 2*math.Log(2/width) - 1 }

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		trial
		want string
	}{
		{trial{formulas: "sqrt(x)", box: unit, norm: "H1"}, "H1 norm is infinite: near x=0 the formula behaves like the power 0.5"},
		{trial{formulas: "sqrt(x)", box: unit, norm: "W1,inf", net: interpolant(4)}, "s ≤ 0.5"},
		{trial{formulas: "sqrt(x)", box: unit, norm: "W0.6,inf"}, "infinite"},
		{trial{formulas: "sqrt(x)", box: unit, norm: "W0.9,4"}, "s < 0.75"},
		{trial{formulas: "exp(10*x) + 1e-3*cbrt(x - 0.3)", box: unit, norm: "H1"}, "near x=0.3"},
		{trial{formulas: "acos(x)", box: unit, norm: "H1"}, "near x=1"},
		{trial{formulas: "abs(x - 1/2)", box: unit, norm: "W2,1"}, "jump in its derivatives of order 1"},
		{trial{formulas: "sin(x) + 1e-4*relu(x - 0.3)^2", box: unit, norm: "H3"}, "jump in its derivatives of order 2"},
		{trial{formulas: "x^1.5", box: unit, norm: "H2"}, "infinite"},
		{trial{formulas: "x; sqrt(abs(x - y))", box: square, norm: "H1"}, "infinite"},
		{trial{formulas: "sqrt(relu(1 - x^2 - y^2))", box: square, norm: "H1"}, "infinite"},
		{trial{formulas: "hypot(x, y)", box: square, norm: "H2"}, "s < 2"},
		{trial{formulas: "hypot(x, y)", box: "x=-1:1 y=-3:2 z=0:1", norm: "H2"}, "s < 2"},
		{trial{formulas: "hypot(x, y)", box: "x=-1:1 y=-100:300", norm: "H2"}, "s < 2"},
		{trial{formulas: "hypot(x - 0.3, 1000*(x + y))", box: "x=-1:1 y=-1:2", norm: "H2"}, "s < 2"},
		{trial{formulas: "max(x, y)", box: square, norm: "H2"}, "s < 1.5"},
		{trial{box: unit, norm: "H2", net: interpolant(4)}, "gradient jumps"},
		{trial{formulas: "x", box: unit, norm: "L0.5"}, "p must be at least 1"},
		{trial{formulas: "x", box: unit, norm: "H50"}, "limit of 38"},
		{trial{formulas: "x*y*z", box: square + " z=0:1", norm: "H30"}, "limit of 2000"},
		{trial{formulas: "x", box: "x=1:1+1e-15", norm: "L2"}, "too narrow"},
		{trial{formulas: "1e300*x", box: "x=0:1e8", norm: "L1"}, "overflows"},
		{trial{box: unit, norm: "L2"}, "nothing to measure"},
	} {
		if got, err := c.run(t.Context(), t); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s in %s: got %v, %v; want %q", c.formulas, c.norm, got, err, c.want)
		}
	}
}

func TestResultsDoNotDependOnTheCores(t *testing.T) {
	c := trial{formulas: "x^2 + y^2", box: square, norm: "H1", net: squares(2, 4)}
	many, _ := c.run(t.Context(), t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if one, err := c.run(t.Context(), t); err != nil || one != many {
		t.Errorf("%v, %v on one core, but %v on all", one, err, many)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, name := range []string{"H1", "Linf", "W0.5,2", "W0.5,inf"} {
		for _, c := range []trial{{formulas: "x^1.5", box: unit, net: squares(1, 4)}, {formulas: "x*y", box: square}} {
			c.norm = name
			if _, err := c.run(ctx, t); !errors.Is(err, context.Canceled) {
				t.Errorf("%s in %s: %v", c.formulas, name, err)
			}
		}
	}
}

func TestDensityKeepsMeans(t *testing.T) {
	const points = 4000
	d := newDensity([]float64{1, 9, 9, 0.5, 3})
	mean := 0.0
	for i := range points {
		x, height := d.quantile((float64(i) + 0.5) / points)
		mean += x * x / height / points
	}
	if math.Abs(mean-1./3) > 1e-4 {
		t.Errorf("the mean of x² is %v", mean)
	}
}
