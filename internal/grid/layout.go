// Package grid builds the papers' grid networks for a formula, proves their
// errors, and evaluates them by looking up the cell of a point.
//
// A bound has three parts. Package jet bounds the formula's derivatives on the
// box, which gives the error of the method in exact arithmetic. The misfit of
// the stored coefficients is found node by node. Rounding follows from the rows
// that package emit writes, and from the contract on relu.Chain.
package grid

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/sobolev/sobolev/internal/grid/emit"
	"github.com/sobolev/sobolev/internal/grid/multi"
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

func (l layout) network(ctx context.Context, box []relu.Range, coefficients [][]float64) (*relu.Network, []relu.Range, error) {
	if l.Method == Taylor {
		return l.patches().Network(ctx, box, coefficients)
	}
	return emit.Interpolant(ctx, l.spacing().Axes(box, l.Cells), coefficients)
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
