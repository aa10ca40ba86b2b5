package sobolev

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/sobolev/sobolev/internal/kernel"
	"github.com/sobolev/sobolev/internal/parallel"
)

// Eval writes to y the outputs at x, which is one point or several, one after
// the other. It works on the calling goroutine, and once warm it does not allocate.
// A point that the model refuses gives a *PointError.
func (m *Model) Eval(x, y []float64) error {
	return m.withAdmitted(x, func(x []float64) error { return m.evaluator().Eval(x, y) })
}

// Gradient is Eval that also writes the derivatives to dy: point by point, then
// output by output, then input by input.
func (m *Model) Gradient(x, y, dy []float64) error {
	return m.withAdmitted(x, func(x []float64) error { return m.evaluator().Gradient(x, y, dy) })
}

var pointCopies = sync.Pool{New: func() any { return new([]float64) }}

// withAdmitted runs evaluate on the admitted points, and leaves the caller's x as it is.
func (m *Model) withAdmitted(x []float64, evaluate func(x []float64) error) error {
	if m.box.FirstOutside(x) == len(x) {
		return evaluate(x)
	}
	own, _ := pointCopies.Get().(*[]float64)
	defer pointCopies.Put(own)
	*own = append((*own)[:0], x...)
	if _, err := m.admit(*own); err != nil {
		return err
	}
	return evaluate(*own)
}

// EvalBatch is Gradient on all cores, or Eval if dy is nil.
func (m *Model) EvalBatch(ctx context.Context, x, y, dy []float64) error {
	inputs, outputs := len(m.data.Inputs), len(m.data.Outputs)
	points, step := len(x)/inputs, m.blockPoints()
	if len(x) != points*inputs || len(y) != points*outputs || dy != nil && len(dy) != len(y)*inputs {
		return fmt.Errorf("x, y and dy have the lengths %d, %d and %d, but each point takes %d, %d and %d",
			len(x), len(y), len(dy), inputs, outputs, outputs*inputs)
	}
	if points <= step && ctx.Err() == nil { // spares a small batch the allocation below
		return m.evalPart(x, y, dy, 0, points)
	}
	return parallel.Blocks(ctx, points, step, func(from, to int) error { return m.evalPart(x, y, dy, from, to) })
}

// evalPart evaluates the points from ≤ i < to of a batch.
func (m *Model) evalPart(x, y, dy []float64, from, to int) (err error) {
	inputs, outputs := len(m.data.Inputs), len(m.data.Outputs)
	x, y = x[from*inputs:to*inputs], y[from*outputs:to*outputs]
	if dy == nil {
		err = m.Eval(x, y)
	} else {
		err = m.Gradient(x, y, dy[from*outputs*inputs:to*outputs*inputs])
	}
	if fault, ok := errors.AsType[*PointError](err); ok {
		fault.Point += from
	}
	return err
}

// blockPoints is how many points a goroutine takes at once: about a millisecond
// of work, and a multiple of the number that the evaluator runs side by side.
func (m *Model) blockPoints() int {
	const work, multiple, most = 1 << 24, kernel.MaxPoints, 1 << 14
	return min(most, (work/m.pointWork()/multiple+1)*multiple)
}
