package grid

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/relu"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// built is a model and the problem that it came from.
type built struct {
	*model.Model
	problem *formula.Problem
}

func build(t *testing.T, variables, formulas string, o Options) (built, error) {
	t.Helper()
	source := formula.Source{Variables: strings.Fields(variables), Formulas: strings.Split(formulas, ";")}
	problem := must(formula.Parse(source))
	if o.Progress = func(string) {}; o.Norm.P == 0 {
		o.Norm = norm.Default()
	}
	result, err := Build(t.Context(), problem, o)
	if err != nil {
		return built{}, err
	}
	m := &model.Model{Network: result.Network, Ranges: result.Ranges, Certificate: result.Certificate}
	m.Precision, m.Bounds, m.KinkMargin, m.Options.Norm = model.Float64, result.Bounds, result.KinkMargin, o.Norm.String()
	m.Target = &model.Target{Kind: model.FormulaTarget, Formula: (*model.Formula)(&source)}
	for _, output := range problem.Outputs {
		m.Outputs = append(m.Outputs, output.Name)
	}
	for _, input := range problem.Inputs {
		m.Inputs, m.Box = append(m.Inputs, input.Name), append(m.Box, [2]float64{input.Lo, input.Hi})
	}
	return built{m, problem}, nil
}

// reprove returns why the model's bounds and ranges do not follow from its weights and its formula.
func (b built) reprove(t *testing.T) error {
	problem := must(formula.Parse(formula.Source(*b.Formula())))
	found, err := Check(t.Context(), b.Model, problem, &norm.Tolerance{Norm: must(norm.Parse(b.Options.Norm))})
	if err != nil {
		return err
	}
	return b.CoveredBy(found.Bounds, found.Ranges)
}

// randomFormula is smooth on any box, as long as its leaves stay near [−1, 1].
func randomFormula(r *rand.Rand, leaves []string, depth int) string {
	if depth == 0 {
		return fmt.Sprintf("(%.2f*%s + %.2f)", 2*r.Float64()-1, leaves[r.IntN(len(leaves))], r.Float64())
	}
	shapes := []string{
		"(%s + %s)", "(%s * %s)", "sin(2*%s - %s)", "(exp(%s/2) - %s)", "(%s/(2 + %s^2))", "(tanh(%s)*%s)",
		"(sqrt(1 + %s^2) + %s)", "log(3 + cos(%s) + sin(%s))", "(%s^3 - atan(%s))",
	}
	return fmt.Sprintf(shapes[r.IntN(len(shapes))], randomFormula(r, leaves, depth-1), randomFormula(r, leaves, r.IntN(depth)))
}

func randomProblem(r *rand.Rand, inputs int) (variables, formulas string) {
	var leaves []string
	for _, name := range []string{"x", "y", "z", "w"}[:inputs] {
		width := math.Pow(10, float64(r.IntN(7)-3)) * (0.5 + r.Float64())
		lo := width * []float64{0, -0.5, -1.3, 7, -1000}[r.IntN(5)]
		variables += fmt.Sprintf(" %s=%v:%v", name, lo, lo+width)
		leaves = append(leaves, fmt.Sprintf("((%s - %v)/%v)", name, lo, width))
	}
	formulas = randomFormula(r, leaves, r.IntN(3))
	if r.IntN(3) == 0 {
		formulas += fmt.Sprintf("; %v*%s", math.Pow(100, float64(r.IntN(5)-2)), randomFormula(r, leaves, 2))
	}
	return variables, formulas
}

// point is generic, or else has coordinates on and right beside faces, grid lines, knots and diagonals.
func (b built) point(r *rand.Rand, cells []int, generic bool) []float64 {
	x, shared := make([]float64, len(cells)), r.Float64()
	for i, side := range b.Box {
		n, u := float64(cells[i]), r.Float64()
		if !generic {
			u = []float64{u, math.Round(u), math.Round(u*n) / n, math.Round(3*u*n) / (3 * n), (math.Floor(u*n) + shared) / n}[r.IntN(5)]
		}
		x[i] = side[0] + u*(side[1]-side[0])
		x[i] = min(max(math.Nextafter(x[i], []float64{x[i], x[i], side[0], side[1]}[r.IntN(4)]), side[0]), side[1])
	}
	return x
}

// judge fails if outputs at x are outside their bounds, and returns the largest share of one that they take.
func (b built) judge(t *testing.T, by string, x, y, dy []float64) (share float64) {
	t.Helper()
	var roots, leaves []formula.ID
	for _, output := range b.problem.Outputs {
		roots = append(roots, output.Node)
	}
	for i := range x {
		leaves = append(leaves, formula.ID(i))
	}
	want, slopes := make([]float64, len(y)), make([]float64, len(y)*len(x))
	b.problem.Graph.Tape(roots, leaves).Gradients(x, want, slopes)
	for o, bound := range b.Bounds {
		share = max(share, math.Abs(y[o]-want[o])/bound.Value)
		for i := range min(len(x), len(dy)) {
			share = max(share, math.Abs(dy[o*len(x)+i]-slopes[o*len(x)+i])/bound.Gradient[i])
		}
	}
	if !(share <= 1) {
		t.Fatalf("%s at %v: %v and %v, want %v and %v within %v", by, x, y, dy, want, slopes, b.Bounds)
	}
	return share
}

// dense lays the chain out as a network of its own, without its zeros.
func (b built) dense() *relu.Network {
	chain := must(b.Network.Chain(b.Ranges))
	net, first := &relu.Network{LayerSize: chain.Widths(), RowStart: []int{0}}, 0
	for layer := range chain.Layers() {
		for row := range slices.Chunk(layer.Weight, layer.Columns) {
			for column, w := range row {
				if w != 0 {
					net.Column, net.Weight = append(net.Column, int32(first+column)), append(net.Weight, w)
				}
			}
			net.RowStart = append(net.RowStart, len(net.Weight))
		}
		net.Bias, first = append(net.Bias, layer.Bias...), first+layer.Columns
	}
	return net
}

// differentiate runs a network without fused products, and then in reverse with ReLU′(0) = atZero.
func differentiate(net *relu.Network, x []float64, atZero float64) (before, dy []float64) {
	before, values, hidden := slices.Clone(x), slices.Clone(x), net.Inputs()+net.Hidden()
	for neuron := len(x); neuron < net.Neurons(); neuron++ {
		sources, weights, z := net.Row(neuron)
		for k, source := range sources {
			z += float64(weights[k] * values[source])
		}
		before, values = append(before, z), append(values, max(z, 0))
	}
	for output := hidden; output < net.Neurons(); output++ {
		adjoint := make([]float64, net.Neurons())
		adjoint[output] = 1
		for neuron := output; neuron >= len(x); neuron-- {
			if neuron >= hidden || before[neuron] > 0 || before[neuron] == 0 && atZero == 1 {
				sources, weights, _ := net.Row(neuron)
				for k, source := range sources {
					adjoint[source] += weights[k] * adjoint[neuron]
				}
			}
		}
		dy = append(dy, adjoint[:len(x)]...)
	}
	return before, dy
}

// probe tests every way to evaluate the model, and returns the largest share of a bound that it saw.
func (b built) probe(t *testing.T, r *rand.Rand) (share float64) {
	t.Helper()
	lookup, chain := must(NewEvaluator(b.Model)), b.dense()
	y, dy := make([]float64, len(b.Bounds)), make([]float64, len(b.Bounds)*len(b.Box))
	for k := range 120 {
		generic := k%4 == 0
		x := b.point(r, lookup.Cells, generic)
		if err := lookup.Gradient(x, y, dy); err != nil {
			t.Fatal(err)
		}
		share = max(share, b.judge(t, "the lookup", x, y, dy))
		net := []*relu.Network{b.Network, chain, chain}[k%3]
		before, slopes := differentiate(net, x, float64(r.IntN(2)))
		if !generic && b.KinkMargin > 0 {
			slopes = nil
		}
		outputs := before[len(before)-len(y):]
		b.judge(t, "the neurons", x, outputs, slopes)
		for o, v := range outputs {
			if size := max(-b.Ranges[len(b.Ranges)-len(y)+o].Lo, b.Ranges[len(b.Ranges)-len(y)+o].Hi); math.Abs(v-y[o]) > 1e-10*size {
				t.Fatalf("at %v the lookup gives %v and the neurons %v", x, y, outputs)
			}
		}
		for neuron, reach := range b.Ranges {
			if net == b.Network && (before[neuron] < reach.Lo || before[neuron] > reach.Hi) {
				t.Fatalf("at %v neuron %d is %v, outside %v", x, neuron, before[neuron], reach)
			}
		}
	}
	return share
}

func TestBoundsHoldOnRandomProblems(t *testing.T) {
	tight := 0
	for seed := range 90 {
		r := rand.New(rand.NewPCG(uint64(seed), 3))
		inputs, o := 1+r.IntN(4), Options{Method: Linear}
		most := []int{300, 12, 4, 2}[inputs-1]
		if seed%2 == 1 {
			inputs = 1 + r.IntN(5)/2
			o, most = Options{Method: Taylor, Order: 2 + r.IntN([]int{7, 3, 1}[inputs-1])}, []int{24, 4, 2}[inputs-1]
		}
		for range inputs {
			o.Cells = append(o.Cells, 1+r.IntN(most))
		}
		if seed%5 == 0 {
			o.Norm = norm.Norm{P: 2} // few bits
		}
		variables, formulas := randomProblem(r, inputs)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Log(variables, formulas, o)
			b := must(build(t, variables, formulas, o))
			if b.probe(t, r) > 0.2 {
				tight++
			}
			if l := must(read(t.Context(), b.Model)); float64(b.Network.Weights()) > l.size(len(b.Bounds)) {
				t.Errorf("%d weights, but at most %v were predicted", b.Network.Weights(), l.size(len(b.Bounds)))
			}
			if err := b.reprove(t); err != nil {
				t.Error(err)
			}
		})
	}
	if tight < 45 {
		t.Errorf("only %d of 90 bounds are within a factor 5 of an error that was seen", tight)
	}
}

// Where the method is exact, or the products are coarse, the other parts of the bound have nothing to hide behind.
func TestBoundsHoldWithoutTruncation(t *testing.T) {
	for _, c := range []struct {
		variables, formulas string
		options             Options
	}{
		{"x=0.1:0.7", "3*x - 1e6; 0; 1e-200*x", Options{Method: Linear, Cells: []int{999}}},
		{"x=1e6:1000001 y=-3:0.1", "x/3 - y; pi", Options{Method: Linear, Cells: []int{13, 7}}},
		{"x=1e5:100001", "(x - 1e5)^3", Options{Method: Taylor, Order: 4, Cells: []int{7}}},
		{"x=-1:2 y=0:0.3", "x*y + 100", Options{Method: Taylor, Order: 3, Cells: []int{2}}},
		{"x=-1:2 y=0:0.3", "x*y + 1", Options{Method: Taylor, Order: 3, Eps: []float64{30}}},
		{"x=-1:2", "x^2", Options{Method: Taylor, Order: 3, Eps: []float64{0.5}, Norm: norm.Norm{P: math.Inf(1)}}},
		{"x=0:1 y=0:1", "abs(x - y/3 - 0.21) + max(x*y, 0.3)", Options{Method: Linear, Cells: []int{9}}},
	} {
		must(build(t, c.variables, c.formulas, c.options)).probe(t, rand.New(rand.NewPCG(1, 4)))
	}
}

func TestValuesAreBoundedWhereSlopesAreNot(t *testing.T) {
	linf, r := norm.Norm{P: math.Inf(1)}, rand.New(rand.NewPCG(2, 4))
	for _, c := range []struct {
		variables, formulas string
		eps                 float64
		mostNodes           int
	}{
		{"x=0:1", "sqrt(x)", 0.01, 10_100},
		{"x=-1:2", "cbrt(x - 0.3); x^2", 0.2, 3000},
		{"x=1e9:1e9+1", "sqrt(x - 1e9)", 0.1, 110},
		{"x=-1:1", "asin(x)", 0.1, 500},
		{"x=-1:1 y=-1:2", "hypot(x, y)", 0.2, 1500},
		{"x=0:1 y=0:1", "sqrt(x) + y^2", 0.2, 2000},
	} {
		b := must(build(t, c.variables, c.formulas, Options{Method: Linear, Eps: []float64{c.eps}, Norm: linf}))
		lookup := must(NewEvaluator(b.Model))
		if bound := b.Bounds[0]; bound.Value > c.eps || bound.Gradient != nil || len(lookup.coefficients[0]) > c.mostNodes {
			t.Errorf("%s: the bounds are %v on %v cells", c.formulas, bound, lookup.Cells)
		}
		y := make([]float64, len(b.Bounds))
		for k := range 20_000 {
			x := b.point(r, lookup.Cells, k%2 == 0)
			if err := lookup.Eval(x, y); err != nil {
				t.Fatal(err)
			}
			b.judge(t, "the lookup", x, y, nil)
		}
		if err := b.reprove(t); err != nil {
			t.Error(err)
		}
		b.Bounds[0].Gradient = slices.Repeat([]float64{1e300}, len(b.Box))
		if b.reprove(t) == nil {
			t.Errorf("%s: a bound on an unbounded slope was accepted", c.formulas)
		}
	}
}

func TestTolerancesAreMetWithLittleToSpare(t *testing.T) {
	for _, method := range []Options{{Method: Linear}, {Method: Taylor, Order: 3}} {
		for name, eps := range map[string]float64{"W1,inf": 0.1, "Linf": 0.003, "L1": 0.003, "H1": 0.1, "W0.5,2": 0.1, "W0.3,inf": 0.02} {
			method.Norm, method.Eps = must(norm.Parse(name)), []float64{eps, 1000}
			b := must(build(t, "x=0:2 y=0:0.5", "sin(x + y); x*y", method))
			if got := b.Bounds[0].Norm; got > eps || got < 0.7*eps {
				t.Errorf("%s in %s: the bound is %v for a tolerance of %v", method.Method, name, got, eps)
			}
		}
	}
}

func TestSeparateAndRelativeTolerances(t *testing.T) {
	b := must(build(t, "x=0:1000 y=0:1", "(x/1000)^2 + 3*y^2", Options{Method: Linear, Eps: []float64{0.05}, Relative: true}))
	if got := b.Bounds[0]; got.Value > 0.05*4 || got.Gradient[0] > 0.05*0.002 || got.Gradient[1] > 0.05*6 || got.Gradient[1] < 0.04*6 {
		t.Errorf("relative bounds are %v", got)
	}
	b = must(build(t, "x=0:1 y=0:1", "x^2", Options{Method: Linear, Eps: []float64{1e-4}, GradEps: []float64{0.5}}))
	if cells := must(read(t.Context(), b.Model)).Cells; !slices.Equal(cells, []int{51, 1}) {
		t.Errorf("the grid is %v, but h²/4 < 1e-4 needs 51 cells in x and one in y", cells)
	}
}

func TestRefusals(t *testing.T) {
	eps, grid := []float64{1e-2}, []int{8}
	for _, c := range []struct {
		variables, formula, says string
		options                  Options
	}{
		{"x=0:1", "x", "at least 2", Options{Method: Taylor, Order: 1, Cells: grid}},
		{"x=0:1", "x", "limit of 16", Options{Method: Taylor, Order: 17, Cells: grid}},
		{"x=0:1", "x", "at least 1 cell", Options{Method: Linear, Cells: []int{0}}},
		{"x=0:1", "x", "second derivative", Options{Method: Linear, Eps: eps, Norm: norm.Norm{S: 2, P: 2}}},
		{"x=0:1", "x", "above zero", Options{Method: Linear, Eps: []float64{math.NaN()}}},
		{"x=0:1", "x^2.5", "try --order 2", Options{Method: Taylor, Order: 4, Cells: grid}},
		{"x=0:1 y=0:1", "abs(x*y - 0.3)", "not smooth enough for --order 2", Options{Method: Taylor, Order: 2, Eps: eps}},
		{"x=0:1", "sqrt(x)", "order 1 cannot be bounded near x=0;", Options{Method: Linear, Cells: grid}},
		{"x=0:1", "sqrt(x)", "without --grad-eps", Options{Method: Linear, Eps: eps, GradEps: eps, Norm: norm.Norm{P: 2}}},
		{"x=0:1 y=0:1", "1/(x*x - 2*x*y + y*y + 1e-3) + sin(x*y)", "gave up", Options{Method: Taylor, Order: 16, Cells: []int{1}}},
		{"x=0:1", "abs(x - 0.3)", "Linf", Options{Method: Linear, Eps: eps}},
		{"x=-1:1", "log(x)", "log", Options{Method: Linear, Cells: grid}},
		{"x=0:1", "exp(600*x)", "too large", Options{Method: Linear, Cells: grid}},
		{"x=0:1 y=0:1", "x*y", "limit of 50 million", Options{Method: Linear, Eps: []float64{1e-9}}},
		{"x=0:1 y=0:1", "x*y", "limit of 50 million", Options{Method: Linear, Cells: []int{math.MaxInt}}},
		{"x=0:1 y=0:1", "sin(x*y)", "default method", Options{Method: Taylor, Order: 3, Cells: []int{500}}},
		{"x=0:1", "sin(x)", "rounding", Options{Method: Taylor, Order: 12, Eps: []float64{1e-15}}},
		{"x=0:1", "x^2", "12.5 times the tolerance", Options{Method: Linear, Cells: grid, Eps: eps}},
		{"x=1e15:1000000000000001", "x", "cells apart", Options{Method: Linear, Cells: grid}},
	} {
		if _, err := build(t, c.variables, c.formula, c.options); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s with %+v: got %v, want %q", c.formula, c.options, err, c.says)
		}
	}
}

func TestEmittingStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, l := range []layout{{Linear, []int{4}, nil}, {Linear, []int{4, 4}, nil}, {Taylor, []int{4}, []int{3, 3}}} {
		box := slices.Repeat([]relu.Range{{Lo: 0, Hi: 1}}, len(l.Cells))
		if _, _, err := l.network(ctx, box, [][]float64{make([]float64, 25)}); !errors.Is(err, context.Canceled) {
			t.Errorf("%+v: got %v", l, err)
		}
	}
}

func TestCheckRejectsFalseClaims(t *testing.T) {
	for name, spoil := range map[string]func(*model.Model){
		"a coefficient":   func(m *model.Model) { m.Network.Weight[len(m.Network.Weight)-1] += 0.5 },
		"a hidden weight": func(m *model.Model) { m.Network.Weight[3] *= 1 + 0x1p-52 },
		"a bias":          func(m *model.Model) { m.Network.Bias[len(m.Network.Bias)-1]++ },
		"the value bound": func(m *model.Model) { m.Bounds[0].Value *= 0.99 },
		"a slope bound":   func(m *model.Model) { m.Bounds[0].Gradient[0] *= 0.99 },
		"a range":         func(m *model.Model) { m.Ranges[4].Hi -= 0.5 },
		"the formula":     func(m *model.Model) { m.Formula().Formulas[0] += " + 0.01" },
		"the box":         func(m *model.Model) { m.Formula().Variables[0] = "x=0:2" },
		"the grid":        func(m *model.Model) { m.Certificate.Data = []byte(`{"method":"taylor","cells":[4000000],"bits":[0]}`) },
	} {
		for variables, o := range map[string]Options{"x=0:1": {Method: Linear}, "x=0:1 y=0:1": {Method: Linear}, "x=0:1 ": {Method: Taylor, Order: 3}} {
			o.Cells = []int{5}
			b := must(build(t, variables, "exp(x)", o))
			spoil(b.Model)
			if b.reprove(t) == nil {
				t.Errorf("%s on %s: a change to %s went unnoticed", o.Method, variables, name)
			}
		}
	}
}

func TestLookupIsTheNetworkInBatchesAndOutside(t *testing.T) {
	for _, o := range []Options{{Method: Linear, Cells: []int{5}}, {Method: Taylor, Order: 3, Cells: []int{3}}} {
		b, r := must(build(t, "x=0:1 y=0:1", "sin(x + 2*y); x*y", o)), rand.New(rand.NewPCG(5, 6))
		x := make([]float64, 2*500)
		for i := range x {
			x[i] = 1.4*r.Float64() - 0.2
		}
		got, want, alone := make([]float64, 3000), make([]float64, 3000), make([]float64, 1000)
		lookup := must(NewEvaluator(b.Model))
		if lookup.Gradient(x, got[:1000], got[1000:]) != nil || lookup.Eval(x, alone) != nil || relu.NewEvaluator(b.Network).Gradient(x, want[:1000], want[1000:]) != nil {
			t.Fatal("an evaluation failed")
		}
		if !slices.Equal(alone, got[:1000]) || !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
			t.Errorf("%s: the lookup is not the stored network", o.Method)
		}
	}
}
