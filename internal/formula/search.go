package formula

import (
	"cmp"
	"container/heap"
	"context"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
)

type verdict uint8

const (
	proved verdict = iota
	refuted
	undecided
)

// box has one side for each input of a search.
type box []interval.Interval

// search decides by bisection whether a node satisfies a rule on the whole box.
// Only enclosures prove the rule; floats and gradients choose where to look.
type search struct {
	rule     rule
	inputs   []ID // those that the node depends on
	whole    box
	inner    box
	tape     *Tape
	affine   *affineRun
	passCost int // of one run of the tape
	passes   int

	open    cellHeap
	verdict verdict
	witness box                // if refuted; else the probe that came nearest
	nearest float64            // the room at that probe
	hull    *interval.Interval // of the enclosures on the proved cells

	sign  float64   // of a nonzero node at first
	first []float64 // the first probe
}

// cell is a part of the box on which the rule is not proved yet.
type cell struct {
	sides        box
	bound, probe float64 // the least room that the enclosure allows, and that was seen
	split        int
}

// cellHeap puts the cell most likely to hold a witness first.
type cellHeap []cell

func (h cellHeap) Len() int      { return len(h) }
func (h cellHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *cellHeap) Push(c any)   { *h = append(*h, c.(cell)) }

func (h cellHeap) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(h[i].bound, h[j].bound), cmp.Compare(h[i].probe, h[j].probe)) < 0
}

func (h *cellHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

func (c *checker) newSearch(root ID, r rule) *search {
	s := &search{rule: r, inputs: c.g.inputsOf(root), nearest: math.Inf(1), sign: 1}
	for _, input := range s.inputs {
		s.whole, s.inner = append(s.whole, c.g.ranges[input]), append(s.inner, c.inner[input])
	}
	s.tape = c.g.Tape([]ID{root}, s.inputs)
	s.affine = newAffineRun(s.tape)
	const overhead, callCost = 8, 8 // in units of one multiplication and addition
	s.passCost = overhead + s.tape.slots() + s.tape.edges
	for i := range s.tape.steps {
		if op := s.tape.steps[i].op; op == Call || op == Power {
			s.passCost += callCost
		}
	}
	return s
}

func (g *Graph) inputsOf(roots ...ID) []ID {
	all := g.between(roots, func(ID) bool { return false })
	return slices.DeleteFunc(all, func(id ID) bool { return g.nodes[id].Op != Input })
}

func (s *search) work() int { return s.passes*s.passCost + s.affine.work }

// run searches until it has a verdict or has done the allowed work.
func (s *search) run(ctx context.Context, allowance int) error {
	s.visit(s.whole)
	for len(s.open) > 0 && s.verdict != refuted {
		if err := ctx.Err(); err != nil {
			return err
		}
		if s.work() > allowance {
			s.verdict = undecided
			break
		}
		c := heap.Pop(&s.open).(cell)
		left, right := c.sides, slices.Clone(c.sides)
		middle := c.sides[c.split].Mid()
		left[c.split].Hi, right[c.split].Lo = middle, middle
		s.visit(left)
		s.visit(right)
	}
	return ctx.Err()
}

// room is how far v certainly is from breaking the rule, up to a constant.
func (s *search) room(v interval.Interval) float64 {
	if s.rule == finite {
		return -v.Mag()
	}
	return v.Scale(s.sign).Lo
}

// visit proves the rule on a cell, refutes it, or queues the cell.
func (s *search) visit(sides box) {
	if s.verdict == refuted {
		return
	}
	s.passes += 3
	f := s.affine.run(sides)
	if s.rule.holds(f.value) {
		s.hull = new(f.value.Hull(*cmp.Or(s.hull, &f.value)))
		return
	}
	probe := s.probeCell(sides)
	split, canSplit := mostToBlame(f, sides)
	switch {
	case s.verdict == refuted:
	case canSplit:
		heap.Push(&s.open, cell{slices.Clone(sides), s.room(f.value), probe, split})
	case (s.rule == positive || s.rule == nonzero) && f.value.IsFinite(): // only rounding is left, and it reaches zero
		s.verdict, s.witness = refuted, s.witnessWithin(sides)
	default:
		s.verdict = undecided
	}
}

// mostToBlame is the side to cut, and whether cutting can still help.
func mostToBlame(f *form, sides box) (int, bool) {
	var worst part
	for _, p := range f.parts {
		if p.blame > worst.blame {
			worst = p
		}
	}
	if worst.blame == 0 {
		return 0, false
	}
	side := sides[worst.input]
	return worst.input, side.Lo < side.Mid() && side.Mid() < side.Hi
}

// witnessWithin narrows each side of a cell to a round number, where the rule
// stays unproved without it.
func (s *search) witnessWithin(sides box) box {
	witness := slices.Clone(sides)
	for i, side := range sides[:min(len(sides), maxCoordinates)] {
		if witness[i] = interval.Point(roundMiddle(side)); s.rule.holds(s.enclose(witness)) {
			witness[i] = side
		}
	}
	return witness
}

// probeCell tries a round point of the cell, and then the corner that lies
// downhill from it. It returns the least room that it saw.
func (s *search) probeCell(sides box) float64 {
	x, slope, y := make([]float64, len(sides)), make([]float64, len(sides)), []float64{0}
	for i, side := range sides {
		x[i] = roundMiddle(side)
	}
	room := s.probe(x)
	if s.verdict == refuted {
		return room
	}
	s.tape.Gradients(x, y, slope)
	uphill := s.sign
	if s.rule == finite {
		uphill = -math.Copysign(1, y[0])
	}
	for i, side := range sides {
		if x[i] = side.Hi; uphill*slope[i] > 0 {
			x[i] = side.Lo
		}
	}
	return min(room, s.probe(x))
}

func (s *search) probe(x []float64) float64 {
	at := pointBox(x)
	if s.rule == nonNegative {
		at = forgiving(x, s.inner)
	}
	v := s.enclose(at)
	if s.rule == nonzero && s.first == nil {
		s.first, s.sign = slices.Clone(x), math.Copysign(1, v.Mid())
	}
	room := s.room(v)
	switch {
	case s.rule.fails(v):
		s.verdict, s.witness = refuted, at
	case s.rule == nonzero && room < 0:
		s.verdict, s.witness = refuted, s.zeroBetween(s.first, slices.Clone(x))
	case room <= s.nearest:
		s.nearest, s.witness = room, at
	}
	return room
}

func (s *search) enclose(at box) interval.Interval {
	s.passes++
	var y [1]interval.Interval
	s.tape.Intervals(at, y[:])
	return y[0]
}

func pointBox(x []float64) box {
	at := make(box, len(x))
	for i, v := range x {
		at[i] = interval.Point(v)
	}
	return at
}

// forgiving is a few ulps around the point of the inner box nearest to x. What
// fails on all of it does not fail merely by the rounding of the box or a literal.
func forgiving(x []float64, inner box) box {
	at := make(box, len(x))
	for i, v := range x {
		v = min(max(v, inner[i].Lo), inner[i].Hi)
		at[i] = interval.Point(v).Widen(0x1p-50 * v)
	}
	return at
}

// zeroBetween closes in on a zero between a point of the first sign and one of
// the other. The node is continuous, as the guards inside it have passed.
func (s *search) zeroBetween(same, other []float64) box {
	const maxHalvings = 200
	bracket, x := pointBox(same), make([]float64, len(same))
	for range maxHalvings {
		for i := range x {
			bracket[i] = interval.Point(same[i]).Hull(interval.Point(other[i]))
			x[i] = roundMiddle(bracket[i])
		}
		if slices.Equal(x, same) || slices.Equal(x, other) {
			break
		}
		switch v := s.enclose(pointBox(x)); {
		case v.Contains(0):
			return pointBox(x)
		case s.room(v) > 0:
			copy(same, x)
		default:
			copy(other, x)
		}
	}
	return bracket
}

// roundMiddle is a number with few digits in the middle half of a side, or zero
// if that is inside. Singularities tend to lie at such numbers, and they print well.
func roundMiddle(side interval.Interval) float64 {
	if side.Lo < 0 && 0 < side.Hi {
		return 0
	}
	middle, digits := side.Mid(), -math.Floor(math.Log10(side.Rad()))
	if math.Abs(digits) > 300 {
		return middle
	}
	scale := math.Pow10(int(math.Abs(digits)))
	round := math.Round(middle*scale) / scale
	if digits < 0 {
		round = math.Round(middle/scale) * scale
	}
	return min(max(round, side.Lo), side.Hi)
}
