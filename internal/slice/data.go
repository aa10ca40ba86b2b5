package slice

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sobolev/sobolev"
	"github.com/sobolev/sobolev/internal/table"
)

// Data holds the rows of a table that lie in the box.
type Data struct {
	Points    [][]float64 // for each axis of the slice, the coordinate of each row
	Values    []float64
	Residuals []float64 // network − value, at the row's own point, which may be off the slice
}

// columnFor finds the column for names[at]: by name if the table has all names, and otherwise by position.
func columnFor(headings, names []string, at int) int {
	if slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(headings, name) }) {
		return at
	}
	return slices.Index(headings, names[at])
}

func (s *slicer) data(ctx context.Context, t *sobolev.Table) (*Data, error) {
	if err := (*table.Samples)(t).Check(); err != nil {
		return nil, err
	}
	d, outputs := len(s.Box), s.outputs
	if len(t.Inputs) != d || len(t.Outputs) != len(outputs) {
		return nil, fmt.Errorf("the table has %d inputs and %d outputs, but the network has %d and %d: choose columns with --inputs and --outputs",
			len(t.Inputs), len(t.Outputs), d, len(outputs))
	}
	columns := make([][]float64, d)
	for i := range columns {
		columns[i] = t.X[columnFor(t.Inputs, s.Inputs, i)]
	}
	data, point := &Data{Points: make([][]float64, len(s.axes))}, make([]float64, d)
	var x []float64
	for row, value := range t.Y[columnFor(t.Outputs, outputs, s.output)] {
		inside := true
		for i, side := range s.Box {
			point[i] = columns[i][row]
			inside = inside && side.Lo <= point[i] && point[i] <= side.Hi
		}
		if !inside {
			continue
		}
		x, data.Values = append(x, point...), append(data.Values, value)
		for axis, at := range s.axes {
			data.Points[axis] = append(data.Points[axis], point[at])
		}
	}
	if len(x) == 0 {
		return nil, errors.New("no row of the table lies in the box: check that its columns are the network's inputs")
	}
	y := make([]float64, len(data.Values)*len(outputs))
	if err := s.model.EvalBatch(ctx, x, y, nil); err != nil {
		return nil, err
	}
	for row, value := range data.Values {
		data.Residuals = append(data.Residuals, y[row*len(outputs)+s.output]-value)
	}
	return data, nil
}
