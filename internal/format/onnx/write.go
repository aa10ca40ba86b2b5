// Package onnx writes a network as the one shape of ONNX model that every tool
// loads: a chain of dense Gemm nodes with a Relu between each two.
package onnx

import (
	"bufio"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/sobolev/sobolev/internal/format/exchange"
	"github.com/sobolev/sobolev/internal/format/floats"
	"github.com/sobolev/sobolev/internal/format/onnx/onnxpb"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/relu"
)

// The fields that lead to the weights, which are written a layer at a time.
const (
	graphField       protowire.Number = 7 // of ModelProto
	initializerField protowire.Number = 5 // of GraphProto
	rawDataField     protowire.Number = 9 // of TensorProto
)

// Write writes m in its own precision, for batches of the given size, or of any
// size if that is 0. It holds one dense layer in memory at a time.
func Write(w io.Writer, m *model.Model, batch int) error {
	size := exchange.NumberSize(m)
	chain, err := exchange.Chain(m, size)
	if err != nil {
		return err
	}
	head, tensors, err := frame(m, layout{chain.Widths(), batch, size})
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	_, _ = out.Write(head) // bufio keeps its first error for the later calls
	for layer := range chain.Layers() {
		if err := writeLayer(out, layer, size, tensors[0], tensors[1]); err != nil {
			return err
		}
		tensors = tensors[2:]
	}
	return out.Flush()
}

func writeLayer(out *bufio.Writer, layer relu.Dense, size int, weightStart, biasStart []byte) error {
	for _, part := range [][]byte{weightStart, floats.Encode(layer.Weight, size), biasStart, floats.Encode(layer.Bias, size)} {
		if _, err := out.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// frame encodes all but the weights: the bytes before the first tensor, and for each tensor those before its data.
func frame(m *model.Model, l layout) (head []byte, tensors [][]byte, err error) {
	var tensorBytes int64
	for _, t := range l.initializers() {
		data := int64(l.numberSize)
		for _, n := range t.GetDims() {
			data *= n
		}
		start, err := encodeOpen(t, rawDataField, data)
		if err != nil {
			return nil, nil, err
		}
		start = append(fieldStart(initializerField, int64(len(start))+data), start...)
		tensors, tensorBytes = append(tensors, start), tensorBytes+int64(len(start))+data
	}
	g := l.graph()
	if head, err = encodeOpen(envelope(m), graphField, int64(proto.Size(g))+tensorBytes); err != nil {
		return nil, nil, err
	}
	if head, err = (proto.MarshalOptions{}).MarshalAppend(head, g); err != nil {
		return nil, nil, err
	}
	return head, tensors, exchange.CheckSize(float64(int64(len(head)) + tensorBytes))
}

// encodeOpen encodes a message and starts one more field of it, whose bytes must follow.
func encodeOpen(message proto.Message, field protowire.Number, size int64) ([]byte, error) {
	encoded, err := proto.Marshal(message)
	return append(encoded, fieldStart(field, size)...), err
}

func fieldStart(field protowire.Number, size int64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.BytesType), uint64(size))
}

func envelope(m *model.Model) *onnxpb.ModelProto {
	return &onnxpb.ModelProto{
		IrVersion:     new(int64(7)),
		OpsetImport:   []*onnxpb.OperatorSetIdProto{{Domain: new(""), Version: new(int64(13))}},
		ProducerName:  new("sobolev"),
		MetadataProps: metadata(m),
	}
}
