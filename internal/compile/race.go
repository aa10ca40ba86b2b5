package compile

import (
	"cmp"
	"context"
	"slices"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/parallel"
)

// Heuristics of the race between programs.
const (
	sketchWeights = 3000 // for one bank, past which a sketch gives up
	contending    = 1.2  // times the cheapest sketch
)

// entrant is a program in the race, until it is refused.
type entrant struct {
	*planner
	refusal error
}

// smallest designs a network for each program that may win, and has the smallest proved.
func smallest(ctx context.Context, problem *formula.Problem, programs []candidate, options Options) (*Result, error) {
	options.report("designing")
	all := make([]*entrant, len(programs))
	if err := parallel.Each(ctx, len(programs), func(k int) error {
		e := new(entrant)
		if e.planner, e.refusal = newPlanner(ctx, problem, programs[k], options); e.refusal == nil && len(programs) > 1 {
			e.sketch(ctx)
		}
		all[k] = e
		return nil
	}); err != nil {
		return nil, err
	}
	for _, heat := range heats(ranked(all, false), options.limitsLayers()) {
		if err := shape(ctx, heat); err != nil {
			return nil, err
		}
		for _, e := range ranked(heat, options.Minimize == Layers) {
			result, err := e.prove(ctx)
			if e.refusal = err; err == nil {
				return result, nil
			}
		}
	}
	return nil, cmp.Or(ctx.Err(), all[0].refusal) // in the user's own terms, not those of a rewritten formula
}

// sketch makes one draft, unless that would take a large bank.
func (p *planner) sketch(ctx context.Context) {
	p.style.Budget = p.style.Cost(sketchWeights, sketchWeights/4)
	_ = p.design(ctx, 1) // one that fails has no design, and comes last
	p.style.Budget = 0
}

// ranked lists those that are not refused, the best design first.
func ranked(all []*entrant, byLayers bool) []*entrant {
	all = slices.DeleteFunc(slices.Clone(all), func(e *entrant) bool { return e.refusal != nil })
	slices.SortStableFunc(all, func(a, b *entrant) int {
		switch {
		case a.cert == nil && b.cert == nil:
			return 0
		case a.cert == nil:
			return 1
		case b.cert == nil:
			return -1
		case byLayers && a.layers() != b.layers():
			return a.layers() - b.layers()
		}
		return a.cost() - b.cost()
	})
	return all
}

// heats sets apart those whose sketches are clearly too large. Sketches do not tell what few layers will cost.
func heats(all []*entrant, limitsLayers bool) [][]*entrant {
	if len(all) == 0 || all[0].cert == nil || limitsLayers {
		return [][]*entrant{all}
	}
	front := 1
	for front < len(all) && all[front].cert != nil && float64(all[front].cost()) < contending*float64(all[0].cost()) {
		front++
	}
	return [][]*entrant{all[:front], all[front:]}
}
