// Package grid builds the papers' grid networks for a formula, proves their
// errors, and evaluates them by looking up the cell of a point.
//
// A bound has three parts. Package jet bounds the formula's derivatives on the
// box, which gives the error of the method in exact arithmetic. The misfit of
// the stored coefficients is found node by node. Rounding follows from the rows
// that package emit writes, and from the contract on relu.Chain.
package grid

import (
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

// Kind is the kind of a grid network's certificate.
const Kind = "grid"

const version = 1

// Method is a construction.
type Method string

// The methods.
const (
	Linear Method = "linear"
	Taylor Method = "taylor"
)

// The limits of the Taylor method.
const (
	MaxOrder = 16
	maxTerms = 1000 // of one Taylor polynomial
)

// layout fixes every hidden neuron of a network on a given box. It is the certificate.
type layout struct {
	Method Method `json:"method"`
	Cells  []int  `json:"cells"`
	Bits   []int  `json:"bits,omitempty"` // as in emit.Patches
}

// order is the degree of the derivatives that the error depends on.
func (l layout) order() int { return max(len(l.Bits), 2) }

// terms counts the coefficients at a node.
func (l layout) terms() int { return int(multi.CountBelow(len(l.Cells), len(l.Bits))) }

func (l layout) patches() emit.Patches { return emit.Patches{Cells: l.Cells, Bits: l.Bits} }

func (l layout) spacing() emit.Spacing {
	switch {
	case l.Method == Taylor:
		return emit.TaylorSpacing
	case l.isSpline():
		return emit.LinearSpacing
	}
	return emit.HatSpacing
}

// isSpline reports whether the last layer holds changes of slope, and not the coefficients themselves.
func (l layout) isSpline() bool { return l.Method == Linear && len(l.Cells) == 1 }

// size bounds the weights of the network without making it.
func (l layout) size(outputs int) float64 {
	if l.Method == Taylor {
		return l.patches().Size(outputs)
	}
	return emit.InterpolantSize(l.Cells, outputs)
}

func (l layout) network(box []relu.Range, coefficients [][]float64) (*relu.Network, []relu.Range) {
	if l.Method == Taylor {
		return l.patches().Network(box, coefficients)
	}
	return emit.Interpolant(l.spacing().Axes(box, l.Cells), coefficients)
}

// fits reports whether a layout from a file is one that Build could have chosen.
func (l layout) fits(inputs, outputs int) bool {
	if len(l.Cells) != inputs || slices.Min(l.Cells) < 1 {
		return false
	}
	linear := l.Method == Linear && len(l.Bits) == 0
	taylor := l.Method == Taylor && checkOrder(inputs, len(l.Bits)) == nil && slices.Min(l.Bits) >= 1 && slices.Max(l.Bits) <= emit.MaxBits
	return (linear || taylor) && multi.CountNodes(l.Cells) <= relu.MaxWeights && l.size(outputs) <= relu.MaxWeights
}

func (l layout) certificate() (*model.Certificate, error) {
	data, err := json.Marshal(l)
	return &model.Certificate{Kind: Kind, Version: version, Data: data}, err
}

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
func read(m *model.Model) (*stored, error) {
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
	want, ranges := s.network(s.box, s.coefficients)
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
