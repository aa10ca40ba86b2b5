package compile_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/compile"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/hunt"
	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/relu"
)

const (
	wave    = "sin(3*x)*exp(y)"
	waveBox = "x=0:1 y=-1:1"
)

// parse takes ranges separated by spaces, and formulas separated by semicolons.
func parse(t testing.TB, box, formulas string) *formula.Problem {
	t.Helper()
	problem, err := formula.Parse(formula.Source{Variables: strings.Fields(box), Formulas: strings.Split(formulas, ";")})
	if err != nil {
		t.Fatal(err)
	}
	return problem
}

func within(t testing.TB, eps float64, name string) compile.Options {
	t.Helper()
	n, err := norm.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	return compile.Options{Tolerance: norm.Tolerance{Eps: []float64{eps}, Norm: n}}
}

// build compiles, and searches the network for a point that breaks a bound.
func build(t *testing.T, box, formulas string, options compile.Options) *compile.Result {
	t.Helper()
	problem := parse(t, box, formulas)
	result, err := compile.Compile(t.Context(), problem, options)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := hunt.Search(problem, result, 1, 200); err != nil {
		t.Fatal(err)
	}
	for o, bound := range result.Outputs {
		if eps := options.Eps[min(o, len(options.Eps)-1)]; !options.Relative && options.GradEps == nil && bound.Norm > eps {
			t.Errorf("output %d has the bound %v, for a tolerance of %v", o, bound.Norm, eps)
		}
	}
	return result
}

func evaluate(t *testing.T, network *relu.Network, x ...float64) float64 {
	t.Helper()
	y := make([]float64, 1)
	if err := relu.NewEvaluator(network).Eval(x, y); err != nil {
		t.Fatal(err)
	}
	return y[0]
}

func TestEveryNormIsMetWithoutMuchToSpare(t *testing.T) {
	for _, name := range []string{"W1,inf", "Linf", "L1", "L2", "H1", "W1,1", "W0.1,2", "W0.5,inf", "W0.9,3"} {
		if bound := build(t, "x=0:2 y=-1:2", wave, within(t, 1e-3, name)).Outputs[0]; bound.Norm < 2e-4 || (bound.Gradient == nil) != (name[0] == 'L') {
			t.Errorf("%s gives %+v", name, bound)
		}
	}
}

func TestAKinkThatMovesIsFineBelowOneDerivative(t *testing.T) {
	for _, name := range []string{"Linf", "L2", "W0.5,2"} {
		build(t, "x=-1:1 y=-1:1", "abs(x^2 + y^2 - 0.5)", within(t, 1e-2, name))
	}
}

func TestEachOutputAndItsDerivativesHaveTheirOwnTolerances(t *testing.T) {
	options := within(t, 0, "W1,inf")
	options.Eps, options.GradEps = []float64{1e-8, 1e-2}, []float64{1e-2, 1e-5}
	for o, bound := range build(t, waveBox, wave+";cos(x + y)", options).Outputs {
		if bound.Value > options.Eps[o] || slices.Max(bound.Gradient) > options.GradEps[o] {
			t.Errorf("output %d has %+v", o, bound)
		}
	}
}

func TestRelativeTolerancesFollowEachInputsUnits(t *testing.T) {
	options := within(t, 1e-3, "W1,inf")
	options.Relative = true
	bound := build(t, "x=0:1e-6 y=0:1e6", "sin(1e6*x)*y", options).Outputs[0]
	for k, size := range []float64{1e6 * math.Sin(1), 1e12, math.Sin(1)} {
		if got := append([]float64{bound.Value}, bound.Gradient...)[k]; got > 1e-3*size || (k > 0 && got < 1e-4*size) {
			t.Errorf("error %d is bounded by %v, for a size of %v", k, got, size)
		}
	}
}

func TestPiecewiseLinearFormulasAreExact(t *testing.T) {
	result := build(t, "x=-1:1 y=-1:1", "max(x, y) + abs(x - y/3)", within(t, 1e-13, "W1,inf"))
	if result.Network.Hidden() != 2 || result.KinkMargin <= 0 || result.KinkMargin > 1e-13 {
		t.Errorf("%d hidden neurons, and a kink margin of %v", result.Network.Hidden(), result.KinkMargin)
	}
}

// No float is one tenth, so the slope is off by 2 on a sliver, and the H1 error is at least 2·√width.
func TestH1CountsTheSliverBesideAKink(t *testing.T) {
	options := within(t, 1e-2, "H1")
	options.Setting.Single = true
	if bound, least := build(t, "x=0:1", "abs(x - 0.1)", options).Outputs[0].Norm, 2*math.Sqrt(float64(float32(0.1))-0.1); bound < least {
		t.Errorf("the bound is %v, and the error at least %v", bound, least)
	}
}

// With the weight flushed to zero, the dense chain loses both the term and the shift that its bias takes out.
func TestASubnormalWeightCountsTwice(t *testing.T) {
	options := within(t, 0.5, "Linf")
	options.Setting.Single = true
	if bound := build(t, "x=-1e37:1e37 y=-1:1", "1e-38*x + abs(abs(y) - 0.5)", options).Outputs[0].Value; bound < 0.2 {
		t.Errorf("the bound is %v, and 0.2 can be lost", bound)
	}
}

func TestASquaredRootHasASlopeAtZero(t *testing.T) {
	build(t, "x=0:1 y=0.5:1", "log(0.1 + sqrt(x*y)^2)", within(t, 1e-2, "W1,inf"))
}

func TestTwoSpellingsOfOneArgumentShareABank(t *testing.T) {
	build(t, "x=0:1 y=0:1 z=0:1", "(x*y + x*z)^2 + (x*(y + z) + 1)^2", within(t, 1e-2, "W1,inf"))
}

func TestSides(t *testing.T) {
	for _, side := range []compile.Side{compile.Over, compile.Under} {
		options := within(t, 1e-2, "Linf")
		options.Side = side
		if e := build(t, waveBox, wave, options).Outputs[0].Error.Scale(float64(side)); e.Lo < 0 {
			t.Errorf("side %d has errors in %v", side, e)
		}
	}
}

func TestExactPoint(t *testing.T) {
	options := within(t, 1e-2, "Linf")
	options.ExactAt = []float64{0.3, 0.1}
	if miss := evaluate(t, build(t, waveBox, wave, options).Network, 0.3, 0.1) - math.Sin(0.9)*math.Exp(0.1); math.Abs(miss) > 1e-13 {
		t.Errorf("off by %v", miss)
	}
}

func TestClampHoldsTheNearestValueHoweverFarOut(t *testing.T) {
	options := within(t, 1e-4, "W1,inf")
	options.Setting.Clamp = true
	result := build(t, waveBox, wave, options)
	if miss := evaluate(t, result.Network, 1e300, -7) - math.Sin(3)*math.Exp(-1); math.Abs(miss) > 1e-4 || result.ClampMargin > 1e-12 {
		t.Errorf("off by %v, with a margin of %v", miss, result.ClampMargin)
	}
}

func TestFloat32(t *testing.T) {
	options := within(t, 1e-2, "W1,inf")
	options.Setting = circuit.Setting{Single: true}
	result := build(t, "x=0.1:0.9 y=-1:1", wave, options)
	if side := result.Ranges[0]; side.Lo > 0.1 || side.Hi < 0.9 || float64(float32(side.Lo)) != side.Lo {
		t.Errorf("x has the range %v", side)
	}
}

// Each of these once met rounding that a rewrite, a subtotal or a finer count avoids.
func TestRoundingIsKeptOutOfTheWay(t *testing.T) {
	for _, c := range []struct {
		box, formulas, norm string
		eps                 float64
		single              bool
	}{
		{"x=0:1 y=-1:1", wave, "W1,inf", 2e-4, true},
		{"x=-2:2", "sinc(x*(2.7*x - 3)*(7.7*x + 2.7))", "W1,inf", 0.06, true},
		{"x=0:3 y=-1:1 z=0:2", "cbrt(1 + (x*(5*y + 3*z + 4)*(z + 3))^2)", "Linf", 0.01, true},
		{"x=0:4 y=0:1 z=0.1:1.1", "hypot(z + 2*x, 1 + (y + 18*z - 9)^2)", "W1,inf", 0.02, true},
		{"x=-2:2 y=0:4", "clip((3*x + y + 1)*(y - 1.3), -1, 0.5)", "W0.5,2", 0.03, true},
		{"x=-1e6:-1e6+2", "sin(18*(x + 1e6)) + exp(-1e5*(x + 1e6 - 0.7123)^2)", "W1,inf", 1e-7, false},
		{"x=0:1 w=-3e-12:7e-12", "(w/1e-11)^3*(x + w/1e-11)*(w/1e-11 + x^2)", "W1,inf", 0.05, true},
		{"x=-0.3:3.7 y=-1:-0.5", "exp(-x^2) + exp(-1e2*(y - 0.7123)^2);softplus(y*x)", "H1", 5e-4, false},
		{"x=-2:0 y=-1:3", "sigmoid(y) + exp(-1e3*(x - 0.7123)^2)", "W1,inf", 0.08, true},
		{"y=-2:-1.5 z=-1:3", "sinc(log1p((z*(4*y/3 - 1.7))^2))", "W1,inf", 1e-3, true},
		{"x=1:4", "erf(x*(4*x + 2.5))", "W1,inf", 1e-5, false},
		{"x=0:4 y=0:1", "exp(-(x + 8)^2);tanh(y)*x", "W1,inf", 1e-5, false},
		{"x=-0.3:0.7 y=0:1e12 z=0:1", "tanh(x);y/1e12*z - x", "W1,inf", 1e-4, false},
	} {
		t.Run(c.formulas, func(t *testing.T) {
			options := within(t, c.eps, c.norm)
			options.Relative, options.Setting.Single = true, c.single
			build(t, c.box, c.formulas, options)
		})
	}
}

// The slope is wrong by the whole jump between the formula's kink and the network's.
func TestTheMeanSlopeErrorCountsAKinkThatMoves(t *testing.T) {
	result := build(t, "x=0:1", "abs(x^2 - 0.3)", within(t, 0.05, "W0.5,2"))
	const cells = 1 << 18
	evaluator, y, dy, sum := relu.NewEvaluator(result.Network), make([]float64, 1), make([]float64, 1), 0.0
	for k := range cells {
		x := (float64(k) + 0.5) / cells
		if err := evaluator.Gradient([]float64{x}, y, dy); err != nil {
			t.Fatal(err)
		}
		sum += math.Pow(dy[0]-math.Copysign(2*x, x*x-0.3), 2)
	}
	bound := result.Outputs[0]
	if mean := math.Sqrt(sum / cells); mean > bound.MeanGradient[0] || bound.MeanGradient[0] > min(10*mean, bound.Gradient[0]/4) {
		t.Errorf("the mean error is %v, with the bounds %+v", mean, bound)
	}
}

func TestLimitsOnLayers(t *testing.T) {
	options := within(t, 1e-4, "W1,inf")
	deep := build(t, waveBox, wave, options).Network
	options.MaxLayers = deep.Layers() / 2
	if half := build(t, waveBox, wave, options).Network; half.Layers() > options.MaxLayers || half.Weights() > 2*deep.Weights() {
		t.Errorf("%d weights in %d layers become %d in %d", deep.Weights(), deep.Layers(), half.Weights(), half.Layers())
	}
	options = within(t, 1e-2, "W1,inf")
	options.Minimize = compile.Layers
	if layers := build(t, waveBox, "x*y + sin(3*x)", options).Network.Layers(); layers != 2 {
		t.Errorf("%d layers, where one hidden layer will do", layers)
	}
}

func TestRefusals(t *testing.T) {
	gradient := within(t, 1e-3, "W1,inf")
	with := func(change func(*compile.Options)) compile.Options {
		options := gradient
		change(&options)
		return options
	}
	for _, c := range []struct {
		box, formula string
		options      compile.Options
		says         string
	}{
		{"x=0:1", "sqrt(x)", gradient, "--norm Linf"},
		{"x=0:1 y=0:1", "hypot(x - 0.3, y - 0.4)", gradient, "unbounded"},
		{"x=-1:1 y=-1:1", "abs(x^2 + y^2 - 0.5)", gradient, "kink would move"},
		{"x=0:1e9", "sin(x)", gradient, "more waves"},
		{"x=0:1", "abs(x - 0.1)", within(t, 1e-12, "H1"), "sliver"},
		{"x=1e-20:1", "log(x)", with(func(o *compile.Options) { o.Setting.Clamp = true }), "just outside the box"},
		{"x=-1:1", "1/x", gradient, "zero"},
		{"x=0:1", "x^3", within(t, 1e-18, "W1,inf"), "below rounding"},
		{"x=0:1", "x^3", within(t, 2e-15, "W1,inf"), "rounding in float64"},
		{"x=0:1", "x^3", within(t, 1e-3, "H2"), "second derivative"},
		{"x=0:1", "x^3", within(t, math.NaN(), "L2"), "--eps"},
		{"x=0:1", "x^3", with(func(o *compile.Options) { o.GradEps = []float64{1, 2} }), "2 numbers for 1 outputs"},
		{"x=0:1", "x^3", with(func(o *compile.Options) { o.Eps, o.Setting.Single = []float64{1e-6}, true }), "float32 can reach --eps "},
		{waveBox, wave, with(func(o *compile.Options) { o.MaxLayers = 2 }), "at least 3 layers"},
		{waveBox, wave, with(func(o *compile.Options) { o.ExactAt = []float64{2, 0} }), "outside its range"},
	} {
		if _, err := compile.Compile(t.Context(), parse(t, c.box, c.formula), c.options); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s on %s gives %v, want %q", c.formula, c.box, err, c.says)
		}
	}
}

func TestTheResultDoesNotDependOnTheThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const box, formulas = "x=1:2 y=1:3 z=0:9", "sin(2*z)*z*sqrt(x)/y^1.5 + exp(x*y);tanh(x - y)"
	alone := build(t, box, formulas, within(t, 1e-3, "W1,inf"))
	runtime.GOMAXPROCS(8)
	many := build(t, box, formulas, within(t, 1e-3, "W1,inf"))
	if !bytes.Equal(alone.Certificate, many.Certificate) || !slices.Equal(alone.Network.Weight, many.Network.Weight) || alone.Outputs[0].Norm != many.Outputs[0].Norm {
		t.Error("one thread and eight give different networks")
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	options := within(t, 1e-3, "W1,inf")
	options.Progress = func(stage string) {
		if stage == "designing" {
			cancel()
		}
	}
	defer cancel()
	if _, err := compile.Compile(ctx, parse(t, waveBox, wave), options); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
