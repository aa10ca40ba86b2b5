package sobolev

import (
	"context"
	"errors"
	"fmt"

	"github.com/sobolev/sobolev/internal/claim"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/internal/pairing"
	"github.com/sobolev/sobolev/internal/verify"
)

// witnessProducts limits the search for a witness to a model's own claim.
const witnessProducts = 1 << 27

// certifyClaim proves the model's bounds again, and then answers what the options ask.
func (m *Model) certifyClaim(ctx context.Context, options CertifyOptions) (Certification, error) {
	own, err := claim.Norm(m.data)
	if err != nil {
		return Certification{}, err
	}
	n := own
	if options.Norm != "" {
		if n, err = norm.Parse(options.Norm); err != nil {
			return Certification{}, err
		}
	}
	c := m.newCertification(n, m.data.Inputs)
	p, rejection := m.pairWith(ctx, Problem{}, false)
	if rejection == nil {
		rejection = m.reprove(ctx, p, own, &c)
	}
	switch {
	case rejection != nil && ctx.Err() != nil:
		c.Reason = stopReason(ctx)
		return c, nil //nolint:nilerr // being stopped is an answer: unknown
	case rejection != nil:
		c.Reason = "the prover rejects the file's claim: " + rejection.Error()
	case options.Gap == 0 && (options.Eps == 0 && n == own || c.Upper != nil && *c.Upper <= options.Eps):
		c.Status, c.Reason = Proved, "the file's bounds were proved again from its weights"
		if isSupremum(n) && n.S == 1 && m.data.KinkMargin > 0 {
			c.Notes = append(c.Notes, "within kink_margin of a kink of the formula, the slope is compared with either branch's")
		}
	default:
		if _, err := supremumNorm(n.String()); err != nil {
			return Certification{}, err
		}
		return m.bracket(ctx, p, n, options)
	}
	if p.Bounded && p.Fits(&m.data.Description) == nil {
		m.seekWitness(ctx, p, n, &c)
	}
	return c, nil
}

// reprove returns why the model's claim does not follow from its weights. If it does, c gets the bound and the ranges.
func (m *Model) reprove(ctx context.Context, p pairing.Pairing, own norm.Norm, c *Certification) error {
	if p.Target == nil {
		return errors.New("it has no formula")
	}
	proof, err := claim.Check(ctx, m.data, p.Target)
	if err != nil {
		return err
	}
	upper, outputs := 0.0, proof.Ranges[len(proof.Ranges)-len(proof.Bounds):]
	for o, bound := range proof.Bounds {
		c.setRange(o, interval.Interval(outputs[o]))
		upper = max(upper, bound.Norm)
	}
	if c.Norm == own.String() {
		c.setUpper(upper)
	}
	return nil
}

// seekWitness looks briefly for a large error, which gives the lower bound and may refute a rejected claim.
// Slopes are left out where the claim excuses them near kinks.
func (m *Model) seekWitness(ctx context.Context, p pairing.Pairing, n norm.Norm, c *Certification) {
	orders := []bool{false}
	if n.S >= 1 && m.data.KinkMargin == 0 {
		orders = append(orders, true)
	}
	for _, slopes := range orders {
		problem := m.verifyProblem(p, slopes)
		if problem.Validate() != nil {
			return
		}
		b := problem.Bracket(ctx, verify.Goal{Gap: 0.01, MaxProducts: witnessProducts}, nil)
		w := b.Witness
		c.Boxes += b.Boxes
		if isSupremum(n) && w.Size >= c.Lower {
			c.setWitness(w)
		}
		if isSupremum(n) && slopes == (n.S == 1) {
			c.setUpper(b.Upper)
		}
		if breach := m.breach(w); breach != "" {
			c.Status, c.Reason = Refuted, breach
			c.setWitness(w)
			if !isSupremum(n) { // one point says nothing of an integral
				c.Lower = 0
			}
			return
		}
	}
}

// breach says how a witness passes the bound that the model states for it, or is empty.
func (m *Model) breach(w verify.Witness) string {
	if m.data.Status != model.Proved && m.data.Status != model.Claimed {
		return ""
	}
	bound := m.data.Bounds[w.Output]
	stated := bound.Value
	if w.Axis >= 0 {
		if bound.Gradient == nil || m.data.KinkMargin > 0 { // slopes are excused near kinks
			return ""
		}
		stated = bound.Gradient[w.Axis]
	}
	if w.Size <= stated {
		return ""
	}
	return fmt.Sprintf("the file claims at most %v, but the error at the witness is %v or more", stated, w.Size)
}
