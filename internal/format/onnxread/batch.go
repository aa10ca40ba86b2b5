package onnxread

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/sobolev/sobolev/internal/format/trace"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/relu"
)

// errNoBatch says that the rows of the inputs are not separate points of one function.
var errNoBatch = errors.New("the first axis is not a batch")

// traced is the network that one point passes through.
type traced struct {
	net     *relu.Network
	rounded bool
	notes   []string
}

// network finds the graph's function of one point.
//
// An exporter may bake in the batch size of its example, down to the constants of
// Reshape nodes. So the graph runs with its real shapes, on one row of symbols
// among unknown ones. Most graphs run with any number of rows, and a few are cheaper.
func (g *graph) network(ctx context.Context) (traced, error) {
	rows := g.batchSize()
	if rows == 1 {
		return g.trace(ctx, row{count: 1})
	}
	if rows > checkedRows {
		// Two sizes, so that a result that depends on the size shows.
		if t, err := g.traceAlike(ctx, slices.Concat(rowsOf(2), rowsOf(3))); err == nil {
			return t, nil
		}
	}
	t, err := g.traceAlike(ctx, rowsOf(rows))
	switch {
	case errors.Is(err, errNoBatch):
		t, err = g.trace(ctx, row{count: 1})
		t.notes = []string{fmt.Sprintf("the graph does not treat the %d rows of its input as separate points, so all their elements are inputs", rows)}
	case rows > checkedRows:
		t.notes = []string{fmt.Sprintf("the graph runs only on %d rows at once; they are taken for separate points, as %d of them pass through the same network", rows, checkedRows)}
	}
	return t, err
}

// checkedRows limits the rows that are traced, since each takes a run of the whole batch.
const checkedRows = 8

// rowsOf lists the rows of a batch, or checkedRows of them from the first to the last.
func rowsOf(count int) []row {
	rows := make([]row, min(count, checkedRows))
	for i := range rows {
		rows[i] = row{i * (count - 1) / (len(rows) - 1), count}
	}
	return rows
}

// batchSize returns the size that the first axis of all inputs shares, or else 1.
func (g *graph) batchSize() int {
	size := 0
	for _, in := range g.inputs {
		if len(in.shape) < 2 || size > 0 && in.shape[0] > 0 && in.shape[0] != size {
			return 1
		}
		size = max(size, in.shape[0])
	}
	return max(size, 1)
}

// traceAlike returns the network that all the rows pass through, or errNoBatch if they differ.
func (g *graph) traceAlike(ctx context.Context, rows []row) (traced, error) {
	first, err := g.trace(ctx, rows[0])
	if err != nil {
		return traced{}, err
	}
	for _, w := range rows[1:] {
		other, err := g.trace(ctx, w)
		if err != nil {
			return traced{}, err
		}
		if !reflect.DeepEqual(first.net, other.net) {
			return traced{}, errNoBatch
		}
	}
	return first, nil
}

// row is one of the equal parts of every input and output. With a count of 1 it is all of them.
type row struct{ index, count int }

func (w row) shapeOf(in input) []int {
	shape := slices.Clone(in.shape)
	for axis := range shape {
		shape[axis] = max(shape[axis], 1)
	}
	if w.count > 1 {
		shape[0] = w.count
	}
	return shape
}

func (g *graph) trace(ctx context.Context, w row) (t traced, err error) {
	inputs := 0
	for _, in := range g.inputs {
		inputs += product(w.shapeOf(in)) / w.count
	}
	if inputs > model.MaxInputs {
		return t, fmt.Errorf("%d inputs are past the limit of %d", inputs, model.MaxInputs)
	}
	r := &run{Tracer: trace.New(inputs), graph: g, ctx: ctx, values: map[string]*tensor{}}
	r.Allow(g.bytes)
	if err := r.feed(w); err != nil {
		return t, err
	}
	if err := r.execute(); err != nil {
		return t, err
	}
	outputs, err := r.collect(w)
	if err != nil {
		return t, err
	}
	t.net, t.rounded, err = r.Finish(outputs)
	return t, err
}

func (r *run) feed(w row) (err error) {
	symbols := r.Inputs()
	for _, in := range r.inputs {
		shape := w.shapeOf(in)
		width := product(shape) / w.count
		r.values[in.name], err = r.fill(shape, func(i int) trace.Form {
			if i/width != w.index {
				return trace.Unknown()
			}
			return symbols[i%width]
		})
		if err != nil {
			return fmt.Errorf("the input %q: %w", in.name, err)
		}
		symbols = symbols[width:]
	}
	return nil
}

func (r *run) collect(w row) (outputs []trace.Form, err error) {
	for _, name := range r.outputs {
		t, err := r.value(name)
		if err != nil {
			return nil, err
		}
		if t.size()%w.count != 0 {
			return nil, errNoBatch
		}
		width := t.size() / w.count
		if err := r.Reserve(width); err != nil {
			return nil, err
		}
		for i := range width {
			f := t.at(w.index*width + i)
			if !f.Known() {
				return nil, errNoBatch
			}
			outputs = append(outputs, f)
		}
	}
	return outputs, nil
}
