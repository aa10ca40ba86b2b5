package sobolev

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sobolev/sobolev/internal/fit"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/internal/table"
)

// Function is a smooth function given as code. It is called on one goroutine, and only within the box.
type Function struct {
	// Box holds the lower and the upper end of each input.
	Box [][2]float64
	// Inputs and Outputs are optional names. Without Outputs there is one, called f.
	Inputs, Outputs []string
	// Eval writes the outputs at x to y. It may be nil if there is a Gradient.
	Eval func(x, y []float64) error
	// Gradient, which is optional, also writes the derivatives to dy, output by output.
	Gradient func(x, y, dy []float64) error
	// MaxCalls limits the calls of both together. The default is 100,000.
	MaxCalls int
}

const (
	defaultMaxCalls = 100_000
	// unseenFactor allows for errors that are larger between the points of a check than at them.
	unseenFactor = 2
)

// FitFunction samples f where it needs to, until a smooth model agrees with it at other points,
// and compiles that model. The options are those of [Build], but for Side and ExactAt.
//
// The status is "estimated", since samples prove nothing. Each bound is the network's
// proved distance from the model, plus twice the largest error of the model that was seen.
func FitFunction(ctx context.Context, f Function, options Options) (*Model, error) {
	sampled, err := f.checked()
	if err != nil {
		return nil, err
	}
	if len(options.Eps) == 0 {
		return nil, errors.New("no tolerance is given; set Eps")
	}
	if options.Side != "" || options.ExactAt != "" {
		return nil, errors.New("a side or an exact point cannot be promised from samples; write the function as a formula, and use Build")
	}
	if err := options.tryOnZero(ctx, sampled.Inputs, sampled.Outputs, sampled.Box); err != nil {
		return nil, err
	}
	n, err := options.norm()
	if err != nil {
		return nil, err
	}
	var box []interval.Interval
	for _, side := range f.Box {
		box = append(box, interval.Interval{Lo: side[0], Hi: side[1]})
	}
	if options.Progress != nil {
		options.Progress("sampling")
	}
	text, seen, err := fit.Approximate(ctx, sampled, options.allowance(n, box))
	if err != nil {
		return nil, err
	}
	halved := options
	halved.Eps, halved.GradEps = halves(options.Eps), halves(options.GradEps)
	m, err := Build(ctx, smoothProblem(text), halved)
	if err != nil {
		return nil, fmt.Errorf("the fitted model cannot be compiled to half the tolerance: %w", err)
	}
	data := *m.data
	data.Status, data.Target, data.Certificate = model.Estimated, nil, nil
	data.Options.Eps, data.Options.GradEps = slices.Clone(options.Eps), slices.Clone(options.GradEps)
	for o := range data.Bounds {
		widen(&data.Bounds[o], seen[o], n, box)
	}
	return newModel(&data), nil
}

func (f Function) checked() (fit.Function, error) {
	inputs, outputs := len(f.Box), max(1, len(f.Outputs))
	switch {
	case f.Eval == nil && f.Gradient == nil:
		return fit.Function{}, errors.New("the function has neither Eval nor Gradient")
	case inputs == 0 || inputs > fit.MaxInputs || outputs > fit.MaxOutputs:
		return fit.Function{}, fmt.Errorf("a fit takes 1 to %d inputs and up to %d outputs, and the function has %d and %d", fit.MaxInputs, fit.MaxOutputs, inputs, outputs)
	case len(f.Inputs) > 0 && len(f.Inputs) != inputs:
		return fit.Function{}, fmt.Errorf("%d inputs are named, and the box has %d sides", len(f.Inputs), inputs)
	}
	eval := func(x, y, dy []float64) error {
		if dy == nil && f.Eval != nil {
			return f.Eval(x, y)
		} else if dy == nil {
			dy = make([]float64, inputs*outputs)
		}
		return f.Gradient(x, y, dy)
	}
	var box fit.Box
	for _, side := range f.Box {
		box = append(box, fit.Side{Lo: side[0], Hi: side[1]})
	}
	return fit.Function{
		Box: box, Inputs: table.Identifiers(f.Inputs, "x", inputs), Outputs: table.Identifiers(f.Outputs, "f", outputs),
		Eval: eval, HasGradient: f.Gradient != nil, MaxCalls: cmp.Or(f.MaxCalls, defaultMaxCalls),
	}, nil
}

// allowance gives the model the half of each tolerance that the network leaves, as errors at a point.
func (o Options) allowance(n norm.Norm, box []interval.Interval) fit.Allowance {
	ones := slices.Repeat([]float64{1}, len(box))
	share := 1.0 / 2 / unseenFactor
	switch {
	case o.Relative:
	case len(o.GradEps) > 0:
		share /= n.OfOne(box)
	default:
		share /= n.Bound(box, 1, ones)
	}
	slopeEps := o.Eps
	if len(o.GradEps) > 0 {
		slopeEps = o.GradEps
	}
	return func(output int, sizes fit.Errors) fit.Errors {
		if !o.Relative {
			sizes = fit.Errors{Value: 1, Slopes: ones}
		}
		allowed := fit.Errors{Value: share * forOutput(o.Eps, output) * sizes.Value}
		for i := 0; i < len(box) && (n.S > 0 || len(o.GradEps) > 0); i++ {
			allowed.Slopes = append(allowed.Slopes, share*forOutput(slopeEps, output)*sizes.Slopes[i])
		}
		return allowed
	}
}

func halves(tolerances []float64) (halved []float64) {
	for _, tolerance := range tolerances {
		halved = append(halved, tolerance/2)
	}
	return halved
}

// widen adds the model's errors to the network's.
func widen(b *model.Bound, seen fit.Errors, n norm.Norm, box []interval.Interval) {
	b.Norm += unseenFactor * n.Bound(box, seen.Value, seen.Slopes)
	b.Value += unseenFactor * seen.Value
	if seen.Slopes == nil {
		b.Gradient = nil
	}
	for i := range b.Gradient {
		b.Gradient[i] += unseenFactor * seen.Slopes[i]
	}
}
