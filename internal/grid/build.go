package grid

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/grid/emit"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/relu"
)

// Options say which network to build. They need Cells, Eps or both.
type Options struct {
	Method Method
	Order  int   // of the Taylor method
	Cells  []int // one number, or one for each input
	// Eps, GradEps, Relative and Norm are as in norm.Tolerance.
	Eps, GradEps []float64
	Relative     bool
	Norm         norm.Norm
	// Progress is told of each stage as it begins.
	Progress func(stage string)
}

// Result is a network and what is proved of it.
type Result struct {
	Network     *relu.Network
	Certificate *model.Certificate
	*Claim
}

func (o Options) tolerance() *norm.Tolerance {
	return &norm.Tolerance{Norm: o.Norm, Eps: o.Eps, GradEps: o.GradEps, Relative: o.Relative}
}

func (o Options) validate(inputs, outputs int) error {
	switch {
	case len(o.Eps) == 0 && len(o.Cells) == 0:
		return errors.New("neither a tolerance nor a grid is given: set --eps, such as --eps 1e-2, or --grid, such as --grid 16")
	case len(o.Eps) == 0 && (len(o.GradEps) > 0 || o.Relative):
		return errors.New("--grad-eps and --relative need --eps")
	case len(o.Cells) > 1 && len(o.Cells) != inputs:
		return fmt.Errorf("--grid has %d numbers for %d inputs: give one, or one for each input", len(o.Cells), inputs)
	case len(o.Cells) > 0 && slices.Min(o.Cells) < 1:
		return fmt.Errorf("--grid is %d: an input needs at least 1 cell", slices.Min(o.Cells))
	case o.Method == Linear && o.Order != 0 && o.Order != 2:
		return fmt.Errorf("--method linear has order 2: for --order %d, use --method taylor", o.Order)
	}
	err := o.Norm.ValidateForNetwork()
	if len(o.Eps) > 0 {
		err = o.tolerance().Validate(outputs)
	}
	if o.Method == Taylor {
		return cmp.Or(checkOrder(inputs, o.Order), err)
	}
	return err
}

// layout has the grid that was asked for, or else one cell, and products of so many bits.
func (o Options) layout(inputs, bits int) layout {
	l := layout{Method: o.Method, Cells: slices.Repeat([]int{1}, inputs)}
	for i := 0; i < inputs && len(o.Cells) > 0; i++ {
		l.Cells[i] = o.Cells[min(i, len(o.Cells)-1)]
	}
	if o.Method == Taylor {
		l.Bits = slices.Repeat([]int{bits}, o.Order)
	}
	return l
}

func onlyValues(t *norm.Tolerance) bool { return t.Norm.S == 0 && len(t.GradEps) == 0 }

func (o Options) remedy() string {
	if len(o.Cells) > 0 {
		return "lower --grid, or "
	}
	return "raise --eps, or "
}

// Build makes a grid network with a proved error, or says why there is none.
func Build(ctx context.Context, problem *formula.Problem, o Options) (*Result, error) {
	inputs, outputs := len(problem.Inputs), len(problem.Outputs)
	if err := o.validate(inputs, outputs); err != nil {
		return nil, err
	}
	if err := o.layout(inputs, 1).checkSize(outputs, o.remedy()); err != nil {
		return nil, err
	}
	l := o.layout(inputs, emit.MaxBits)
	if err := l.checkNoise(problem); err != nil {
		return nil, err
	}
	o.Progress("bounding derivatives")
	targets, err := survey(ctx, problem, l.Method, l.order(), onlyValues(o.tolerance()))
	if err != nil {
		return nil, err
	}
	p := &planner{targets: targets}
	for _, t := range targets {
		if len(o.Eps) > 0 {
			p.goals = append(p.goals, askedGoal(t, o.tolerance()))
		} else {
			p.goals = append(p.goals, nearGoal(t, expected(t, l), o.Norm))
		}
	}
	if len(o.Cells) == 0 {
		return p.search(ctx, l, o)
	}
	result, err := p.attempt(ctx, l, o)
	if errors.Is(err, errRounding) {
		return nil, fmt.Errorf("the bound on a grid of %v cells is %.3g times the tolerance: leave out --grid or --eps", l.Cells, p.used(expected, l))
	}
	return result, err
}

// search leaves more and more of the tolerance to products and rounding.
func (p *planner) search(ctx context.Context, l layout, o Options) (*Result, error) {
	finest := layout{l.Method, slices.Repeat([]int{mostCells}, len(l.Cells)), l.Bits}
	for output, t := range p.targets {
		if t.kink != nil && p.goals[output].used(deviation{gradient: ideal(t, finest).gradient}) >= 1 {
			return nil, t.kinkRefusal()
		}
	}
	shares := []float64{0.9999, 0.99, 0.9, 0.6, 0.3}
	if l.Method == Taylor {
		shares = shares[2:]
	}
	for _, share := range shares {
		l.Cells = p.chooseCells(l, share)
		if result, err := p.attempt(ctx, l, o); !errors.Is(err, errRounding) {
			return result, err
		}
	}
	return nil, errRounding
}

// attempt builds on the grid of l, which has the most bits. It returns errRounding if a tolerance is missed.
func (p *planner) attempt(ctx context.Context, l layout, o Options) (*Result, error) {
	binding, outputs := len(o.Eps) > 0, len(p.targets)
	if l.Method == Taylor {
		l.Bits = p.chooseBits(l)
	}
	if err := cmp.Or(ctx.Err(), l.checkSize(outputs, o.remedy()), l.checkNoise(p.targets[0].problem)); err != nil {
		return nil, err
	}
	if binding && p.used(expected, l) > 1 {
		return nil, errRounding
	}
	result, err := p.build(ctx, l, o)
	if err != nil {
		return nil, err
	}
	for output, bound := range result.Bounds {
		if binding && !p.goals[output].metBy(bound) {
			return nil, errRounding
		}
	}
	return result, nil
}

func (p *planner) build(ctx context.Context, l layout, o Options) (_ *Result, err error) {
	o.Progress("building")
	s := &stored{layout: l, box: boxOf(p.targets[0].problem), coefficients: make([][]float64, len(p.targets))}
	for output, t := range p.targets {
		if s.coefficients[output], err = t.coefficients(ctx, l); err != nil {
			return nil, err
		}
	}
	result := &Result{}
	if result.Network, s.ranges, err = l.network(ctx, s.box, s.coefficients); err != nil {
		return nil, err
	}
	o.Progress("proving")
	if result.Claim, err = s.prove(ctx, p.targets, o.Norm); err != nil {
		return nil, err
	}
	result.Certificate, err = l.certificate()
	return result, err
}
