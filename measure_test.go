package sobolev_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sobolev/sobolev"
)

func ExampleMeasure() {
	problem := sobolev.Problem{Formulas: []string{"x^2 + y^2"}, Variables: []string{"x=0:1", "y=0:1"}}
	norm, err := sobolev.Measure(context.Background(), problem, sobolev.MeasureOptions{Norm: "W2,2"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.9f/45\n", 45*norm.Estimate*norm.Estimate)
	// Output: 508.000000000/45
}

func ExampleModel_Measure() {
	ctx := context.Background()
	problem := sobolev.Problem{Formulas: []string{"sin(x)"}, Variables: []string{"x=0:pi"}}
	model, err := sobolev.Build(ctx, problem, sobolev.Options{Eps: []float64{1e-2}})
	if err != nil {
		log.Fatal(err)
	}
	// An empty target stands for the formula and the box that the model remembers.
	norm, err := model.Measure(ctx, sobolev.Problem{}, sobolev.MeasureOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(norm.Of, norm.Method, norm.Estimate <= *model.Report().Bound)
	// Output: error piece by piece true
}
