package sobolev_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sobolev/sobolev"
)

func ExampleTrain() {
	problem := sobolev.Problem{Formulas: []string{"sin(x)*y"}, Variables: []string{"x=0:pi", "y=0:1"}}
	trained, err := sobolev.Train(context.Background(), sobolev.TrainTarget{Problem: problem},
		sobolev.TrainOptions{Widths: []int{32, 32}, Steps: 1000})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(trained.Model.Report().Status, trained.ValueRMS < 0.005, *trained.GradientRMS < 0.05)
	// Output: estimated true true
}

func trainSmall(t *testing.T, target sobolev.TrainTarget, options sobolev.TrainOptions) *sobolev.Training {
	t.Helper()
	options.Widths, options.Steps = []int{16, 16}, 400
	trained, err := sobolev.Train(t.Context(), target, options)
	if err != nil {
		t.Fatal(err)
	}
	return trained
}

func TestTrainReportsTheNormThatMeasureFinds(t *testing.T) {
	problem := sobolev.Problem{Formulas: []string{"exp(x)*y"}, Variables: []string{"x=0:2", "y=1:4"}}
	for _, norm := range []string{"H1", "L2"} {
		m := trainSmall(t, sobolev.TrainTarget{Problem: problem}, sobolev.TrainOptions{Norm: norm}).Model
		want, err := m.Measure(t.Context(), sobolev.Problem{}, sobolev.MeasureOptions{Norm: norm, Tolerance: 0.01})
		if got := *m.Report().Bound; err != nil || math.Abs(got-want.Estimate) > 0.1*want.Estimate {
			t.Errorf("%s: reported %v, measured %v (error: %v)", norm, got, want.Estimate, err)
		}
	}
}

func TestTrainDoesNotDependOnUnits(t *testing.T) {
	for _, c := range []struct {
		formula, x string
		size       float64
	}{{"1e200*sin(x/1e150)*y", "x=0:3e150", 1e200}, {"1e-30*sin((x-1)*1e6)*y", "x=1:1.000003", 1e-30}} {
		problem := sobolev.Problem{Formulas: []string{c.formula}, Variables: []string{c.x, "y=0:1"}}
		for _, relative := range []bool{false, true} {
			if got := trainSmall(t, sobolev.TrainTarget{Problem: problem}, sobolev.TrainOptions{Relative: relative}).ValueRMS; !(got < 0.02*c.size) {
				t.Errorf("%s: the error is %v", c.formula, got)
			}
		}
	}
}

func TestTrainInFloat32(t *testing.T) {
	problem := sobolev.Problem{Formulas: []string{"x^2"}, Variables: []string{"x=0.1:0.7"}}
	m := trainSmall(t, sobolev.TrainTarget{Problem: problem}, sobolev.TrainOptions{Precision: "float32"}).Model
	box := m.Report().Inputs[0].Range
	numbers := slices.Concat(m.Network().Weight, m.Network().Bias, box[:])
	if slices.ContainsFunc(numbers, func(v float64) bool { return float64(float32(v)) != v }) || box[0] > 0.1 || box[1] < 0.7 {
		t.Errorf("not all is float32, or the box %v has shrunk", box)
	}
}

func TestTrainRefusesUnclearTargets(t *testing.T) {
	problem := sobolev.Problem{Formulas: []string{"x"}, Variables: []string{"x=0:1"}}
	short := &sobolev.Table{Inputs: []string{"x"}, Outputs: []string{"f"}, X: [][]float64{{0, 1}}, Y: [][]float64{{0, 1}}}
	for _, c := range []struct {
		target sobolev.TrainTarget
		want   string
	}{
		{sobolev.TrainTarget{}, "give one target"},
		{sobolev.TrainTarget{Problem: problem, Table: short}, "give one target"},
		{sobolev.TrainTarget{Table: short}, "at least 10 rows"},
		{sobolev.TrainTarget{Table: &sobolev.Table{}}, "at least one input"},
	} {
		_, err := sobolev.Train(t.Context(), c.target, sobolev.TrainOptions{Widths: []int{4}, Steps: 1})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
