package sobolev

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/internal/pairing"
	"github.com/sobolev/sobolev/internal/verify"
)

func (m *Model) verifyProblem(p pairing.Pairing, slopes bool) verify.Problem {
	problem := verify.Problem{Network: m.data.Network, Formula: p.Target, Slopes: slopes}
	for _, side := range p.Box {
		problem.Box = append(problem.Box, interval.Interval(side))
	}
	return problem
}

// bracket runs the branch and bound.
func (m *Model) bracket(ctx context.Context, p pairing.Pairing, n norm.Norm, options CertifyOptions) (Certification, error) {
	c := m.newCertification(n, p.Inputs)
	problem := m.verifyProblem(p, n.S == 1)
	if options.Against != nil {
		problem.Other = options.Against.data.Network
		c.Notes = append(c.Notes, options.Against.data.Notes...)
	} else if p.Target == nil {
		c.Of = "network"
	}
	if err := problem.Validate(); err != nil {
		return Certification{}, err
	}
	c.setRanges(ctx, problem)
	_, timed := ctx.Deadline()
	goal := verify.Goal{Eps: options.Eps, Gap: cmp.Or(options.Gap, 0.01), Persist: timed}
	b := problem.Bracket(ctx, goal, func(b verify.Bracket) {
		if options.Progress != nil {
			options.Progress(b.Witness.Size, b.Upper)
		}
	})
	c.setWitness(b.Witness)
	c.setUpper(b.Upper)
	c.Boxes = b.Boxes
	switch breach := m.breach(b.Witness); {
	case goal.Refuted(b):
		c.Status = Refuted
	case p.Bounded && options.Eps == 0 && breach != "":
		c.Status, c.Reason = Refuted, breach
	case goal.Met(b):
		c.Status = Proved
	case ctx.Err() != nil:
		c.Reason = stopReason(ctx)
	case c.Upper == nil:
		c.Reason = "no finite bound can be proved: the target's slope may be unbounded, or numbers pass 1e120"
	case b.Blurred:
		c.Reason, c.Advice = "the bracket cannot be narrower than rounding, which matters around an error of zero", "decide a larger tolerance with --eps"
	default:
		c.Reason = "float64 cannot narrow the bracket further: the error is within rounding, or two kinks nearly coincide"
	}
	return c, nil
}

// setRanges leaves most of a time limit to the bracket.
func (c *Certification) setRanges(ctx context.Context, problem verify.Problem) {
	if deadline, timed := ctx.Deadline(); timed {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/4)
		defer cancel()
	}
	for o, r := range problem.OutputRanges(ctx) {
		c.setRange(o, r)
	}
}

func stopReason(ctx context.Context) string {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return "the time ran out"
	}
	return "interrupted"
}
