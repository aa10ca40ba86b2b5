// Package fit turns samples of a function into a smooth model, written as a problem file for the compiler.
//
// Each output is the mean of a Gaussian process whose kernel is a product over the inputs. The mean is
// expanded in Chebyshev polynomials and compressed to a tensor train, which takes few products to evaluate.
// Nothing here is proved: every error that this package reports is an estimate.
package fit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sobolev/sobolev/internal/table"
)

// The limits on a table.
const (
	MaxInputs  = 32
	MaxOutputs = 64
	MaxRows    = 5_000_000
)

// The error that a model is taken to have lies between these shares of the output's deviation. Below
// the first, a network grows for a gain that few need; above the second, the estimate is mostly noise.
const finestShare, coarsestShare = 1e-3, 1e-2

// The error may be taken as up to doubt times smaller, where the model then costs at most cheapCost.
const doubt, cheapCost = 4, modestCost / 3

// Model is a smooth model of a table.
type Model struct {
	Text    string // of a problem file
	Outputs []Output
}

// Output says how well one output is modelled, in its own units.
type Output struct {
	// HeldOut estimates the root mean square distance from rows that the fit has not seen.
	HeldOut float64
	// Conflicts counts the rows that disagree with another at the same point, by at most Spread.
	Conflicts int
	Spread    float64
	// Tolerance is an error that a network may add without spoiling the fit, and Range is about the model's.
	Tolerance, Range float64
}

// Options are all optional.
type Options struct {
	// Detail holds, for each output, a size below the default down to which the model keeps detail, if the data have it.
	Detail []float64
	// Coarse keeps a cheap model from being made finer than usual, as float32 could not follow it.
	Coarse   bool
	Progress func(stage string)
}

// Table fits a model to every row.
func Table(ctx context.Context, t *table.Samples, options Options) (*Model, error) {
	if err := Check(t); err != nil {
		return nil, err
	}
	box := Span(t.X)
	box.spreadOut(t.X)
	points := box.unitPoints(t.X)
	model := &Model{Outputs: make([]Output, len(t.Y))}
	polynomials := make([]*polynomial, len(t.Y))
	for o, name := range t.Outputs {
		if options.Progress != nil {
			options.Progress("fitting " + name)
		}
		var slopes [][]float64
		if t.Slopes != nil {
			slopes = t.Slopes[o]
		}
		job := outputJob{detail: math.Inf(1), coarse: options.Coarse, budget: newBudget(modestCost, len(t.Y))}
		if options.Detail != nil {
			job.detail, job.budget.cost = options.Detail[o], highestCost
		}
		job.sample, job.scale = newSample(box, points, t.Y[o], slopes)
		var err error
		if polynomials[o], model.Outputs[o], err = job.run(ctx); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	model.Text = problemText(box, t.Inputs, t.Outputs, polynomials)
	return model, nil
}

// Check reports what keeps a table from being fitted, as far as a glance can tell.
func Check(t *table.Samples) error {
	switch {
	case len(t.X) > MaxInputs:
		return fmt.Errorf("%d inputs are past the limit of %d for a fit; choose some with --inputs, or if the table is a matrix add --matrix", len(t.X), MaxInputs)
	case len(t.Y) > MaxOutputs:
		return fmt.Errorf("%d outputs are past the limit of %d for a fit; choose some with --outputs", len(t.Y), MaxOutputs)
	case len(t.X) > 0 && len(t.X[0]) > MaxRows:
		return fmt.Errorf("%d rows are past the limit of %d for a fit; keep a part of them", len(t.X[0]), MaxRows)
	}
	return t.Check()
}

type outputJob struct {
	sample *sample
	scale  scale
	detail float64
	coarse bool
	budget budget
}

func (j outputJob) run(ctx context.Context) (*polynomial, Output, error) {
	s, repeated := j.sample.distinct()
	unit := j.scale.deviation
	if needed := s.inputs() + 2; len(s.y) < needed {
		return nil, Output{}, fmt.Errorf("%d distinct rows are too few; this many inputs need at least %d", len(s.points), (needed-1)/len(s.kinds)+1)
	}
	if unit == 0 {
		size := cmp.Or(math.Abs(j.scale.mean), 1)
		return &polynomial{scale: j.scale}, Output{Tolerance: finestShare * size, Range: size}, nil
	}
	p, heldOut, err := s.learn(ctx)
	if err != nil {
		return nil, Output{}, err
	}
	m, t, err := s.smooth(ctx, p)
	if err != nil {
		return nil, Output{}, err
	}
	assumed := j.assumedError(t, heldOut, s.residual(m))
	model := t.cut(j.scale, min(assumed, max(heldOut, j.detail/unit, 1e-12))/10, j.budget)
	var lost, values []float64
	for _, x := range s.thinned(maxPredictions).points {
		values = append(values, model.at(x))
		lost = append(lost, values[len(values)-1]-j.scale.mean-unit*m.at(x))
	}
	for _, x := range randomPoints(seeded(), maxPredictions, s.inputs()) {
		values = append(values, model.at(x))
	}
	return model, Output{
		HeldOut:   math.Hypot(unit*heldOut, floats.Norm(lost, 2)/math.Sqrt(float64(len(lost)))),
		Conflicts: repeated.conflicts, Spread: unit * repeated.spread,
		Tolerance: unit * assumed / 2, Range: max(unit, floats.Max(values)-floats.Min(values)),
	}, nil
}

// assumedError is the size, as a share of the deviation, from which the tolerances follow. Holding out
// rows overstates the error of a table without noise, so a model that stays cheap gets the benefit of the doubt.
func (j outputJob) assumedError(t *train, heldOut, residual float64) float64 {
	assumed := max(finestShare, min(heldOut, coarsestShare))
	finer := max(assumed/doubt, residual)
	if !j.coarse && finer < assumed && t.cut(j.scale, finer/10, j.budget).cost <= cheapCost {
		return finer
	}
	return assumed
}

// residual is the root mean square distance of a mean from the values.
func (s *sample) residual(m mean) float64 {
	s, squares := s.thinned(maxPredictions), 0.0
	for row, x := range s.points {
		squares += math.Pow(m.at(x)-s.observed(row)[0], 2)
	}
	return math.Sqrt(squares / float64(len(s.points)))
}

// smooth returns a prior's mean, given sorted rows, and the mean's expansion.
func (s *sample) smooth(ctx context.Context, p prior) (mean, *train, error) {
	m, err := s.condition(ctx, p)
	if err != nil {
		return nil, nil, err
	}
	t, err := m.expand(chainOrder(p.lengths))
	return m, t, err
}

// chainOrder puts the inputs of shortest length in the middle of a train, which keeps its ranks low.
func chainOrder(lengths []float64) []int {
	axes, order := count(len(lengths)), []int{}
	slices.SortStableFunc(axes, func(a, b int) int { return cmp.Compare(lengths[a], lengths[b]) })
	for i, axis := range axes {
		order = slices.Insert(order, i%2*len(order), axis)
	}
	return order
}
