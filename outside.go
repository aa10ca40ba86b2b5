package sobolev

import (
	"fmt"
	"math"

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
	for i := range changed.allowed {
		changed.allowed[i] = relu.Range{Lo: -math.MaxFloat64, Hi: math.MaxFloat64}
		if m.data.Box != nil && (outside == Clamp || outside == Refuse && !m.data.Options.Clamp) {
			changed.allowed[i] = relu.Range{Lo: m.data.Box[i][0], Hi: m.data.Box[i][1]}
		}
	}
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

// firstOutside returns the index of the first value of x that is not allowed, or len(x).
func (m *Model) firstOutside(x []float64) int {
	for input, r := range m.allowed { // column by column, so that the range stays in registers
		x = x[:firstOutsideRange(x, uint(input), uint(len(m.allowed)), r)]
	}
	return len(x)
}

// firstOutsideRange looks at x[i], x[i+stride] and so on. This loop is a fair
// share of a small network's cost, hence the unrolling.
func firstOutsideRange(x []float64, i, stride uint, r relu.Range) int {
	within := func(v float64) bool { return v >= r.Lo && r.Hi >= v }
	for end := uint(len(x)); i+3*stride < end; i += 4 * stride {
		if !within(x[i]) || !within(x[i+stride]) || !within(x[i+2*stride]) || !within(x[i+3*stride]) {
			break
		}
	}
	for ; i < uint(len(x)); i += stride {
		if !within(x[i]) {
			return int(i)
		}
	}
	return len(x)
}

// admit checks the points x, and clamps them in place if the model does that.
// With an error it returns the index of the value at fault.
func (m *Model) admit(x []float64) (int, error) {
	for i := m.firstOutside(x); i < len(x); i++ {
		point, input := i/len(m.allowed), i%len(m.allowed)
		r := m.allowed[input]
		if m.outside != Clamp || !finite(x[i]) {
			return i, &PointError{Point: point, Input: m.data.Inputs[input], Value: x[i], Range: r}
		}
		x[i] = min(max(x[i], r.Lo), r.Hi)
	}
	return 0, nil
}
