package sobolev

import (
	"fmt"
	"math"

	"github.com/sobolev/sobolev/internal/kernel"
	"github.com/sobolev/sobolev/relu"
)

// Outside says what becomes of a point outside the box. A NaN or an infinity is always an error.
type Outside int

// The ways to treat a point outside the box.
const (
	Refuse      Outside = iota // return a *PointError
	Clamp                      // give the values and derivatives at the nearest point of the box
	Extrapolate                // run the network there, with no bound on its error
)

// WithOutside returns the same model with another treatment of points outside
// the box. Build and Load return models that refuse them. A network that was built
// to clamp its own inputs takes any finite point.
func (m *Model) WithOutside(outside Outside) *Model {
	changed := *m
	changed.outside, changed.allowed = outside, make([]relu.Range, len(m.data.Inputs))
	lo, hi := make([]float64, len(changed.allowed)), make([]float64, len(changed.allowed))
	for i := range changed.allowed {
		changed.allowed[i] = relu.Range{Lo: -math.MaxFloat64, Hi: math.MaxFloat64}
		if m.data.Box != nil && (outside == Clamp || outside == Refuse && !m.data.Options.Clamp) {
			changed.allowed[i] = relu.Range{Lo: m.data.Box[i][0], Hi: m.data.Box[i][1]}
		}
		lo[i], hi[i] = changed.allowed[i].Lo, changed.allowed[i].Hi
	}
	changed.box = kernel.NewBox(lo, hi)
	return &changed
}

// PointError is the error for a coordinate that is not finite, or is outside the box.
type PointError struct {
	Point int // its index among the points of the call
	Input string
	Value float64
	Range relu.Range
}

// Outside reports whether the value is finite, so that only the box is against it.
func (e *PointError) Outside() bool { return finite(e.Value) }

func (e *PointError) Error() string {
	if !e.Outside() {
		return fmt.Sprintf("%s is %v, and must be a finite number", e.Input, e.Value)
	}
	return fmt.Sprintf("%s = %v is outside the box, where it runs from %v to %v", e.Input, e.Value, e.Range.Lo, e.Range.Hi)
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// admit checks the points x, and clamps them in place if the model does that.
// With an error it returns the index of the value at fault.
func (m *Model) admit(x []float64) (int, error) {
	for i := m.box.FirstOutside(x); i < len(x); i++ {
		point, input := i/len(m.allowed), i%len(m.allowed)
		r := m.allowed[input]
		if m.outside != Clamp || !finite(x[i]) {
			return i, &PointError{Point: point, Input: m.data.Inputs[input], Value: x[i], Range: r}
		}
		x[i] = min(max(x[i], r.Lo), r.Hi)
	}
	return 0, nil
}
