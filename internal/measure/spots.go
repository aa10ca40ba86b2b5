package measure

import (
	"fmt"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/internal/parallel"
)

// A spot is a point near which the target is a smooth function plus about distance^exponent,
// the distance being from a set of that codimension. A kink has exponent 1 and codimension 1.
// Networks are Lipschitz, so only spots can make a norm infinite.
type spot struct {
	at          []float64
	exponent    float64
	codimension int
}

// decay is the power of r by which the part of normᵖ within r of the spot falls.
func (s spot) decay(n norm.Norm) float64 { return n.P*(s.exponent-n.S) + float64(s.codimension) }

// allows reports whether the norm is finite near the spot.
func (s spot) allows(n norm.Norm) bool {
	const slack = 1e-9
	if math.IsInf(n.P, 1) {
		return s.exponent > n.S-slack
	}
	return s.decay(n) > slack
}

func (m *measurement) infinite(s spot) error {
	behaviour := fmt.Sprintf("behaves like the power %.3g of the distance", s.exponent)
	if s.exponent == math.Round(s.exponent) {
		behaviour = fmt.Sprintf("has a jump in its derivatives of order %.0f", s.exponent)
	}
	limit := fmt.Sprintf("s < %.3g", s.exponent+float64(s.codimension)/m.Norm.P)
	if math.IsInf(m.Norm.P, 1) {
		limit = fmt.Sprintf("s ≤ %.3g", s.exponent)
	}
	at := slices.Clone(s.at)
	for i, side := range m.Box {
		if math.Abs(at[i]) < grain(side) {
			at[i] = 0
		}
	}
	return fmt.Errorf("the %v norm is infinite: near %s the formula %s; with this p take %s, or leave that point out of the box",
		m.Norm, m.Target.Graph.Point(at), behaviour, limit)
}

// findSpots looks for the zeros of every switching, from spread points and, for one input, from the hints.
// The roughest spot comes first.
func (m *measurement) findSpots(hints []float64) []spot {
	all := m.switchings()
	for _, s := range all {
		m.kinked, m.steep = m.kinked || s.kink, m.steep || !s.kink
	}
	// Kinks alone cannot hurt the first derivative. Under a root they mark where it starts, as in sqrt(relu(x)).
	if len(all) == 0 || !m.steep && m.Norm.S <= 1 {
		return nil
	}
	d := len(m.Box)
	starts := make([]float64, min(max(256/len(all), 2), 16)*d)
	newLattice(d).fill(0, starts)
	for k, t := range starts {
		starts[k] = across(m.Box[k%d], t)
	}
	starts = append(starts, hints[:min(len(hints), 4096/len(all))]...)
	found := make([][]spot, len(all))
	m.check(parallel.Each(m.ctx, len(all), func(i int) error {
		found[i] = m.spotsOf(all[i], starts)
		return nil
	}))
	var spots []spot
	for _, s := range slices.Concat(found...) {
		if !slices.ContainsFunc(spots, func(other spot) bool { return m.coincide(s.at, other.at) }) {
			spots = append(spots, s)
		}
	}
	slices.SortStableFunc(spots, func(a, b spot) int { return int(math.Round(1e6 * (a.exponent - b.exponent))) })
	return spots
}

func (m *measurement) coincide(x, y []float64) bool {
	for i, side := range m.Box {
		if math.Abs(x[i]-y[i]) > holeGrains*grain(side) {
			return false
		}
	}
	return true
}

func (m *measurement) spotsOf(s switching, starts []float64) (spots []spot) {
	tape := m.targetTape()
	var seen [][]float64
	for start := range slices.Chunk(starts, len(m.Box)) {
		x, found := s.zeroNear(start)
		if !found || m.ctx.Err() != nil || slices.ContainsFunc(seen, func(y []float64) bool { return m.coincide(x, y) }) {
			continue
		}
		seen = append(seen, x)
		if exponent, rough := m.exponentAt(tape, s, x); rough {
			spots = append(spots, spot{x, exponent, s.codimension(x)})
		}
	}
	return spots
}

// exponentAt finds the lowest derivative whose oscillation around x does not fall as the radius shrinks.
// It looks at the whole target, so it sees when roughness cancels, as in x·|x|.
func (m *measurement) exponentAt(tape *formula.Tape, s switching, x []float64) (exponent float64, rough bool) {
	const zoom = 16
	offsets := s.clearOffsets(x, zoom)
	if offsets == nil {
		return 0, false
	}
	order := int(m.Norm.S) + 1
	far, near := m.oscillations(tape, x, offsets, 1, order), m.oscillations(tape, x, offsets, 1.0/zoom, order)
	exponent = math.Inf(1)
	for i := range far {
		if far[i] == 0 || near[i] == 0 {
			continue
		}
		if fall := math.Log(far[i]/near[i]) / math.Log(zoom); fall < 0.1 {
			exponent = min(exponent, float64(i%(order+1))+fall)
		}
	}
	// The common exponents lie exactly on the edge between finite and infinite.
	if simple := math.Round(exponent*60) / 60; math.Abs(simple-exponent) < 5e-4 {
		exponent = simple
	}
	return exponent, finite(exponent)
}

// clearOffsets returns the shortest steps from x that, shrunk by zoom, still leave the rounding of φ far behind.
func (s switching) clearOffsets(x []float64, zoom float64) [][]float64 {
	blur := s.enclose(x, 0).Mag()
	for radius := 0x1p-28; radius < 0x1p-6; radius *= 4 {
		offsets := offsetsAround(s.box, x, radius, 12)
		if slices.ContainsFunc(offsets, func(o []float64) bool { return s.enclose(displaced(x, o, 1/zoom), 1).Mig() > 1e6*blur }) {
			return offsets
		}
	}
	return nil
}

// oscillations returns, output by output, how far each Taylor coefficient along one line varies
// among the points x + times·offset, or 0 where rounding hides that.
func (m *measurement) oscillations(tape *formula.Tape, x []float64, offsets [][]float64, times float64, order int) []float64 {
	rng, step := seeded(2), make([]float64, len(x))
	for i, side := range m.Box {
		step[i] = (0.5 + rng.Float64()) * (side.Hi - side.Lo)
	}
	e := newExpander(len(x), len(m.Target.Outputs), order)
	samples := make([][]interval.Interval, len(e.out)*(order+1))
	for _, offset := range offsets {
		for i, c := range slices.Concat(e.along(tape, displaced(x, offset, times), step)...) {
			if c.IsFinite() {
				samples[i] = append(samples[i], c)
			}
		}
	}
	spread := make([]float64, len(samples))
	for i, values := range samples {
		lo, hi, blur := math.Inf(1), math.Inf(-1), 0.0
		for _, c := range values {
			lo, hi, blur = min(lo, c.Mid()), max(hi, c.Mid()), max(blur, c.Width())
		}
		if hi-lo > 100*blur {
			spread[i] = hi - lo
		}
	}
	return spread
}

// unboundedAt lists the spots at which derivatives of an order grow without bound.
func (m *measurement) unboundedAt(order float64) []spot {
	return slices.DeleteFunc(slices.Clone(m.spots), func(s spot) bool { return s.exponent >= order })
}
