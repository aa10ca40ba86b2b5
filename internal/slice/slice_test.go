package slice

import (
	"context"
	"fmt"
	"log"
	"math"
	"testing"

	"github.com/sobolev/sobolev"
)

func ExampleSample() {
	ctx := context.Background()
	problem := sobolev.Problem{Formulas: []string{"x*y"}, Variables: []string{"x=0:1", "y=0:4"}}
	model, err := sobolev.Build(ctx, problem, sobolev.Options{Eps: []float64{1e-3}})
	if err != nil {
		log.Fatal(err)
	}
	slice, err := Sample(ctx, model, sobolev.Problem{}, Options{At: "y=3"})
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
	s, err := Sample(t.Context(), model, sobolev.Problem{}, Options{Output: "g", Axes: []string{"z", "x"}})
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
		if s, err := Sample(t.Context(), model, other, Options{}); err != nil || s.ValueBound != nil || s.SlopeBounds != nil {
			t.Errorf("%v: the bounds are shown where they do not hold, or %v", other, err)
		}
	}
}
