package measure

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/relu"
)

// A field gives, at each point, the terms of a norm: for every output, its partial derivatives of some orders.
type field struct {
	*measurement
	lowest, highest int
	outputs, terms  int
	inner           []relu.Range // where it is evaluated; a face may be a kink, so derivatives keep off it
	partials        *partials    // past the first order
	scratch         sync.Pool
	noise           float64 // of one term, by rounding
}

type scratch struct {
	tape         *formula.Tape
	y, dy, terms []float64
	expander     *expander
}

func (m *measurement) newField(lowest, highest int) *field {
	f := &field{measurement: m, lowest: lowest, highest: highest, inner: slices.Clone(m.Box)}
	if m.Network != nil {
		f.outputs = m.Network.Outputs()
	} else {
		f.outputs = len(m.Target.Outputs)
	}
	d := len(m.Box)
	f.terms = f.outputs * (countPartials(d, highest) - countPartials(d, lowest-1))
	if highest > 0 {
		for i, side := range m.Box {
			f.inner[i] = relu.Range{Lo: side.Lo + grain(side), Hi: side.Hi - grain(side)}
		}
	}
	if highest > 1 {
		f.partials = newPartials(m.Box, lowest, highest)
	}
	f.scratch.New = f.newScratch
	return f
}

// block is the number of points that are evaluated at once. It is even, so that pairs stay together.
func (f *field) block() int { return 2 * min(max(1<<15/(f.terms+f.outputs*len(f.Box)), 1), 128) }

func (f *field) newScratch() any {
	s := &scratch{y: make([]float64, f.block()*f.outputs), terms: make([]float64, f.block()*f.terms)}
	if f.highest == 1 {
		s.dy = make([]float64, len(s.y)*len(f.Box))
	}
	if f.Target != nil {
		s.tape = f.targetTape()
	}
	if f.partials != nil {
		s.expander = newExpander(len(f.Box), f.outputs, f.highest)
	}
	return s
}

func (m *measurement) targetTape() *formula.Tape {
	roots := make([]formula.ID, len(m.Target.Outputs))
	for i, output := range m.Target.Outputs {
		roots[i] = output.Node
	}
	return m.tapeOf(m.Target.Graph, roots...)
}

func (m *measurement) tapeOf(g *formula.Graph, roots ...formula.ID) *formula.Tape {
	inputs := make([]formula.ID, len(m.Box))
	for i := range inputs {
		inputs[i] = formula.ID(i)
	}
	return g.Tape(roots, inputs)
}

// each calls visit with the terms of every group of one or two consecutive points of x, which it may overwrite.
func (f *field) each(x []float64, group int, visit func(index int, terms []float64)) {
	s, _ := f.scratch.Get().(*scratch)
	defer f.scratch.Put(s)
	index := 0
	for points := range slices.Chunk(x, f.block()*len(f.Box)) {
		if f.ctx.Err() != nil {
			return
		}
		terms := s.terms[:len(points)/len(f.Box)*f.terms]
		f.evaluate(s, points, terms)
		for one := range slices.Chunk(terms, group*f.terms) {
			visit(index, one)
			index++
		}
	}
}

func (f *field) evaluate(s *scratch, x, terms []float64) {
	d, m := len(f.Box), f.outputs
	points := len(x) / d
	clear(terms)
	if f.Network != nil {
		if f.highest == 0 {
			f.check(f.Evaluator.Eval(x, terms))
		} else {
			f.check(f.Evaluator.Gradient(x, s.y[:points*m], s.dy[:points*m*d]))
			for i := range points {
				f.accumulate(terms[i*f.terms:], 1, s.y[i*m:][:m], s.dy[i*m*d:][:m*d])
			}
		}
	}
	for i := range points {
		at, own := x[i*d:][:d], terms[i*f.terms:][:f.terms]
		if f.Target != nil {
			f.subtractTarget(s, at, own)
		}
		f.checkFinite(at, own)
	}
}

func (f *field) subtractTarget(s *scratch, x, terms []float64) {
	switch y := s.y[:f.outputs]; f.highest {
	case 0:
		s.tape.Floats(x, y)
		f.accumulate(terms, -1, y, nil)
	case 1:
		dy := s.dy[:len(y)*len(x)]
		s.tape.Gradients(x, y, dy)
		f.accumulate(terms, -1, y, dy)
	default:
		f.partials.subtract(s.expander, s.tape, x, terms)
	}
}

func (f *field) accumulate(terms []float64, sign float64, y, dy []float64) {
	if f.lowest == 0 {
		for i, v := range y {
			terms[i] += sign * v
		}
		terms = terms[len(y):]
	}
	for i, v := range dy {
		terms[i] += sign * v
	}
}

// checkFinite fails on an overflow. Rounding may also put a point where a root is infinitely steep: it counts for nothing.
func (f *field) checkFinite(x, terms []float64) {
	for i, t := range terms {
		if finite(t) {
			continue
		}
		terms[i] = 0
		if f.highest == 0 || !f.steep {
			f.fail(fmt.Errorf("the function or a derivative is not a finite float64 at %v: try a smaller box", x))
		}
	}
}

func (m *measurement) check(err error) {
	if err != nil {
		m.fail(err)
	}
}

// A batch computes one number for each point of t, from any goroutine.
type batch func(t, out []float64)

// onCube reduces the terms to one number, as a function on the unit cube.
func (f *field) onCube(reduce func(terms []float64) float64) batch {
	return func(t, out []float64) {
		d, x := len(f.Box), make([]float64, len(t))
		for from := 0; from < len(t); from += d {
			for i := range d {
				x[from+i] = across(f.inner[i], t[from+i])
			}
		}
		f.each(x, 1, func(i int, terms []float64) { out[i] = reduce(terms) })
	}
}

// cost is a heuristic for the nanoseconds that one point takes. Budgets count these and not the clock, so that results repeat.
func (f *field) cost() float64 {
	cost := 30 + 4*float64(f.terms+len(f.Box))
	if f.Network != nil {
		cost += float64(f.Work) / 8 * float64(1+f.highest*min(len(f.Box), f.outputs))
	}
	if f.Target != nil {
		perNode := 10 * float64(1+f.highest*(1+f.outputs))
		if f.partials != nil {
			perNode = float64(len(f.partials.directions) * (400 + 40*f.highest*f.highest))
		}
		cost += perNode * float64(f.Target.Graph.Len())
	}
	return cost
}

// budget is the number of points that one method may evaluate.
func (f *field) budget() int { return int(max(f.effort()/f.cost(), 2048)) }

// judgeRounding sets the noise from second differences over steps so short that they hold nothing else,
// and from the size of the target, which a network's constant errors follow.
func (f *field) judgeRounding() {
	const probes = 64
	d := len(f.Box)
	t, x := make([]float64, probes*d), make([]float64, 0, 3*probes*d)
	newLattice(d).fill(0, t)
	for at := range slices.Chunk(t, d) {
		for step := -1.0; step <= 1; step++ {
			for i, side := range f.Box {
				unit := math.Exp2(math.Ceil(math.Log2(grain(side)))) // a power of two, so that the steps are exactly equal
				x = append(x, across(f.inner[i], 0.1+0.8*at[i])+step*37*unit)
			}
		}
	}
	bend, bends, size := make([]float64, f.terms), make([]float64, probes), 0.0
	f.each(x, 1, func(i int, terms []float64) {
		size = max(size, lp(math.Inf(1), terms))
		for j, v := range terms {
			bend[j] += v * [3]float64{1, -2, 1}[i%3]
		}
		if i%3 == 2 {
			bends[i/3] = lp(math.Inf(1), bend)
			clear(bend)
		}
	})
	if f.Network != nil && f.Target != nil {
		alone := *f.measurement
		alone.Network = nil
		alone.newField(f.lowest, f.highest).each(x, 1, func(_ int, terms []float64) { size = max(size, lp(math.Inf(1), terms)) })
	}
	slices.Sort(bends)
	f.noise = bends[probes*7/8] + 0x1p-51*size // the largest few may have met a kink
}
