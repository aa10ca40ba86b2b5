package grid

import (
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/sobolev/sobolev/internal/grid/emit"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/relu"
)

// maxInputs is more than a grid within the size limit can have.
const maxInputs = 32

// Evaluator computes a grid network from the patches around each point, at a
// cost that does not depend on the grid. On a kink it gives the gradient of one
// piece that touches the point. It is safe for use from many goroutines.
type Evaluator struct {
	layout
	axes         []emit.Axis
	strides      []int // between nodes
	coefficients [][]float64
	work         int
	whole        func() *relu.Evaluator // for points outside the box

	patch   *relu.Evaluator // of the Taylor method
	batches sync.Pool
}

// NewEvaluator fails unless a valid model is the grid network that its certificate describes.
func NewEvaluator(m *model.Model) (*Evaluator, error) {
	s, err := read(context.Background(), m)
	if err != nil {
		return nil, err
	}
	inputs := len(s.Cells)
	e := &Evaluator{
		layout: s.layout, axes: s.spacing().Axes(s.box, s.Cells), strides: make([]int, inputs), coefficients: s.coefficients,
		work:  32 * (inputs + 1) * len(s.coefficients),
		whole: sync.OnceValue(func() *relu.Evaluator { return relu.NewEvaluator(m.Network) }),
	}
	for i, stride := inputs-1, 1; i >= 0; i-- {
		e.strides[i], stride = stride, stride*(s.Cells[i]+1)
	}
	if s.Method == Taylor {
		patch := s.patches().Patch()
		e.patch, e.work = relu.NewEvaluator(patch), len(patch.Weight)<<inputs
		e.batches.New = func() any { return newBatch(patch) }
	}
	return e, nil
}

// Work is about how many weights a plain network of the same cost would have.
func (e *Evaluator) Work() int { return e.work }

// Eval is as for relu.Evaluator.
func (e *Evaluator) Eval(x, y []float64) error { return e.run(x, y, nil, 0) }

// Gradient is as for relu.Evaluator.
func (e *Evaluator) Gradient(x, y, dy []float64) error { return e.run(x, y, dy, len(e.axes)) }

// run gives each output so many derivatives: all or none.
func (e *Evaluator) run(x, y, dy []float64, derivatives int) error {
	inputs, outputs := len(e.axes), len(e.coefficients)
	points, slopes := len(x)/inputs, outputs*derivatives
	if len(x) != points*inputs || len(y) != points*outputs || len(dy) != points*slopes {
		return fmt.Errorf("x, y and dy have the lengths %d, %d and %d, which do not fit %d inputs and %d outputs", len(x), len(y), len(dy), inputs, outputs)
	}
	var pending *batch
	if e.Method == Taylor {
		pending, _ = e.batches.Get().(*batch)
		defer e.batches.Put(pending)
	}
	var at place
	for point := range points {
		x, y, dy := x[point*inputs:][:inputs], y[point*outputs:][:outputs], dy[point*slopes:][:slopes]
		var err error
		switch inside := e.locate(&at, x); {
		case !inside && derivatives > 0:
			err = e.whole().Gradient(x, y, dy)
		case !inside:
			err = e.whole().Eval(x, y)
		case e.Method == Taylor:
			err = e.addPatches(pending, &at, y, dy)
		default:
			e.interpolate(&at, y, dy)
		}
		if err != nil {
			return err
		}
	}
	if pending != nil {
		return e.flush(pending)
	}
	return nil
}

// place is the first node of a cell, and how far past it each coordinate is.
type place struct {
	node int
	past [maxInputs]float64
}

func (e *Evaluator) locate(at *place, x []float64) (inside bool) {
	spacing := e.spacing()
	at.node = 0
	for i := range e.axes {
		axis := &e.axes[i]
		if !(axis.Side.Lo <= x[i] && x[i] <= axis.Side.Hi) {
			return false
		}
		t := math.FMA(axis.Scale, x[i], axis.Shift)
		cell := min(max(int((t-spacing.First)/spacing.Step), 0), e.Cells[i]-1)
		at.node, at.past[i] = at.node+cell*e.strides[i], t-axis.Knots[cell]
	}
	return true
}

// interpolate walks the edges of the point's simplex, from the axis on which it is farthest along.
func (e *Evaluator) interpolate(at *place, y, dy []float64) {
	var room [maxInputs]uint8
	order := room[:len(e.axes)]
	for i := range order {
		k := i
		for ; k > 0 && at.past[order[k-1]] < at.past[i]; k-- {
			order[k] = order[k-1]
		}
		order[k] = uint8(i)
	}
	for o, values := range e.coefficients {
		node, value := at.node, values[at.node]
		for _, i := range order {
			rise := values[node+e.strides[i]] - values[node]
			node, value = node+e.strides[i], math.FMA(min(max(at.past[i], 0), 1), rise, value)
			if len(dy) > 0 {
				dy[o*len(order)+int(i)] = rise * e.axes[i].Scale
			}
		}
		y[o] = value
	}
}
