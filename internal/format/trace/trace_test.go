package trace

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sobolev/sobolev/internal/model/modeltest"
	"github.com/sobolev/sobolev/relu"
)

func TestActivations(t *testing.T) {
	type function = func(t *Tracer, x, y Form) Form
	clip := func(lo, hi float64) function {
		return func(t *Tracer, x, _ Form) Form { return t.Clip(x, Constant(lo), Constant(hi)) }
	}
	for name, c := range map[string]struct {
		traced function
		want   func(x, y float64) float64
		layers int
	}{
		"max":        {(*Tracer).Max, math.Max, 2},
		"min":        {(*Tracer).Min, math.Min, 2},
		"abs":        {func(t *Tracer, x, _ Form) Form { return t.Abs(x) }, func(x, _ float64) float64 { return math.Abs(x) }, 2},
		"leaky":      {func(t *Tracer, x, _ Form) Form { return t.Leaky(x, Constant(0.25)) }, func(x, _ float64) float64 { return max(x, x/4) }, 2},
		"clip":       {clip(-1, 2), func(x, _ float64) float64 { return min(max(x, -1), 2) }, 2},
		"crossed":    {clip(2, 1), func(_, _ float64) float64 { return 1 }, 3},
		"no floor":   {clip(-math.MaxFloat32, 2), func(x, _ float64) float64 { return min(x, 2) }, 2},
		"no ceiling": {clip(0, math.Inf(1)), func(x, _ float64) float64 { return max(x, 0) }, 2},
		"far limits": {clip(-1e30, 1e30), func(x, _ float64) float64 { return x }, 3},
	} {
		tracer := New(2)
		in := tracer.Inputs()
		net, rounded, err := tracer.Finish([]Form{c.traced(tracer, in[0], in[1])})
		if err != nil || rounded || net.Layers() != c.layers {
			t.Fatalf("%s: %v, rounded %v, network %v", name, err, rounded, net)
		}
		for _, p := range [][2]float64{{-3, 1}, {-0.5, -2}, {0, 0}, {1.5, 1.25}, {7, 8}} {
			if got, want := modeltest.Values(net, p[:]...)[0], c.want(p[0], p[1]); got != want {
				t.Errorf("%s at %v is %v, want %v", name, p, got, want)
			}
		}
	}
}

func TestRoundingIsNoticed(t *testing.T) {
	single := func(v float32) Form { return Constant(float64(v)) }
	for name, c := range map[string]struct {
		traced  func(t *Tracer, x Form) Form
		rounded bool
	}{
		"two float32 factors": {func(t *Tracer, x Form) Form { return t.Mul(t.Mul(x, single(0.1)), single(0.7)) }, false},
		"two float64 factors": {func(t *Tracer, x Form) Form { return t.Mul(t.Mul(x, Constant(0.1)), Constant(0.7)) }, true},
		"a power of two":      {func(t *Tracer, x Form) Form { return t.Div(t.Mul(x, Constant(0.1)), Constant(8)) }, false},
		"a third":             {func(t *Tracer, x Form) Form { return t.Relu(t.Div(x, Constant(3))) }, true},
		"a lost bias":         {func(t *Tracer, x Form) Form { return t.Add(t.Add(x, Constant(1)), Constant(1e-20)) }, true},
		"an underflow":        {func(t *Tracer, x Form) Form { return t.Mul(t.Mul(x, Constant(0x1p-600)), Constant(0x1p-600)) }, true},
		"an exact root":       {func(t *Tracer, x Form) Form { return t.Mul(x, t.Sqrt(Constant(2.25))) }, false},
		"an inexact root":     {func(t *Tracer, x Form) Form { return t.Mul(x, t.Sqrt(Constant(2))) }, true},
	} {
		tracer := New(1)
		if _, rounded, err := tracer.Finish([]Form{c.traced(tracer, tracer.Inputs()[0])}); err != nil || rounded != c.rounded {
			t.Errorf("%s: rounded is %v, with %v", name, rounded, err)
		}
	}
}

func TestZeroWeightsLeaveLayersInPlace(t *testing.T) {
	tracer := New(1)
	net, _, err := tracer.Finish(tracer.Chain(tracer.Inputs(), []relu.Dense{
		{Rows: 2, Columns: 1, Weight: []float64{1, 0}, Bias: []float64{0, 1}},
		{Rows: 2, Columns: 2, Weight: []float64{0, 0, 1, 2}, Bias: []float64{3, 0}},
		{Rows: 1, Columns: 2, Weight: []float64{1, 1}, Bias: []float64{0}},
	}))
	if err != nil || !slices.Equal(net.LayerSize, []int{1, 2, 2, 1}) || !net.IsStandard() || slices.Contains(net.Weight, 0) {
		t.Errorf("%+v, %v", net, err)
	}
}

func TestASourceIsNamedOnce(t *testing.T) {
	tracer := New(1)
	x := tracer.Inputs()[0]
	if net, _, err := tracer.Finish([]Form{tracer.Add(x, x)}); err != nil || !slices.Equal(net.Weight, []float64{2}) {
		t.Errorf("%+v, %v", net, err)
	}
}

func TestWorkIsLimited(t *testing.T) {
	if err := New(1).Reserve(relu.MaxWeights); err == nil || !strings.Contains(err.Error(), "past the limit") {
		t.Errorf("got %v", err)
	}
}
