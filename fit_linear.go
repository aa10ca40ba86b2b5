package sobolev

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sobolev/sobolev/internal/fit"
	"github.com/sobolev/sobolev/internal/grid/emit"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/table"
	"github.com/sobolev/sobolev/relu"
)

// interpolate returns the piecewise-linear function through the rows of a full grid.
func interpolate(ctx context.Context, t *Table, options Options) (*Model, *FitReport, error) {
	if options.asksMoreThanMethod() {
		return nil, nil, errors.New("--method linear reproduces the table in float64, and takes no tolerance, grid or shape; leave those options out, or use the default method")
	}
	grids, err := fit.Lookup((*table.Samples)(t))
	if err != nil {
		return nil, nil, err
	}
	data := &model.Model{Description: model.Description{
		Status: model.NoClaim, Method: options.Method, Precision: model.Float64, Inputs: slices.Clone(t.Inputs), Outputs: slices.Clone(t.Outputs),
		Notes: []string{"the piecewise-linear interpolant of a table"},
	}}
	if data.Network, err = interpolant(ctx, grids); err != nil {
		return nil, nil, err
	}
	for _, side := range fit.Span(t.X) {
		data.Box = append(data.Box, [2]float64{side.Lo, side.Hi})
	}
	if err := data.Validate(); err != nil {
		return nil, nil, fmt.Errorf("the table's slopes overflow; rescale its columns: %w", err)
	}
	m := newModel(data)
	report, err := m.compareWith(ctx, t, max(1, len(t.X[0])/max(fewestRowsCompared, comparisonWork/m.pointWork())))
	return m, report, err
}

// Every row takes every weight of an interpolant, so of a large table only a part is evaluated.
const comparisonWork, fewestRowsCompared = 2_000_000_000, 100

func (o Options) asksMoreThanMethod() bool {
	return len(o.Eps)+len(o.GradEps)+len(o.Grid) > 0 || o.Relative || o.Order != 0 || o.MaxLayers != 0 || o.Side != "" || o.ExactAt != "" || o.Clamp ||
		o.Precision != "" && o.Precision != string(model.Float64) || o.Minimize != "" && o.Minimize != "weights"
}

// interpolant makes one network for all the grids, which share their axes and so their hidden neurons.
func interpolant(ctx context.Context, grids []*fit.Grid) (*relu.Network, error) {
	var axes []emit.Axis
	var cells []int
	for i, levels := range grids[0].Axes {
		axis, k := emit.AxisThrough(levels)
		if k > 0 {
			return nil, fmt.Errorf("the levels %v and %v of input %d are too close to tell apart; round that column", levels[k-1], levels[k], i+1)
		}
		axes, cells = append(axes, axis), append(cells, len(levels)-1)
	}
	if size := emit.InterpolantSize(cells, len(grids)); size > relu.MaxWeights {
		return nil, fmt.Errorf("the interpolant needs %.0f weights, past the limit of %d; leave out --method linear", size, relu.MaxWeights)
	}
	var values [][]float64
	for _, g := range grids {
		values = append(values, g.Values)
	}
	network, _, err := emit.Interpolant(ctx, axes, values)
	return network, err
}
