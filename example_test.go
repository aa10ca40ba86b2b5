package sobolev_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/sobolev/sobolev"
)

func ExampleBuild() {
	model, err := sobolev.Build(context.Background(),
		sobolev.Problem{Formulas: []string{"sin(pi*x)*exp(y)"}, Variables: []string{"x=0:1", "y=-1:1"}},
		sobolev.Options{Eps: []float64{1e-4}})
	if err != nil {
		log.Fatal(err)
	}
	report := model.Report()
	fmt.Println(report.Status, *report.ValueBound <= 1e-4, *report.GradientBound <= 1e-4)

	y, dy := make([]float64, 1), make([]float64, 2)
	if err := model.Gradient([]float64{0.25, 0}, y, dy); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f %.3f\n", y, dy)
	// Output:
	// proved true true
	// [0.707] [2.221 0.707]
}

func ExampleLoad() {
	model, err := sobolev.Load("testdata/format1.relu")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Inputs(), model.Outputs(), model.Report().Problem.Formulas)
	// Output: [x y] [area wave] [area = x*y wave = sin(x) + abs(y)]
}

func ExampleModel_EvalBatch() {
	model, err := sobolev.Load("testdata/format1.relu")
	if err != nil {
		log.Fatal(err)
	}
	x := []float64{
		1, 0.5,
		2, -1,
	}
	y := make([]float64, 4)
	if err := model.EvalBatch(context.Background(), x, y, nil); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", y)
	// Output: [0.50 1.34 -2.00 1.91]
}

func ExampleModel_WithOutside() {
	model, err := sobolev.Load("testdata/format1.relu")
	if err != nil {
		log.Fatal(err)
	}
	x, y := []float64{3, 1}, make([]float64, 2)
	fmt.Println(model.Eval(x, y))
	if err := model.WithOutside(sobolev.Clamp).Eval(x, y); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", y)
	// Output:
	// x = 3 is outside the box, where it runs from 0 to 2
	// [2.00 1.91]
}

func ExampleModel_Stream() {
	ctx := context.Background()
	model, err := sobolev.Build(ctx,
		sobolev.Problem{Formulas: []string{"cost = 2*hours + parts"}, Variables: []string{"hours=0:8", "parts=0:100"}},
		sobolev.Options{Eps: []float64{1e-9}})
	if err != nil {
		log.Fatal(err)
	}
	points := strings.NewReader("parts,hours\n10,1\n40,2.5\n")
	if _, err := model.Stream(ctx, os.Stdout, points, sobolev.StreamOptions{Gradient: true}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// cost,dcost/dhours,dcost/dparts
	// 12,2,1
	// 45,2,1
}

// A grid method takes a grid in place of a tolerance, and reports the bound that it earns.
func ExampleBuild_grid() {
	problem := sobolev.Problem{Variables: []string{"x=0:1"}, Formulas: []string{"x^2"}}
	model, err := sobolev.Build(context.Background(), problem, sobolev.Options{Method: "linear", Grid: []int{10}})
	if err != nil {
		log.Fatal(err)
	}
	y, dy := []float64{0}, []float64{0}
	if err := model.Gradient([]float64{0.25}, y, dy); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("value %.4g within %v, slope %.4g\n", y[0], *model.Report().ValueBound, dy[0])
	// Output: value 0.065 within 0.00251, slope 0.5
}
