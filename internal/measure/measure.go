// Package measure estimates the Sobolev norms of a formula, of a network, or of their difference.
//
// Nothing here is proved. Each method judges its own error, and the result's uncertainty is
// their sum with the rounding of the functions themselves. Results do not depend on the number of cores.
package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/relu"
)

// Evaluator computes a network on the calling goroutine, with the layout of relu.Evaluator.
// It must be safe for use from many goroutines.
type Evaluator interface {
	Eval(x, y []float64) error
	Gradient(x, y, dy []float64) error
}

// Subject is the function network − target on a box. Either of the two may be missing.
type Subject struct {
	Box       []relu.Range
	Network   *relu.Network
	Evaluator Evaluator        // of the Network
	Work      int              // about how many weights the Evaluator reads for a point
	Target    *formula.Problem // defined on the whole box, with the network's inputs and outputs
}

// DefaultTolerance gives three digits.
const DefaultTolerance = 1e-3

// Options says what to measure.
type Options struct {
	Norm     norm.Norm
	Seminorm bool
	// Tolerance is the relative uncertainty at which sampling stops; 0 means DefaultTolerance.
	// It also sets the work allowed, from a sixteenth to a hundred times the default.
	Tolerance float64
}

// Result is a norm, and how far it may be from the truth.
type Result struct {
	Estimate, Uncertainty float64
	Method                Method
}

// Method names the way in which a norm was found.
type Method string

// The methods.
const (
	Piecewise Method = "piece by piece"
	Gauss     Method = "Gauss quadrature"
	Sampling  Method = "quasi-random sampling"
	Search    Method = "search for the maximum"
)

// measurement is one run. A failure cancels ctx, after which all loops end early and their results mean nothing.
type measurement struct {
	Subject
	Options
	ctx  context.Context
	fail context.CancelCauseFunc

	kinked, steep bool // the target has a kink, or a root, that may switch in the box

	blind    float64     // for one input, the share of the box on which cancellation may hide the slope
	spots    []spot      // where the target is not smooth
	suspects [][]float64 // points of the unit cube at which the target may have a spike
	cuts     []float64   // for one input, the ends of pieces on which all is smooth; nil if there are too many
}

// Norm measures the subject.
func Norm(ctx context.Context, subject Subject, options Options) (Result, error) {
	options.Tolerance = cmp.Or(options.Tolerance, DefaultTolerance)
	if err := validate(subject, options); err != nil {
		return Result{}, err
	}
	m := &measurement{Subject: subject, Options: options}
	m.ctx, m.fail = context.WithCancelCause(ctx)
	defer m.fail(nil)
	if err := m.survey(); err != nil {
		return Result{}, err
	}
	result := m.measure()
	if err := context.Cause(m.ctx); err != nil {
		return Result{}, err
	}
	if !finite(result.Estimate + result.Uncertainty) {
		return Result{}, fmt.Errorf("the %v norm overflows a float64: scale the function or the box, or take a smaller p or p = inf", m.Norm)
	}
	return result, nil
}

func validate(s Subject, o Options) error {
	if err := o.Norm.Validate(); err != nil {
		return err
	}
	switch {
	case s.Network == nil && s.Target == nil:
		return errors.New("there is nothing to measure: give a network, a target or both")
	case !(o.Tolerance > 0 && o.Tolerance < 1):
		return fmt.Errorf("the tolerance is %v, but it is relative and must lie between 0 and 1", o.Tolerance)
	case s.Network != nil && o.Norm.S > 1:
		return fmt.Errorf("%v needs more than one derivative, but a ReLU network's gradient jumps at its kinks: take s ≤ 1, or measure the formula alone", o.Norm)
	case o.Norm.S > MaxOrder:
		return fmt.Errorf("%v is past the limit of %d derivatives", o.Norm, MaxOrder)
	case countPartials(len(s.Box), int(o.Norm.S)) > MaxPartials:
		return fmt.Errorf("%v on %d inputs is past the limit of %d partial derivatives", o.Norm, len(s.Box), MaxPartials)
	}
	for i, side := range s.Box {
		if !finite(side.Hi-side.Lo) || side.Hi-side.Lo < 1024*grain(side) {
			return fmt.Errorf("the range %v:%v of input %d is too narrow or too wide to integrate over in float64", side.Lo, side.Hi, i+1)
		}
	}
	return nil
}

// survey finds where the subject is not smooth, and refuses a norm that is infinite.
func (m *measurement) survey() error {
	var cuts, unresolved []float64
	if m.Target != nil {
		if len(m.Box) == 1 {
			cuts, unresolved = m.resolveTarget()
		}
		m.suspects = m.findSuspects()
		m.spots = m.findSpots(unresolved)
		for _, s := range m.spots {
			if !s.allows(m.Norm) {
				return m.infinite(s)
			}
		}
	}
	if len(m.Box) == 1 {
		m.cuts = merged(m.Box[0], cuts)
	}
	return nil
}

func (m *measurement) measure() Result {
	order := int(m.Norm.S)
	lowest, fractional := 0, m.Norm.S > float64(order)
	if m.Seminorm {
		lowest = order
	}
	// Rounding is judged on the network itself, before its pieces stand in for it.
	whole, top := m.newField(lowest, order), m.newField(order, order)
	whole.judgeRounding()
	if fractional {
		top.judgeRounding()
	}
	if len(m.Box) == 1 && m.Network != nil {
		m.tabulateNetwork()
	}
	switch {
	case !fractional:
		return whole.norm()
	case m.Seminorm:
		return top.fractionalSeminorm()
	}
	return combine(m.Norm.P, whole.norm(), top.fractionalSeminorm())
}

// norm is the ℓᵖ norm of the Lᵖ norms of the field's terms.
func (f *field) norm() Result {
	if math.IsInf(f.Norm.P, 1) {
		return f.supremum()
	}
	return f.integralNorm()
}

// effort is the time that one method may take, in nominal nanoseconds of one core.
func (m *measurement) effort() float64 {
	finer := min(max(DefaultTolerance/m.Tolerance, 0.25), 10)
	return 4e9 * finer * finer
}

// grain is the length below which an input is not resolved: kinks that should coincide may part by less.
func grain(side relu.Range) float64 {
	return max(0x1p-44*(side.Hi-side.Lo), 0x1p-50*max(-side.Lo, side.Hi))
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
