package onnx

import (
	"encoding/json"

	"github.com/sobolev/sobolev/internal/format/exchange"
	"github.com/sobolev/sobolev/internal/format/onnx/onnxpb"
	"github.com/sobolev/sobolev/internal/model"
)

// metadata describes m in JSON values, with null for what it lacks.
func metadata(m *model.Model) []*onnxpb.StringStringEntryProto {
	bound, value, gradient := m.Worst()
	return []*onnxpb.StringStringEntryProto{
		property("status", m.Status),
		property("precision", m.Precision),
		property("inputs", m.Inputs),
		property("outputs", m.Outputs),
		property("box", m.Box),
		property("formula", m.Formula()),
		property("norm", m.Options.Norm),
		property("bound", bound),
		property("value_bound", value),
		property("gradient_bound", gradient),
		property("kink_margin", m.Options.RoundUp(m.KinkMargin)),
		{Key: new(exchange.Key), Value: new(exchange.Describe(m))},
	}
}

func property[T any](key string, value T) *onnxpb.StringStringEntryProto {
	text, _ := json.Marshal(value) // a valid model has only finite numbers
	return &onnxpb.StringStringEntryProto{Key: new("sobolev." + key), Value: new(string(text))}
}
