package compile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"

	"github.com/sobolev/sobolev/internal/gadget"
	"github.com/sobolev/sobolev/internal/parallel"
	"github.com/sobolev/sobolev/internal/program"
	"github.com/sobolev/sobolev/relu"
)

// Heuristics of the search for few layers.
const (
	// fewestLayersWeights is about the most weights that are spent on saving layers, unless a limit on layers demands more.
	fewestLayersWeights = 1_000_000
	// usualMarkup is how many times the deepest design's cost a shallower one is first allowed. Most
	// styles cost far more than the best, and a budget lets them give up early.
	usualMarkup = 12
)

// tooFewLayers marks a refusal that more layers would lift.
type tooFewLayers struct{ error }

// flatten replaces the deepest designs, cheapest first, by ones within the limit on layers, or in the fewest layers.
func flatten(ctx context.Context, heat []*entrant) error {
	options, style := &heat[0].options, heat[0].options.style()
	searches, found := make([]*shapeSearch, len(heat)), make([]*shaped, len(heat))
	for k, e := range heat {
		searches[k] = &shapeSearch{planner: e.planner, deepest: new(e.shaped), tried: map[gadget.Style]trial{}}
	}
	each := func(search func(s *shapeSearch) *shaped) (anyFound bool) {
		_ = parallel.Each(ctx, len(heat), func(k int) error { // the context's error is returned below
			found[k] = search(searches[k])
			return nil
		})
		return slices.ContainsFunc(found, func(d *shaped) bool { return d != nil && (options.MaxLayers == 0 || d.layers() <= options.MaxLayers) })
	}
	done := options.Minimize == Layers && each(func(s *shapeSearch) *shaped { return s.shallowest(ctx, leastLayers(s.program, style.Clamp)) })
	ceiling := style.Cost(relu.MaxWeights/5, relu.MaxWeights/20)
	for budget := searches[0].deepest.cost() + 1; !done && budget < ceiling; {
		budget = min(budget*usualMarkup, ceiling)
		done = each(func(s *shapeSearch) *shaped { return s.withinBudget(ctx, options.MaxLayers, budget) })
	}
	refusal := fmt.Errorf("--max-layers %d is too few for this tolerance, as the network would grow too large or round too much", options.MaxLayers)
	if !done && !options.Terse && !options.steady {
		refusal = fmt.Errorf("%w: the least that was found is %d", refusal, searches[0].shallowest(ctx, options.MaxLayers+1).layers())
	}
	for k, e := range heat {
		if !done || found[k] == nil || (options.MaxLayers > 0 && found[k].layers() > options.MaxLayers) {
			e.refusal = tooFewLayers{refusal}
		} else {
			e.shaped = *found[k]
		}
	}
	if done {
		ranked(heat, options.Minimize == Layers)[0].polish(ctx)
	}
	return ctx.Err()
}

// polish drafts a style a few more times, as the search drafted each only once.
func (p *planner) polish(ctx context.Context) {
	best, limit := p.shaped, p.options.MaxLayers
	if p.options.Minimize == Layers {
		limit = best.layers()
	}
	if best.style.Budget == 0 {
		return // it is the deepest design
	}
	if p.restyle(best.style); p.design(ctx, p.drafts()) != nil || p.cost() > best.cost() || p.layers() > limit {
		p.shaped = best
	}
}

type shapeSearch struct {
	*planner
	deepest *shaped
	tried   map[gadget.Style]trial // by the style without its budget
}

// trial is a design, or nil and the budget that was too small for one.
type trial struct {
	design *shaped
	budget int
}

// shallowest never returns nil, as the deepest design will do at worst.
func (s *shapeSearch) shallowest(ctx context.Context, least int) *shaped {
	// Depth seldom has to be far above the least, so that end is searched first.
	extra := 1
	for extra < s.deepest.layers()-least && s.within(ctx, least+extra-1) == nil {
		extra *= 2
	}
	from := least + extra/2
	return cmp.Or(s.within(ctx, from+sort.Search(least+extra-from, func(more int) bool { return s.within(ctx, from+more) != nil })), s.deepest)
}

// within returns a cheap design of at most so many layers, or nil.
func (s *shapeSearch) within(ctx context.Context, limit int) (best *shaped) {
	ceiling := max(s.style.Cost(fewestLayersWeights, fewestLayersWeights/4), usualMarkup*s.deepest.cost())
	for budget := s.deepest.cost(); best == nil && budget < ceiling; {
		budget = min(budget*usualMarkup+1, ceiling)
		best = s.withinBudget(ctx, limit, budget)
	}
	return best
}

func (s *shapeSearch) withinBudget(ctx context.Context, limit, budget int) (best *shaped) {
	if s.deepest.layers() <= limit {
		return s.deepest
	}
	for _, kind := range []gadget.Style{{Nesting: gadget.AnyNesting}, {Nesting: 2}, {Nesting: 1}, {}, {Nesting: 1, Flat: true}, {Flat: true}} {
		kind.Setting, kind.Relus, kind.Steady, kind.Hopeful, kind.Budget = s.style.Setting, s.style.Relus, s.style.Steady, s.style.Hopeful, budget
		if best != nil {
			kind.Budget = best.cost()
		}
		if design := s.deepestOf(ctx, kind, limit); design != nil && (best == nil || design.cost() < best.cost()) {
			best = design
		} else if best != nil && kind.Nesting < 2 {
			break // plainer kinds would cost more still
		}
	}
	return best
}

// deepestOf gives the squares of a kind of design as many layers as the limit leaves them.
func (s *shapeSearch) deepestOf(ctx context.Context, kind gadget.Style, limit int) (best *shaped) {
	// A style with no design counts as shallow enough: its squares would be too wide.
	shallow, deep := 0, min(limit, 3*s.style.MaxBits()/2+1)
	if kind.Nesting == 0 && !slices.ContainsFunc(s.program.Steps, func(step program.Step) bool { return step.Kind == program.Product }) {
		deep = min(deep, 2) // there is no square
	}
	guess := limit / leastLayers(s.program, false)
	for shallow+1 < deep {
		kind.SquareLayers = min(max(guess, shallow+1), deep-1)
		design := s.try(ctx, kind)
		switch {
		case design == nil:
			shallow, best, guess = kind.SquareLayers, nil, deep
			continue
		case design.layers() > limit:
			deep = kind.SquareLayers
		default:
			shallow, best = kind.SquareLayers, design
		}
		guess = kind.SquareLayers * limit / design.layers()
		if best != nil && deep-shallow > 8 {
			guess = max(guess, shallow+shallow/4) // depth may have stopped growing with the squares'
		}
	}
	return best
}

func (s *shapeSearch) try(ctx context.Context, style gadget.Style) *shaped {
	key := style
	key.Budget = 0
	found := s.tried[key]
	if found.design == nil && found.budget < style.Budget && ctx.Err() == nil {
		if s.restyle(style); s.design(ctx, 1) == nil {
			found.design = new(s.shaped)
		}
		found.budget = style.Budget
		s.tried[key] = found
	}
	return found.design
}
