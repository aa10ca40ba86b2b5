package relufile

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"github.com/sobolev/sobolev/internal/fuzztest"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/model/modeltest"
	"github.com/sobolev/sobolev/relu"
)

func encode(t testing.TB, m *model.Model) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := Write(&file, m); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func decode(file []byte) (*model.Model, error) {
	return Read(bytes.NewReader(file), int64(len(file)))
}

// mend gives an edited file a matching checksum.
func mend(file []byte) []byte {
	body := slices.Clone(file[:max(0, len(file)-sha256.Size)])
	sum := sha256.Sum256(body)
	return append(body, sum[:]...)
}

func editHeader(file []byte, before, after string) []byte {
	end := 8 + binary.LittleEndian.Uint64(file)
	text := strings.Replace(string(file[8:end]), before, after, 1)
	return mend(slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), []byte(text), file[end:]))
}

func TestRoundTrip(t *testing.T) {
	bare := &model.Model{
		Description: model.Description{Status: model.NoClaim, Precision: model.Float32, Inputs: []string{"θ"}, Outputs: []string{"f"}},
		Network:     &relu.Network{LayerSize: []int{1, 1}, RowStart: []int{0, 0}, Column: []int32{}, Weight: []float64{}, Bias: []float64{7}},
	}
	fitted := modeltest.Hinge()
	fitted.Target = &model.Target{Kind: "fit"}
	fitted.Certificate = &model.Certificate{Kind: "fit", Version: 3, Data: make([]byte, 1<<20)}
	for _, m := range []*model.Model{modeltest.Hinge(), bare, fitted} {
		file := encode(t, m)
		got, err := decode(file)
		if err != nil || !reflect.DeepEqual(got, m) {
			t.Fatalf("read back %+v, %v; want %+v", got, err, m)
		}
		if _, err := safetensors.Deserialize(file); err != nil {
			t.Error(err)
		}
		if !bytes.Equal(file, mend(file)) {
			t.Error("the file does not end in the digest of the rest")
		}
		for range 20 {
			if !bytes.Equal(file, encode(t, got)) {
				t.Fatal("the same model gave other bytes")
			}
		}
	}
}

func TestEveryCutAndEveryChangedByteIsRefused(t *testing.T) {
	file := encode(t, modeltest.Hinge())
	for i := range file {
		if _, err := decode(file[:i]); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Fatalf("the first %d bytes: %v", i, err)
		}
		changed := slices.Clone(file)
		changed[i] ^= 1
		if _, err := decode(changed); err == nil {
			t.Fatalf("a change of byte %d went unnoticed", i)
		}
	}
}

func TestRefusals(t *testing.T) {
	file := encode(t, modeltest.Hinge())
	for want, bad := range map[string][]byte{
		"not a .relu file":           []byte("x,y\n0.5,0.25\n"),
		"holds tensors":              editHeader(file, formatKey, "other"),
		"upgrade sobolev":            editHeader(file, `format":"1"`, `format":"2"`),
		"past the limit of 50000000": editHeader(file, `"I32","shape":[4]`, `"I32","shape":[4294967296,4294967296]`),
		"does not fit its bytes":     editHeader(file, `"I32","shape":[4]`, `"I32","shape":[40000000]`),
		"has the type F32":           editHeader(file, `"I32"`, `"F32"`),
		"too long":                   append(slices.Clone(file), '\n'),
		"does not end in a checksum": editHeader(file, `"sha256"`, `"sha255"`),
		"checksum does not match":    bytes.Replace(file, []byte("2*relu"), []byte("3*relu"), 1),
		"0 biases":                   editHeader(file, `"bias"`, `"other"`),
		"3 inputs and 1 outputs":     editHeader(file, `\"x\",`, `\"x\",\"z\",`),
		"declares 14000000000000":    editHeader(file, `\"size\":14`, `\"size\":14000000000000`),
		"does not end after the 13":  editHeader(file, `\"size\":14`, `\"size\":13`),
		"zstd\" is unknown":          editHeader(file, "zlib", "zstd"),
	} {
		if _, err := decode(bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOptionalPartsOfLaterVersionsAreSkipped(t *testing.T) {
	want := modeltest.Hinge()
	file := editHeader(editHeader(encode(t, want), `"range"`, `"later"`), `{\"status`, `{\"later\":1,\"status`)
	want.Ranges = nil
	if got, err := decode(file); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("read %+v, %v", got, err)
	}
}

// FuzzRead supplies the header's length and the checksum, so that mutations reach validation.
func FuzzRead(f *testing.F) {
	seed := encode(f, modeltest.Hinge())
	end := 8 + binary.LittleEndian.Uint64(seed)
	f.Add(seed[8:end], seed[end:])
	f.Fuzz(func(t *testing.T, header, data []byte) {
		file := mend(slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, data))
		fuzztest.Frugal(t, fuzztest.Allowance(len(file)), func() {
			m, err := decode(file)
			if err != nil {
				return
			}
			saved := encode(t, m)
			if again, err := decode(saved); err != nil || !bytes.Equal(encode(t, again), saved) {
				t.Errorf("a model that was read does not survive saving: %v", err)
			}
		})
	})
}

func BenchmarkRead(b *testing.B) {
	const weights = 4_000_000
	m := modeltest.Hinge()
	m.Network.Column, m.Network.Weight = make([]int32, weights), make([]float64, weights)
	m.Network.RowStart[2] = weights
	file := encode(b, m)
	b.SetBytes(int64(len(file)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := decode(file); err != nil {
			b.Fatal(err)
		}
	}
}
