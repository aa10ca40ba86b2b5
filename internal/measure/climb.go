package measure

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// A summit is a point of the unit cube and the objective there.
type summit struct {
	at     []float64
	height float64
}

func heightOf(s summit) float64 { return s.height }

// topOf sorts items, and returns the count that score highest.
func topOf[T any](items []T, count int, score func(T) float64) []T {
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(score(b), score(a)) })
	return items[:min(count, len(items))]
}

// A party searches the unit cube for the maximum of an objective that may be rough, or jump.
// It samples, and then climbs from its best points by random steps of falling size.
type party struct {
	*measurement
	objective batch
	dimension int
	rng       *rand.Rand
	members   []summit
}

const (
	partySize = 8
	proposals = 8 // for each member in each round
	// The steps of a pass fall from 2⁻² to 2^−finestStep.
	finestStep = 44
)

func (p *party) heights(t []float64) []summit {
	g := make([]float64, len(t)/p.dimension)
	p.objective(t, g)
	summits := make([]summit, len(g))
	for i := range g {
		summits[i] = summit{t[i*p.dimension:][:p.dimension], g[i]}
	}
	return summits
}

// scout takes the best of some seeds and of a number of points, some of which are pushed onto faces or towards them.
func (p *party) scout(l lattice, points int, seeds [][]float64) {
	const size = 256
	p.members = topOf(p.heights(slices.Concat(seeds...)), partySize/4, heightOf)
	var best []summit
	for from := 0; from < points && p.ctx.Err() == nil; from += size {
		t := make([]float64, size*p.dimension)
		l.fill(from, t)
		for i := range t[:len(t)/4] {
			t[i] = min(max(1.5*t[i]-0.25, 0), 1)
		}
		for i := len(t) / 4; i < len(t)/2; i++ {
			t[i] = t[i] * t[i] * (3 - 2*t[i])
		}
		for _, s := range p.heights(t) {
			if len(best) < partySize || s.height > best[partySize-1].height {
				best = topOf(append(best, s), partySize, heightOf)
			}
		}
	}
	p.members = append(p.members, best[:min(len(best), partySize-len(p.members))]...)
}

// pass climbs for some rounds, and returns how much the highest member gained.
func (p *party) pass(rounds int) (gain float64) {
	before := p.best().height
	for round := 0; round < rounds && p.ctx.Err() == nil; round++ {
		progress := float64(round) / float64(rounds)
		finest := 6 + (finestStep-6)*progress*progress
		t := make([]float64, 0, len(p.members)*proposals*p.dimension)
		for _, member := range p.members {
			for range proposals {
				t = p.propose(t, member.at, math.Exp2(-max(finest-10*p.rng.Float64(), 0)))
			}
		}
		for i, s := range p.heights(t) {
			if member := &p.members[i/proposals]; s.height > member.height {
				*member = s
			}
		}
	}
	return p.best().height - before
}

// propose appends a point near from, moved along one axis or along all.
func (p *party) propose(t, from []float64, step float64) []float64 {
	t = append(t, from...)
	moved := t[len(t)-p.dimension:]
	if p.rng.IntN(2) == 0 {
		moved = moved[p.rng.IntN(p.dimension):][:1]
	}
	for i := range moved {
		moved[i] = min(max(moved[i]+step*(2*p.rng.Float64()-1), 0), 1)
	}
	return t
}

func (p *party) best() summit {
	if len(p.members) == 0 {
		return summit{at: make([]float64, p.dimension)}
	}
	return topOf(p.members, 1, heightOf)[0]
}

// confirmed is the best height next to a member, and not on it: what holds only on a kink is no part of an essential supremum.
func (p *party) confirmed() summit {
	var t []float64
	for _, member := range p.members {
		for range 4 * proposals {
			for _, at := range member.at {
				t = append(t, min(max(at+0x1p-43*(2*p.rng.Float64()-1), 0), 1))
			}
		}
	}
	p.members = p.heights(t)
	return p.best()
}

// roughPeak is a quick guess at the maximum. An unbounded objective must not be climbed.
func (f *field) roughPeak(objective batch, dimension int, seeds [][]float64, climb bool) float64 {
	p := &party{measurement: f.measurement, objective: objective, dimension: dimension, rng: seeded(0)}
	if !climb {
		seeds = nil
	}
	p.scout(newLattice(dimension), min(2048, f.budget()/64), seeds)
	if climb {
		p.pass(min(64, f.budget()/(64*partySize*proposals)))
		return p.confirmed().height
	}
	return p.best().height
}

// An expedition sends out independent parties. The maximum is at least what the best of them found,
// and how far they disagree, or were still climbing, shows how much more it may be.
type expedition struct {
	*measurement
	objective batch
	dimension int
	seeds     [][]float64
}

const parties = 8

// search makes a short expedition, which settles smooth objectives, and if need be a long one.
func (e expedition) search(budget int) (best summit, doubt float64) {
	const passes, round = 6, partySize * proposals
	share := budget / parties
	rounds := max(min(share/(4*passes*round), 100+100*e.dimension), 8)
	best, doubt = e.run(0, min(share/4, 1<<17), passes, rounds)
	if doubt <= e.Tolerance*best.height {
		return best, doubt
	}
	again, doubt := e.run(parties, share/2, 2, max(share/(4*round), 8))
	if again.height < best.height {
		return best, doubt + 3*(best.height-again.height)
	}
	return again, doubt
}

func (e expedition) run(seed, scouts, passes, rounds int) (best summit, doubt float64) {
	found, gains := slices.Repeat([]summit{{at: make([]float64, e.dimension)}}, parties), make([]float64, parties)
	base := newLattice(e.dimension)
	e.inChunks(parties, 1, func(i, _ int) {
		p := &party{measurement: e.measurement, objective: e.objective, dimension: e.dimension, rng: seeded(seed + i)}
		p.scout(base.shifted(seed+i), scouts, e.seeds)
		for range passes {
			if gains[i] = p.pass(rounds); gains[i] <= fullPrecision*p.best().height {
				break
			}
		}
		found[i] = p.confirmed()
	})
	found = topOf(found, parties, heightOf)
	slices.Sort(gains)
	const lastStep = 1e-8 // a heuristic for the share that lies within the finest step, as on a face or a kink
	return found[0], 3*(found[0].height-found[parties*3/4].height) + 3*gains[parties/2] + lastStep*found[0].height
}
