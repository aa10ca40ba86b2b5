package relu

import (
	"context"
	"fmt"

	"github.com/sobolev/sobolev/internal/kernel"
	"github.com/sobolev/sobolev/internal/parallel"
)

// Evaluator computes the values and gradients of one network. It is safe for
// use from many goroutines.
//
// Each neuron is a plain sum of its stored weights times its sources, with fused
// multiply-adds, and ReLU′(0) is 0. A point's results are the same bits on every
// processor, in every batch and with any number of threads.
type Evaluator struct {
	inputs, outputs, work int
	engine                interface{ run(b batch, from, to int) }
}

// NewEvaluator compiles a valid network, which must not be changed afterwards.
func NewEvaluator(n *Network) *Evaluator { return newEvaluator[float64](n) }

// NewEvaluator32 is NewEvaluator for float32 arithmetic. It rounds weights and points to the nearest float32.
func NewEvaluator32(n *Network) *Evaluator { return newEvaluator[float32](n) }

func newEvaluator[T kernel.Float](n *Network) *Evaluator {
	return &Evaluator{inputs: n.Inputs(), outputs: n.Outputs(), work: len(n.Weight) + n.Neurons(), engine: newEngine[T](n)}
}

// Eval writes to y the outputs at the points x. Both are row-major, with one row
// for each point. It works on the calling goroutine, and once warm it does not allocate.
func (e *Evaluator) Eval(x, y []float64) error { return e.checked(batch{x: x, y: y}, (*Evaluator).run) }

// Gradient is Eval that also writes the derivatives to dy: point by point, then
// output by output, then input by input.
func (e *Evaluator) Gradient(x, y, dy []float64) error {
	return e.checked(batch{x, y, dy, true}, (*Evaluator).run)
}

// EvalParallel is Eval on all cores.
func (e *Evaluator) EvalParallel(x, y []float64) error {
	return e.checked(batch{x: x, y: y}, (*Evaluator).runParallel)
}

// GradientParallel is Gradient on all cores.
func (e *Evaluator) GradientParallel(x, y, dy []float64) error {
	return e.checked(batch{x, y, dy, true}, (*Evaluator).runParallel)
}

type batch struct {
	x, y, dy []float64
	gradient bool
}

func (e *Evaluator) checked(b batch, run func(*Evaluator, batch, int, int)) error {
	points := len(b.x) / e.inputs
	switch {
	case len(b.x) != points*e.inputs:
		return fmt.Errorf("x has length %d, which is not a multiple of the network's %d inputs", len(b.x), e.inputs)
	case len(b.y) != points*e.outputs:
		return fmt.Errorf("y has length %d, but %d points with %d outputs need %d", len(b.y), points, e.outputs, points*e.outputs)
	case b.gradient && len(b.dy) != len(b.y)*e.inputs:
		return fmt.Errorf("dy has length %d, but %d points with %d outputs and %d inputs need %d", len(b.dy), points, e.outputs, e.inputs, len(b.y)*e.inputs)
	}
	run(e, b, 0, points)
	return nil
}

func (e *Evaluator) run(b batch, from, to int) { e.engine.run(b, from, to) }

// shareWork is the weights times points that a goroutine takes at once: about
// a tenth of a millisecond, so that all finish together.
const shareWork = 1 << 21

func (e *Evaluator) runParallel(b batch, from, to int) {
	share := (shareWork/e.work/kernel.MaxPoints + 1) * kernel.MaxPoints
	_ = parallel.Blocks(context.Background(), to-from, share, func(start, end int) error { // no job fails
		e.run(b, from+start, from+end)
		return nil
	})
}
