package construct_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"

	"github.com/sobolev/sobolev"
	"github.com/sobolev/sobolev/construct"
	"github.com/sobolev/sobolev/relu"
)

func orExit[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func buildOn(formula string, options sobolev.Options, variables ...string) *sobolev.Model {
	return orExit(sobolev.Build(context.Background(), sobolev.Problem{Variables: variables, Formulas: []string{formula}}, options))
}

func errorIn(m *sobolev.Model, norm string) float64 {
	return orExit(m.Measure(context.Background(), sobolev.Problem{}, sobolev.MeasureOptions{Norm: norm})).Estimate
}

func valueAndSlope(net *relu.Network, x float64) (value, slope float64) {
	y, dy := []float64{0}, []float64{0}
	if err := relu.NewEvaluator(net).Gradient([]float64{x}, y, dy); err != nil {
		log.Fatal(err)
	}
	return y[0], dy[0]
}

// Theorem 4.1 for eˣ, whose derivatives are all eˣ.
func ExampleUpperBound() {
	exp := func(_ []int, x []float64) float64 { return math.Exp(x[0]) }
	net := orExit(orExit(construct.NewUpperBound(1, 4, 8)).Network(exp))
	value, slope := valueAndSlope(net, 0.3)
	fmt.Printf("value %.4f, slope %.2f, e^0.3 = %.4f\n", value, slope, math.Exp(0.3))
	// Output: value 1.3499, slope 1.35, e^0.3 = 1.3499
}

// The note's surface x² + y². Halving the cells' width quarters the error of the values, and halves that of the gradient.
func Example_surface() {
	for _, cells := range []int{8, 16, 32} {
		report := buildOn("x^2 + y^2", sobolev.Options{Method: "linear", Grid: []int{cells}}, "x=0:1", "y=0:1").Report()
		fmt.Printf("M = %d: %d weights, values within %v, derivatives within %v\n", cells, report.Weights, *report.ValueBound, *report.GradientBound)
	}
	// Output:
	// M = 8: 773 weights, values within 0.00782, derivatives within 0.126
	// M = 16: 2821 weights, values within 0.00196, derivatives within 0.0626
	// M = 32: 10757 weights, values within 0.000489, derivatives within 0.0313
}

// The note's exact errors for the interpolant of x².
func Example_quadratic() {
	const h = 1.0 / 16
	m := buildOn("x^2", sobolev.Options{Method: "linear", Grid: []int{16}}, "x=0:1")
	fmt.Printf("Linf:   h²/%.6g\n", h*h/errorIn(m, "Linf"))
	fmt.Printf("W1,inf: %.6g·h\n", errorIn(m, "W1,inf")/h)
	fmt.Printf("L2:     h²/√%.6g\n", math.Pow(h*h/errorIn(m, "L2"), 2))
	fmt.Printf("slope in L2: h/√%.6g\n", h*h/(math.Pow(errorIn(m, "H1"), 2)-math.Pow(errorIn(m, "L2"), 2)))
	// Output:
	// Linf:   h²/4
	// W1,inf: 1·h
	// L2:     h²/√30
	// slope in L2: h/√3
}

// The note's cusp is a network already, though it is too rough for Theorem 4.1.
func Example_cusp() {
	report := buildOn("abs(x - 1/2)", sobolev.Options{Eps: []float64{1e-12}}, "x=0:1").Report()
	fmt.Println(report.Status, "with", report.Relus, "switching ReLU")
	problem := sobolev.Problem{Variables: []string{"x=0:1"}, Formulas: []string{"abs(x - 1/2)"}}
	_, err := sobolev.Build(context.Background(), problem, sobolev.Options{Method: "taylor", Order: 2, Grid: []int{8}})
	fmt.Println("refused at order 2:", err != nil)
	// Output:
	// proved with 1 switching ReLU
	// refused at order 2: true
}

// The note's warning. A saw of height h with 1/h² teeth tends to zero, and its slope to infinity.
func Example_closeInValueFarInSlope() {
	for _, h := range []float64{1.0 / 4, 1.0 / 16, 1.0 / 64} {
		var nodes, heights []float64
		for k := 0.0; k <= 2/(h*h); k++ {
			nodes, heights = append(nodes, k*h*h/2), append(heights, h*math.Mod(k, 2))
		}
		saw := orExit(construct.Interpolant([][]float64{nodes}, heights))
		peak, _ := valueAndSlope(saw, h*h/2)
		_, slope := valueAndSlope(saw, h*h/4)
		fmt.Printf("height %v, slope %v\n", peak, slope)
	}
	// Output:
	// height 0.25, slope 8
	// height 0.0625, slope 32
	// height 0.015625, slope 128
}

// Theorem 4.1 counts weights and does not bound them. The largest is the slope 3N
// of the partition of unity, which grows as ε^(−1/(n−1)): tenfold for each row here.
func Example_largestWeight() {
	for _, eps := range []float64{1e-1, 1e-3, 1e-5} {
		net := buildOn("sin(3*x)", sobolev.Options{Method: "taylor", Order: 3, Eps: []float64{eps}}, "x=0:1").Network()
		fmt.Printf("ε = %.0e: largest weight %v\n", eps, max(slices.Max(net.Weight), -slices.Min(net.Weight)))
	}
	// Output:
	// ε = 1e-01: largest weight 27
	// ε = 1e-03: largest weight 261
	// ε = 1e-05: largest weight 2607
}
