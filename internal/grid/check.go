package grid

import (
	"cmp"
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

// Check proves the bounds of a valid model again, from its weights, formula and
// certificate. It fails unless all that the model states follows from them.
func Check(ctx context.Context, m *model.Model) (*Claim, error) {
	s, err := read(m)
	if err != nil {
		return nil, err
	}
	if m.Formula() == nil {
		return nil, errors.New("the file has no formula to compare the network with")
	}
	problem, err := formula.Parse(formula.Source(*m.Formula()))
	if err != nil {
		return nil, err
	}
	if !slices.Equal(boxOf(problem), s.box) || !sameNames(problem, m) {
		return nil, errors.New("the box, the inputs or the outputs of the network are not those of its formula")
	}
	n, err := norm.Parse(cmp.Or(m.Options.Norm, norm.Default().String()))
	if err = cmp.Or(err, n.ValidateForNetwork()); err != nil {
		return nil, err
	}
	asked := Options{Eps: m.Options.Eps, GradEps: m.Options.GradEps, Relative: m.Options.Relative, Norm: n}
	targets, err := survey(ctx, problem, s.Method, s.order(), asked.onlyValues())
	if err != nil {
		return nil, err
	}
	claim, err := s.prove(ctx, targets, n)
	if err != nil {
		return nil, err
	}
	if err := claim.implies(m); err != nil {
		return nil, err
	}
	for o, t := range targets {
		if len(asked.Eps) > 0 && !askedGoal(t, asked.tolerance()).metBy(claim.Bounds[o]) {
			return nil, fmt.Errorf("the bounds of %s do not meet the tolerance that the file states", m.Outputs[o])
		}
	}
	return claim, nil
}

func sameNames(problem *formula.Problem, m *model.Model) bool {
	return slices.EqualFunc(problem.Inputs, m.Inputs, func(input formula.Variable, name string) bool { return input.Name == name }) &&
		slices.EqualFunc(problem.Outputs, m.Outputs, func(output formula.Output, name string) bool { return output.Name == name })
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

func (c *Claim) implies(m *model.Model) error {
	if err := m.CoveredBy(c.Bounds, c.Ranges); err != nil {
		return err
	}
	if m.KinkMargin < c.KinkMargin {
		return fmt.Errorf("the kink margin stated is below the %.3g that can be proved", c.KinkMargin)
	}
	if o := m.Options; o.Side != "" || len(o.ExactAt) > 0 || o.Clamp {
		return errors.New("a grid network keeps to no side, is exact at no point and clamps nothing, but the file says that it does")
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
