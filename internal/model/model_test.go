package model_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/model/modeltest"
)

func TestRoundUp(t *testing.T) {
	options := model.Options{Eps: []float64{1e-4, 0.12345}, GradEps: []float64{1.0 / 3}}
	for bound, want := range map[float64]float64{
		0: 0, 9.991e-5: 1e-4, 1e-4: 1e-4, 1.0001e-4: 1.01e-4, 0.1231: 0.1231, 0.123411: 0.12342,
		1.0 / 3: 1.0 / 3, 999.01: 1000, math.MaxFloat64: math.MaxFloat64,
	} {
		if got := options.RoundUp(bound); got != want {
			t.Errorf("RoundUp(%v) = %v, want %v", bound, got, want)
		}
	}
}

func TestRoundUpStaysBetweenBoundAndTolerance(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		bound := math.Exp(600 * (random.Float64() - 0.5))
		tolerance := bound * (1 + math.Exp(-40*random.Float64()))
		got := model.Options{Eps: []float64{tolerance}}.RoundUp(bound)
		if got < bound || got > tolerance || got > 1.011*bound {
			t.Fatalf("RoundUp(%v) = %v at the tolerance %v", bound, got, tolerance)
		}
	}
}

func TestWorstHasNoGradientUnlessEveryOutputHas(t *testing.T) {
	d := model.Description{Bounds: []model.Bound{{Norm: 1, Value: 4}, {Norm: 3, Value: 2, Gradient: []float64{5}}}}
	if norm, value, gradient := d.Worst(); *norm != 3 || *value != 4 || gradient != nil {
		t.Errorf("Worst() = %v, %v, %v", *norm, *value, gradient)
	}
}

func TestValidate(t *testing.T) {
	if err := modeltest.Hinge().Validate(); err != nil {
		t.Fatal(err)
	}
	for want, damage := range map[string]func(*model.Model){
		"not in an earlier layer": func(m *model.Model) { m.Network.Column[0] = 2 },
		"status \"sure\"":         func(m *model.Model) { m.Status = "sure" },
		"precision":               func(m *model.Model) { m.Precision = "" },
		"side \"above\"":          func(m *model.Model) { m.Options.Side = "above" },
		"1 coordinates":           func(m *model.Model) { m.Options.ExactAt = []float64{0} },
		"not a norm":              func(m *model.Model) { m.Options.Norm = "max" },
		"fit its kind":            func(m *model.Model) { m.Target.Formula = nil },
		"box is missing":          func(m *model.Model) { m.Box = nil },
		"are named":               func(m *model.Model) { m.Outputs = nil },
		"repeated":                func(m *model.Model) { m.Inputs[1] = "x" },
		"1 sides":                 func(m *model.Model) { m.Box = m.Box[:1] },
		"range of y":              func(m *model.Model) { m.Box[1][0] = 2 },
		"3 ranges":                func(m *model.Model) { m.Ranges = m.Ranges[1:] },
		"range of neuron 2":       func(m *model.Model) { m.Ranges[2].Hi = math.NaN() },
		"0 bounds":                func(m *model.Model) { m.Bounds = nil },
		"gradient bounds":         func(m *model.Model) { m.Bounds[0].Gradient = []float64{} },
		"is -1":                   func(m *model.Model) { m.Bounds[0].Value = -1 },
	} {
		m := modeltest.Hinge()
		damage(m)
		if err := m.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
