package grid

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/grid/emit"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/relu"
)

// Claim is what is proved of a grid network.
type Claim struct {
	Bounds []model.Bound
	// Ranges holds the box for the inputs, and the range of each other neuron's pre-activation.
	Ranges     []relu.Range
	KinkMargin float64
}

// Check proves bounds for a valid model from its weights and certificate, as a build to that
// tolerance does. The problem is its formula. Package claim compares them with what it states.
func Check(ctx context.Context, m *model.Model, problem *formula.Problem, tolerance *norm.Tolerance) (*Claim, error) {
	s, err := read(ctx, m)
	if err != nil {
		return nil, err
	}
	if !slices.Equal(boxOf(problem), s.box) || len(problem.Outputs) != len(s.coefficients) {
		return nil, errors.New("the box or the outputs of the network are not those of its formula")
	}
	if err := tolerance.Norm.ValidateForNetwork(); err != nil {
		return nil, err
	}
	targets, err := survey(ctx, problem, s.Method, s.order(), onlyValues(tolerance))
	if err != nil {
		return nil, err
	}
	return s.prove(ctx, targets, tolerance.Norm)
}

func (s *stored) prove(ctx context.Context, targets []*target, n norm.Norm) (*Claim, error) {
	if err := s.checkNoise(targets[0].problem); err != nil {
		return nil, err
	}
	claim := &Claim{Ranges: s.ranges, KinkMargin: s.kinkMargin(s.box)}
	outputs := s.ranges[len(s.ranges)-len(targets):]
	for o, t := range targets {
		f, err := t.measure(ctx, s.layout, s.coefficients[o])
		if err != nil {
			return nil, err
		}
		if slices.Max(f.size) > 2*largest {
			return nil, t.overflowRefusal()
		}
		d := t.bound(s.layout, f)
		if t.steep != nil {
			d.gradient = nil
		}
		claim.Bounds = append(claim.Bounds, model.Bound{Norm: n.Bound(intervals(s.box), d.value, d.gradient), Value: d.value, Gradient: d.gradient})
		outputs[o] = relu.Range(t.values.Widen(d.value))
	}
	return claim, nil
}

// checkNoise shows that the ranges which package emit records do hold. No
// pre-activation moves by more than 8 times the noise of a coordinate, a hat or a product.
func (l layout) checkNoise(problem *formula.Problem) error {
	const most = emit.Slack / 16
	for i, input := range problem.Inputs {
		if distance, _ := l.drift(boxOf(problem), i); !(distance <= most) {
			return fmt.Errorf("rounding in float64 cannot tell %d cells apart between %s=%v and %v: shift or rescale %[2]s, or use the default method",
				l.Cells[i], input.Name, input.Lo, input.Hi)
		}
	}
	if l.Method == Linear && hatNoise(l) > most || l.Method == Taylor && l.accuracies()[len(l.Bits)-1].noise > most {
		return errors.New("rounding in float64 is too large for this grid: use a coarser grid, a lower order, or the default method")
	}
	return nil
}

func intervals(box []relu.Range) []interval.Interval {
	all := make([]interval.Interval, len(box))
	for i, side := range box {
		all[i] = interval.Interval(side)
	}
	return all
}
