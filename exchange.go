package sobolev

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/format"
	"github.com/sobolev/sobolev/internal/format/exchange"
	"github.com/sobolev/sobolev/internal/model"
)

// ImportOptions supplies what a file leaves unsaid.
type ImportOptions struct {
	// Activation is "relu" to read a PyTorch .safetensors file, which names none.
	Activation string
}

// Import is [Load] with options.
func Import(ctx context.Context, path string, options ImportOptions) (*Model, error) {
	if options.Activation != "" && options.Activation != "relu" {
		return nil, fmt.Errorf("the activation %q is not relu; export the model as ONNX, which names its activations", options.Activation)
	}
	data, err := format.Load(ctx, path, options.Activation != "")
	if err != nil {
		return nil, err
	}
	return newModel(data), nil
}

// WithBox returns the same network on another box. Each variable is like "x=0:2*pi",
// and replaces the range of that input. One for every input, in order, may rename them.
// Bounds belong to the box that they were made for, so any change drops them.
func (m *Model) WithBox(ctx context.Context, variables ...string) (*Model, error) {
	if len(variables) == 0 {
		return m, nil
	}
	p, err := m.pairWith(ctx, Problem{Variables: variables}, true)
	if err != nil {
		return nil, err
	}
	box := make([][2]float64, len(p.Box))
	for i, side := range p.Box {
		box[i] = [2]float64{side.Lo, side.Hi}
	}
	if slices.EqualFunc(box, m.data.Box, m.roundsTo) && slices.Equal(p.Inputs, m.data.Inputs) {
		return m, nil
	}
	data := m.data.WithoutClaim("the box changed")
	data.Inputs, data.Box = p.Inputs, box
	return newModel(data), nil
}

// roundsTo reports whether a range, rounded outward to the model's precision as a build does it, is own.
func (m *Model) roundsTo(typed, own [2]float64) bool {
	if typed == own || m.data.Precision != model.Float32 {
		return typed == own
	}
	lo, hi := float32(own[0]), float32(own[1])
	return own[0] <= typed[0] && typed[0] < float64(math.Nextafter32(lo, hi)) &&
		own[1] >= typed[1] && typed[1] > float64(math.Nextafter32(hi, lo))
}

// WithPrecision returns the network with its weights and arithmetic in "float32" or "float64".
// It refuses to change a model with proved or claimed bounds, which would no longer hold.
func (m *Model) WithPrecision(precision string) (*Model, error) {
	data, err := exchange.InPrecision(m.data, cmp.Or(model.Precision(precision), m.data.Precision))
	if err != nil {
		return nil, err
	}
	return newModel(data), nil
}

// ExportOptions adapts files to the tool that will read them.
type ExportOptions struct {
	// Batch is the number of points that an ONNX model takes at once, or 0 for any number. Other formats have none.
	Batch int
}

// File is a file that was written. Summary says what a user of it should know,
// such as an LP file's binaries or a C file's memory.
type File struct {
	Path    string `json:"path"`
	Summary string `json:"summary,omitempty"`
}

// Export is [Model.Save] with options, and lists the files that it wrote.
func (m *Model) Export(ctx context.Context, options ExportOptions, paths ...string) ([]File, error) {
	if options.Batch < 0 {
		return nil, fmt.Errorf("the batch size %d is negative", options.Batch)
	}
	written, err := format.Save(ctx, m.data, paths, options.Batch)
	var files []File
	for _, file := range written {
		files = append(files, File(file))
	}
	return files, err
}
