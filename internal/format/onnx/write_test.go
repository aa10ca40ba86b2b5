package onnx

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/sobolev/sobolev/internal/format/onnx/onnxpb"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/model/modeltest"
	"github.com/sobolev/sobolev/relu"
)

func exported(t *testing.T) *onnxpb.ModelProto {
	t.Helper()
	var file bytes.Buffer
	var parsed onnxpb.ModelProto
	if err := Write(&file, modeltest.Hinge(), 0); err != nil {
		t.Fatal(err)
	}
	if err := proto.Unmarshal(file.Bytes(), &parsed); err != nil {
		t.Fatal(err)
	}
	return &parsed
}

// run interprets the graph at one point, following the names of its values.
func run(t *testing.T, g *onnxpb.GraphProto, x ...float64) []float64 {
	t.Helper()
	values := map[string][]float64{"x": x}
	for _, tensor := range g.GetInitializer() {
		data := make([]float64, len(tensor.GetRawData())/8)
		if _, err := binary.Decode(tensor.GetRawData(), binary.LittleEndian, data); err != nil {
			t.Fatal(err)
		}
		values[tensor.GetName()] = data
	}
	for _, node := range g.GetNode() {
		in := values[node.GetInput()[0]]
		var out []float64
		if node.GetOpType() == "Relu" {
			for _, v := range in {
				out = append(out, max(v, 0))
			}
		} else {
			out = slices.Clone(values[node.GetInput()[2]])
			for i, w := range values[node.GetInput()[1]] {
				out[i/len(in)] += w * in[i%len(in)]
			}
		}
		values[node.GetOutput()[0]] = out
	}
	return values["y"]
}

func TestGraphComputesTheNetwork(t *testing.T) {
	g := exported(t).GetGraph()
	for _, p := range [][2]float64{{0, -1}, {1, -1}, {0.25, 0.75}, {0.5, 0.5}} {
		want := 2*max(p[0]-p[1], 0) + p[1] + 1
		if got := run(t, g, p[:]...); len(got) != 1 || math.Abs(got[0]-want) > 1e-14 {
			t.Errorf("at %v: %v, want %v", p, got, want)
		}
	}
}

func TestShapeThatOtherToolsNeed(t *testing.T) {
	m := exported(t)
	if m.GetIrVersion() != 7 || m.GetOpsetImport()[0].GetVersion() != 13 || len(m.GetGraph().GetInput()) != 1 {
		t.Errorf("IR %d, opsets %v, inputs %v", m.GetIrVersion(), m.GetOpsetImport(), m.GetGraph().GetInput())
	}
	var nodes []string
	for _, node := range m.GetGraph().GetNode() {
		text := node.GetName() + ":" + node.GetOpType()
		for _, a := range node.GetAttribute() {
			text += fmt.Sprintf(" %s=%v", a.GetName(), a.GetF()+float32(a.GetI()))
		}
		nodes = append(nodes, text)
	}
	want := []string{"gemm1:Gemm alpha=1 beta=1 transB=1", "relu1:Relu", "gemm2:Gemm alpha=1 beta=1 transB=1"}
	if !slices.Equal(nodes, want) {
		t.Errorf("the nodes are %q", nodes)
	}
}

func TestMetadata(t *testing.T) {
	got := map[string]string{}
	for _, p := range exported(t).GetMetadataProps() {
		got[p.GetKey()] = p.GetValue()
	}
	for key, want := range map[string]string{
		"sobolev.box":            "[[0,1],[-1,1]]",
		"sobolev.formula":        `{"variables":["x=0:1","y=-1:1"],"formulas":["2*relu(x-y) + y + 1"]}`,
		"sobolev.value_bound":    "1.24e-14",
		"sobolev.gradient_bound": "2e-15",
	} {
		if got[key] != want {
			t.Errorf("%s is %s, want %s", key, got[key], want)
		}
	}
}

func TestPastTheSizeLimit(t *testing.T) {
	const width = 17_000 // its square, in float64, is just over 2 GB
	network := &relu.Network{LayerSize: []int{1, width, width, 1}, RowStart: make([]int, 2*width+2), Bias: make([]float64, 2*width+1)}
	if err := Write(io.Discard, &model.Model{Network: network}, 0); err == nil || !strings.Contains(err.Error(), "2 GB limit") {
		t.Errorf("got %v", err)
	}
}
