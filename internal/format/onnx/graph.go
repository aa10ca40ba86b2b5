package onnx

import (
	"fmt"

	"github.com/sobolev/sobolev/internal/format/floats"
	"github.com/sobolev/sobolev/internal/format/onnx/onnxpb"
)

const (
	inputName  = "x"
	outputName = "y"
)

// layout is all that the graph depends on.
type layout struct {
	widths     []int
	batch      int // 0 for any
	numberSize int
}

func (l layout) elementType() *int32 {
	if l.numberSize == floats.Float32.Size {
		return new(int32(onnxpb.TensorProto_FLOAT))
	}
	return new(int32(onnxpb.TensorProto_DOUBLE))
}

func weightName(layer int) string { return fmt.Sprint("weight", layer) }
func biasName(layer int) string   { return fmt.Sprint("bias", layer) }

// graph returns the chain, without its initializers.
func (l layout) graph() *onnxpb.GraphProto {
	last := len(l.widths) - 1
	g := &onnxpb.GraphProto{
		Name:   new("sobolev"),
		Input:  []*onnxpb.ValueInfoProto{l.batchOf(inputName, l.widths[0])},
		Output: []*onnxpb.ValueInfoProto{l.batchOf(outputName, l.widths[last])},
	}
	from := inputName
	for layer := 1; layer < last; layer++ {
		sum, hidden := fmt.Sprint("sum", layer), fmt.Sprint("hidden", layer)
		g.Node = append(g.Node, gemm(layer, from, sum), &onnxpb.NodeProto{
			Name: new(fmt.Sprint("relu", layer)), OpType: new("Relu"), Input: []string{sum}, Output: []string{hidden},
		})
		from = hidden
	}
	g.Node = append(g.Node, gemm(last, from, outputName))
	return g
}

// gemm has exactly these attributes: OMLT needs alpha and beta, and nnenum fails on transA.
func gemm(layer int, from, to string) *onnxpb.NodeProto {
	return &onnxpb.NodeProto{
		Name:   new(fmt.Sprint("gemm", layer)),
		OpType: new("Gemm"),
		Input:  []string{from, weightName(layer), biasName(layer)},
		Output: []string{to},
		Attribute: []*onnxpb.AttributeProto{
			{Name: new("alpha"), Type: onnxpb.AttributeProto_FLOAT.Enum(), F: new(float32(1))},
			{Name: new("beta"), Type: onnxpb.AttributeProto_FLOAT.Enum(), F: new(float32(1))},
			{Name: new("transB"), Type: onnxpb.AttributeProto_INT.Enum(), I: new(int64(1))},
		},
	}
}

// batchOf declares a matrix with a row for each point.
func (l layout) batchOf(name string, width int) *onnxpb.ValueInfoProto {
	shape := &onnxpb.TensorShapeProto{Dim: []*onnxpb.TensorShapeProto_Dimension{
		{Value: &onnxpb.TensorShapeProto_Dimension_DimParam{DimParam: "N"}},
		{Value: &onnxpb.TensorShapeProto_Dimension_DimValue{DimValue: int64(width)}},
	}}
	if l.batch > 0 {
		shape.Dim[0].Value = &onnxpb.TensorShapeProto_Dimension_DimValue{DimValue: int64(l.batch)}
	}
	tensor := &onnxpb.TypeProto_Tensor{ElemType: l.elementType(), Shape: shape}
	return &onnxpb.ValueInfoProto{Name: &name, Type: &onnxpb.TypeProto{Value: &onnxpb.TypeProto_TensorType{TensorType: tensor}}}
}

// initializers declares the weight and then the bias of each layer, without their data.
func (l layout) initializers() []*onnxpb.TensorProto {
	var tensors []*onnxpb.TensorProto
	for layer := 1; layer < len(l.widths); layer++ {
		rows, columns := int64(l.widths[layer]), int64(l.widths[layer-1])
		tensors = append(tensors,
			&onnxpb.TensorProto{Name: new(weightName(layer)), DataType: l.elementType(), Dims: []int64{rows, columns}},
			&onnxpb.TensorProto{Name: new(biasName(layer)), DataType: l.elementType(), Dims: []int64{rows}})
	}
	return tensors
}
