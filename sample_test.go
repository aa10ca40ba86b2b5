package sobolev

import (
	"encoding/json"
	"flag"
	"math"
	"os"
	"reflect"
	"testing"
)

var update = flag.Bool("update", false, "write the sample file again; never once its format is released")

const (
	samplePath       = "testdata/format1.relu"
	sampleReportPath = "testdata/format1.json"
)

var sampleProblem = Problem{Formulas: []string{"area = x*y", "wave = sin(x) + abs(y)"}, Variables: []string{"x=0:2", "y=-1:1"}}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func loadSample(t testing.TB) *Model {
	t.Helper()
	m, err := Load(samplePath)
	must(t, err)
	return m
}

func writeSample(t *testing.T) {
	t.Helper()
	m, err := Build(t.Context(), sampleProblem, Options{Eps: []float64{1e-3}, GradEps: []float64{1e-2}})
	must(t, err)
	must(t, m.Save(t.Context(), samplePath))
	report, err := json.MarshalIndent(m.Report(), "", "  ")
	must(t, err)
	must(t, os.WriteFile(sampleReportPath, append(report, '\n'), 0o644))
}

func onSampleBox(formulas ...string) Problem {
	return Problem{Formulas: formulas, Variables: sampleProblem.Variables}
}

// frozen holds a file for each rewrite, gadget and kind of certificate that format 1 can describe.
var frozen = []struct {
	name    string
	problem Problem
	options Options
}{
	{"banks", onSampleBox("sin(30*x)*y", "tanh(3*x - y)", "exp(y) + x^3", "x*cos(y)"), Options{Eps: []float64{1e-3}}},
	{"logarithms", onSampleBox("exp(20*x)/(exp(20*x) + exp(20*y) + 1)"), Options{Eps: []float64{1e-2}, Norm: "H1"}},
	{"factors", onSampleBox("x*y*sin(x + y) + x*exp(y)", "x^4/(0.01 + x^4 + y^4)"), Options{Eps: []float64{1e-1}}},
	{"powers", onSampleBox("x*sqrt(x) + y"), Options{Eps: []float64{1e-1}}},
	{"smooth_kink", onSampleBox("max(0, x*y - 0.5)^2"), Options{Eps: []float64{1e-2}}},
	{"fractional", onSampleBox("abs(x^2 - y)"), Options{Eps: []float64{1e-1}, Norm: "W0.5,2"}},
	{"shaped", onSampleBox("sqrt(x)*y"), Options{Eps: []float64{1e-2}, Norm: "Linf", Precision: "float32", Clamp: true, Side: "over", MaxLayers: 9}},
	{"subtotals", Problem{Formulas: []string{"hypot(x, 1 + 90*(y/1e4)^2)", "log(1 + (9*x*y/1e4)^2)"}, Variables: []string{"x=0:2", "y=-1e4:1e4"}},
		Options{Eps: []float64{2e-2}, Relative: true, Precision: "float32"}},
	{"centred", Problem{Formulas: []string{"sin(x - 1000)*y"}, Variables: []string{"x=999.3:1001", "y=-51:-50"}}, Options{Eps: []float64{1e-2}}},
	{"linear", onSampleBox("sin(x)*y"), Options{Method: "linear", Grid: []int{3}}},
	{"taylor", onSampleBox("exp(x - y)"), Options{Method: "taylor", Order: 2, Grid: []int{1}}},
}

// A change to the graph's normal form, the lowering or a gadget's layout would leave old claims unprovable.
func TestFormat1ClaimsAreProvedAgain(t *testing.T) {
	for _, sample := range frozen {
		path := "testdata/format1_" + sample.name + ".relu"
		if *update {
			m, err := Build(t.Context(), sample.problem, sample.options)
			must(t, err)
			must(t, m.Save(t.Context(), path))
		}
		m, err := Load(path)
		must(t, err)
		if result, err := m.Certify(t.Context(), Problem{}, CertifyOptions{}); err != nil || result.Status != Proved {
			t.Errorf("%s is %s: %s %v", path, result.Status, result.Reason, err)
		}
	}
}

// Every later version must open this file, and find in it what was put there.
func TestFormat1Opens(t *testing.T) {
	if *update {
		writeSample(t)
	}
	m := loadSample(t)
	text, err := os.ReadFile(sampleReportPath)
	must(t, err)
	var want Report
	must(t, json.Unmarshal(text, &want))
	if got := m.Report(); !reflect.DeepEqual(got, want) {
		t.Errorf("the report is %+v, want %+v", got, want)
	}
	if c := m.data.Certificate; c.Kind != "circuit" || c.Version != 1 || !json.Valid(c.Data) || len(m.data.Ranges) == 0 {
		t.Errorf("%d ranges, and the certificate %+v", len(m.data.Ranges), c)
	}
	for x := 0.0; x <= 2; x += 0.125 {
		for _, y := range []float64{-1, -0.3, 0.5, 1} {
			got := make([]float64, 6)
			must(t, m.Gradient([]float64{x, y}, got[:2], got[2:]))
			for i, exact := range []float64{x * y, math.Sin(x) + math.Abs(y), y, x, math.Cos(x), math.Copysign(1, y)} {
				bound := *want.GradientBound
				if i < 2 {
					bound = *want.ValueBound
				}
				if math.Abs(got[i]-exact) > bound {
					t.Errorf("at (%v, %v), result %d is %v, want %v ± %v", x, y, i, got[i], exact, bound)
				}
			}
		}
	}
}
