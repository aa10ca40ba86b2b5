// Package sobolev compiles formulas into ReLU networks, without training, and
// proves how far their values and gradients can be from the formulas'.
//
// [Build] makes a [Model] and [Load] reads one. A model reports its bounds,
// evaluates points, batches and streams, and saves itself in other formats.
package sobolev

import (
	"context"
	"slices"
	"sync"

	"github.com/sobolev/sobolev/internal/format"
	"github.com/sobolev/sobolev/internal/kernel"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/point"
	"github.com/sobolev/sobolev/relu"
)

// Model is a network together with its box, its target and the bounds on its
// error. It never changes, and is safe for use from many goroutines.
type Model struct {
	data      *model.Model
	evaluator func() evaluator // made on first use
	relus     func() int       // likewise, as an imported network's ranges must be proved first
	outside   Outside
	allowed   []relu.Range // for each input, under outside
	box       kernel.Box   // the same ranges
}

func newModel(data *model.Model) *Model {
	m := Model{data: data, evaluator: sync.OnceValue(func() evaluator { return newEvaluator(data) })}
	m.relus = sync.OnceValue(func() int { return format.WithRanges(data).Relus() })
	return m.WithOutside(Refuse)
}

// ErrExtension is wrapped by the error for a file name whose extension picks no format.
var ErrExtension = format.ErrExtension

// Load reads a .relu, .onnx, .nnet or .safetensors file. It checks that the file is
// whole and well formed, but does not prove its bounds again. The bounds in an
// exported file come back with the status "claimed".
func Load(path string) (*Model, error) { return Import(context.Background(), path, ImportOptions{}) }

// Save writes the model to each path, in the format that its extension names: .relu,
// .onnx, .nnet, .safetensors, .lp, .mps or .c. If any fails or ctx is done, no file is changed.
func (m *Model) Save(ctx context.Context, paths ...string) error {
	_, err := m.Export(ctx, ExportOptions{}, paths...)
	return err
}

// CheckOutputs reports a path that Save would refuse for its extension or its
// folder, so that the mistake is found before a long build. It changes no file.
func CheckOutputs(ctx context.Context, paths ...string) error {
	return format.CheckOutputs(ctx, paths)
}

// Inputs returns the names of the inputs, in order.
func (m *Model) Inputs() []string { return slices.Clone(m.data.Inputs) }

// Outputs returns the names of the outputs, in order.
func (m *Model) Outputs() []string { return slices.Clone(m.data.Outputs) }

// Network returns the model's own network, which must not be changed.
func (m *Model) Network() *relu.Network { return m.data.Network }

// ParsePoint reads a point such as "x=0.5,y=pi/4", with names in any order, or
// "0.5,pi/4", in the order of the inputs. Each value is a constant formula.
func (m *Model) ParsePoint(text string) ([]float64, error) { return point.Parse(m.data.Inputs, text) }
