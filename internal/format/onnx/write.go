// Package onnx writes a network as the one shape of ONNX model that every tool
// loads: a chain of dense Gemm nodes with a Relu between each two.
package onnx

import (
	"bufio"
	"fmt"
	"io"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/sobolev/sobolev/internal/format/onnx/onnxpb"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/rawbytes"
	"github.com/sobolev/sobolev/relu"
)

// maxFileSize is the largest message that protobuf parsers accept.
const maxFileSize = math.MaxInt32

// The fields that lead to the weights, which are written a layer at a time.
const (
	graphField       protowire.Number = 7 // of ModelProto
	initializerField protowire.Number = 5 // of GraphProto
	rawDataField     protowire.Number = 9 // of TensorProto
)

// Write writes m in float64. It holds one dense layer in memory at a time.
func Write(w io.Writer, m *model.Model) error {
	chain, err := m.Network.Chain(m.Ranges)
	if err != nil {
		return err
	}
	if size := 8 * chain.Size(); size > maxFileSize {
		return tooLarge(size)
	}
	head, tensors, err := frame(m, chain.Widths())
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	_, _ = out.Write(head) // bufio keeps its first error for the later calls
	for layer := range chain.Layers() {
		if err := writeLayer(out, layer, tensors[0], tensors[1]); err != nil {
			return err
		}
		tensors = tensors[2:]
	}
	return out.Flush()
}

func writeLayer(out *bufio.Writer, layer relu.Dense, weightStart, biasStart []byte) error {
	for _, part := range [][]byte{weightStart, rawbytes.Of(layer.Weight), biasStart, rawbytes.Of(layer.Bias)} {
		if _, err := out.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// frame encodes all but the weights: the bytes before the first tensor, and for each tensor those before its data.
func frame(m *model.Model, widths []int) (head []byte, tensors [][]byte, err error) {
	var tensorBytes int64
	for _, t := range initializers(widths) {
		data := int64(8)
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
	g := graph(widths)
	if head, err = encodeOpen(envelope(m), graphField, int64(proto.Size(g))+tensorBytes); err != nil {
		return nil, nil, err
	}
	if head, err = (proto.MarshalOptions{}).MarshalAppend(head, g); err != nil {
		return nil, nil, err
	}
	if size := int64(len(head)) + tensorBytes; size > maxFileSize {
		return nil, nil, tooLarge(size)
	}
	return head, tensors, nil
}

// encodeOpen encodes a message and starts one more field of it, whose bytes must follow.
func encodeOpen(message proto.Message, field protowire.Number, size int64) ([]byte, error) {
	encoded, err := proto.Marshal(message)
	return append(encoded, fieldStart(field, size)...), err
}

func fieldStart(field protowire.Number, size int64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.BytesType), uint64(size))
}

func tooLarge(size int64) error {
	return fmt.Errorf("as dense layers the network takes %.1f GB, past the 2 GB limit of ONNX; write a .relu file, or loosen the tolerance", float64(size)/(1<<30))
}

func envelope(m *model.Model) *onnxpb.ModelProto {
	return &onnxpb.ModelProto{
		IrVersion:     new(int64(7)),
		OpsetImport:   []*onnxpb.OperatorSetIdProto{{Domain: new(""), Version: new(int64(13))}},
		ProducerName:  new("sobolev"),
		MetadataProps: metadata(m),
	}
}
