package measure

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/series"
	"github.com/sobolev/sobolev/relu"
)

// A switching is a function φ such that one operation of the target is smooth except where φ = 0.
type switching struct {
	box  []relu.Range
	tape *formula.Tape
	kink bool // the operation is Lipschitz even there
}

// switchings lists those of the target that may reach zero in the box.
func (m *measurement) switchings() (all []switching) {
	g := m.Target.Graph.Clone()
	one := formula.Integer(1)
	add := func(kink bool, offset int, terms ...formula.Term) {
		if phi := g.Sum(terms, formula.Integer(offset)); g.Node(phi).Range.Contains(0) {
			all = append(all, switching{m.Box, m.tapeOf(g, phi), kink})
		}
	}
	used := make([]bool, g.Len())
	for _, output := range m.Target.Outputs {
		used[output.Node] = true
	}
	for id := formula.ID(len(used) - 1); id >= 0; id-- {
		if !used[id] {
			continue
		}
		for _, operand := range g.Operands(id) {
			used[operand] = true
		}
		switch n := g.Node(id); n.Op {
		case formula.Max:
			add(true, 0, formula.Term{Coef: one, Node: n.Args[0]}, formula.Term{Coef: one.Neg(), Node: n.Args[1]})
		case formula.Power:
			add(false, 0, formula.Term{Coef: one, Node: n.Args[0]})
		case formula.Call:
			for _, edge := range steepPoints(g, n) {
				add(false, -edge, formula.Term{Coef: one, Node: n.Args[0]})
			}
		}
	}
	return all
}

// steepPoints returns the arguments at which a call's function has no finite slope. Only −1, 0 and 1 can be such.
func steepPoints(g *formula.Graph, call *formula.Node) (points []int) {
	arg := call.Args[0]
	tape := g.Tape([]formula.ID{g.Call(call.Function.Name, arg)}, []formula.ID{arg})
	out := []series.Series{make(series.Series, 2)}
	for at := -1; at <= 1; at++ {
		near := interval.Point(float64(at)).Widen(0x1p-20)
		if tape.Series([]series.Series{{near, interval.Point(1)}}, out); !out[0][1].IsFinite() {
			points = append(points, at)
		}
	}
	return points
}

// enclose bounds φ within a number of grains of x.
func (s switching) enclose(x []float64, grains float64) interval.Interval {
	cell, y := make([]interval.Interval, len(x)), make([]interval.Interval, 1)
	for i, side := range s.box {
		cell[i] = interval.Point(x[i]).Widen(grains * grain(side))
	}
	s.tape.Intervals(cell, y)
	return y[0]
}

// zeroNear takes Newton steps along the gradient from start, and reports whether they reach a zero of φ.
func (s switching) zeroNear(start []float64) ([]float64, bool) {
	const patience = 200 // steps without halving φ
	x, best := slices.Clone(start), slices.Clone(start)
	y, slope, last := make([]float64, 1), make([]float64, len(x)), make([]float64, len(x))
	least, mark := math.Inf(1), math.Inf(1)
	for idle := 0; idle < patience; idle++ {
		s.tape.Gradients(x, y, slope)
		if size := math.Abs(y[0]); size < least {
			least = size
			copy(best, x)
		}
		if least < mark/2 {
			mark, idle = least, 0
		}
		if !s.step(x, y[0], slope, last) {
			break
		}
	}
	return best, s.enclose(best, 1).Contains(0)
}

// step moves x, in units of the box and without leaving it, and reports whether it went anywhere.
// last is the unit direction of the step before, which it updates.
func (s switching) step(x []float64, value float64, slope, last []float64) (moved bool) {
	for i, side := range s.box {
		slope[i] *= side.Hi - side.Lo
		if down := value * slope[i]; x[i] == side.Lo && down > 0 || x[i] == side.Hi && down < 0 {
			slope[i] = 0
		}
	}
	// Undoing the last step would zigzag down a narrow valley.
	if back := floats.Dot(slope, last); back*value < 0 && math.Abs(back) < (1-1e-12)*floats.Norm(slope, 2) {
		floats.AddScaled(slope, -back, last)
	}
	length := floats.Norm(slope, 2)
	if !finite(value/length) || !finite(length) {
		return false
	}
	for i, side := range s.box {
		next := min(max(x[i]-value/length*(slope[i]/length)*(side.Hi-side.Lo), side.Lo), side.Hi)
		last[i] = math.Copysign(1, value) * slope[i] / length
		moved = moved || math.Abs(next-x[i]) > grain(side)/0x1p16
		x[i] = next
	}
	return moved
}

// codimension is the number of directions that lead away from the zeros of φ at x.
// It pushes nearby points back onto the zeros, and counts the directions that survive.
func (s switching) codimension(x []float64) int {
	const radius = 0x1p-14
	var tangents [][]float64
	for _, offset := range offsetsAround(s.box, x, radius, len(x)+3) {
		zero, found := s.zeroNear(displaced(x, offset, 1))
		for i, side := range s.box {
			zero[i] = (zero[i] - x[i]) / (side.Hi - side.Lo) / radius
		}
		for _, t := range tangents {
			floats.AddScaled(zero, -floats.Dot(zero, t), t)
		}
		if length := floats.Norm(zero, 2); found && length > 0.03 {
			floats.Scale(1/length, zero)
			tangents = append(tangents, zero)
		}
	}
	return max(len(x)-len(tangents), 1)
}

// offsetsAround returns random steps from x that stay in the box, and are at most a fraction radius of it.
func offsetsAround(box []relu.Range, x []float64, radius float64, count int) [][]float64 {
	rng := seeded(1)
	offsets := make([][]float64, count)
	for k := range offsets {
		offsets[k] = make([]float64, len(x))
		for i, side := range box {
			step := math.Copysign(0.2+0.8*rng.Float64(), rng.NormFloat64()) * radius * (side.Hi - side.Lo)
			if x[i]+step < side.Lo || x[i]+step > side.Hi {
				step = -step
			}
			offsets[k][i] = step
		}
	}
	return offsets
}

func displaced(x, offset []float64, times float64) []float64 {
	return floats.AddScaledTo(make([]float64, len(x)), x, times, offset)
}
