package circuit

import (
	"math"

	"github.com/sobolev/sobolev/internal/interval"
)

// SquareNeurons lists the neurons of one square.
type SquareNeurons struct {
	Kept   int // the argument
	Levels []LevelNeurons
}

// LevelNeurons lists a level's hinges, which are numbered in a row, and its folded value.
type LevelNeurons struct{ FirstHinge, Kept int }

// Cells returns the widths h₀ = 2, h₁, … of the interval before and after each level.
func (s *Square) Cells() []interval.Interval {
	cells := []interval.Interval{interval.Point(2)}
	for j, level := range s.Levels {
		cells = append(cells, cells[j].Div(interval.Point(float64(level.Ways))))
	}
	return cells
}

// Clearance lifts folded values off zero where they are kept: a power of two, at most half the last cell.
func Clearance(cells []interval.Interval) float64 {
	_, exponent := math.Frexp(cells[len(cells)-1].Lo)
	return math.Ldexp(1, exponent-2)
}

// square folds t₀ = a + 1 into t₁, t₂, …, where tⱼ lies in [0, hⱼ].
//
// With qⱼ = tⱼ(hⱼ − tⱼ), a² = 1 − q₀, and qⱼ₋₁ = Iⱼ + qⱼ, where Iⱼ is the broken
// line through qⱼ₋₁ at the multiples of hⱼ. So a² = 1 − ΣIⱼ − qₘ, and the last
// term, which lies in [0, hₘ²/4], is replaced by the middle of that range.
func (c *Circuit) square(s *Square, a Form) (Form, SquareNeurons) {
	cells := s.Cells()
	floor := -Clearance(cells)
	neurons := SquareNeurons{Kept: None}
	t := a.plus(one)
	if s.Kept {
		t, neurons.Kept = c.keep(t, floor, cells[0].Hi)
	}
	read := t // what the next hinges read: t, or what t was kept from
	result := sumOf(one.Sub(cells[len(s.Levels)].Sqr().Scale(0.125)))
	for j, level := range s.Levels {
		h := cells[j+1]
		made := LevelNeurons{FirstHinge: c.Inputs + len(c.Hidden), Kept: None}
		folded := sumOf(interval.Interval{}).add(one, t)
		// Iⱼ = (hⱼ₋₁ − hⱼ)·tⱼ₋₁ − 2hⱼ·Σ hinges, written with tⱼ so that the odd hinges drop out.
		result.add(h.Scale(float64(2-level.Ways)), t)
		for i := 1; i < level.Ways && !c.full(); i++ {
			hinge := neuronForm(c.neuron(read.plus(h.Scale(float64(-i))), float64(level.Ways-i)*h.Hi))
			if i%2 == 1 {
				folded.add(interval.Point(-2), hinge)
			} else {
				folded.add(interval.Point(2), hinge)
				result.add(h.Scale(4), hinge)
			}
		}
		t = folded.form()
		read = t
		if level.Keep != Unkept {
			t, made.Kept = c.keep(t, floor, h.Hi)
		}
		if level.Keep == KeptBefore {
			read = t
		}
		result.add(h.Neg(), t)
		neurons.Levels = append(neurons.Levels, made)
	}
	return result.form(), neurons
}
