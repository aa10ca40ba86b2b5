package compile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sort"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/gadget"
	"github.com/sobolev/sobolev/internal/program"
	"github.com/sobolev/sobolev/relu"
)

// shaped is a design that can be taken up again.
type shaped struct {
	style   gadget.Style
	cert    *circuit.Certificate
	circuit *circuit.Circuit
	size    circuit.Size
}

// shape designs the network within the limit on its layers, or in the fewest layers.
func (p *planner) shape(ctx context.Context) error {
	free := gadget.Style{Setting: p.style.Setting, Relus: p.style.Relus, Nesting: gadget.AnyNesting}
	if p.style != free {
		p.restyle(free)
	}
	least, limit := leastLayers(p.program, p.style.Clamp), p.options.MaxLayers
	if limit > 0 && limit < least {
		return impossible{fmt.Errorf("--max-layers %d is too few: the formula's nested operations need at least %d layers, the output layer included", limit, least)}
	}
	if err := p.design(ctx); err != nil {
		return err
	}
	if p.options.Minimize != Layers && (limit == 0 || p.size.Layers <= limit) {
		return nil
	}
	search := shapeSearch{planner: p, deepest: new(p.shaped), tried: map[gadget.Style]*shaped{}}
	var best *shaped
	if p.options.Minimize == Layers {
		search.ceiling = max(fewestLayersWeights, usualMarkup*p.cost())
		best = search.shallowest(ctx, least)
	}
	if best == nil || (limit > 0 && best.size.Layers > limit) {
		search.ceiling = p.style.Cost(relu.MaxWeights/5, relu.MaxWeights/20)
		if best = search.within(ctx, limit); best == nil {
			search.ceiling = p.style.Cost(fewestLayersWeights, fewestLayersWeights/4)
			if best = search.shallowest(ctx, limit+1); best != nil {
				return fmt.Errorf("--max-layers %d is too few for this tolerance, as the network would grow too large or round too much: the least that was found is %d", limit, best.size.Layers)
			}
		}
	}
	if best == nil {
		return cmp.Or(ctx.Err(), errors.New("no network of few layers was found"))
	}
	p.shaped = *best
	return ctx.Err()
}

func (d *shaped) cost() int { return d.style.Cost(d.size.Weights, d.size.Relus) }

// leastLayers gives one hidden layer to each nonlinear step on the longest path.
func leastLayers(p *program.Program, clamp bool) (layers int) {
	depths := make([]int, len(p.Steps))
	for s, step := range p.Steps {
		for _, arg := range step.Args {
			depths[s] = max(depths[s], depths[arg])
		}
		switch {
		case step.Kind == program.Input && clamp:
			depths[s] = 2
		case step.Kind != program.Input && step.Kind != program.Sum:
			depths[s]++
		}
		layers = max(layers, depths[s]+1)
	}
	return layers
}

type shapeSearch struct {
	*planner
	deepest *shaped
	ceiling int                      // on the cost
	tried   map[gadget.Style]*shaped // nil for a style that has no design
}

// fewestLayersWeights is about the most weights that are spent on saving layers, unless a limit on layers demands more.
const fewestLayersWeights = 1_000_000

func (s *shapeSearch) shallowest(ctx context.Context, least int) *shaped {
	// Depth seldom has to be far above the least, so that end is searched first.
	extra := 1
	for extra < s.deepest.size.Layers-least && s.within(ctx, least+extra-1) == nil {
		extra *= 2
	}
	from := least + extra/2
	return s.within(ctx, from+sort.Search(least+extra-from, func(more int) bool { return s.within(ctx, from+more) != nil }))
}

// usualMarkup is how many times the deepest design's cost a shallower one is first allowed. Most
// styles cost far more than the best, and a budget lets them give up early.
const usualMarkup = 12

// within returns the cheapest design found of at most so many layers, or nil.
func (s *shapeSearch) within(ctx context.Context, limit int) (best *shaped) {
	if s.deepest.size.Layers <= limit {
		return s.deepest
	}
	for budget := s.deepest.cost() + 1; best == nil && budget < s.ceiling && ctx.Err() == nil; {
		budget = min(budget*usualMarkup, s.ceiling)
		for _, kind := range []gadget.Style{{Nesting: gadget.AnyNesting}, {Nesting: 2}, {Nesting: 1}, {}, {Nesting: 1, Flat: true}, {Flat: true}} {
			kind.Setting, kind.Relus, kind.Budget = s.style.Setting, s.style.Relus, budget
			if best != nil {
				kind.Budget = best.cost()
			}
			if design := s.deepestOf(ctx, kind, limit); design != nil && (best == nil || design.cost() < best.cost()) {
				best = design
			} else if best != nil && kind.Nesting < 2 {
				break // plainer kinds would cost more still
			}
		}
	}
	return best
}

// deepestOf gives the squares of a kind of design as many layers as the limit leaves them.
func (s *shapeSearch) deepestOf(ctx context.Context, kind gadget.Style, limit int) *shaped {
	// A style with no design counts as shallow enough: its squares would be too wide.
	kind.SquareLayers = sort.Search(min(limit-1, 3*s.style.MaxBits()/2), func(fewer int) bool {
		kind.SquareLayers = fewer + 1
		design := s.try(ctx, kind)
		return design != nil && design.size.Layers > limit
	})
	if kind.SquareLayers == 0 {
		return nil
	}
	if design := s.try(ctx, kind); design != nil && design.size.Layers <= limit {
		return design
	}
	return nil
}

func (s *shapeSearch) try(ctx context.Context, style gadget.Style) *shaped {
	design, known := s.tried[style]
	if !known {
		if s.restyle(style); s.design(ctx) == nil {
			design = new(s.shaped)
		}
		s.tried[style] = design
	}
	return design
}
