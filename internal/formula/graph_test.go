package formula

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/series"
)

const plane = "x=-1:2 y=-1:2"

// checkNormalForm checks the shape of every node.
func checkNormalForm(t *testing.T, g *Graph) {
	t.Helper()
	for id := range ID(g.Len()) {
		n := g.Node(id)
		valid := n.Range.Lo <= n.Range.Hi && slices.IsSorted(g.Operands(id)) && g.Describe(id) != ""
		for _, operand := range g.Operands(id) {
			o := g.Node(operand)
			valid = valid && operand < id && (n.Op == Max || !o.IsConstant())
			if len(o.Terms) > 1 {
				valid = valid && o.Offset.IsZero() && (len(n.Terms) < 2 || len(o.Terms) > maxFlatten)
			}
		}
		valid = valid && !slices.ContainsFunc(n.Terms, func(t Term) bool { return t.Coef.IsZero() })
		valid = valid && !slices.ContainsFunc(n.Factors, func(f Factor) bool { return f.Exponent == 0 })
		if !valid {
			t.Fatalf("node %d, %s, is not in normal form: %+v", id, g.Describe(id), n)
		}
	}
}

func sameNode(t *testing.T, a, b string) bool {
	t.Helper()
	p, err := Parse(Source{Formulas: []string{a, b}, Variables: strings.Fields(plane)})
	if err != nil {
		t.Fatal(err)
	}
	checkNormalForm(t, p.Graph)
	return p.Outputs[0].Node == p.Outputs[1].Node
}

func TestEqualFormulasShareANode(t *testing.T) {
	for _, pair := range [][2]string{
		{"x - x", "0"}, {"2*pi/pi", "2"}, {"0.1 + 0.2", "0.3"}, {"x*y*x", "y*x^2"}, {"x*y/y", "x"},
		{"2*(x + y) - y", "y + 2*x"}, {"(x - y)^2", "(y - x)^2"}, {"(1 - x)^3", "-(x - 1)^3"}, {"(2*x*y)^2", "4*x^2*y^2"},
		{"x^2.0", "x^(4/2)"}, {"x^0", "1"}, {"e^x", "exp(x)"}, {"1^x", "1"}, {"x^0.5", "sqrt(x)"},
		{"sqrt(x^2)", "abs(x)"}, {"sqrt((2*x)^2)", "2*abs(x)"}, {"(x^4)^0.5", "x^2"}, {"abs(x - y)", "abs(y - x)"},
		{"max(x, y)", "max(y, x)"}, {"abs(x + 3)", "x + 3"}, {"min(x, 5)", "x"}, {"relu(x - 2)", "0"},
		{"(1 - pi)*x", "-(pi - 1)*x"}, {"sqrt(2)*x/sqrt(2)", "x"}, {"cos(0)*x + log(1)", "x"}, {"1e300*x/1e299", "10*x"},
		{"np.sinc(x)", "sinc(pi*x)"}, {"torch.special.expit(x)", "sigmoid(x)"}, {"numpy.arcsin(x)", "asin(x)"},
		{"x² − x⁻¹ × y¹⁰ ÷ π", "x^2 - y^10/x/pi"}, {"x\u00a0+\u200b√(y)\n", "x + sqrt(y)"}, {"1_000.5e−1", "100.05"},
		{"010 + 0123456789012", "123456789022"}, {"0e999999999999999999999", "0"}, {"max(x, y,)", "max(x, y)"},
	} {
		if !sameNode(t, pair[0], pair[1]) {
			t.Errorf("%s and %s are different nodes", pair[0], pair[1])
		}
	}
}

func TestNearlyEqualFormulasStayApart(t *testing.T) {
	for _, pair := range [][2]string{
		{"pi*x", "3.141592653589793238462643383279*x"}, {"0.1", "0.10000000000000000001"}, {"1e-400", "2e-400"},
		{"1e-999999999*x", "0"}, {"1 + 1e-999", "1"}, {"sin(1e-30)", "tan(1e-30)"}, {"1.0000001^9999", "1.0000001^10000"},
		{"sqrt(x)^2", "x"}, {"sqrt(x^2)", "x"}, {"(x^2)^1.5", "x^3"}, {"sqrt(-x^2)", "abs(x)"}, {"np.sinc(x)", "sinc(x)"},
	} {
		if sameNode(t, pair[0], pair[1]) {
			t.Errorf("%s and %s are one node", pair[0], pair[1])
		}
	}
}

func TestFunctionsOfOneDirectionShareItsPrimitive(t *testing.T) {
	p := mustParse(t, "sin(x + y) + exp(-x - y) + (2*x + 2*y + 1)^2 + abs(pi*x + pi*y)", plane)
	g := p.Graph
	primitive := g.add(0, 1)
	y := []float64{0}
	g.Tape([]ID{p.Outputs[0].Node}, []ID{primitive}).Floats([]float64{0.5}, y)
	if want := math.Sin(0.5) + math.Exp(-0.5) + 4 + math.Pi/2; math.Abs(y[0]-want) > 1e-14 {
		t.Errorf("got %g, want %g", y[0], want)
	}
}

func TestConstantsAreEnclosedTightly(t *testing.T) {
	for text, want := range map[string]float64{
		"2*pi": 2 * math.Pi, "1/3 + 1/7": 10.0 / 21, "2147483647 + 2147483647": 4294967294, "-2^-2": -0.25, "(-2)^3": -8,
		"log10(1000)": 3, "(1 + 1e-6)^1e6": 2.7182804693193768, "4.9406564584124654e-324*1e300": 4.9406564584124654e-24,
		"atan2(0, -1)": math.Pi, "max(pi, pi + 1e-30)": math.Pi, "(-1)^100001": -1,
	} {
		got, err := ParseConstant(text)
		if err != nil || !got.Contains(want) || got.Width() > 1e-9*math.Abs(want) {
			t.Errorf("%s = %v, %v; want %g", text, got, err, want)
		}
	}
	if c := Exactly(0.1).Add(fraction(-1, 10)); c.Enclosure().Lo <= 0 {
		t.Errorf("the float 0.1 exceeds a tenth, but by %v", c.Enclosure())
	}
}

func TestNumberingIsDeterministic(t *testing.T) {
	const formula = "sin(pi*x + e*y)*max(x, y, 0.3)/hypot(x, y + 4) + (x - y)^2*sqrt(2)"
	if a, b := mustParse(t, formula, plane), mustParse(t, formula, plane); !reflect.DeepEqual(a.Graph.nodes, b.Graph.nodes) {
		t.Error("two parses differ")
	}
}

func TestCloneGrowsAlone(t *testing.T) {
	p := mustParse(t, "sin(x)", plane)
	before, clone := p.Graph.Len(), p.Graph.Clone()
	if clone.Call("sin", 0) != p.Outputs[0].Node || clone.Call("cos", 0) != ID(before) || p.Graph.Len() != before {
		t.Error("the clone does not share old nodes and keep new ones to itself")
	}
}

func TestErrorfPointsAtTheOperator(t *testing.T) {
	p := mustParse(t, "x + sqrt(y)", plane)
	cause := errors.New("cause")
	err := p.Graph.Errorf(p.Graph.Call("sqrt", 1), "%w", cause)
	if e := requireError(t, err); e.Column != 5 || !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
	if err := p.Graph.Errorf(p.Graph.Call("cos", 1), "plain"); err.Error() != "plain" {
		t.Errorf("a node that nobody typed has a place: %v", err)
	}
}

func TestDescribe(t *testing.T) {
	for _, text := range []string{"x - 2*y + 1", "-sin(x + y)", "x^2/(y + 3)", "abs(x)^1.5", "max(x, y)", "1/x"} {
		p := mustParse(t, text, plane)
		if got := p.Graph.Describe(p.Outputs[0].Node); got != text {
			t.Errorf("got %s, want %s", got, text)
		}
	}
	if got := mustParse(t, "x", plane).Graph.Point([]float64{0.5, math.Copysign(0, -1)}); got != "x=0.5, y=0" {
		t.Errorf("got %s", got)
	}
}

func TestGradientsOfSeveralRoots(t *testing.T) {
	p, err := Parse(Source{Formulas: []string{"x*y^2", "y", "7", "sqrt(x^2 + (y - 2)^2)"}, Variables: strings.Fields(plane)})
	if err != nil {
		t.Fatal(err)
	}
	y, dy := make([]float64, 4), make([]float64, 8)
	tapeOf(p).Clone().Gradients([]float64{0, 2}, y, dy)
	if !slices.Equal(y, []float64{0, 2, 7, 0}) || !slices.Equal(dy, []float64{4, 0, 0, 1, 0, 0, 0, 0}) {
		t.Errorf("got %v and %v", y, dy)
	}
}

func TestTapesDoNotAllocate(t *testing.T) {
	tape := tapeOf(mustParse(t, "sin(x)*sinc(x^3)/(x + 3) + abs(x)^2.5 + erf(x)", "x=-1:1"))
	x, y, dy := []float64{0.5}, []float64{0}, []float64{0}
	xs, ys := []series.Series{make(series.Series, 13)}, []series.Series{make(series.Series, 13)}
	series.Variable(xs[0], interval.Point(0.5))
	if n := testing.AllocsPerRun(5, func() {
		tape.Gradients(x, y, dy)
		tape.Intervals(xs[0][:1], ys[0][:1])
		tape.Series(xs, ys)
	}); n > 0 {
		t.Errorf("%g allocations a run", n)
	}
}
