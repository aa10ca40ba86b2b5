package compile

import (
	"context"
	"encoding/json"
	"fmt"
	"math"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/internal/prove"
	"github.com/sobolev/sobolev/relu"
)

// A file labels the certificates of Compile with this kind and version.
const (
	Kind    = "circuit"
	Version = 1
)

// Claim is what the prover has established of a network.
type Claim struct {
	Setting circuit.Setting
	// Ranges holds the box for the inputs, and the range of each other neuron's pre-activation.
	Ranges                  []relu.Range
	Outputs                 []OutputBound
	KinkMargin, ClampMargin float64
}

// OutputBound limits one output's error.
type OutputBound struct {
	Norm, Value float64
	Gradient    []float64 // by input; nil where none is proved
	// MeanGradient bounds the means of those errors that the norm takes.
	MeanGradient []float64
	Error        interval.Interval // holds the network less the formula
}

// Check proves a network's bounds from its weights and the certificate that Compile gave it.
func Check(ctx context.Context, problem *formula.Problem, network *relu.Network, certificate []byte, n norm.Norm) (*Claim, error) {
	var cert circuit.Certificate
	if err := json.Unmarshal(certificate, &cert); err != nil {
		return nil, fmt.Errorf("the certificate cannot be read: %w", err)
	}
	// Against either branch, a kink that has moved is not counted, and a fractional norm would feel it.
	if n.S > 1 || (n.S == 1 && cert.Gradients == circuit.NoGradients) || (n.Fractional() && cert.Gradients != circuit.Lipschitz) || cert.Power != integralPower(n) {
		return nil, fmt.Errorf("the certificate gives no bound in %v", n)
	}
	if err := problem.CheckDomain(ctx); err != nil {
		return nil, err
	}
	proof, err := prove.Prove(ctx, problem, network, &cert)
	if err != nil {
		return nil, err
	}
	return claimOf(proof, cert.Setting, problem, n), nil
}

// integralPower is that in which norm.Bound needs the means of the derivatives' errors, or 0 if it needs their largest sizes.
func integralPower(n norm.Norm) float64 {
	switch {
	case math.IsInf(n.P, 1):
		return 0
	case n.Fractional():
		return max(n.P, 2)
	}
	return n.P
}

func claimOf(proof *prove.Proof, setting circuit.Setting, problem *formula.Problem, n norm.Norm) *Claim {
	claim := &Claim{Setting: setting, Ranges: proof.Ranges, KinkMargin: proof.KinkMargin}
	box := setting.Box(problem)
	for _, side := range box {
		claim.ClampMargin = max(claim.ClampMargin, 1.1*setting.ClampMargin(side)) // and the rounding of the clamp's ends
	}
	for _, bound := range proof.Outputs {
		claim.Outputs = append(claim.Outputs, OutputBound{Norm: n.Bound(box, bound.Value, bound.MeanGradient), Value: bound.Value, Gradient: bound.Gradient, MeanGradient: bound.MeanGradient, Error: bound.Error})
	}
	return claim
}
