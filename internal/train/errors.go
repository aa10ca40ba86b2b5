package train

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sobolev/sobolev/relu"
)

// Errors are those of one output on a set of samples, in the target's units.
type Errors struct {
	Value  Spread
	Slopes []Spread // for each input; NaN where the target gives none
}

// Spread is the root mean square of an error, and its largest size.
type Spread struct{ RMS, Max float64 }

// Known reports whether the target gives this quantity.
func (s Spread) Known() bool { return !math.IsNaN(s.RMS) }

// HasGradient reports whether the target gives every derivative of the output.
func (e Errors) HasGradient() bool {
	return !slices.ContainsFunc(e.Slopes, func(s Spread) bool { return !s.Known() })
}

func (t *Target) errorsOn(s Samples, e *relu.Evaluator) ([]Errors, error) {
	got := Samples{Y: make([]float64, len(s.Y)), DY: make([]float64, len(s.DY))}
	if err := e.GradientParallel(s.X, got.Y, got.DY); err != nil {
		return nil, err
	}
	differences := make([]float64, t.count(s))
	spread := func(got, want []float64, column int) Spread {
		stride := len(want) / len(differences)
		if math.IsNaN(want[column]) {
			return Spread{math.NaN(), math.NaN()}
		}
		for i := range differences {
			differences[i] = got[i*stride+column] - want[i*stride+column]
		}
		return Spread{floats.Norm(differences, 2) / math.Sqrt(float64(len(differences))), floats.Norm(differences, math.Inf(1))}
	}
	errors := make([]Errors, t.outputs)
	for output := range errors {
		errors[output].Value = spread(got.Y, s.Y, output)
		for input := range t.box {
			errors[output].Slopes = append(errors[output].Slopes, spread(got.DY, s.DY, output*len(t.box)+input))
		}
	}
	return errors, nil
}
