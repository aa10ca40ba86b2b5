package sobolev_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"testing"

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

func ExampleModel_Slice() {
	ctx := context.Background()
	problem := sobolev.Problem{Formulas: []string{"x*y"}, Variables: []string{"x=0:1", "y=0:4"}}
	model, err := sobolev.Build(ctx, problem, sobolev.Options{Eps: []float64{1e-3}})
	if err != nil {
		log.Fatal(err)
	}
	slice, err := model.Slice(ctx, sobolev.Problem{}, sobolev.SliceOptions{At: "y=3"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("along %s the slope is %.2f\n", slice.Axes[0].Name, slice.Network.Slopes[0][100])
	// Output: along x the slope is 3.00
}

func TestSliceHoldsTheChosenOutputAndAxes(t *testing.T) {
	problem := sobolev.Problem{Formulas: []string{"x", "g = x*z + y"}, Variables: []string{"x=0:1", "y=2:4", "z=-1:1"}}
	model, err := sobolev.Build(t.Context(), problem, sobolev.Options{Eps: []float64{1e-2}})
	if err != nil {
		t.Fatal(err)
	}
	s, err := model.Slice(t.Context(), sobolev.Problem{}, sobolev.SliceOptions{Output: "g", Axes: []string{"z", "x"}})
	if err != nil {
		t.Fatal(err)
	}
	for k, z := range s.Points[0] {
		x := s.Points[1][k]
		if int((z+1)/2*float64(s.Side)) != k%s.Side || int(x*float64(s.Side)) != k/s.Side {
			t.Fatalf("sample %d is at z=%v, x=%v", k, z, x)
		}
		if math.Abs(s.Target.Values[k]-(x*z+3)) > 1e-14 || math.Abs(s.Network.Values[k]-(x*z+3)) > *s.ValueBound ||
			s.Target.Slopes[0][k] != x || math.Abs(s.Network.Slopes[1][k]-z) > s.SlopeBounds[1] {
			t.Fatalf("sample %d, at z=%v and x=%v, is wrong", k, z, x)
		}
	}
	for _, other := range []sobolev.Problem{{Variables: []string{"x=0:2"}}, {Formulas: []string{"x", "y"}}} {
		if s, err := model.Slice(t.Context(), other, sobolev.SliceOptions{}); err != nil || s.ValueBound != nil || s.SlopeBounds != nil {
			t.Errorf("%v: the bounds are shown where they do not hold, or %v", other, err)
		}
	}
}
