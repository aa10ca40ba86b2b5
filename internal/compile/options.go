package compile

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/gadget"
	"github.com/sobolev/sobolev/internal/norm"
)

// Options say how close the network must be.
type Options struct {
	norm.Tolerance
	Setting  circuit.Setting
	Minimize Quantity
	// MaxLayers, unless it is zero, limits the layers, the output layer included.
	MaxLayers int
	Side      Side
	// ExactAt, if set, is a point at which the network has no error but rounding.
	ExactAt []float64
	// Terse spares a refusal the search for a tolerance, or a number of layers, that would build.
	Terse bool
	// Progress, if set, is told of each stage as it begins.
	Progress func(stage string)

	steady, hopeful bool // see gadget.Style
}

// Quantity is a measure of a network's size.
type Quantity uint8

// The quantities that can be minimised.
const (
	Weights Quantity = iota
	Relus
	Layers
)

// Side keeps the network to one side of the formula.
type Side int8

// The sides.
const (
	Under      Side = -1
	EitherSide Side = 0
	Over       Side = 1
)

// shifted reports whether the outputs are moved, which takes half the tolerance for values.
func (o *Options) shifted() bool { return o.Side != EitherSide || o.ExactAt != nil }

// style is that of the deepest design.
func (o *Options) style() *gadget.Style {
	return &gadget.Style{Setting: o.Setting, Relus: o.Minimize == Relus, Steady: o.steady, Hopeful: o.hopeful, Nesting: gadget.AnyNesting}
}

func (o *Options) limitsLayers() bool { return o.MaxLayers > 0 || o.Minimize == Layers }

func (o *Options) report(stage string) {
	if o.Progress != nil {
		o.Progress(stage)
	}
}

func (o *Options) validate(problem *formula.Problem) error {
	if o.MaxLayers < 0 {
		return fmt.Errorf("--max-layers is %d: it must be at least 1", o.MaxLayers)
	}
	return cmp.Or(o.Validate(len(problem.Outputs)), o.validateExactAt(problem))
}

func (o *Options) validateExactAt(problem *formula.Problem) error {
	switch {
	case o.ExactAt == nil:
		return nil
	case o.Side != EitherSide:
		return errors.New("--exact-at cannot go with --side: a network that touches the formula inside the box would cross it there")
	case len(o.ExactAt) != len(problem.Inputs):
		return fmt.Errorf("--exact-at has %d numbers for %d inputs", len(o.ExactAt), len(problem.Inputs))
	}
	for i, input := range problem.Inputs {
		if x := o.ExactAt[i]; !(input.Lo <= x && x <= input.Hi) {
			return fmt.Errorf("--exact-at has %s=%v, outside its range %v:%v", input.Name, x, input.Lo, input.Hi)
		}
	}
	return nil
}

func (o *Options) gradients() circuit.Gradients {
	switch {
	case o.Norm.Fractional():
		return circuit.Lipschitz
	case o.Norm.S == 1 || len(o.GradEps) > 0:
		return circuit.EitherBranch
	}
	return circuit.NoGradients
}
