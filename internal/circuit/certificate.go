// Package circuit says which network a certificate describes: how each step of
// a program becomes neurons, and what their weights would be in exact arithmetic.
// The compiler rounds those weights; the prover compares a network with them.
package circuit

import (
	"errors"
	"fmt"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/program"
)

// Certificate is what the prover needs beside the network and the formula.
// Nothing in it is believed: a wrong entry makes the proof fail or its bound large.
type Certificate struct {
	Setting
	Choices program.Choices `json:"choices"`
	Steps   []Step          `json:"steps"` // one for each step of the program
	Banks   []Bank          `json:"banks,omitempty"`
	// Shifts, if there are any, are added to the outputs.
	Shifts []float64 `json:"shifts,omitempty"`
	// Neurons gives the network's number for each input and hidden neuron of the circuit.
	Neurons []int `json:"neurons"`

	// Gradients says whether derivatives are bounded, and how.
	Gradients Gradients `json:"gradients"`
	// Power, unless it is zero, is the finite p of a norm that integrates the derivatives' errors.
	Power float64 `json:"power,omitempty"`
	// Units weighs each input's derivatives where rounding errors of all inputs are lumped together.
	Units []float64 `json:"units"`
	// Apart has the rounding of each input's derivatives bounded on its own as well.
	Apart bool `json:"apart,omitempty"`
	// KinkMargin bounds how far rounding moves a kink of the formula.
	KinkMargin float64 `json:"kink_margin"`
	// Splits is the partition of the box, as a tree in preorder: the input to bisect, or Leaf.
	Splits []int `json:"splits"`
}

// Leaf marks a box of the partition that is not split.
const Leaf = -1

// Gradients is the sense in which derivatives are bounded.
type Gradients uint8

// The senses in which derivatives are bounded.
const (
	NoGradients  Gradients = iota
	EitherBranch           // within the kink margin of a kink, against either branch of the formula
	Lipschitz              // against the formula itself, so that a kink that moves counts in full
)

// Step says how one step of the program is realised.
type Step struct {
	// Reach holds the value that the network computes for the step, everywhere in the box.
	Reach interval.Interval `json:"reach"`
	// Kept steps get an always-on neuron; others are written into the rows that use them.
	Kept    bool     `json:"kept,omitempty"`
	Product *Product `json:"product,omitempty"`
}

// Product multiplies a and b, both scaled to [−1, 1], as ((a+b)/2)² − ((a−b)/2)².
type Product [2]Square

// Square approximates a² on [−1, 1] by folding the interval, level by level.
type Square struct {
	Kept   bool    `json:"kept,omitempty"` // whether a itself gets an always-on neuron
	Levels []Level `json:"levels"`
}

// Level folds an interval into Ways equal cells with Ways−1 hinges.
type Level struct {
	Ways int     `json:"ways"`
	Keep Keeping `json:"keep,omitempty"`
}

// Keeping says whether the folded value gets an always-on neuron.
type Keeping uint8

// The ways to keep a folded value.
const (
	Unkept     Keeping = iota
	KeptBefore         // the next level reads that neuron: fewest weights
	KeptBeside         // the neuron stands in the next level's layer: fewest layers
)

// Bank approximates one or more curves of the same argument. The argument is
// mirrored into a variable t, hinges bend lines in t at the knots, and nodes
// square such lines. Between two knots it is a polynomial, up to its squares' errors.
type Bank struct {
	Mirrors []Mirror  `json:"mirrors,omitempty"`
	Knots   []float64 `json:"knots,omitempty"`
	// Pivot is how many of the hinges face down, as ReLU(knot − t); the rest are ReLU(t − knot).
	// A hinge that faces the nearer end stays small, and so do the sums that cancel it.
	Pivot  int     `json:"pivot,omitempty"`
	Nodes  []Node  `json:"nodes,omitempty"`
	Curves []Curve `json:"curves"`
}

// Mirror reflects whatever lies above At to below it.
type Mirror struct {
	At   float64 `json:"at"`
	Kept bool    `json:"kept,omitempty"`
}

// Node squares a line or, without a Square, keeps it in a neuron. The line stays inside (−1, 1).
type Node struct {
	Line   Line    `json:"line"`
	Square *Square `json:"square,omitempty"`
}

// Line is Offset + Slope·t + Σ Bends[i]·(hinge i) + Σ Weight·node.
type Line struct {
	Offset float64   `json:"offset"`
	Slope  float64   `json:"slope"`
	Bends  []float64 `json:"bends,omitempty"` // none, or one for each knot
	Uses   []Use     `json:"uses,omitempty"`
}

// Use is a multiple of an earlier node.
type Use struct {
	Node   int     `json:"node"`
	Weight float64 `json:"weight"`
}

// Curve is the line that stands for a Curve step.
type Curve struct {
	Step int  `json:"step"`
	Line Line `json:"line"`
	// Value and Slope are the errors that the prover should establish before it stops bisecting.
	Value float64 `json:"value"`
	Slope float64 `json:"slope,omitempty"`
	Zones Zones   `json:"zones,omitempty"`
}

// Limits on a certificate, which keep its proof finite.
const (
	MaxMirrors = 20
	MaxLevels  = 52
	MaxWays    = 1 << 20
)

func (c *Certificate) validate(p *program.Program) error {
	if len(c.Steps) != len(p.Steps) {
		return fmt.Errorf("it has %d steps, the formula %d", len(c.Steps), len(p.Steps))
	}
	if len(c.Shifts) != 0 && len(c.Shifts) != len(p.Outputs) {
		return fmt.Errorf("it has %d shifts for %d outputs", len(c.Shifts), len(p.Outputs))
	}
	for s, step := range c.Steps {
		if !step.Reach.IsFinite() || !(step.Reach.Lo < step.Reach.Hi) {
			return fmt.Errorf("step %d has the range %v", s, step.Reach)
		}
		if (step.Product != nil) != (p.Steps[s].Kind == program.Product) {
			return fmt.Errorf("step %d is of another kind in the formula", s)
		}
		if step.Product != nil {
			if err := errors.Join(step.Product[0].validate(), step.Product[1].validate()); err != nil {
				return fmt.Errorf("step %d: %w", s, err)
			}
		}
	}
	for b := range c.Banks {
		if err := c.Banks[b].validate(p); err != nil {
			return fmt.Errorf("bank %d: %w", b, err)
		}
	}
	return nil
}

func (s *Square) validate() error {
	if len(s.Levels) > MaxLevels {
		return fmt.Errorf("a square has %d levels", len(s.Levels))
	}
	for _, level := range s.Levels {
		if level.Ways < 2 || level.Ways > MaxWays || level.Keep > KeptBeside {
			return fmt.Errorf("a square has the level %v", level)
		}
	}
	return nil
}

func (b *Bank) validate(p *program.Program) error {
	if len(b.Curves) == 0 || len(b.Mirrors) > MaxMirrors {
		return fmt.Errorf("it has %d curves and %d mirrors", len(b.Curves), len(b.Mirrors))
	}
	if b.Pivot < 0 || b.Pivot > len(b.Knots) {
		return fmt.Errorf("it has the pivot %d for %d knots", b.Pivot, len(b.Knots))
	}
	for n, node := range b.Nodes {
		if err := node.Line.validate(len(b.Knots), n); err != nil {
			return err
		}
		if node.Square != nil {
			if err := node.Square.validate(); err != nil {
				return err
			}
		}
	}
	for _, curve := range b.Curves {
		if curve.Step < 0 || curve.Step >= len(p.Steps) || p.Steps[curve.Step].Kind != program.Curve ||
			p.Steps[curve.Step].Args[0] != b.Argument(p) {
			return fmt.Errorf("step %d is not a curve of the bank's argument", curve.Step)
		}
		if err := errors.Join(curve.Line.validate(len(b.Knots), len(b.Nodes)), curve.Zones.validate()); err != nil {
			return err
		}
	}
	return nil
}

func (l *Line) validate(knots, nodes int) error {
	if len(l.Bends) != 0 && len(l.Bends) != knots {
		return fmt.Errorf("a line has %d bends for %d knots", len(l.Bends), knots)
	}
	for _, use := range l.Uses {
		if use.Node < 0 || use.Node >= nodes {
			return fmt.Errorf("a line uses node %d, which does not come before it", use.Node)
		}
	}
	return nil
}

// Folds counts the hinges of all squares, even of a certificate that is not valid.
func (c *Certificate) Folds() (hinges int) {
	count := func(square *Square) {
		for _, level := range square.Levels {
			hinges += min(max(level.Ways, 1), MaxWays) - 1
		}
	}
	for _, step := range c.Steps {
		if step.Product != nil {
			count(&step.Product[0])
			count(&step.Product[1])
		}
	}
	for _, bank := range c.Banks {
		for _, node := range bank.Nodes {
			if node.Square != nil {
				count(node.Square)
			}
		}
	}
	return hinges
}

// Facing is 1 for a hinge that faces up, and −1 for one that faces down.
func (b *Bank) Facing(knot int) float64 {
	if knot < b.Pivot {
		return -1
	}
	return 1
}

// Shift is what is added to an output.
func (c *Certificate) Shift(output int) float64 {
	if len(c.Shifts) == 0 {
		return 0
	}
	return c.Shifts[output]
}

// Argument is the step of which the bank's curves are functions.
func (b *Bank) Argument(p *program.Program) int { return p.Steps[b.Curves[0].Step].Args[0] }
