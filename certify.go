package sobolev

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/internal/verify"
)

// CertifyOptions say what Certify compares a network with, and when it stops.
type CertifyOptions struct {
	// Norm is "Linf" or "W1,inf". The default is "W1,inf", or for a model's own claim the norm of that claim.
	Norm string
	// Eps, if positive, asks whether the error is at most Eps.
	Eps float64
	// Gap, without Eps, asks for a bracket with upper − lower ≤ Gap·lower. The default is 0.01.
	Gap float64
	// Against is a second network to take as the target.
	Against *Model
	// Alone bounds the network itself, even if it remembers a target.
	Alone bool
	// Progress, unless nil, is shown the bracket as it narrows.
	Progress func(lower, upper float64)
}

// Verdict is the answer of Certify.
type Verdict string

// The verdicts.
const (
	Proved  Verdict = "proved"  // the claim holds, or the bracket is as narrow as was asked
	Refuted Verdict = "refuted" // the witness breaks the claim
	Unknown Verdict = "unknown" // neither; the bracket holds all the same
)

// Certification is a proved bracket on a norm of a network's error, for its worst output.
type Certification struct {
	Status Verdict  `json:"status"`
	Reason string   `json:"reason,omitempty"` // for the status, where the bracket does not show it
	Advice string   `json:"advice,omitempty"` // the option that may settle an unknown status
	Norm   string   `json:"norm"`
	Of     string   `json:"of"` // "error", or "network" if there is no target
	Lower  float64  `json:"lower"`
	Upper  *float64 `json:"upper"` // nil if no finite bound is proved
	// Witness is a point of the box where the error reaches Lower: in the value
	// of WitnessOutput or, if WitnessInput is set, in its derivative by that input.
	Witness       []float64     `json:"witness"`
	WitnessOutput string        `json:"witness_output,omitempty"`
	WitnessInput  string        `json:"witness_input,omitempty"`
	Inputs        []string      `json:"inputs"`
	Outputs       []OutputRange `json:"outputs"`
	Boxes         int           `json:"boxes"` // how many the search bounded
	Notes         []string      `json:"notes,omitempty"`
}

// OutputRange encloses the values of one output on the box.
type OutputRange struct {
	Name  string      `json:"name"`
	Range *[2]float64 `json:"range"` // nil if no finite one is proved
}

// Certify proves how far the network, as an exact function, is from a target.
// What target leaves out, its formulas or some of its ranges, is taken from the model.
// With no formula at all, it bounds the network's own size and slopes.
//
// If the model has proved bounds and no other target or box is given, Certify
// first proves those bounds again from the weights, and goes on only if they hold
// and the options ask for more.
//
// When ctx ends, the result is the bracket so far, with no error. If rounding puts
// the gap or the tolerance out of reach and ctx has no deadline, Certify soon gives up.
func (m *Model) Certify(ctx context.Context, target Problem, options CertifyOptions) (Certification, error) {
	if err := options.validate(m, target); err != nil {
		return Certification{}, err
	}
	alone := options.Alone || options.Against != nil
	if m.data.Status == model.Proved && !alone && !target.hasFormulas() && len(target.Variables) == 0 {
		return m.certifyClaim(ctx, options)
	}
	n, err := supremumNorm(cmp.Or(options.Norm, norm.Default().String()))
	if err != nil {
		return Certification{}, err
	}
	p, err := m.pairWith(context.WithoutCancel(ctx), target, alone)
	if err != nil {
		return Certification{}, err
	}
	return m.bracket(ctx, p, n, options)
}

func (o CertifyOptions) validate(m *Model, target Problem) error {
	switch {
	case o.Eps < 0 || o.Gap < 0 || !finite(o.Eps) || !finite(o.Gap):
		return errors.New("the tolerance and the gap must be positive and finite")
	case o.Eps > 0 && o.Gap > 0:
		return errors.New("give either a tolerance to decide or a gap to reach, not both")
	case o.Against == nil:
		return nil
	case o.Alone || target.hasFormulas():
		return errors.New("a second network is the target, so there can be no other, and the first is not taken alone")
	}
	if a, b := m.data.Network, o.Against.data.Network; a.Inputs() != b.Inputs() || a.Outputs() != b.Outputs() {
		return fmt.Errorf("the network has %d inputs and %d outputs, but the one to compare it with has %d and %d", a.Inputs(), a.Outputs(), b.Inputs(), b.Outputs())
	}
	return nil
}

func supremumNorm(name string) (norm.Norm, error) {
	n, err := norm.Parse(name)
	if err == nil && !isSupremum(n) {
		err = fmt.Errorf("a bracket is proved in Linf or W1,inf only; measure estimates %v", n)
	}
	return n, err
}

func isSupremum(n norm.Norm) bool { return math.IsInf(n.P, 1) && (n.S == 0 || n.S == 1) }

func (m *Model) newCertification(n norm.Norm, inputs []string) Certification {
	c := Certification{Status: Unknown, Norm: n.String(), Of: "error", Inputs: slices.Clone(inputs), Notes: slices.Clone(m.data.Notes)}
	for _, name := range m.data.Outputs {
		c.Outputs = append(c.Outputs, OutputRange{Name: name})
	}
	return c
}

func (c *Certification) setWitness(w verify.Witness) {
	c.Lower, c.Witness, c.WitnessOutput, c.WitnessInput = w.Size, w.Point, c.Outputs[w.Output].Name, ""
	if w.Axis >= 0 {
		c.WitnessInput = c.Inputs[w.Axis]
	}
}

func (c *Certification) setUpper(upper float64) {
	if finite(upper) && (c.Upper == nil || upper < *c.Upper) {
		c.Upper = &upper
	}
}

func (c *Certification) setRange(output int, r interval.Interval) {
	if r.IsFinite() {
		c.Outputs[output].Range = &[2]float64{r.Lo, r.Hi}
	}
}
