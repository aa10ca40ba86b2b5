package norm

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
)

// Tolerance is how close a user asks a network to be.
type Tolerance struct {
	Norm Norm
	// Eps holds one number, or one for each output. So does GradEps, unless it is
	// empty; with it, values and each derivative are measured apart, in the norm's Lᵖ.
	Eps, GradEps []float64
	// Relative tolerances are shares of an output's range and of each derivative's largest size.
	Relative bool
}

// Validate reports why no network of so many outputs can be held to the tolerance.
func (t *Tolerance) Validate(outputs int) error {
	if err := t.Norm.ValidateForNetwork(); err != nil {
		return err
	}
	if len(t.Eps) == 0 {
		return errors.New("no tolerance is given: set --eps, such as --eps 1e-4")
	}
	return cmp.Or(validateNumbers("--eps", t.Eps, outputs), validateNumbers("--grad-eps", t.GradEps, outputs))
}

// ValidateForNetwork reports whether a network's error can be measured in n.
func (n Norm) ValidateForNetwork() error {
	if err := n.Validate(); err != nil || n.S <= 1 {
		return err
	}
	return fmt.Errorf("no ReLU network is close in %v: its slope jumps, so it has no second derivative; use a norm with s ≤ 1, such as W1,inf or H1", n)
}

func validateNumbers(flag string, numbers []float64, outputs int) error {
	if len(numbers) > 1 && len(numbers) != outputs {
		return fmt.Errorf("%s has %d numbers for %d outputs: give one, or one for each output", flag, len(numbers), outputs)
	}
	for _, number := range numbers {
		if !(number > 0) || math.IsInf(number, 1) {
			return fmt.Errorf("%s is %v: it must be a finite number above zero", flag, number)
		}
	}
	return nil
}

// Extent is what points have shown of an output. It never overestimates, so relative tolerances err on the strict side.
type Extent struct {
	Spread, Size float64
	Slopes       []float64 // the largest size of each derivative, by input
}

// Scale is the output's range. One that never varies has no scale of its own, and borrows one.
func (e Extent) Scale() float64 { return cmp.Or(e.Spread, e.Size, 1) }

// scaleIn is what a relative tolerance is a share of. A fractional norm lies between the range and the steepest slope, and so does its scale.
func (e Extent) scaleIn(n Norm) float64 {
	if !n.Fractional() {
		return e.Scale()
	}
	return e.Scale() * math.Pow(max(slices.Max(e.Slopes)/e.Scale(), 1), n.S)
}

// Limits is a tolerance as it applies to one output.
type Limits struct {
	Box  []interval.Interval
	Norm Norm
	// Whole limits the error in Norm, and each of Derivatives, by input, the Lᵖ norm of one derivative's error; +Inf for none.
	Whole       float64
	Derivatives []float64
}

// unseenShare of an output's size is lost in rounding. A slope that moves it less has no scale of its own, and borrows one.
const unseenShare = 0x1p-48

// For works out the limits of an output. The extent is read only for a relative tolerance.
func (t *Tolerance) For(output int, box []interval.Interval, extent Extent) Limits {
	pick := func(numbers []float64) float64 { return numbers[min(output, len(numbers)-1)] }
	l := Limits{Box: box, Norm: t.Norm, Whole: pick(t.Eps)}
	separate := math.Inf(1)
	if len(t.GradEps) > 0 {
		separate = pick(t.GradEps)
	} else if t.Relative && t.Norm.S == 1 {
		separate = l.Whole
	}
	if l.Derivatives = slices.Repeat([]float64{separate}, len(box)); t.Norm.S == 1 && !math.IsInf(separate, 1) {
		l.Norm.S = 0
	}
	if t.Relative {
		ofOne := t.Norm.OfOne(box)
		l.Whole *= ofOne * extent.scaleIn(t.Norm)
		for i, side := range box {
			slope := extent.Slopes[i]
			if extent.Spread == 0 || slope*side.Width() <= unseenShare*extent.Size {
				slope = max(slope, extent.Scale()/side.Width())
			}
			l.Derivatives[i] *= ofOne * slope
		}
	}
	return l
}

// Used is the largest share of a limit that errors of these sizes take.
func (l Limits) Used(value float64, gradient []float64) float64 {
	used := interval.DivUp(l.Norm.Bound(l.Box, value, gradient), l.Whole)
	ofOne := l.Norm.OfOne(l.Box)
	for i, limit := range l.Derivatives {
		if !math.IsInf(limit, 1) {
			used = max(used, interval.DivUp(interval.MulUp(gradient[i], ofOne), limit))
		}
	}
	return used
}
