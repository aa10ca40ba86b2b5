package sobolev

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sobolev/sobolev/internal/model"
)

func ExampleModel_Certify() {
	ctx := context.Background()
	square, err := Build(ctx, Problem{Variables: []string{"x=0:1"}, Formulas: []string{"x^2"}}, Options{Eps: []float64{1e-4}})
	if err != nil {
		log.Fatal(err)
	}
	// How far is it from another function?
	c, err := square.Certify(ctx, Problem{Formulas: []string{"x^3"}}, CertifyOptions{Norm: "Linf", Gap: 1e-4})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: from %.3f to %.3f, near x=%.1f\n", c.Status, c.Lower, *c.Upper, c.Witness[0])
	// Output: proved: from 0.148 to 0.148, near x=0.7
}

func builtWave(t *testing.T, options Options) *Model {
	t.Helper()
	options.Eps = []float64{0.1}
	m, err := Build(t.Context(), Problem{Variables: []string{"x=0:1"}, Formulas: []string{"sin(3*x)*exp(x)"}}, options)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// certifyChanged certifies a changed copy of a model, as if a file had been edited and its checksum mended.
func certifyChanged(t *testing.T, m *Model, options CertifyOptions, change func(*model.Model)) Certification {
	t.Helper()
	d, net, cert, source := *m.data, *m.data.Network, *m.data.Certificate, *m.data.Formula()
	net.Weight, net.Bias, d.Box, d.Ranges = slices.Clone(net.Weight), slices.Clone(net.Bias), slices.Clone(d.Box), slices.Clone(d.Ranges)
	d.Bounds = []model.Bound{{Norm: d.Bounds[0].Norm, Value: d.Bounds[0].Value, Gradient: slices.Clone(d.Bounds[0].Gradient)}}
	d.Network, d.Certificate, d.Target = &net, &cert, &model.Target{Kind: model.FormulaTarget, Formula: &source}
	change(&d)
	c, err := newModel(&d).Certify(t.Context(), Problem{}, options)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestAChangedClaimIsNeverProved(t *testing.T) {
	changes := map[string]func(*model.Model){
		"weight":         func(d *model.Model) { d.Network.Weight[len(d.Network.Weight)-1] += 2 },
		"bias":           func(d *model.Model) { d.Network.Bias[len(d.Network.Bias)-1] += 1e-3 },
		"formula":        func(d *model.Model) { d.Target.Formula.Formulas = []string{"sin(3.5*x)*exp(x)"} },
		"broken formula": func(d *model.Model) { d.Target.Formula.Formulas = []string{"log(x - 1"} },
		"more formulas":  func(d *model.Model) { d.Target.Formula.Formulas = []string{"x", "x"} },
		"box":            func(d *model.Model) { d.Box[0][1] = 2 },
		"both boxes":     func(d *model.Model) { d.Box[0][1], d.Ranges, d.Target.Formula.Variables = 2, nil, []string{"x=0:2"} },
		"value bound":    func(d *model.Model) { d.Bounds[0].Value *= 0.99 },
		"norm bound":     func(d *model.Model) { d.Bounds[0].Norm *= 0.99 },
		"slope bound":    func(d *model.Model) { d.Bounds[0].Gradient[0] *= 0.99 },
		"wide range":     func(d *model.Model) { d.Ranges[2].Hi *= 1e6 },
		"input's range":  func(d *model.Model) { d.Ranges[0].Lo = -1e6 },
		"lack of ranges": func(d *model.Model) { d.Ranges = nil },
		"range":          func(d *model.Model) { d.Ranges[2].Hi = d.Ranges[2].Lo },
		"precision":      func(d *model.Model) { d.Precision = model.Float32 },
		"side":           func(d *model.Model) { d.Options.Side = "over" },
		"unknown side":   func(d *model.Model) { d.Options.Side = "Under" },
		"tolerance":      func(d *model.Model) { d.Options.Eps = []float64{1e-9} },
		"output name":    func(d *model.Model) { d.Outputs = []string{"g"} },
		"input name":     func(d *model.Model) { d.Inputs = []string{"t"} },
		"clamp":          func(d *model.Model) { d.Options.Clamp = true },
		"exact point":    func(d *model.Model) { d.Options.ExactAt = []float64{0.37} },
		"short point":    func(d *model.Model) { d.Options.ExactAt = []float64{} },
		"hidden weight":  func(d *model.Model) { d.Network.Weight[3] *= 1.5 },
		"no certificate": func(d *model.Model) { d.Certificate = nil },
		"other kind":     func(d *model.Model) { d.Certificate.Kind = "oath" },
	}
	for _, method := range []string{"auto", "linear"} {
		m := builtWave(t, Options{Method: method})
		if c := certifyChanged(t, m, CertifyOptions{}, func(*model.Model) {}); c.Status != Proved || c.Lower <= 0 || c.Lower > *c.Upper || *c.Upper > 0.1 {
			t.Errorf("%s, unchanged: %+v", method, c)
		}
		for name, change := range changes {
			c := certifyChanged(t, m, CertifyOptions{Eps: 100}, change)
			if c.Status == Proved || c.Reason == "" || name == "formula" && (c.Status != Refuted || c.Lower < 0.1) {
				t.Errorf("%s, %s: %+v", method, name, c)
			}
		}
	}
}

func TestAnExactPointIsChecked(t *testing.T) {
	for _, precision := range []string{"float64", "float32"} {
		for _, at := range []string{"0", "0.37", "1"} {
			m := builtWave(t, Options{ExactAt: at, Precision: precision})
			if c := certifyChanged(t, m, CertifyOptions{}, func(*model.Model) {}); c.Status != Proved {
				t.Errorf("%s, exact at %s: %+v", precision, at, c)
			}
			for _, moved := range []float64{0.61, 2} {
				c := certifyChanged(t, m, CertifyOptions{}, func(d *model.Model) { d.Options.ExactAt = []float64{moved} })
				if c.Status != Unknown || !strings.Contains(c.Reason, "exact point") {
					t.Errorf("%s, moved from %s to %v: %+v", precision, at, moved, c)
				}
			}
		}
	}
}

func TestAClaimedExportIsRefutedByItsWitness(t *testing.T) {
	m := builtWave(t, Options{})
	for shift, want := range map[float64]Verdict{0: Proved, 1: Refuted} {
		c := certifyChanged(t, m, CertifyOptions{}, func(d *model.Model) {
			d.Status, d.Certificate = model.Claimed, nil
			d.Network.Bias[len(d.Network.Bias)-1] += shift
		})
		if c.Status != want {
			t.Errorf("shifted by %v: %+v", shift, c)
		}
	}
}

func TestDamagedCertificatesProveNothingFalse(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	tokens := regexp.MustCompile(`-?\d[\d.e+-]*|\[[^\[\]{}]*\]|true|false`)
	replacements := []string{"0", "1", "-1", "2", "7", "64", "1000000000000", "1e308", "-1e308", "5e-324", "null", "[]", "[0]", "[1,-1]", "[{}]", "true"}
	for _, method := range []string{"auto", "linear"} {
		m := builtWave(t, Options{Method: method})
		data := m.data.Certificate.Data
		places := tokens.FindAllIndex(data, -1)
		for range 60 {
			at := places[random.IntN(len(places))]
			damaged := bytes.Join([][]byte{data[:at[0]], data[at[1]:]}, []byte(replacements[random.IntN(len(replacements))]))
			c := certifyChanged(t, m, CertifyOptions{}, func(d *model.Model) { d.Certificate.Data = damaged })
			if c.Status == Refuted || c.Status == Proved && c.Lower > *c.Upper {
				t.Errorf("%+v from %s", c, damaged)
			}
		}
	}
}
