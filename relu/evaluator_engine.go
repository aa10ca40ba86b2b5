package relu

import (
	"sync"

	"github.com/sobolev/sobolev/internal/kernel"
	"github.com/sobolev/sobolev/internal/kernel/tape"
)

// engine is the part of an Evaluator that depends on its precision.
type engine[T kernel.Float] struct {
	inputs, outputs int
	values          *kernel.Program[T]
	derivatives     func() *kernel.Program[T] // compiled on first use
	machines        sync.Pool
}

func newEngine[T kernel.Float](n *Network) *engine[T] {
	e := &engine[T]{inputs: n.Inputs(), outputs: n.Outputs()}
	plan := kernel.Compile[T]((*kernel.Graph)(n))
	e.values, e.derivatives = plan.Values, sync.OnceValue(plan.Adjoints)
	if e.forwardMode() {
		e.derivatives = sync.OnceValue(plan.Tangents)
	}
	e.machines.New = func() any { return new(kernel.Machine[T]) }
	return e
}

// forwardMode reports whether a sweep for each input is less work than one for each output.
func (e *engine[T]) forwardMode() bool { return e.inputs < e.outputs }

// run evaluates the points from ≤ i < to of a batch.
func (e *engine[T]) run(b batch, from, to int) {
	m, _ := e.machines.Get().(*kernel.Machine[T])
	defer e.machines.Put(m)
	mode, derivatives := tape.Rectify, (*kernel.Program[T])(nil)
	if b.gradient {
		mode, derivatives = tape.Record, e.derivatives()
	}
	for from < to {
		points := m.Begin(to-from, e.values, derivatives)
		m.Load(b.x[from*e.inputs:], e.inputs)
		m.Run(e.values, mode)
		for output := range e.outputs {
			m.Read(e.values, output, b.y[from*e.outputs+output:], e.outputs)
		}
		if b.gradient {
			e.differentiate(m, derivatives, b.dy[from*e.outputs*e.inputs:])
		}
		from += points
	}
}

// differentiate sweeps through the ReLU states that the machine has just recorded.
func (e *engine[T]) differentiate(m *kernel.Machine[T], p *kernel.Program[T], dy []float64) {
	stride := e.outputs * e.inputs
	seeds, results := min(e.inputs, e.outputs), max(e.inputs, e.outputs)
	for seed := range seeds {
		m.Seed(seed, seeds)
		m.Run(p, tape.Replay)
		for result := range results {
			// The reversed network numbers both inputs and outputs backwards.
			at := stride - 1 - (seed*e.inputs + result)
			if e.forwardMode() {
				at = result*e.inputs + seed
			}
			m.Read(p, result, dy[at:], stride)
		}
	}
}
