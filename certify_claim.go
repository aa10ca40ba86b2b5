package sobolev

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
	"github.com/sobolev/sobolev/internal/verify"
	"github.com/sobolev/sobolev/relu"
)

// witnessProducts limits the search for a witness to a model's own claim.
const witnessProducts = 1 << 27

// certifyClaim proves the model's bounds again, and then answers what the options ask.
func (m *Model) certifyClaim(ctx context.Context, options CertifyOptions) (Certification, error) {
	own, err := norm.Parse(cmp.Or(m.data.Options.Norm, norm.Default().String()))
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
		c.Notes = append(c.Notes, m.caveats(n)...)
	default:
		if _, err := supremumNorm(n.String()); err != nil {
			return Certification{}, err
		}
		return m.bracket(ctx, p, n, options)
	}
	if p.bounded && m.checkShape(p) == nil {
		m.seekWitness(ctx, p, n, &c)
	}
	return c, nil
}

// proof is what a prover has established, whatever the method.
type proof struct {
	bounds []model.Bound
	ranges []relu.Range
}

// reprove returns why the model's claim does not follow from its weights. If it does, c gets the bound and the ranges.
func (m *Model) reprove(ctx context.Context, p pairing, own norm.Norm, c *Certification) (err error) {
	var found proof
	switch cert := m.data.Certificate; {
	case cert == nil || p.target == nil:
		return errors.New("it has no certificate or no formula")
	case cert.Kind == grid.Kind && m.data.Precision == model.Float64:
		var claim *grid.Claim
		if claim, err = grid.Check(ctx, m.data); err == nil {
			found = proof{claim.Bounds, claim.Ranges}
		}
	case cert.Kind == compile.Kind && cert.Version == compile.Version:
		found, err = m.reproveCircuit(ctx, p, own)
	default:
		return fmt.Errorf("this version has no prover for a %s certificate of kind %q, version %d", m.data.Precision, cert.Kind, cert.Version)
	}
	if err == nil {
		err = found.implies(m.data)
	}
	if err != nil {
		return err
	}
	upper, outputs := 0.0, found.ranges[len(found.ranges)-len(found.bounds):]
	for o, bound := range found.bounds {
		c.setRange(o, interval.Interval(outputs[o]))
		upper = max(upper, bound.Norm)
	}
	if c.Norm == own.String() {
		c.setUpper(upper)
	}
	return nil
}

func (m *Model) reproveCircuit(ctx context.Context, p pairing, own norm.Norm) (proof, error) {
	stated := m.data
	sameName := func(output formula.Output, name string) bool { return output.Name == name }
	if !slices.Equal(p.inputs, stated.Inputs) || !slices.EqualFunc(p.target.Outputs, stated.Outputs, sameName) {
		return proof{}, errors.New("its inputs or outputs are not named as the formula's")
	}
	claim, err := compile.Check(ctx, p.target, stated.Network, stated.Certificate.Data, own)
	switch {
	case err != nil:
		return proof{}, err
	case claim.Setting.Single != (stated.Precision == model.Float32) || claim.Setting.Clamp != stated.Options.Clamp:
		return proof{}, errors.New("its precision or its clamp is not the certificate's")
	case claim.KinkMargin > stated.KinkMargin || claim.Setting.Clamp && claim.ClampMargin > stated.ClampMargin:
		return proof{}, errors.New("its kink margin or its clamp margin is below what can be proved")
	}
	found := proof{ranges: claim.Ranges}
	for o, b := range claim.Outputs {
		if !m.meetsTolerance(o, b, own) {
			return proof{}, fmt.Errorf("the bounds of %s do not meet the tolerance that the file states", stated.Outputs[o])
		}
		side := stated.Options.Side
		if kept := side == "" || side == "over" && b.Error.Lo >= 0 || side == "under" && b.Error.Hi <= 0; !kept {
			return proof{}, fmt.Errorf("%s is not proved to stay %s its target", stated.Outputs[o], side)
		}
		found.bounds = append(found.bounds, model.Bound{Norm: b.Norm, Value: b.Value, Gradient: b.Gradient})
	}
	return found, nil
}

// meetsTolerance holds a bound to the model's stated tolerance, unless that is relative and so rests on samples.
func (m *Model) meetsTolerance(output int, b compile.OutputBound, own norm.Norm) bool {
	stated := m.data.Options
	if stated.Relative || len(stated.Eps) == 0 {
		return true
	}
	tolerance := norm.Tolerance{Norm: own, Eps: stated.Eps, GradEps: stated.GradEps}
	if tolerance.Validate(len(m.data.Outputs)) != nil || (len(stated.GradEps) > 0 && b.Gradient == nil) {
		return false
	}
	var box []interval.Interval
	for _, side := range m.data.Box {
		box = append(box, interval.Interval{Lo: side[0], Hi: side[1]})
	}
	return tolerance.For(output, box, norm.Extent{}).Used(b.Value, b.Gradient) <= 1
}

// implies returns the first of a model's box, bounds and ranges that the proof does not cover.
func (p proof) implies(m *model.Model) error {
	for i, side := range m.Box {
		if p.ranges[i] != (relu.Range{Lo: side[0], Hi: side[1]}) {
			return fmt.Errorf("the range of %s is not the formula's", m.Inputs[i])
		}
	}
	return m.CoveredBy(p.bounds, p.ranges)
}

// seekWitness looks briefly for a large error, which gives the lower bound and may refute a rejected claim.
// Slopes are left out where the claim excuses them near kinks.
func (m *Model) seekWitness(ctx context.Context, p pairing, n norm.Norm, c *Certification) {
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

// caveats lists what a proved claim leaves open.
func (m *Model) caveats(n norm.Norm) (notes []string) {
	if isSupremum(n) && n.S == 1 && m.data.KinkMargin > 0 {
		notes = append(notes, "within kink_margin of a kink of the formula, the slope is compared with either branch's")
	}
	if m.data.Options.ExactAt != nil {
		notes = append(notes, "the point of --exact-at is not checked")
	}
	return notes
}
