// Package compile turns formulas into a small network with a proved error. All
// of it is heuristic: whatever it designs, package prove bounds from scratch.
package compile

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/prove"
	"github.com/sobolev/sobolev/relu"
)

// Result is a network and what is proved of it.
type Result struct {
	Network *relu.Network
	// Ranges holds the box for the inputs, and the range of each other neuron's pre-activation.
	Ranges      []relu.Range
	Outputs     []OutputBound
	KinkMargin  float64
	Certificate []byte // a circuit.Certificate, as JSON
}

// OutputBound limits one output's error.
type OutputBound struct {
	Norm, Value float64
	Gradient    []float64 // by input; nil where none is proved
}

// Compile builds a network within the tolerances, or says why there is none.
func Compile(ctx context.Context, problem *formula.Problem, options Options) (*Result, error) {
	if err := options.validate(len(problem.Outputs)); err != nil {
		return nil, err
	}
	options.report("checking the domain")
	if err := problem.CheckDomain(ctx); err != nil {
		return nil, err
	}
	programs, err := candidates(problem)
	if err != nil {
		return nil, err
	}

	var planners []*planner
	var refusal error
	for _, candidate := range programs {
		planner, err := newPlanner(ctx, problem, candidate, options)
		if err == nil {
			err = planner.design(ctx)
		}
		if err == nil {
			planners = append(planners, planner)
		}
		refusal = cmp.Or(refusal, err)
	}
	slices.SortStableFunc(planners, func(a, b *planner) int { return a.weights - b.weights })
	for _, planner := range planners {
		result, err := planner.prove(ctx)
		if err == nil {
			return result, nil
		}
		refusal = err
	}
	return nil, cmp.Or(ctx.Err(), refusal)
}

// maxAttempts bounds the designs that are put to the prover.
const maxAttempts = 10

// prove has the current design checked, and mends it until it meets the goal without much to spare.
func (p *planner) prove(ctx context.Context) (best *Result, err error) {
	for attempt := 1; ; attempt++ {
		p.options.report("proving")
		network, neurons := p.circuit.Network()
		p.cert.Neurons = neurons
		var proof *prove.Proof
		proof, err = prove.Prove(ctx, p.problem, network, p.cert)
		var failure *prove.Failure
		switch {
		case err == nil:
			met, settled := p.goal.judge(proof)
			if met && (best == nil || network.Weights() < best.Network.Weights()) {
				if best, err = p.result(network, proof); err != nil {
					return nil, err
				}
			}
			if settled {
				return best, nil
			}
			err = p.roundingRefusal(p.loudestStep())
		case errors.As(err, &failure):
			if err = p.roundingRefusal(failure.Step); !p.learn(failure) {
				attempt = maxAttempts
			}
		default:
			return nil, err
		}
		if attempt < maxAttempts && !p.goal.hopeless() {
			if err = p.design(ctx); err == nil {
				continue
			}
		}
		if best != nil && ctx.Err() == nil {
			return best, nil
		}
		return nil, err
	}
}

func (p *planner) result(network *relu.Network, proof *prove.Proof) (*Result, error) {
	certificate, err := json.Marshal(p.cert)
	if err != nil {
		return nil, err
	}
	result := &Result{Network: network, Ranges: proof.Ranges, KinkMargin: proof.KinkMargin, Certificate: certificate}
	for _, bound := range proof.Outputs {
		result.Outputs = append(result.Outputs, OutputBound{
			Norm: p.options.Norm.Bound(p.program.Box, bound.Value, bound.Gradient), Value: bound.Value, Gradient: bound.Gradient,
		})
	}
	return result, nil
}
