// Package torch reads and writes the state_dict of a PyTorch nn.Sequential of
// Linear and ReLU modules, as a safetensors file.
package torch

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/nlpodyssey/safetensors"

	"github.com/sobolev/sobolev/internal/format/exchange"
	"github.com/sobolev/sobolev/internal/format/floats"
	"github.com/sobolev/sobolev/internal/format/tensorfile"
	"github.com/sobolev/sobolev/internal/format/trace"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/relu"
)

const useONNX = "export the model as ONNX instead"

var encodings = map[safetensors.DType]floats.Type{
	safetensors.F64: floats.Float64, safetensors.F32: floats.Float32, safetensors.F16: floats.Float16, safetensors.BF16: floats.BFloat16,
}

// key matches "0.weight", and "net.0.weight" for a Sequential within another module.
var key = regexp.MustCompile(`^(.*\.)?([0-9]{1,9})\.(weight|bias)$`)

// Read reads a file of the given size. A state_dict names no activation, so unless
// we wrote it, the caller must vouch that a ReLU lies between each two layers.
func Read(r io.Reader, size int64, withRelu bool) (*model.Model, error) {
	h, err := tensorfile.ReadHeader(r, size)
	if err != nil {
		return nil, err
	}
	if err := checkTensors(h.Tensors); err != nil {
		return nil, err
	}
	if err := h.CheckExtents(size); err != nil {
		return nil, err
	}
	if !withRelu && h.Metadata[exchange.Key] == "" {
		return nil, errors.New("the file does not name its activation; if a ReLU lies between each two layers, add --activation relu, and otherwise " + useONNX)
	}
	modules := map[int]*relu.Dense{}
	for _, t := range h.Tensors {
		if err := readTensor(r, t, modules); err != nil {
			return nil, err
		}
	}
	layers, err := inOrder(modules)
	if err != nil {
		return nil, err
	}
	t := trace.New(layers[0].Columns)
	net, rounded, err := t.Finish(t.Chain(t.Inputs(), layers))
	if err != nil {
		return nil, err
	}
	m := exchange.Model(net, rounded, h.Metadata[exchange.Key])
	return m, m.Validate()
}

func checkTensors(tensors []tensorfile.Tensor) error {
	if len(tensors) == 0 {
		return errors.New("the file holds no tensors")
	}
	first := key.FindStringSubmatch(tensors[0].Name)
	for _, t := range tensors {
		parts := key.FindStringSubmatch(t.Name)
		if parts == nil || parts[1] != first[1] || len(t.Shape) != map[string]int{"weight": 2, "bias": 1}[parts[3]] || slices.Contains(t.Shape, 0) {
			return fmt.Errorf("the tensor %q, of shape %v, is not the weight or bias of a Linear in one nn.Sequential; %s", t.Name, t.Shape, useONNX)
		}
		if _, known := encodings[t.DType]; !known {
			return fmt.Errorf("the tensor %q has the type %v; save the model with floating-point weights", t.Name, t.DType)
		}
		if err := t.CheckShape(relu.MaxWeights); err != nil {
			return err
		}
	}
	return nil
}

// readTensor reads the next tensor into the module that its name numbers.
func readTensor(r io.Reader, t tensorfile.Tensor, modules map[int]*relu.Dense) error {
	data := make([]byte, t.Bytes())
	if _, err := io.ReadFull(r, data); err != nil {
		return err
	}
	values := encodings[t.DType].Decode(data)
	if i := slices.IndexFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }); i >= 0 {
		return fmt.Errorf("element %d of the tensor %q is %v; did training diverge?", i, t.Name, values[i])
	}
	number, _ := strconv.Atoi(key.FindStringSubmatch(t.Name)[2])
	if modules[number] == nil {
		modules[number] = &relu.Dense{}
	}
	if d := modules[number]; len(t.Shape) == 1 {
		d.Bias = values
	} else {
		d.Rows, d.Columns, d.Weight = int(t.Shape[0]), int(t.Shape[1]), values
	}
	return nil
}

func inOrder(modules map[int]*relu.Dense) (layers []relu.Dense, err error) {
	for i, number := range slices.Sorted(maps.Keys(modules)) {
		d := *modules[number]
		if d.Bias == nil {
			d.Bias = make([]float64, d.Rows)
		}
		switch {
		case len(d.Bias) != d.Rows:
			return nil, fmt.Errorf("module %d has %d rows of weights and %d biases", number, d.Rows, len(d.Bias))
		case modules[number-1] != nil:
			return nil, fmt.Errorf("modules %d and %d are both Linear, so the file does not show whether a ReLU lies between them; %s", number-1, number, useONNX)
		case i == 0 && d.Columns > model.MaxInputs:
			return nil, fmt.Errorf("%d inputs are past the limit of %d", d.Columns, model.MaxInputs)
		case i > 0 && d.Columns != layers[i-1].Rows:
			return nil, fmt.Errorf("the shapes do not fit: module %d takes %d values, and the layer before gives %d", number, d.Columns, layers[i-1].Rows)
		}
		layers = append(layers, d)
	}
	return layers, nil
}
