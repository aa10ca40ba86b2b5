package compile

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/prove"
	"github.com/sobolev/sobolev/relu"
)

// maxAttempts bounds the designs that are put to the prover.
const maxAttempts = 10

// prove has the current design checked, and mends it until it meets the goal without much to spare.
func (p *planner) prove(ctx context.Context) (*Result, error) {
	var best *Result
	for attempt := 1; ; attempt++ {
		result, again, err := p.attempt(ctx)
		if result != nil && (best == nil || result.Network.Weights() < best.Network.Weights()) {
			best = result
		}
		if again && attempt < maxAttempts && !p.goal.hopeless() {
			p.cert = nil
			alone := &entrant{planner: p}
			if err = shape(ctx, []*entrant{alone}); err == nil && alone.refusal == nil {
				continue
			}
			err = cmp.Or(err, alone.refusal)
		}
		if best != nil && ctx.Err() == nil {
			return best, nil
		}
		return nil, err
	}
}

// attempt returns a result if the design meets the goal, and tells whether another design may do better.
func (p *planner) attempt(ctx context.Context) (result *Result, again bool, err error) {
	p.options.report("proving")
	network, proof, err := p.proveShifted(ctx)
	if failure := (*prove.Failure)(nil); errors.As(err, &failure) {
		return nil, p.learn(failure), p.roundingRefusal(failure.Step)
	} else if err != nil {
		return nil, false, err
	}
	met, settled := p.goal.judge(proof)
	if !met {
		return nil, true, p.missRefusal(proof)
	}
	certificate, err := json.Marshal(p.cert)
	if err != nil {
		return nil, false, err
	}
	return &Result{Network: network, Claim: *claimOf(proof, p.cert.Setting, p.problem, p.options.Norm), Certificate: certificate}, !settled, nil
}

func (p *planner) proveAsIs(ctx context.Context) (*relu.Network, *prove.Proof, error) {
	var network *relu.Network
	network, p.cert.Neurons = p.layout.Network()
	if err := network.Validate(); err != nil {
		return nil, nil, p.roundingRefusal(p.loudestStep()) // a weight has overflowed
	}
	proof, err := prove.Prove(ctx, p.problem, network, p.cert)
	return network, proof, err
}

// proveShifted moves the outputs where a side or an exact point asks for it, and proves the moved network.
func (p *planner) proveShifted(ctx context.Context) (*relu.Network, *prove.Proof, error) {
	network, proof, err := p.proveAsIs(ctx)
	if err != nil || !p.options.shifted() {
		return network, proof, err
	}
	p.cert.Shifts = make([]float64, len(proof.Outputs))
	for o, bound := range proof.Outputs {
		// The shift changes a bias, and with it that row's rounding.
		rounding := 2 * p.style.Roundoff() * (p.ranges[p.program.Outputs[o]].Mag() + bound.Value)
		p.cert.Shifts[o] = float64(p.options.Side) * (1.001*bound.Value + rounding)
	}
	if p.options.ExactAt != nil {
		if err := p.shiftToExactPoint(network); err != nil {
			return nil, nil, err
		}
	}
	for range maxAttempts {
		if p.shaped, err = expanded(p.program, p.style, p.cert); err != nil {
			return nil, nil, err
		}
		if network, proof, err = p.proveAsIs(ctx); err != nil || p.keepsToSide(proof) {
			return network, proof, err
		}
	}
	return nil, nil, p.roundingRefusal(p.loudestStep())
}

// keepsToSide shifts further any output of which the proof does not show it.
func (p *planner) keepsToSide(proof *prove.Proof) bool {
	kept := true
	for o, bound := range proof.Outputs {
		if across := bound.Error.Scale(float64(p.options.Side)).Lo; across < 0 {
			p.cert.Shifts[o] -= float64(p.options.Side) * 4 * across
			kept = false
		}
	}
	return kept
}

func (p *planner) shiftToExactPoint(network *relu.Network) error {
	var roots, leaves []formula.ID
	for _, output := range p.problem.Outputs {
		roots = append(roots, output.Node)
	}
	x := make([]float64, len(p.options.ExactAt))
	for i := range x {
		x[i], leaves = p.style.Round(p.options.ExactAt[i]), append(leaves, formula.ID(i))
	}
	got := make([]float64, len(roots))
	if err := relu.NewEvaluator(network).Eval(x, got); err != nil {
		return err
	}
	p.problem.Graph.Tape(roots, leaves).Floats(x, p.cert.Shifts)
	for o := range got {
		p.cert.Shifts[o] -= got[o]
	}
	return nil
}
