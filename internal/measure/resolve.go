package measure

import (
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/series"
	"github.com/sobolev/sobolev/relu"
)

// Samples miss narrow features. This file finds those of a formula by interval arithmetic.

// resolveTarget cuts the range of one input until the target is close to a polynomial on each cell.
// It also returns the middles of the cells that stayed rough however narrow.
func (m *measurement) resolveTarget() (cuts, unresolved []float64) {
	const order, closeness = 8, 1e-9
	side, tape := m.Box[0], m.targetTape()
	e := newExpander(1, len(m.Target.Outputs), order)
	size, t := make([]float64, len(e.out)), make([]float64, 64)
	newLattice(1).fill(0, t)
	for _, at := range t {
		for j, s := range e.along(tape, []float64{across(side, at)}, []float64{0}) {
			size[j] = max(size[j], s[0].Mig())
		}
	}
	smooth := func(cell relu.Range) bool {
		e.in[0][0], e.in[0][1] = interval.Interval(cell), interval.Point(cell.Hi-cell.Lo)
		tape.Series(e.in, e.out)
		return closeToPolynomials(e.out, size, closeness)
	}
	queue := []relu.Range{side}
	for left := max(400_000/m.Target.Graph.Len(), 64); len(queue) > 0 && left > 0 && m.ctx.Err() == nil; left-- {
		cell := queue[0]
		queue = queue[1:]
		switch middle := cell.Lo + (cell.Hi-cell.Lo)/2; {
		case smooth(cell):
		case cell.Hi-cell.Lo < grain(side)/2:
			unresolved = append(unresolved, middle)
		default:
			cuts = append(cuts, middle)
			queue = append(queue, relu.Range{Lo: cell.Lo, Hi: middle}, relu.Range{Lo: middle, Hi: cell.Hi})
		}
	}
	for _, cell := range queue {
		if !smooth(cell) && slices.ContainsFunc(e.out, func(s series.Series) bool { return !s[1].IsFinite() }) {
			m.blind += (cell.Hi - cell.Lo) / (side.Hi - side.Lo)
		}
	}
	return cuts, unresolved
}

// closeToPolynomials compares each last coefficient with the size of its output, which it raises to what the cell shows.
func closeToPolynomials(outputs []series.Series, size []float64, closeness float64) bool {
	all := true
	for j, s := range outputs {
		size[j] = max(size[j], s[0].Mig())
		all = all && s[len(s)-1].Mag() <= closeness*size[j]+0x1p-1000
	}
	return all
}

// merged returns the ends of side and the cuts between them, sorted and distinct.
func merged(side relu.Range, cuts ...[]float64) []float64 {
	all := slices.DeleteFunc(slices.Concat(cuts...), func(x float64) bool { return x <= side.Lo || x >= side.Hi })
	all = append(all, side.Lo, side.Hi)
	slices.Sort(all)
	return slices.Compact(all)
}

// findSuspects returns points of the unit cube near which each output may be highest and lowest.
func (m *measurement) findSuspects() (suspects [][]float64) {
	steps := 2_000_000 / (m.Target.Graph.Len() * len(m.Target.Outputs) * len(m.Box))
	for _, output := range m.Target.Outputs {
		tape := m.tapeOf(m.Target.Graph, output.Node)
		x, y := make([]interval.Interval, len(m.Box)), make([]interval.Interval, 1)
		enclose := func(cell []relu.Range) interval.Interval {
			for i, side := range m.Box {
				x[i] = interval.Interval(cell[i]).Scale(side.Hi - side.Lo).Shift(side.Lo).Intersect(interval.Interval(side))
			}
			tape.Intervals(x, y)
			return y[0]
		}
		for _, sign := range []float64{1, -1} {
			suspects = append(suspects, descend(len(m.Box), steps, func(cell []relu.Range) float64 { return enclose(cell).Scale(sign).Hi })...)
		}
	}
	return suspects
}

// descend halves the unit cube again and again, keeping the few cells of most promise, and returns a point in each.
func descend(d, steps int, promise func(cell []relu.Range) float64) (points [][]float64) {
	const kept = 8
	type candidate struct {
		cell    []relu.Range
		promise float64
	}
	beam := []candidate{{cell: slices.Repeat([]relu.Range{{Lo: 0, Hi: 1}}, d)}}
	for depth := range min(30*d, steps/kept) {
		var next []candidate
		for _, c := range beam {
			side := c.cell[depth%d]
			middle := across(side, math.Sqrt2/3) // off centre, as kinks like round numbers
			for _, half := range []relu.Range{{Lo: side.Lo, Hi: middle}, {Lo: middle, Hi: side.Hi}} {
				cell := slices.Clone(c.cell)
				cell[depth%d] = half
				next = append(next, candidate{cell, promise(cell)})
			}
		}
		beam = topOf(next, kept, func(c candidate) float64 { return c.promise })
	}
	for _, c := range beam {
		point := make([]float64, d)
		for i, side := range c.cell {
			point[i] = across(side, math.Sqrt2/3)
		}
		points = append(points, point)
	}
	return points
}
