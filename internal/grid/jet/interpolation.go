package jet

import (
	"container/heap"
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
)

// block is a box of whole cells, from the nodes first to the nodes last, and a bound that holds in each of them.
type block struct {
	first, last []int
	bound       float64
}

// blocks is a heap with the largest bound on top.
type blocks []block

func (b blocks) Len() int           { return len(b) }
func (b blocks) Less(i, j int) bool { return b[i].bound > b[j].bound }
func (b blocks) Swap(i, j int)      { b[i], b[j] = b[j], b[i] }
func (b *blocks) Push(x any)        { *b = append(*b, x.(block)) }

func (b *blocks) Pop() any {
	top := (*b)[len(*b)-1]
	*b = (*b)[:len(*b)-1]
	return top
}

// InterpolationError bounds how far the output is from its linear interpolant on an even
// grid, even where it has no bounded slope. The interpolant may be read at a point that is
// off by so much in each variable of the unit cube. The program must be of degree 1.
func (p *Program) InterpolationError(cells []int, off []float64) float64 {
	bounded := func(first, last []int) block {
		b := block{first: first, last: last}
		b.bound = p.blockError(b, cells, off)
		return b
	}
	open := blocks{bounded(make([]int, len(cells)), cells)}
	for range p.afford(tightenWork/16, leastCells, mostSplits) {
		worst := open[0]
		axis, ok := p.longest(worst)
		if !ok {
			break
		}
		middle := worst.first[axis] + (worst.last[axis]-worst.first[axis])/2
		lowerLast, upperFirst := slices.Clone(worst.last), slices.Clone(worst.first)
		lowerLast[axis], upperFirst[axis] = middle, middle
		heap.Pop(&open)
		heap.Push(&open, bounded(worst.first, lowerLast))
		heap.Push(&open, bounded(upperFirst, worst.last))
	}
	return open[0].bound
}

// longest picks, among the inputs that the output reads, the one in which a block has the most cells.
func (p *Program) longest(b block) (axis int, ok bool) {
	most := 1
	for _, s := range p.inputs() {
		if cells := b.last[s.id] - b.first[s.id]; cells > most {
			axis, ok, most = int(s.id), true, cells
		}
	}
	return axis, ok
}

// blockError is the better of two bounds. The interpolant is a mean of values in the
// block, so it lies in their range; and in that mean, a vertex is at most half a cell away.
func (p *Program) blockError(b block, cells []int, off []float64) float64 {
	region := make([]interval.Interval, len(cells))
	for i, input := range p.problem.Inputs {
		share := interval.Interval{Lo: float64(b.first[i]), Hi: float64(b.last[i])}.Div(interval.Point(float64(cells[i]))).Widen(off[i])
		region[i] = interval.Point(input.Hi).Shift(-input.Lo).Mul(share).Shift(input.Lo).Intersect(interval.Interval{Lo: input.Lo, Hi: input.Hi})
	}
	jet, bySlopes := p.Expand(region), 0.0
	for i, slope := range jet[1:] {
		reach := interval.AddUp(interval.DivUp(0.5, float64(cells[i])), off[i])
		bySlopes = interval.AddUp(bySlopes, interval.MulUp(slope.Mag(), reach))
	}
	return min(jet[0].Width(), bySlopes)
}
