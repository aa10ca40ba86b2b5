// Package claim checks what a proved model says of itself, whatever method made it.
package claim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sobolev/sobolev/internal/compile"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/grid"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/relu"
)

// Proof is what a prover has established from a model's weights.
type Proof struct {
	Bounds []model.Bound
	// Ranges holds the box for the inputs, and the range of each other neuron's pre-activation.
	Ranges []relu.Range

	kinkMargin, clampMargin float64
	single, clamp           bool
	errors                  []interval.Interval // the network less the formula, by output; nil if no side is known
	means                   [][]float64         // of the derivatives' errors, as the norm takes them; nil if they are the bounds at points
	extents                 []norm.Extent       // what a relative tolerance refers to; nil if that is not known
}

// Norm is the norm of a model's bounds.
func Norm(m *model.Model) (norm.Norm, error) {
	return norm.Parse(cmp.Or(m.Options.Norm, norm.Default().String()))
}

// Check runs the prover on a valid model and its parsed formula.
// It fails unless all that the model states follows from the result.
func Check(ctx context.Context, m *model.Model, problem *formula.Problem) (*Proof, error) {
	n, err := Norm(m)
	if err != nil {
		return nil, err
	}
	if err := checkNames(m, problem); err != nil {
		return nil, err
	}
	tolerance := &norm.Tolerance{Norm: n, Eps: m.Options.Eps, GradEps: m.Options.GradEps, Relative: m.Options.Relative}
	var proof *Proof
	switch cert := m.Certificate; {
	case cert == nil:
		err = errors.New("it has no certificate")
	case cert.Kind == grid.Kind:
		proof, err = proveGrid(ctx, m, problem, tolerance)
	case cert.Kind == compile.Kind && cert.Version == compile.Version:
		proof, err = proveCircuit(ctx, m, problem, n)
	default:
		err = fmt.Errorf("this version has no prover for a certificate of kind %q, version %d", cert.Kind, cert.Version)
	}
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(proof.coversSetting(m), m.CoveredBy(proof.Bounds, proof.Ranges), proof.meets(m, tolerance), proof.keepsSide(m)); err != nil {
		return nil, err
	}
	return proof, checkExactPoint(m, problem)
}

func checkNames(m *model.Model, problem *formula.Problem) error {
	if !slices.EqualFunc(problem.Inputs, m.Inputs, func(input formula.Variable, name string) bool { return input.Name == name }) ||
		!slices.EqualFunc(problem.Outputs, m.Outputs, func(output formula.Output, name string) bool { return output.Name == name }) {
		return errors.New("its inputs or outputs are not named as the formula's")
	}
	return nil
}

func proveGrid(ctx context.Context, m *model.Model, problem *formula.Problem, tolerance *norm.Tolerance) (*Proof, error) {
	found, err := grid.Check(ctx, m, problem, tolerance)
	if err != nil {
		return nil, err
	}
	proof := &Proof{Bounds: found.Bounds, Ranges: found.Ranges, kinkMargin: found.KinkMargin}
	for o := 0; tolerance.Relative && o < len(problem.Outputs); o++ {
		proof.extents = append(proof.extents, grid.Extent(problem, o))
	}
	return proof, nil
}

func proveCircuit(ctx context.Context, m *model.Model, problem *formula.Problem, n norm.Norm) (*Proof, error) {
	found, err := compile.Check(ctx, problem, m.Network, m.Certificate.Data, n)
	if err != nil {
		return nil, err
	}
	proof := &Proof{Ranges: found.Ranges, kinkMargin: found.KinkMargin, clampMargin: found.ClampMargin, single: found.Setting.Single, clamp: found.Setting.Clamp}
	for _, b := range found.Outputs {
		proof.Bounds = append(proof.Bounds, model.Bound{Norm: b.Norm, Value: b.Value, Gradient: b.Gradient})
		proof.errors, proof.means = append(proof.errors, b.Error), append(proof.means, b.MeanGradient)
	}
	return proof, nil
}

func (p *Proof) coversSetting(m *model.Model) error {
	for i, side := range m.Box {
		if p.Ranges[i] != (relu.Range{Lo: side[0], Hi: side[1]}) {
			return fmt.Errorf("the range of %s is not the formula's", m.Inputs[i])
		}
	}
	switch {
	case p.single != (m.Precision == model.Float32) || p.clamp != m.Options.Clamp:
		return errors.New("its precision or its clamp is not the certificate's")
	case p.kinkMargin > m.KinkMargin || p.clamp && p.clampMargin > m.ClampMargin:
		return errors.New("its kink margin or its clamp margin is below what can be proved")
	}
	return nil
}

// meets holds the bounds to the stated tolerance, unless that rests on samples which only the build saw.
func (p *Proof) meets(m *model.Model, tolerance *norm.Tolerance) error {
	if len(tolerance.Eps) == 0 || tolerance.Relative && p.extents == nil {
		return nil
	}
	if err := tolerance.Validate(len(m.Outputs)); err != nil {
		return err
	}
	var box []interval.Interval
	for _, side := range m.Box {
		box = append(box, interval.Interval{Lo: side[0], Hi: side[1]})
	}
	for o, b := range p.Bounds {
		var extent norm.Extent
		if tolerance.Relative {
			extent = p.extents[o]
		}
		limits := tolerance.For(o, box, extent)
		if p.means != nil {
			b.Gradient = p.means[o]
		}
		// Near a kink of the formula, the bound in the norm counts more than the bounds at points do.
		if len(tolerance.GradEps) > 0 && b.Gradient == nil || limits.Used(b.Value, b.Gradient) > 1 || limits.Norm == tolerance.Norm && b.Norm > limits.Whole {
			return fmt.Errorf("the bounds of %s do not meet the tolerance that the file states", m.Outputs[o])
		}
	}
	return nil
}

func (p *Proof) keepsSide(m *model.Model) error {
	side := m.Options.Side
	for o := 0; side != "" && o < len(m.Outputs); o++ {
		if kept := p.errors != nil && (side == "over" && p.errors[o].Lo >= 0 || side == "under" && p.errors[o].Hi <= 0); !kept {
			return fmt.Errorf("%s is not proved to stay %s its target", m.Outputs[o], side)
		}
	}
	return nil
}
