package formula

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/sobolev/sobolev/internal/fuzztest"
	"github.com/sobolev/sobolev/internal/interval"
)

// sample is a formula beside a direct evaluation of it, which knows no rewrite.
type sample struct {
	text  string
	value func(x, y float64) float64
}

var unaryForms = []struct {
	format string
	f      func(float64) float64
}{
	{"(-%s)", func(a float64) float64 { return -a }},
	{"abs(%s)", math.Abs},
	{"relu(%s)", func(a float64) float64 { return max(a, 0) }},
	{"sin(%s)", math.Sin},
	{"tan(%s)", math.Tan},
	{"tanh(%s)", math.Tanh},
	{"asin(%s)", math.Asin},
	{"(e^%s)", math.Exp},
	{"log2(%s)", math.Log2},
	{"sqrt(%s)", math.Sqrt},
	{"(%s^2.0)", func(a float64) float64 { return a * a }},
	{"(%s^(6/2))", func(a float64) float64 { return a * a * a }},
	{"(%s^-2)", func(a float64) float64 { return 1 / (a * a) }},
	{"(%s^1.5)", func(a float64) float64 { return math.Pow(a, 1.5) }},
	{"clip(%s, -0.5, 1)", func(a float64) float64 { return min(max(a, -0.5), 1) }},
}

var binaryForms = []struct {
	format string
	f      func(a, b float64) float64
}{
	{"(%s+%s)", func(a, b float64) float64 { return a + b }},
	{"(%s-%s)", func(a, b float64) float64 { return a - b }},
	{"(3*%s-%s/7+1)", func(a, b float64) float64 { return 3*a - b/7 + 1 }},
	{"(%s*%s)", func(a, b float64) float64 { return a * b }},
	{"(%s/%s)", func(a, b float64) float64 { return a / b }},
	{"(%s*%s/(1+%[1]s^2))", func(a, b float64) float64 { return a * b / (1 + a*a) }},
	{"pow(%s,%s)", math.Pow},
	{"min(%s,%s)", math.Min},
	{"hypot(%s,%s)", math.Hypot},
	{"atan2(%s,%s)", func(a, b float64) float64 { return math.Atan2(a+0, b) }},
}

func randomSample(r *rand.Rand, depth int) sample {
	switch choice := r.IntN(10); {
	case depth == 0 && choice < 4:
		return sample{"x", func(x, _ float64) float64 { return x }}
	case depth == 0 && choice < 7:
		return sample{"y", func(_, y float64) float64 { return y }}
	case depth == 0:
		i := r.IntN(4)
		return sample{[]string{"2", "0.3", "(pi/2.9)", "(-1.7)"}[i], func(_, _ float64) float64 { return []float64{2, 0.3, math.Pi / 2.9, -1.7}[i] }}
	case choice < 4:
		form, a := unaryForms[r.IntN(len(unaryForms))], randomSample(r, depth-1)
		return sample{fmt.Sprintf(form.format, a.text), func(x, y float64) float64 { return form.f(a.value(x, y)) }}
	}
	form, a, b := binaryForms[r.IntN(len(binaryForms))], randomSample(r, depth-1), randomSample(r, r.IntN(depth))
	return sample{fmt.Sprintf(form.format, a.text, b.text), func(x, y float64) float64 { return form.f(a.value(x, y), b.value(x, y)) }}
}

// TestRandomFormulas checks that whatever CheckDomain accepts is defined, and means
// in every arithmetic what was typed.
func TestRandomFormulas(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	accepted := 0
	for range 3000 {
		s := randomSample(r, 1+r.IntN(4))
		x, y := r.IntN(8)-4, r.IntN(8)-4
		ranges := fmt.Sprintf("x=%d/2:%d/2 y=%d/2:%d/2", x, x+1+r.IntN(4), y, y+1+r.IntN(4))
		p, err := parse(s.text, ranges)
		if err != nil || p.CheckDomain(t.Context()) != nil {
			continue
		}
		accepted++
		for range 4 {
			if err := checkRandomCell(r, p, s); err != nil {
				t.Fatalf("%s on %s, read as %s: %v", s.text, ranges, p.Graph.Describe(p.Outputs[0].Node), err)
			}
		}
	}
	if accepted < 1200 {
		t.Errorf("only %d formulas were accepted", accepted)
	}
}

func checkRandomCell(r *rand.Rand, p *Problem, s sample) error {
	at, cell := make([]float64, 2), make(box, 2)
	for i, v := range p.Inputs {
		at[i] = v.Lo + r.Float64()*(v.Hi-v.Lo)
		other := at[i] + (v.Lo+r.Float64()*(v.Hi-v.Lo)-at[i])*math.Pow10(-r.IntN(3))
		cell[i] = interval.Point(at[i]).Hull(interval.Point(other))
	}
	tape := tapeOf(p)
	exact, over := expansion(tape, 3, pointBox(at)...), expansion(tape, 3, cell...)
	y, dy := []float64{0}, []float64{0, 0}
	tape.Gradients(at, y, dy)
	agrees := func(v float64, e interval.Interval) bool { return near(v, e.Widen(1e-7+100*e.Width()), 1e-7) }
	switch want := s.value(at[0], at[1]); {
	case !agrees(want, exact[0]) || !agrees(y[0], exact[0]):
		return fmt.Errorf("at %v: %g and %v, want %g", at, y[0], exact[0], want)
	case exact[1].IsFinite() && !agrees(dy[0], exact[1]):
		return fmt.Errorf("at %v: slope %g, series %v", at, dy[0], exact[1])
	case !overlap(p.Graph.Node(p.Outputs[0].Node).Range, exact[0]):
		return fmt.Errorf("at %v: %v is outside the node's range", at, exact[0])
	case !overlap(newAffineRun(tape).run(cell).value, exact[0]):
		return fmt.Errorf("at %v: %v is outside the affine form on %v", at, exact[0], cell)
	}
	// Taylor's theorem, for each order of remainder, towards both ends of the cell.
	for _, end := range []float64{cell[0].Lo, cell[0].Hi} {
		want := expansion(tape, 0, interval.Point(end), interval.Point(at[1]))[0]
		step, polynomial := interval.Point(end).Shift(-at[0]), interval.Interval{}
		for k := range over {
			if got := polynomial.Add(over[k].Mul(step.PowInt(k))); over[k].IsFinite() && !overlap(got, want) {
				return fmt.Errorf("from %v to x=%g, order %d predicts %v, want %v", at, end, k, got, want)
			}
			polynomial = polynomial.Add(exact[k].Mul(step.PowInt(k)))
		}
	}
	return nil
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"sin(pi*x)*exp(y)", "np.sinc(x)²−x⁻¹", "atan2(y, x)^-1.5e-3", "max(x, 1_0, y)/(x - y)", "2x", "1e999999999", "|x|",
		"clip(hypot(x, y), 0.1, 2**3)·π", "a = sqrt(abs(x)) + math.log1p(y^2)", "((x + 1)^9)^9/3^-700", "softplus(x)×erf(cbrt(y)) − pow(e, x)",
		"L = 2\nz in [0, L] # a range\r\nu = (x +\n z)\noutput v = log(u)\noutput u",
	} {
		f.Add(seed, "y=-1:2*pi")
	}
	f.Fuzz(func(t *testing.T, text, variable string) {
		variables := []string{"x=0:1", variable}
		for _, source := range []Source{{Variables: variables, Formulas: []string{text}}, {Variables: variables, File: text}} {
			var p *Problem
			var err error
			fuzztest.Frugal(t, 8*fuzztest.Allowance(len(text)+len(variable)), func() { p, err = Parse(source) })
			if err != nil {
				_ = requireError(t, err)
			} else {
				checkParsed(t, p)
			}
		}
	})
}

func checkParsed(t *testing.T, p *Problem) {
	checkNormalForm(t, p.Graph)
	var middle []float64
	for _, v := range p.Inputs {
		if !(v.Lo < v.Hi) || math.IsInf(v.Lo, 0) || math.IsInf(v.Hi, 0) {
			t.Fatalf("%s has the range %v:%v", v.Name, v.Lo, v.Hi)
		}
		middle = append(middle, v.Lo/2+v.Hi/2)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond) // a search may be long, but must stop when told
	defer cancel()
	if err := p.CheckDomain(ctx); err != nil {
		if ctx.Err() == nil {
			_ = requireError(t, err)
		}
		return
	}
	if at, all := expansion(tapeOf(p), 0, pointBox(middle)...)[0], p.Graph.Node(p.Outputs[0].Node).Range; at.IsFinite() && !overlap(all, at) {
		t.Errorf("the value at %v is in %v, outside the node's range %v", middle, at, all)
	}
}

func FuzzConstant(f *testing.F) {
	for _, seed := range []string{"2*pi", "-1.5e-3", "1_000.5", ".5", "10^-3", "sqrt(2)/3", "1e-400", "0x10"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := ParseConstant(text)
		if err != nil {
			_ = requireError(t, err)
		} else if want, err := strconv.ParseFloat(text, 64); !(got.Lo <= got.Hi) || err == nil && (want < got.Lo || got.Hi < want) {
			t.Errorf("%q is enclosed in %v", text, got)
		}
	})
}
