package grid

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/sobolev/sobolev/internal/grid/emit"
	"github.com/sobolev/sobolev/internal/grid/multi"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/relu"
)

// stored is a network that is known to be exactly what its layout emits.
type stored struct {
	layout
	box          []relu.Range
	coefficients [][]float64 // for each output, node by node
	ranges       []relu.Range
}

var errMismatch = errors.New("the network is not the grid network that its certificate describes")

// read takes the coefficients from the last layer of a valid model, emits the
// network for them, and insists on the same weights throughout.
func read(ctx context.Context, m *model.Model) (*stored, error) {
	if c := m.Certificate; c == nil || c.Kind != Kind || c.Version != version {
		return nil, fmt.Errorf("the certificate is not version %d of the kind %q; upgrade sobolev", version, Kind)
	}
	s, net := &stored{}, m.Network
	if err := json.Unmarshal(m.Certificate.Data, &s.layout); err != nil {
		return nil, fmt.Errorf("the certificate cannot be read: %w", err)
	}
	if m.Box == nil || m.Precision != model.Float64 || !s.fits(net.Inputs(), net.Outputs()) {
		return nil, errMismatch
	}
	for _, side := range m.Box {
		s.box = append(s.box, relu.Range{Lo: side[0], Hi: side[1]})
	}
	for output := net.Neurons() - net.Outputs(); output < net.Neurons(); output++ {
		_, coefficients, bias := net.Row(output)
		if s.isSpline() {
			coefficients = splineValues(coefficients, bias)
		}
		if len(coefficients) != int(multi.CountNodes(s.Cells))*s.terms() {
			return nil, errMismatch
		}
		s.coefficients = append(s.coefficients, coefficients)
	}
	want, ranges, err := s.network(ctx, s.box, s.coefficients)
	if err != nil {
		return nil, err
	}
	if !slices.Equal(want.LayerSize, net.LayerSize) || !slices.Equal(want.RowStart, net.RowStart) || !slices.Equal(want.Column, net.Column) ||
		!slices.Equal(want.Weight, net.Weight) || !slices.Equal(want.Bias, net.Bias) {
		return nil, errMismatch
	}
	s.ranges = ranges
	return s, nil
}

// splineValues sums a spline's changes of slope into its values at the nodes.
// It returns nil unless every sum is exact.
func splineValues(changes []float64, bias float64) []float64 {
	if len(changes) == 0 {
		return nil
	}
	var slope interval.Interval
	value := interval.Point(changes[0]).Scale(emit.LinearSpacing.First).Shift(bias)
	values := append(make([]float64, 0, len(changes)+1), value.Lo)
	for _, change := range changes {
		slope = slope.Shift(change)
		if value = value.Add(slope); !value.IsPoint() {
			return nil
		}
		values = append(values, value.Lo)
	}
	return values
}
