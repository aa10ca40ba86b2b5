package sobolev_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sobolev/sobolev"
)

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
