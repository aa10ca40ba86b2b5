package onnx

import (
	"fmt"

	"github.com/sobolev/sobolev/internal/format/onnx/onnxpb"
)

const (
	inputName   = "x"
	outputName  = "y"
	elementType = int32(onnxpb.TensorProto_DOUBLE)
)

func weightName(layer int) string { return fmt.Sprint("weight", layer) }
func biasName(layer int) string   { return fmt.Sprint("bias", layer) }

// graph returns the chain for layers of the given widths, without its initializers.
func graph(widths []int) *onnxpb.GraphProto {
	last := len(widths) - 1
	g := &onnxpb.GraphProto{
		Name:   new("sobolev"),
		Input:  []*onnxpb.ValueInfoProto{batchOf(inputName, widths[0])},
		Output: []*onnxpb.ValueInfoProto{batchOf(outputName, widths[last])},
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

// batchOf declares a matrix with any number of rows.
func batchOf(name string, width int) *onnxpb.ValueInfoProto {
	shape := &onnxpb.TensorShapeProto{Dim: []*onnxpb.TensorShapeProto_Dimension{
		{Value: &onnxpb.TensorShapeProto_Dimension_DimParam{DimParam: "N"}},
		{Value: &onnxpb.TensorShapeProto_Dimension_DimValue{DimValue: int64(width)}},
	}}
	tensor := &onnxpb.TypeProto_Tensor{ElemType: new(elementType), Shape: shape}
	return &onnxpb.ValueInfoProto{Name: &name, Type: &onnxpb.TypeProto{Value: &onnxpb.TypeProto_TensorType{TensorType: tensor}}}
}

// initializers declares the weight and then the bias of each layer, without their data.
func initializers(widths []int) []*onnxpb.TensorProto {
	var tensors []*onnxpb.TensorProto
	for layer := 1; layer < len(widths); layer++ {
		rows, columns := int64(widths[layer]), int64(widths[layer-1])
		tensors = append(tensors,
			&onnxpb.TensorProto{Name: new(weightName(layer)), DataType: new(elementType), Dims: []int64{rows, columns}},
			&onnxpb.TensorProto{Name: new(biasName(layer)), DataType: new(elementType), Dims: []int64{rows}})
	}
	return tensors
}
