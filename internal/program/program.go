// Package program rewrites a formula as the few kinds of step that a network
// can follow, and encloses those steps on boxes of inputs. It knows nothing of
// networks. The prover trusts it: every rewrite here is an exact identity.
package program

import (
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
)

// Kind tells what a step computes.
type Kind uint8

// The kinds of step.
const (
	Input   Kind = iota // the input whose number is the step's own
	Sum                 // Offset + Σ Coefs[k]·Args[k]
	Curve               // a function of Args[0] alone, however it is written
	Product             // Args[0]·Args[1]
	Max                 // the larger of Args[0] and Args[1]
)

// Step is one operation. Its arguments are earlier steps.
type Step struct {
	Kind   Kind
	Node   formula.ID // the node of the graph that the step equals
	Args   []int
	Of     formula.ID // for a Curve, the node that its argument stands for
	Coefs  []interval.Interval
	Offset interval.Interval

	// Inputs lists, in order, the inputs on which the step depends. The step's
	// gradient has one entry for each, starting at Gradient in a flat array.
	Inputs   []int32
	Gradient int
	// Slots[k][j] is the place in Inputs of the j-th input of Args[k].
	Slots [][]int32
	// Exact steps are piecewise linear in the inputs, so a network misses them only by rounding.
	Exact bool
}

// Program is a formula as a list of steps, the inputs first.
type Program struct {
	Graph   *formula.Graph
	Box     []interval.Interval
	Steps   []Step
	Outputs []int
	// Derivatives is the length of the flat array that holds every step's gradient.
	Derivatives int
}

// CurveTape computes a Curve step from its argument.
func (p *Program) CurveTape(step int) *formula.Tape {
	s := &p.Steps[step]
	return p.Graph.Tape([]formula.ID{s.Node}, []formula.ID{s.Of})
}

// GradientOf picks the step's entries out of a flat array of gradients.
func GradientOf[T any](s *Step, flat []T) []T {
	return flat[s.Gradient : s.Gradient+len(s.Inputs)]
}
