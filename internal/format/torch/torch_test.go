package torch

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"github.com/sobolev/sobolev/internal/format/floats"
	"github.com/sobolev/sobolev/internal/fuzztest"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/model/modeltest"
)

type state = map[string]safetensors.TensorView

func view(dtype safetensors.DType, data []byte, shape ...uint64) safetensors.TensorView {
	v, _ := safetensors.NewTensorView(dtype, shape, data)
	return v
}

func single(values []float64, shape ...uint64) safetensors.TensorView {
	return view(safetensors.F32, floats.Encode(values, 4), shape...)
}

// mixed is 3·relu(relu(1.5x − 2y + 0.5)), with a number of each type and a Dropout's gap.
func mixed() state {
	return state{
		"net.0.weight":  view(safetensors.F16, []byte{0x00, 0x3e, 0x00, 0xc0}, 1, 2),
		"net.0.bias":    view(safetensors.BF16, []byte{0x00, 0x3f}, 1),
		"net.3.weight":  single([]float64{1}, 1, 1),
		"net.10.weight": view(safetensors.F64, floats.Encode([]float64{3}, 8), 1, 1),
	}
}

func encode(s state) []byte {
	file, _ := safetensors.Serialize(s, nil)
	return file
}

func decode(file []byte, withRelu bool) (*model.Model, error) {
	return Read(bytes.NewReader(file), int64(len(file)), withRelu)
}

func TestSequential(t *testing.T) {
	m, err := decode(encode(mixed()), true)
	if err != nil {
		t.Fatal(err)
	}
	if on, off := modeltest.Values(m.Network, 2, 1)[0], modeltest.Values(m.Network, 0, 1)[0]; on != 4.5 || off != 0 {
		t.Errorf("the values are %v and %v", on, off)
	}
	if _, err := decode(encode(mixed()), false); err == nil || !strings.Contains(err.Error(), "--activation relu") {
		t.Errorf("got %v", err)
	}
}

func TestRefusals(t *testing.T) {
	with := func(name string, v safetensors.TensorView) []byte {
		s := mixed()
		s[name] = v
		return encode(s)
	}
	one, whole := []float64{1}, encode(mixed())
	huge := `{"0.weight":{"dtype":"F32","shape":[4000000000,4000000000],"data_offsets":[0,0]}}`
	for want, file := range map[string][]byte{
		`"net.1.running_mean"`:    with("net.1.running_mean", single(one, 1)),
		`"net.1.weight", of`:      with("net.1.weight", single(one, 1)),
		"in one nn.Sequential":    with("other.5.weight", single(one, 1, 1)),
		"3 and 4 are both Linear": with("net.4.weight", single(one, 1, 1)),
		"module 3 takes 2":        with("net.3.weight", single([]float64{1, 1}, 1, 2)),
		"and 2 biases":            with("net.3.bias", single([]float64{1, 1}, 2)),
		`"net.3.bias" is NaN`:     with("net.3.bias", single([]float64{math.NaN()}, 1)),
		"has the type I8":         with("net.3.bias", view(safetensors.I8, []byte{1}, 1)),
		"cut short":               whole[:len(whole)-1],
		"past the limit":          append(binary.LittleEndian.AppendUint64(nil, uint64(len(huge))), huge...),
		"not a safetensors":       []byte("PK\x03\x04 a pickled checkpoint"),
	} {
		if _, err := decode(file, true); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzRead mutates the header apart from its length, which must match it.
func FuzzRead(f *testing.F) {
	var ours bytes.Buffer
	if err := Write(&ours, modeltest.Hinge()); err != nil {
		f.Fatal(err)
	}
	for _, file := range [][]byte{ours.Bytes(), encode(mixed())} {
		end := 8 + binary.LittleEndian.Uint64(file)
		f.Add(file[8:end], file[end:])
	}
	f.Fuzz(func(t *testing.T, header, data []byte) {
		file := slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, data)
		read := func(file []byte) (*model.Model, error) { return decode(file, true) }
		fuzztest.Frugal(t, fuzztest.Allowance(len(file)), func() {
			if m, err := read(file); err == nil {
				modeltest.Survives(t, m, Write, read)
			}
		})
	})
}
