package construct

import (
	"context"
	"errors"
	"fmt"

	"github.com/sobolev/sobolev/internal/grid/emit"
	"github.com/sobolev/sobolev/internal/grid/multi"
	"github.com/sobolev/sobolev/relu"
)

// Interpolant returns the piecewise-linear function that takes the given values on
// a grid, with the last axis running fastest. Each axis lists its nodes in rising
// order, evenly spaced or not. With several axes the cells are cut into Kuhn's simplices.
func Interpolant(axes [][]float64, values []float64) (*relu.Network, error) {
	if len(axes) == 0 {
		return nil, errors.New("a grid needs at least one axis")
	}
	scaled, cells := make([]emit.Axis, len(axes)), make([]int, len(axes))
	for i, nodes := range axes {
		var rising bool
		if scaled[i], rising = axisThrough(nodes); !rising {
			return nil, fmt.Errorf("axis %d needs two or more finite nodes in rising order, far enough apart to be told from each other", i)
		}
		cells[i] = len(nodes) - 1
	}
	if nodes := multi.CountNodes(cells); nodes != float64(len(values)) {
		return nil, fmt.Errorf("there are %d values for %.0f nodes", len(values), nodes)
	}
	if err := checkSize(emit.InterpolantSize(cells, 1)); err != nil {
		return nil, err
	}
	net, _, err := emit.Interpolant(context.Background(), scaled, [][]float64{values})
	if err != nil {
		return nil, err
	}
	if err := net.Validate(); err != nil {
		return nil, fmt.Errorf("the values and their slopes must be finite: %w", err)
	}
	return net, nil
}

func axisThrough(nodes []float64) (axis emit.Axis, rising bool) {
	if len(nodes) < 2 {
		return axis, false
	}
	axis, stalled := emit.AxisThrough(nodes)
	return axis, stalled == 0
}
