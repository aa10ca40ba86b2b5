package sobolev

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/sobolev/sobolev/internal/format/csource"
	"github.com/sobolev/sobolev/internal/format/milp"
	"github.com/sobolev/sobolev/internal/format/onnx"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/fuzztest"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/model/modeltest"
	"github.com/sobolev/sobolev/internal/norm"
)

// FuzzClaim edits the certificate, description and weights of proved files, as someone could who then
// mends the checksum. Whatever is valid must be usable, and whatever the prover accepts must be true.
func FuzzClaim(f *testing.F) {
	paths, err := filepath.Glob("testdata/*.relu")
	must(f, err)
	var samples []*Model
	for i, path := range paths {
		m, err := Load(path)
		must(f, err)
		samples = append(samples, m)
		f.Add(uint8(i), uint64(i), "1e-3")
	}
	f.Fuzz(func(t *testing.T, sample uint8, seed uint64, text string) {
		// The fuzzer moves a number by small steps, so the text stirs the seed too.
		for _, c := range []byte(text) {
			seed = 257*seed + uint64(c)
		}
		e := editor{rand.New(rand.NewPCG(seed, 1)), text}
		if edited := e.model(samples[int(sample)%len(samples)].data); edited != nil && edited.Validate() == nil {
			fuzztest.Frugal(t, 2<<30, func() { checkEdited(t, newModel(edited), e.Rand) })
		}
	})
}

func checkEdited(t *testing.T, m *Model, random *rand.Rand) {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond) // a proof may be long, but must stop when told
	defer cancel()
	switch random.IntN(48) { // these are slower, and may refuse
	case 0:
		_, _ = m.Certify(ctx, Problem{}, CertifyOptions{})
	case 1:
		_, err := json.Marshal(m.Report())
		must(t, err)
	case 2:
		_ = m.Gradient(make([]float64, len(m.data.Inputs)), make([]float64, len(m.data.Outputs)), make([]float64, len(m.data.Inputs)*len(m.data.Outputs)))
	case 3:
		_ = onnx.Write(io.Discard, m.data, 0)
	case 4:
		_, _ = milp.WriteLP(io.Discard, m.data)
	case 5:
		_, _ = csource.Write(io.Discard, m.data, "f")
	}
	own, err := norm.Parse(cmp.Or(m.data.Options.Norm, norm.Default().String()))
	must(t, err)
	p, err := m.pairWith(ctx, Problem{}, false)
	if c := m.newCertification(own, m.data.Inputs); err != nil || m.data.Status != model.Proved || m.reprove(ctx, p, own, &c) != nil {
		return
	}
	var roots, leaves []formula.ID
	for i := range p.Target.Inputs {
		leaves = append(leaves, formula.ID(i))
	}
	for _, output := range p.Target.Outputs {
		roots = append(roots, output.Node)
	}
	tape, want := p.Target.Graph.Tape(roots, leaves), make([]float64, len(roots))
	for range 20 {
		x := modeltest.Point(random, m.data)
		tape.Floats(x, want)
		for o, got := range modeltest.Values(m.data.Network, x...) {
			if bound := m.data.Bounds[o].Value; !(math.Abs(got-want[o]) <= bound+1e-12*(1+math.Abs(want[o]))) {
				t.Fatalf("at %v output %d is %v, want %v within the proved %v", x, o, got, want[o], bound)
			}
		}
	}
}

// editor makes a few random edits, some of which paste its text.
type editor struct {
	*rand.Rand
	text string
}

// model returns an edited copy, or nil if its description no longer parses.
func (e editor) model(from *model.Model) *model.Model {
	m, net, certificate := *from, *from.Network, *from.Certificate
	net.Weight, net.Bias, net.Column = slices.Clone(net.Weight), slices.Clone(net.Bias), slices.Clone(net.Column)
	m.Network, m.Certificate = &net, &certificate
	description, _ := json.Marshal(m.Description)
	for range 1 + e.IntN(3) {
		switch k, row := e.IntN(len(net.Weight)), e.IntN(len(net.Bias)); e.IntN(12) {
		case 0:
			net.Weight[k] = e.number(net.Weight[k])
		case 1:
			net.Bias[row] = e.number(net.Bias[row])
		case 2:
			net.Column[k] = int32(e.number(float64(net.Column[k])))
		case 3, 4, 5:
			description = e.json(description)
		default:
			certificate.Data = e.json(certificate.Data)
		}
	}
	if m.Description = (model.Description{}); json.Unmarshal(description, &m.Description) != nil {
		return nil
	}
	if e.IntN(2) == 0 { // so that the prover's verdict rests on the bounds alone
		m.Ranges, m.Options.Eps, m.Options.GradEps = nil, nil, nil
	}
	return &m
}

func (e editor) number(v float64) float64 {
	choices := []float64{0, 1, 2, -1, -v, v + 1, v - 1, 2 * v, v / 2, v * 1.001, v * 0.999, v * 1e6, v / 1e6, 52, 1 << 20, 1 << 31, 1 << 62, 1e308, -1e308, 5e-324}
	return choices[e.IntN(len(choices))]
}

// json changes, drops or repeats one value. It picks the key first, so that long arrays do not take all the edits.
func (e editor) json(document []byte) []byte {
	values := valuesByKey(document)
	if len(values) == 0 {
		return document
	}
	keys := slices.Sorted(maps.Keys(values))
	spans := values[keys[e.IntN(len(keys))]]
	span := spans[e.IntN(len(spans))]
	before, value, after := document[:span[0]], document[span[0]:span[1]], document[span[1]:]
	v, err := strconv.ParseFloat(string(value), 64)
	switch action := e.IntN(8); {
	case action == 0:
		after, value = bytes.TrimPrefix(after, []byte(",")), nil
	case action == 1:
		value = slices.Concat(value, []byte(","), value)
	case action == 2:
		other := spans[e.IntN(len(spans))]
		value = document[other[0]:other[1]]
	case err == nil:
		value, _ = json.Marshal(e.number(v))
	case value[0] == '"':
		value, _ = json.Marshal(e.text)
	case value[0] == 't' || value[0] == 'f':
		value = strconv.AppendBool(nil, value[0] == 'f')
	default:
		value = [][]byte{[]byte("null"), {value[0], value[len(value)-1]}}[e.IntN(2)]
	}
	if edited := slices.Concat(before, value, after); json.Valid(edited) {
		return edited
	}
	return document
}

// valuesByKey finds where each value starts and ends. The elements of an array come under its key with [] added.
func valuesByKey(document []byte) map[string][][2]int {
	values, decoder := map[string][][2]int{}, json.NewDecoder(bytes.NewReader(document))
	var walk func(key string)
	walk = func(key string) {
		start := len(document) - len(bytes.TrimLeft(document[decoder.InputOffset():], ":, \n"))
		token, _ := decoder.Token()
		if open, nested := token.(json.Delim); nested {
			for decoder.More() {
				inner := key + "[]"
				if open == '{' {
					name, _ := decoder.Token()
					inner, _ = name.(string)
				}
				walk(inner)
			}
			_, _ = decoder.Token()
		}
		values[key] = append(values[key], [2]int{start, int(decoder.InputOffset())})
	}
	if json.Valid(document) {
		walk("")
	}
	return values
}
