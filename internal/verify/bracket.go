package verify

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/relu"
)

// Problem asks for the largest error of a valid network on a box, over all its outputs.
type Problem struct {
	Network *relu.Network
	Box     []interval.Interval // finite, with Lo < Hi
	// The target has the network's inputs and outputs. At most one is set; none stands for 0.
	Formula *formula.Problem // whose domain has been checked
	Other   *relu.Network
	// Slopes counts the errors of the derivatives too, almost everywhere.
	Slopes bool
}

// Goal says when a bracket is good enough.
type Goal struct {
	Eps float64 // if positive, when it lies on one side of Eps
	Gap float64 // otherwise, when its width is at most Gap times its lower end
	// MaxProducts, if positive, gives up after about so much arithmetic.
	MaxProducts int
	// Persist goes on narrowing even where rounding puts the goal out of reach.
	Persist bool
}

// The effort that is spent while rounding puts the goal out of reach. A larger error may yet turn up.
const blurredBoxes, blurredProducts = 1 << 17, 1 << 32

// Bracket holds the largest error between Witness.Size and Upper.
type Bracket struct {
	Witness Witness
	Upper   float64
	Boxes   int // how many were bounded
	// Blurred says that, unless there is a larger error than the witness's, the goal is finer than rounding.
	Blurred bool
}

// Met reports whether a bracket proves what the goal asks.
func (g Goal) Met(b Bracket) bool { return b.Upper <= g.upper(b.Witness.Size) }

// Refuted reports whether a bracket proves that the error is above Eps.
func (g Goal) Refuted(b Bracket) bool { return g.Eps > 0 && b.Witness.Size > g.Eps }

func (g Goal) upper(lower float64) float64 {
	if g.Eps > 0 {
		return g.Eps
	}
	return interval.AddDown(max(lower, 0), interval.MulDown(g.Gap, max(lower, 0)))
}

// Validate refuses a problem that is too large.
func (p Problem) Validate() error {
	for _, net := range []*relu.Network{p.Network, p.Other} {
		if net != nil && !fits(net) {
			return fmt.Errorf("%d inputs times %d neurons are past the limit of %d", net.Inputs(), net.Neurons(), maxInputCoefficients)
		}
	}
	return nil
}

// Bracket narrows a bracket until it meets the goal, it can get no narrower, rounding
// has long kept the goal out of reach, or the context ends. It shows each bracket
// on the way to progress, unless that is nil.
func (p Problem) Bracket(ctx context.Context, goal Goal, progress func(Bracket)) Bracket {
	s := p.search(ctx, goal)
	var boxes, products int // spent when the goal was last in reach
	for {
		b := s.bracket()
		if progress != nil {
			progress(b)
		}
		if !b.Blurred || goal.Persist {
			boxes, products = s.boxes, s.products
		}
		if goal.Refuted(b) || s.boxes-boxes > blurredBoxes || s.products-products > blurredProducts {
			return b
		}
		if !s.step(ctx) {
			return s.bracket()
		}
	}
}

func (s *search) bracket() Bracket {
	b := Bracket{Witness: s.best, Upper: max(s.upper(), 0), Boxes: s.boxes, Blurred: s.resolution > s.goal(s.best.Size)}
	if b.Witness.Point == nil {
		b.Witness = Witness{Point: region{box: s.inner}.middle(), Axis: noAxis}
	}
	return b
}

// search starts the search for the largest error.
func (p Problem) search(ctx context.Context, goal Goal) *search {
	g := newGraph(len(p.Box))
	_, outputs := g.add(p.Network)
	targets := make([]*target, len(outputs))
	if p.Other != nil {
		_, others := g.add(p.Other)
		for o := range outputs {
			outputs[o] = append(outputs[o], negate(others[o])...)
		}
	} else if p.Formula != nil {
		folding := newFolding(g, p.Formula.Graph)
		for o, output := range p.Formula.Outputs {
			kinked, rest := folding.split(output.Node)
			outputs[o] = append(outputs[o], negate(kinked)...)
			targets[o] = newTarget(folding.formulas, rest, len(p.Box))
		}
	}
	g.finish(outputs)
	var quantities []quantity
	for o := range outputs {
		for axis := noAxis; axis == noAxis || p.Slopes && axis < len(p.Box); axis++ {
			quantities = append(quantities, quantity{output: int32(o), axis: int32(axis)})
		}
	}
	return newSearch(ctx, newTask(g, targets, p.Box), quantities, goal.upper, cmp.Or(goal.MaxProducts, math.MaxInt))
}

// outputProducts is about the arithmetic that OutputRanges may spend.
const outputProducts = 1 << 29

// OutputRanges encloses the exact range of each output of the network. It aims
// at a hundredth of the range's width, with a limited effort.
func (p Problem) OutputRanges(ctx context.Context) []interval.Interval {
	g := newGraph(len(p.Box))
	_, outputs := g.add(p.Network)
	g.finish(outputs)
	t := newTask(g, make([]*target, len(outputs)), p.Box)
	budget := outputProducts / (2 * len(outputs))
	ranges := make([]interval.Interval, len(outputs))
	for o := range ranges {
		tolerance := 0.0
		goal := func(lower float64) float64 { return lower + tolerance }
		top := newSearch(ctx, t, []quantity{{int32(o), noAxis, 1}}, goal, budget)
		bottom := newSearch(ctx, t, []quantity{{int32(o), noAxis, -1}}, goal, budget)
		if width := top.best.Size + bottom.best.Size; width > 0 && width < math.MaxFloat64 {
			tolerance = width / 200
		}
		for _, s := range []*search{top, bottom} {
			for working := true; working; {
				working = s.step(ctx)
			}
		}
		ranges[o] = interval.Interval{Lo: 0 - bottom.upper(), Hi: top.upper()}
	}
	return ranges
}
