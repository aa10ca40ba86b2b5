package circuit

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
)

// Setting is where and in which arithmetic a network runs.
type Setting struct {
	// Single is set for float32 weights, inputs and arithmetic.
	Single bool `json:"single,omitempty"`
	// Clamp is set where the network clamps its inputs to the box, widened by a margin.
	Clamp bool `json:"clamp,omitempty"`
}

// Roundoff is the largest relative error of one operation.
func (s Setting) Roundoff() float64 {
	if s.Single {
		return 0x1p-24
	}
	return 0x1p-53
}

// Round returns the nearest number of the precision.
func (s Setting) Round(v float64) float64 {
	if s.Single {
		return float64(float32(v))
	}
	return v
}

func (s Setting) outward(x interval.Interval) interval.Interval {
	lo, hi := s.Round(x.Lo), s.Round(x.Hi)
	if lo > x.Lo {
		lo = float64(math.Nextafter32(float32(lo), float32(math.Inf(-1))))
	}
	if hi < x.Hi {
		hi = float64(math.Nextafter32(float32(hi), float32(math.Inf(1))))
	}
	return interval.Interval{Lo: lo, Hi: hi}
}

// Box is the problem's box, rounded outward to the precision. Bounds hold on it.
func (s Setting) Box(problem *formula.Problem) []interval.Interval {
	box := make([]interval.Interval, len(problem.Inputs))
	for i, input := range problem.Inputs {
		box[i] = s.outward(interval.Interval{Lo: input.Lo, Hi: input.Hi})
	}
	return box
}

// Floor is a round number of the precision strictly below reach, from which a kept value is measured.
func (s Setting) Floor(reach interval.Interval) float64 {
	_, exponent := math.Frexp(reach.Width())
	below := math.Nextafter(interval.AddDown(reach.Lo, -reach.Width()/64), math.Inf(-1))
	reach.Lo = min(below, math.Ldexp(math.Floor(math.Ldexp(below, 10-exponent)), exponent-10))
	return s.outward(reach).Lo
}

// ClampMargin is how far outside a side of the box its clamp sets in: past the
// clamp's own rounding, so that on the faces its gradient is still 1.
func (s Setting) ClampMargin(side interval.Interval) float64 {
	if !s.Clamp {
		return 0
	}
	return 128 * s.Roundoff() * side.Mag()
}

// Widen returns the problem on all that the network's inputs can be once they are
// rounded and clamped. It is parsed again, since the graph makes use of its box.
func (s Setting) Widen(problem *formula.Problem) (*formula.Problem, error) {
	if s == (Setting{}) {
		return problem, nil
	}
	source := problem.Source
	source.Variables = nil
	for i, side := range s.Box(problem) {
		if side = side.Widen(s.ClampMargin(side)); !side.IsFinite() {
			return nil, fmt.Errorf("the range of %s is too large for the precision", problem.Inputs[i].Name)
		}
		// The shortest decimal of the next number out lies outside, whichever way it is off.
		source.Variables = append(source.Variables, fmt.Sprintf("%s=%v:%v", problem.Inputs[i].Name, beyond(side.Lo, -1), beyond(side.Hi, 1)))
	}
	wider, err := formula.Parse(source)
	if err != nil {
		return nil, err
	}
	if !slices.EqualFunc(wider.Inputs, problem.Inputs, func(a, b formula.Variable) bool { return a.Name == b.Name }) {
		return nil, errors.New("the inputs change their order when the box is widened")
	}
	return wider, nil
}

func beyond(v float64, direction int) float64 {
	if v == math.Trunc(v) && math.Abs(v) < 1e15 {
		return v // its decimal is exact
	}
	return math.Nextafter(v, math.Inf(direction))
}
