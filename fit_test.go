package sobolev_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sobolev/sobolev"
)

func ExampleFit() {
	ctx := context.Background()
	table, err := sobolev.ReadTable(ctx, sobolev.TableSource{
		Paths: []string{"docs/pump.csv"}, Inputs: []string{"speed", "flow"}, Outputs: []string{"head"},
	})
	if err != nil {
		log.Fatal(err)
	}
	model, fit, err := sobolev.Fit(ctx, table, sobolev.Options{})
	if err != nil {
		log.Fatal(err)
	}
	head := make([]float64, 1)
	if err := model.Eval([]float64{2400, 30}, head); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d rows; head %.0f m, give or take %.1f\n", fit.Rows, head[0], *fit.Outputs[0].HeldOutRMS)
	// Output: 126 rows; head 33 m, give or take 0.2
}

func ExampleFitFunction() {
	bessel := sobolev.Function{
		Box:  [][2]float64{{0, 10}},
		Eval: func(x, y []float64) error { y[0] = math.J0(x[0]); return nil },
	}
	model, err := sobolev.FitFunction(context.Background(), bessel, sobolev.Options{Eps: []float64{1e-5}})
	if err != nil {
		log.Fatal(err)
	}
	y, dy := make([]float64, 1), make([]float64, 1)
	if err := model.Gradient([]float64{2}, y, dy); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %.4f %.4f\n", model.Report().Status, y[0], dy[0])
	// Output: estimated 0.2239 -0.5767
}

// ridge has the outputs sin(s) and 7, where s is a weighted sum of the inputs.
func ridge(inputs int) sobolev.Function {
	return sobolev.Function{
		Box: slices.Repeat([][2]float64{{1, 1.5}}, inputs), Outputs: []string{"wave", "seven"},
		Gradient: func(x, y, dy []float64) error {
			if slices.Min(x) < 1 || slices.Max(x) > 1.5 {
				return errors.New("outside the box")
			}
			s := 0.0
			for i := range x {
				s += 2 * x[i] / float64(i+1)
			}
			y[0], y[1] = math.Sin(s), 7
			for i := range x {
				dy[i], dy[inputs+i] = 2*math.Cos(s)/float64(i+1), 0
			}
			return nil
		},
	}
}

func TestFitFunctionKeepsItsEstimates(t *testing.T) {
	for inputs, eps := range map[int]float64{2: 1e-5, 3: 1e-3, 5: 0.05} {
		f := ridge(inputs)
		model, err := sobolev.FitFunction(t.Context(), f, sobolev.Options{Eps: []float64{eps}})
		if err != nil {
			t.Fatal(err)
		}
		report := model.Report()
		if report.Status != "estimated" || *report.Bound > eps || report.Problem != nil {
			t.Errorf("%d inputs: the status is %s, and the bound %v", inputs, report.Status, *report.Bound)
		}
		random := rand.New(rand.NewPCG(5, 6))
		x, got, want := make([]float64, inputs), make([]float64, 2+2*inputs), make([]float64, 2+2*inputs)
		for range 500 {
			for i := range x {
				x[i] = 1 + random.Float64()/2
			}
			if err := errors.Join(model.Gradient(x, got[:2], got[2:]), f.Gradient(x, want[:2], want[2:])); err != nil {
				t.Fatal(err)
			}
			if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= *report.Bound }) {
				t.Fatalf("at %v: got %v, want %v within %v", x, got, want, *report.Bound)
			}
		}
	}
}

func TestFitFunctionRefusals(t *testing.T) {
	of := func(f func(float64) float64) sobolev.Function {
		return sobolev.Function{Box: [][2]float64{{-1, 1}}, Eval: func(x, y []float64) error { y[0] = f(x[0]); return nil }}
	}
	backward, frugal, failing := of(math.Sin), of(math.Sin), ridge(1)
	backward.Box[0][1], frugal.MaxCalls, failing.Box[0][1] = -2, 10, 2
	for want, f := range map[string]sobolev.Function{
		"neither Eval nor Gradient": {},
		"not finite":                of(math.Log),
		"has kinks or noise":        of(math.Abs),
		"x=-1:-2":                   backward,
		"allow at least":            frugal,
		"outside the box":           failing,
	} {
		if _, err := sobolev.FitFunction(t.Context(), f, sobolev.Options{Eps: []float64{1e-3}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestATightToleranceGetsAFinerModel(t *testing.T) {
	table := &sobolev.Table{Inputs: []string{"x"}, Outputs: []string{"y", "flat"}, X: make([][]float64, 1), Y: make([][]float64, 2)}
	for i := range 60 {
		x := float64(i) / 20
		table.X[0], table.Y[0], table.Y[1] = append(table.X[0], x), append(table.Y[0], math.Sin(x)), append(table.Y[1], 2)
	}
	for limit, options := range map[float64]sobolev.Options{5e-4: {}, 3e-6: {Eps: []float64{1e-6}, Norm: "Linf"}} {
		_, fit, err := sobolev.Fit(t.Context(), table, options)
		if err != nil {
			t.Fatal(err)
		}
		if fit.Outputs[0].RowsMax > limit || fit.Outputs[1].RowsMax != 0 {
			t.Errorf("with Eps %v: got %+v, want errors within %v", options.Eps, fit.Outputs, limit)
		}
	}
}
