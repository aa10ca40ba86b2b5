package onnxread

import (
	"bytes"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/sobolev/sobolev/internal/format/floats"
	"github.com/sobolev/sobolev/internal/format/onnx/onnxpb"
	"github.com/sobolev/sobolev/internal/model"
)

func numbers(text string) (values []float64) {
	for _, field := range strings.FieldsFunc(text, func(c rune) bool { return c == ',' }) {
		v, _ := strconv.ParseFloat(field, 64)
		values = append(values, v)
	}
	return values
}

func wholes(text string) (values []int64) {
	for _, v := range numbers(text) {
		values = append(values, int64(v))
	}
	return values
}

// parse makes a model with the output y from statements between semicolons:
// "x:2,3" is an input and its shape, "w:2=5,6" an initializer, and "y Op a b name=1" a node.
func parse(text string) *onnxpb.ModelProto {
	g := &onnxpb.GraphProto{Output: []*onnxpb.ValueInfoProto{{Name: new("y")}}}
	for statement := range strings.SplitSeq(text, ";") {
		words := strings.Fields(statement)
		if len(words) == 0 {
			continue
		}
		name, rest, _ := strings.Cut(words[0], ":")
		shape, values, stored := strings.Cut(rest, "=")
		switch {
		case len(words) > 1:
			g.Node = append(g.Node, parseNode(words))
		case stored:
			g.Initializer = append(g.Initializer, &onnxpb.TensorProto{
				Name: &name, Dims: wholes(shape), DataType: new(int32(onnxpb.TensorProto_FLOAT)), RawData: floats.Encode(numbers(values), 4),
			})
		default:
			kind := &onnxpb.TypeProto_Tensor{ElemType: new(int32(onnxpb.TensorProto_FLOAT)), Shape: &onnxpb.TensorShapeProto{}}
			for _, n := range wholes(shape) {
				kind.Shape.Dim = append(kind.Shape.Dim, &onnxpb.TensorShapeProto_Dimension{Value: &onnxpb.TensorShapeProto_Dimension_DimValue{DimValue: n}})
			}
			g.Input = append(g.Input, &onnxpb.ValueInfoProto{Name: &name, Type: &onnxpb.TypeProto{Value: &onnxpb.TypeProto_TensorType{TensorType: kind}}})
		}
	}
	return &onnxpb.ModelProto{Graph: g, OpsetImport: []*onnxpb.OperatorSetIdProto{{Version: new(int64(13))}}}
}

func parseNode(words []string) *onnxpb.NodeProto {
	node := &onnxpb.NodeProto{Name: new("to_" + words[0]), Output: strings.Split(words[0], ","), OpType: &words[1]}
	if words[1] == "Scaler" {
		node.Domain = new("ai.onnx.ml")
	}
	for _, word := range words[2:] {
		name, value, attribute := strings.Cut(word, "=")
		if !attribute {
			node.Input = append(node.Input, strings.Trim(word, "_"))
			continue
		}
		a := &onnxpb.AttributeProto{Name: &name, Ints: wholes(value)}
		if len(a.Ints) > 0 {
			a.F, a.I = new(float32(numbers(value)[0])), &a.Ints[0]
		}
		for _, v := range numbers(value) {
			a.Floats = append(a.Floats, float32(v))
		}
		for kind, names := range attributeNames {
			if strings.Contains(" "+strings.Join(names, " ")+" ", " "+name+" ") {
				a.Type = kind.Enum()
			}
		}
		node.Attribute = append(node.Attribute, a)
	}
	return node
}

func encode(t testing.TB, m *onnxpb.ModelProto) []byte {
	t.Helper()
	file, err := proto.Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func decode(t *testing.T, file []byte, folder string) (*model.Model, error) {
	return Read(t.Context(), bytes.NewReader(file), int64(len(file)), folder)
}
