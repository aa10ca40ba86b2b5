package torch

import (
	"fmt"
	"io"

	"github.com/nlpodyssey/safetensors"

	"github.com/sobolev/sobolev/internal/format/exchange"
	"github.com/sobolev/sobolev/internal/format/floats"
	"github.com/sobolev/sobolev/internal/model"
)

// Write writes m in its own precision. Its Linear modules have the even numbers.
func Write(w io.Writer, m *model.Model) error {
	size, dtype := exchange.NumberSize(m), safetensors.F64
	if size == floats.Float32.Size {
		dtype = safetensors.F32
	}
	chain, err := exchange.Chain(m, size)
	if err != nil {
		return err
	}
	tensors := map[string]safetensors.TensorView{}
	for layer := range chain.Layers() {
		number, rows := len(tensors), uint64(layer.Rows)
		tensors[fmt.Sprint(number, ".weight")], err = safetensors.NewTensorView(dtype, []uint64{rows, uint64(layer.Columns)}, floats.Encode(layer.Weight, size))
		if err != nil {
			return err
		}
		tensors[fmt.Sprint(number, ".bias")], err = safetensors.NewTensorView(dtype, []uint64{rows}, floats.Encode(layer.Bias, size))
		if err != nil {
			return err
		}
	}
	return safetensors.SerializeToWriter(tensors, map[string]string{"format": "pt", exchange.Key: exchange.Describe(m)}, w)
}
