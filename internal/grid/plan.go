package grid

import (
	"math"
	"slices"
	"sort"

	"github.com/sobolev/sobolev/internal/grid/emit"
	"github.com/sobolev/sobolev/internal/grid/multi"
	"github.com/sobolev/sobolev/relu"
)

// mostCells on an axis is far past the size limit, and only serves to say by how much.
const mostCells = 1 << 30

// planner chooses a layout. It is heuristic: what it chooses is proved afterwards.
type planner struct {
	targets []*target
	goals   []goal
}

// An estimate gives the error of a layout for one output.
type estimate func(*target, layout) deviation

func ideal(t *target, l layout) deviation { return t.truncation(l).inUnitsOf(boxOf(t.problem)) }

func expected(t *target, l layout) deviation { return t.bound(l, t.expect(l)) }

func (p *planner) used(e estimate, l layout) (worst float64) {
	for o, t := range p.targets {
		worst = max(worst, p.goals[o].used(e(t, l)))
	}
	return worst
}

// grow raises the one of counts, which are part of l, that eases the strain most. One must have room to rise.
func (p *planner) grow(e estimate, l layout, counts []int, next func(int) int) {
	best, least := -1, math.Inf(1)
	for i, count := range counts {
		if counts[i] = next(count); counts[i] > count {
			strain := 0.0
			for o, t := range p.targets {
				strain += p.goals[o].strain(e(t, l))
			}
			if best < 0 || strain < least {
				best, least = i, strain
			}
		}
		counts[i] = count
	}
	counts[best] = next(counts[best])
}

// trim lowers each of counts, which are part of l, as far as the share allows.
func (p *planner) trim(e estimate, l layout, counts []int, share float64) {
	for i, count := range counts {
		counts[i] = 1 + sort.Search(count-1, func(less int) bool {
			counts[i] = less + 1
			return p.used(e, l) <= share
		})
	}
}

// chooseCells finds a small grid on which the method alone takes a share of the tolerance.
// If there is none, the grid that it returns is past the size limit.
func (p *planner) chooseCells(l layout, share float64) []int {
	l.Cells = slices.Repeat([]int{1}, len(l.Cells))
	next := func(cells int) int { return min(cells+1+cells/6, mostCells) }
	for p.used(ideal, l) > share && slices.Max(l.Cells) < mostCells {
		if multi.CountNodes(l.Cells) <= relu.MaxWeights {
			p.grow(ideal, l, l.Cells, next)
			continue
		}
		for i, cells := range l.Cells {
			l.Cells[i] = next(cells)
		}
	}
	p.trim(ideal, l, l.Cells, share)
	return l.Cells
}

// chooseBits finds few bits that meet the goals, or returns l's own if there are none.
func (p *planner) chooseBits(l layout) []int {
	const aim = 0.999 // the coefficients are not known yet
	if p.used(expected, l) > aim {
		return l.Bits
	}
	l.Bits = slices.Repeat([]int{1}, len(l.Bits))
	for p.used(expected, l) > aim {
		p.grow(expected, l, l.Bits, func(bits int) int { return min(bits+2, emit.MaxBits) })
	}
	p.trim(expected, l, l.Bits, aim)
	return l.Bits
}
