// Package modeltest makes a model for the tests of the file formats.
package modeltest

import (
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/relu"
)

// Hinge returns a model of 2·relu(x − y) + y + 1 with every part filled in.
// The output reads y through a skip connection.
func Hinge() *model.Model {
	return &model.Model{
		Description: model.Description{
			Status: model.Proved, Method: "auto", Precision: model.Float64,
			Inputs: []string{"x", "y"}, Outputs: []string{"f"},
			Box: [][2]float64{{0, 1}, {-1, 1}},
			Target: &model.Target{Kind: model.FormulaTarget, Formula: &model.Formula{
				Variables: []string{"x=0:1", "y=-1:1"}, Formulas: []string{"2*relu(x-y) + y + 1"},
			}},
			Options:    model.Options{Norm: "W1,inf", Eps: []float64{1e-9}},
			Bounds:     []model.Bound{{Norm: 1.2341e-14, Value: 1.2341e-14, Gradient: []float64{1e-15, 2e-15}}},
			KinkMargin: 1e-15,
		},
		Network: &relu.Network{
			LayerSize: []int{2, 1, 1},
			RowStart:  []int{0, 2, 4},
			Column:    []int32{0, 1, 1, 2},
			Weight:    []float64{1, -1, 1, 2},
			Bias:      []float64{0, 1},
		},
		Ranges:      []relu.Range{{Lo: 0, Hi: 1}, {Lo: -1, Hi: 1}, {Lo: -1, Hi: 2}, {Lo: 0, Hi: 6}},
		Certificate: &model.Certificate{Kind: "circuit", Version: 1, Data: []byte(`{"gadgets":[]}`)},
	}
}
