package compile

import (
	"errors"
	"fmt"
	"math"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/norm"
)

// Options say how close the network must be.
type Options struct {
	// Eps holds one tolerance, or one for each output. So does GradEps, unless it is
	// empty; with it, values and each derivative are measured apart, in the norm's Lᵖ.
	Eps, GradEps []float64
	// Relative tolerances are shares of an output's range and of each derivative's largest size.
	Relative bool
	Norm     norm.Norm
	// Progress, if set, is told of each stage as it begins.
	Progress func(stage string)
}

func (o *Options) report(stage string) {
	if o.Progress != nil {
		o.Progress(stage)
	}
}

func (o *Options) validate(outputs int) error {
	if err := o.Norm.Validate(); err != nil {
		return err
	}
	if o.Norm.S > 1 {
		return fmt.Errorf("no ReLU network is close in %v: its slope jumps, so it has no second derivative; use a norm with s ≤ 1, such as W1,inf or H1", o.Norm)
	}
	if len(o.Eps) == 0 {
		return errors.New("no tolerance is given: set --eps, such as --eps 1e-4")
	}
	return errors.Join(validateTolerances("--eps", o.Eps, outputs), validateTolerances("--grad-eps", o.GradEps, outputs))
}

func validateTolerances(flag string, tolerances []float64, outputs int) error {
	if len(tolerances) > 1 && len(tolerances) != outputs {
		return fmt.Errorf("%s has %d numbers for %d outputs: give one, or one for each output", flag, len(tolerances), outputs)
	}
	for _, tolerance := range tolerances {
		if !(tolerance > 0) || math.IsInf(tolerance, 1) {
			return fmt.Errorf("%s is %v: it must be a finite number above zero", flag, tolerance)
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

func forOutput(tolerances []float64, output int) float64 {
	return tolerances[min(output, len(tolerances)-1)]
}
