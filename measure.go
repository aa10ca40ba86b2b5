package sobolev

import (
	"cmp"
	"context"
	"errors"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/measure"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/internal/pairing"
	"github.com/sobolev/sobolev/relu"
)

// MeasureOptions say which norm to take, and how well.
type MeasureOptions struct {
	// Norm is "Linf", "L2", "H1", or any "Lp" or "Ws,p". For a network s is at most 1. The default is "W1,inf".
	Norm string
	// Seminorm keeps only the highest derivatives or, for a fractional order, only the double integral.
	Seminorm bool
	// Alone measures the network itself, even if it remembers a target.
	Alone bool
	// Tolerance is the relative uncertainty at which sampling stops. The default is 1e-3.
	Tolerance float64
}

// Measurement is an estimated norm. It is not a proved bound.
type Measurement struct {
	Estimate    float64 `json:"estimate"`
	Uncertainty float64 `json:"uncertainty"` // how far the true norm may be from the estimate
	Norm        string  `json:"norm"`
	Seminorm    bool    `json:"seminorm"`
	Of          string  `json:"of"` // "error", "network" or "target"
	Method      string  `json:"method"`
}

// Measure estimates a Sobolev norm of a formula. For several outputs it is the ℓᵖ norm of their norms.
// A norm that is infinite is an error, which says where and why.
func Measure(ctx context.Context, problem Problem, options MeasureOptions) (Measurement, error) {
	if options.Alone {
		return Measurement{}, errors.New("there is no network to take alone")
	}
	p, err := pairing.Parse(ctx, formula.Source(problem))
	if err != nil {
		return Measurement{}, err
	}
	return options.measure(ctx, measure.Subject{Box: p.Box, Target: p.Target}, "target")
}

// Measure estimates a Sobolev norm of network − target, or of the network if there is no target.
// What target leaves out, its formulas or some of its ranges, is taken from the model.
func (m *Model) Measure(ctx context.Context, target Problem, options MeasureOptions) (Measurement, error) {
	p, err := m.pairWith(ctx, target, options.Alone)
	if err != nil {
		return Measurement{}, err
	}
	subject := measure.Subject{Box: p.Box, Target: p.Target, Network: m.data.Network, Evaluator: m.WithOutside(Extrapolate), Work: m.pointWork()}
	if m.data.Precision == model.Float32 { // rounded inputs would make the network a staircase, whose norms are infinite
		subject.Evaluator = relu.NewEvaluator(m.data.Network)
	}
	if p.Target == nil {
		return options.measure(ctx, subject, "network")
	}
	return options.measure(ctx, subject, "error")
}

func (o MeasureOptions) measure(ctx context.Context, subject measure.Subject, of string) (Measurement, error) {
	n, err := norm.Parse(cmp.Or(o.Norm, norm.Default().String()))
	if err != nil {
		return Measurement{}, err
	}
	result, err := measure.Norm(ctx, subject, measure.Options{Norm: n, Seminorm: o.Seminorm, Tolerance: o.Tolerance})
	if err != nil {
		return Measurement{}, err
	}
	return Measurement{result.Estimate, result.Uncertainty, n.String(), o.Seminorm, of, string(result.Method)}, nil
}
