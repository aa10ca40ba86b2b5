package sobolev

import (
	"github.com/sobolev/sobolev/internal/grid"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/relu"
)

// evaluator computes a network on the calling goroutine, as relu.Evaluator does.
type evaluator interface {
	Eval(x, y []float64) error
	Gradient(x, y, dy []float64) error
}

// newEvaluator looks up cells in a grid network. Any other is run neuron by
// neuron, and so is one that its certificate does not describe, which Certify rejects.
func newEvaluator(data *model.Model) evaluator {
	if data.Precision == model.Float32 {
		return relu.NewEvaluator32(data.Network)
	}
	if lookup, err := grid.NewEvaluator(data); err == nil {
		return lookup
	}
	return relu.NewEvaluator(data.Network)
}

// pointWork is about how many weights are read to evaluate one point.
func (m *Model) pointWork() int {
	if lookup, ok := m.evaluator().(*grid.Evaluator); ok {
		return lookup.Work()
	}
	return len(m.data.Network.Weight) + m.data.Network.Neurons()
}
