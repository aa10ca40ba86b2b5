package onnx

import (
	"encoding/json"
	"io"

	"github.com/sobolev/sobolev/internal/model"
)

// BoundsSuffix is what OMLT adds to a model's file name to find its box.
const BoundsSuffix = ".bounds.json"

// WriteBounds writes m's box as OMLT reads it.
func WriteBounds(w io.Writer, m *model.Model) error {
	type side struct {
		Key   int     `json:"key"`
		Lower float64 `json:"lower_bound"`
		Upper float64 `json:"upper_bound"`
	}
	sides := make([]side, len(m.Box))
	for i, ends := range m.Box {
		sides[i] = side{i, ends[0], ends[1]}
	}
	return json.NewEncoder(w).Encode(sides)
}
