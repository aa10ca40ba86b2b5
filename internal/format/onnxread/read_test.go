package onnxread

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sobolev/sobolev/internal/format/onnx"
	"github.com/sobolev/sobolev/internal/format/onnx/onnxpb"
	"github.com/sobolev/sobolev/internal/fuzztest"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/model/modeltest"
)

// Each graph gives these outputs at the point (2, −3).
var graphs = map[string]string{
	"x:0,2; w:2,2=1,2,3,4; b:2=1,2; y Gemm x w b alpha=2 beta=3":                        "-11,-10",
	"x:2,1; w:1,2=1,2; y Gemm x w transA=1 transB=1":                                    "-4",
	"x:2; w:1,2=1,2; y MatMul w x":                                                      "-4",
	"x:0,1,2; w:2=1,2; y MatMul x w":                                                    "-4",
	"x:1,1,1,2; w:2,1,1,2=1,2,3,1; b:2=1,0; c Conv x w b; y Flatten c":                  "-3,3",
	"x:0,2; c:2,1=1,2; a Mul x c; b Div a c; y Sub a b":                                 "0,0,2,-3",
	"x:0,2; a Relu x; b Neg x; c Abs x; y Sum a b c x":                                  "4,3",
	"x:0,2; s:2=3,0.5; a LeakyRelu x alpha=2; y PRelu a s":                              "2,-3",
	"x:0,2; h:=1; a Clip x _ h; y Clip a min=-2":                                        "1,-2",
	"x:0,1; t:0,1; c:=1; a Max x t; b Min x t c; y Concat a b axis=-1":                  "2,-3",
	"x:5,2; s:2=4,2; m:2=1,1; v:2=3,15; y BatchNormalization x s m m v epsilon=1":       "3,-1",
	"x:0,2; a Scaler x offset=1,2 scale=2; b Cast a to=1; c Dropout b; y Identity c":    "2,-10",
	"x:7,1,2; s:2=7,-1; a Reshape x s; b Unsqueeze a axes=1; y Squeeze b":               "2,-3",
	"x:0,2; a Shape x; i:1=0; n Gather a i; r:1=-1; s Concat n r axis=0; y Reshape x s": "2,-3",
	"x:3,2; a Transpose x; w:1,2=1,2; b MatMul w a; y Transpose b perm=1,0":             "-4",
	"x:3,2; s:1=-1; e:1=-9; a:1=1; y Slice x s e a s":                                   "-3,2",
	"x:3,2; a,b Split x axis=1; y Sub a b":                                              "5",
	"x:2; s:2=2,1; a Expand x s; z ConstantOfShape s; y Add a z":                        "2,-3,2,-3",
	"y Mul x r; r Reciprocal q; q Sqrt c; c Constant value_float=4; x:2":                "1,-1.5",
	"x:16,2; s Shape x end=1; n Cast s to=1; y Mul x n":                                 "32,-48",
	"x:2,1; c:2,1=1,5; y Add x c":                                                       "3,2",
}

func TestOperators(t *testing.T) {
	for text, want := range graphs {
		m, err := decode(t, encode(t, parse(text)), "")
		if err != nil || m.Network.Inputs() != 2 {
			t.Errorf("%s: %v, %v", text, m, err)
		} else if got := modeltest.Values(m.Network, 2, -3); !slices.Equal(got, numbers(want)) {
			t.Errorf("%s: got %v, want %s", text, got, want)
		}
	}
}

func TestLayersStayDenseAndExact(t *testing.T) {
	const layers = "w:2,2=0.1,0.2,0.3,0.4; b:2=0.5,0.6; g Gemm a w b; h LeakyRelu g alpha=0.01; i MatMul h w; j Add i b; k Relu j; y Gemm k w b"
	for first, notes := range map[string]int{"a Identity x": 0, "c:=3; a Div x c": 1} {
		m, err := decode(t, encode(t, parse("x:100000,2;"+first+";"+layers)), "")
		if err != nil || !slices.Equal(m.Network.LayerSize, []int{2, 4, 2, 2}) || !m.Network.IsStandard() || len(m.Notes) != notes {
			t.Errorf("%s: %+v, %v", first, m, err)
		}
	}
}

func TestRowsThatDifferAreNoBatch(t *testing.T) {
	for text, inputs := range map[string]int{
		"x:3,1; c:3,1=1,5,1; y Mul x c":    3,
		"x:4,1; i:4=0,2,1,3; y Gather x i": 4,
		"x:20,2; i:2=0,1; y Gather x i":    40,
		"x:20,2; s:2=20,2; y Reshape x s":  2,
	} {
		if m, err := decode(t, encode(t, parse(text)), ""); err != nil || m.Network.Inputs() != inputs || len(m.Notes) != 1 {
			t.Errorf("%s: %+v, %v", text, m, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"x:1,2; a Tanh x; y Relu a":                                    `the Tanh node "to_a"`,
		"x:1,2; unused Softmax x; y Relu x":                            `the Softmax node "to_unused"`,
		"x:4,2; y Mul x x":                                             `the Mul node "to_y": it multiplies`,
		"x:1,2; c:=1; y Div c x":                                       "it divides by",
		"x:1,2; c:=0; y Div x c":                                       "divided by zero",
		"x:1,2; y Cast x to=7":                                         "to a whole number",
		"x:1,2; y Cast x to=10":                                        "FLOAT16",
		"x:1,2; w:2=1,NaN; y Add x w":                                  `"w": element 1 is NaN`,
		"x:1,2; w:2=1,Inf; y Mul x w":                                  "infinite",
		"x:1,2; w:3,1=1,2,3; y MatMul x w":                             "multiplies [1 2] by [3 1]",
		"x:1,2; w:3=1,2,3; y Add x w":                                  "[1 2] and [3] do not fit",
		"x:1,2; w:2=1; y Add x w":                                      "needs 2 numbers",
		"x:1,2; w:4000000000,4000000000=1; y Add x w":                  "past the limit",
		"x:1,2; s:2=20000000,2; y Expand x s":                          "past the limit",
		"x:1,1001; y Relu x":                                           "1001 inputs",
		"x:1,1,3; w:1,1,2=1,1; y Conv x w":                             "slides",
		"x:1,2; y Add x x axis=1":                                      `attribute "axis"`,
		"x:1,2; y Add x y":                                             `nothing computes the value "y"`,
		"x:1,2; y Relu x; y Neg x":                                     "defined twice",
		"x:1,1; c:1=1; y BatchNormalization x c c c c training_mode=1": "training mode",
		"x:1,1; c:=1; y Dropout x _ c":                                 "training mode",
	} {
		if _, err := decode(t, encode(t, parse(text)), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	file := encode(t, parse("x:1,2; w:2=1,2; y MatMul x w"))
	for i := range file {
		if _, err := decode(t, file[:i], ""); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("the first %d bytes: %v", i, err)
		}
	}
}

func TestExternalData(t *testing.T) {
	outer := t.TempDir()
	folder := filepath.Join(outer, "model")
	m := parse("x:1,2; w:2=1,2; y MatMul x w")
	w := m.GetGraph().GetInitializer()[0]
	data := append([]byte("skip"), w.GetRawData()...)
	for _, err := range []error{
		os.Mkdir(folder, 0o700), os.WriteFile(filepath.Join(outer, "data"), data, 0o600), os.Symlink("../data", filepath.Join(folder, "link")),
		os.WriteFile(filepath.Join(folder, "data"), data, 0o600), os.WriteFile(filepath.Join(folder, "short"), data[1:], 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	w.RawData, w.DataLocation = nil, onnxpb.TensorProto_EXTERNAL.Enum()
	for location, want := range map[string]string{
		"data": "", "gone": "is missing", "short": "cut short", "../data": "outside", filepath.Join(outer, "data"): "outside", "link": "in the model's folder",
	} {
		w.ExternalData = []*onnxpb.StringStringEntryProto{{Key: new("location"), Value: &location}, {Key: new("offset"), Value: new("4")}}
		got, err := decode(t, encode(t, m), folder)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", location, err, want)
		} else if err == nil && !slices.Equal(got.Network.Weight, []float64{1, 2}) {
			t.Errorf("the weights are %v", got.Network.Weight)
		}
	}
}

func FuzzRead(f *testing.F) {
	for text := range graphs {
		f.Add(encode(f, parse(text)))
	}
	f.Fuzz(checkAnyFile)
}

// FuzzGraph mutates operators, shapes and attributes, where most mutations of a file only break its encoding.
func FuzzGraph(f *testing.F) {
	for text := range graphs {
		f.Add(text, uint8(13))
	}
	f.Fuzz(func(t *testing.T, text string, opset uint8) {
		m := parse(text)
		m.OpsetImport[0].Version = new(int64(opset % 24))
		checkAnyFile(t, encode(t, m))
	})
}

func checkAnyFile(t *testing.T, file []byte) {
	const work = 4 << 30 // the tracer's credit, with the slack of growing slices
	fuzztest.Frugal(t, work, func() {
		m, err := decode(t, file, "testdata/none")
		if err != nil {
			return
		}
		for neuron := m.Network.Inputs(); neuron < m.Network.Neurons(); neuron++ {
			if sources, _, _ := m.Network.Row(neuron); len(slices.Compact(slices.Sorted(slices.Values(sources)))) != len(sources) {
				t.Fatalf("neuron %d names a source twice", neuron)
			}
		}
		if m.Network.IsStandard() && m.Network.Neurons() < 1000 {
			write := func(w io.Writer, m *model.Model) error { return onnx.Write(w, m, 0) }
			modeltest.Survives(t, m, write, func(file []byte) (*model.Model, error) { return decode(t, file, "") })
		}
	})
}
