// Package prove bounds how far a network is from a formula, given a certificate
// that says how the one follows the other. It searches for nothing and believes
// nothing: docs/guarantee.md gives the argument that it carries out.
package prove

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/program"
	"github.com/sobolev/sobolev/relu"
)

// Proof holds what was proved, for every point of the box.
type Proof struct {
	Outputs    []Bound
	KinkMargin float64
	// Ranges holds the box for the inputs, and each other neuron's pre-activation as computed.
	Ranges []relu.Range
}

// Bound limits the error of one output.
type Bound struct {
	Value    float64
	Error    interval.Interval // holds the network less the formula; Value is its size
	Gradient []float64         // by input; nil if the certificate asks for none
	// MeanGradient bounds the mean, in the certificate's power, of the errors against the formula's own branches.
	MeanGradient []float64
}

// Prove checks the network against the problem's formulas on the problem's box.
func Prove(ctx context.Context, problem *formula.Problem, network *relu.Network, cert *circuit.Certificate) (*Proof, error) {
	wider, err := cert.Widen(problem)
	if err != nil {
		return nil, err
	}
	p, err := program.Lower(wider, cert.Choices)
	if err != nil {
		return nil, err
	}
	if cert.Folds() > network.Hidden() { // a short certificate could describe a huge circuit
		return nil, errNotDescribed
	}
	ideal, err := circuit.Expand(p, cert)
	if err != nil {
		return nil, err
	}
	if cert.Gradients > circuit.Lipschitz || !(cert.KinkMargin >= 0) || (cert.Power != 0 && cert.Power < 1) {
		return nil, errors.New("the certificate asks for an unknown kind of bound")
	}
	rounding, err := newRounding(ideal, network, cert, cert.Box(problem))
	if err != nil {
		return nil, err
	}
	g := &gadgets{program: p, cert: cert, circuit: ideal, rounding: rounding}
	if err := g.bound(ctx); err != nil {
		return nil, err
	}
	if cert.Apart {
		if err := g.boundApart(ctx); err != nil {
			return nil, err
		}
	}
	proof, err := g.propagate(ctx)
	if err != nil {
		return nil, err
	}
	for o, bound := range proof.Outputs {
		for i, unit := range cert.Units {
			if bound.Gradient != nil && !rounding.adjointsFinite(interval.MulUp(bound.Gradient[i], unit)) {
				return nil, &Failure{Cause: Rounding, Step: p.Outputs[o]}
			}
		}
		if math.IsInf(bound.Value, 1) {
			return nil, &Failure{Cause: Rounding, Step: p.Outputs[o]}
		}
	}
	proof.Ranges = rounding.networkRanges()
	return proof, nil
}

// Cause tells why a proof failed.
type Cause uint8

// The causes of failure.
const (
	Rounding   Cause = iota // rounding errors, or weights that are off, swamp a gadget or overflow
	CurveError              // a bank misses its curve by more than is claimed, near At
	OutOfReach              // a step's value, which may be anywhere in Found, leaves its claimed reach
	KinkMoves               // a kink may move by Found.Hi, which is more than is claimed
)

// Failure is a claim of the certificate that could not be established.
type Failure struct {
	Cause Cause
	Step  int
	At    float64
	Found interval.Interval
}

func (f *Failure) Error() string {
	switch f.Cause {
	case CurveError:
		return fmt.Sprintf("step %d is not within its claimed error where its argument is near %g", f.Step, f.At)
	case OutOfReach:
		return fmt.Sprintf("step %d may reach %v, outside its claimed range", f.Step, f.Found)
	case KinkMoves:
		return fmt.Sprintf("the kink of step %d may move by %g, more than is claimed", f.Step, f.Found.Hi)
	default:
		return fmt.Sprintf("the weights of step %d, with their rounding, are too far from those of its gadget", f.Step)
	}
}
