package gadget

import (
	"math"
	"slices"
)

// Heuristics for splines.
const (
	minWeightsPerSquare = 10
	maxPieces           = 10_000
	maxWeights          = 4_000_000
	fewPieces           = 12   // up to here, a piece more or less changes the best share of the tolerance
	lineShare           = 0.99 // lines have no squares to leave room for, only rounding
)

// weightsPerPiece counts a knot's hinge and its weight in each line, by degree.
var weightsPerPiece = map[int]int{1: 3, 2: 4, 4: 6}

// splines offers banks whose pieces all share the same few squares. A square's argument is a
// broken line, so each piece scales it by a slope of its own, at the cost of one weight.
func (c *contest) splines(target *curve, degree, most int) {
	if degree/2 > target.style.Nesting {
		return
	}
	signs, shares := []float64{1}, []float64{0.75, 0.45, 0.2}
	switch degree {
	case 1:
		shares = []float64{lineShare, 0.75, 0.5, 0.33}
	case 4:
		signs = []float64{1, -1}
	}
	// A row's rounding grows as the cube of its pieces in a square's argument, and as their square elsewhere.
	switch {
	case target.style.Steady && degree > 1:
		most = min(most, int(math.Sqrt(0.01/target.style.Roundoff())))
	case target.style.Steady && target.style.Nesting > 0:
		most = min(most, maxPieces)
	case degree > 1:
		most = min(most, int(math.Cbrt(0.05/target.style.Roundoff())))
	case target.style.Nesting > 0:
		most = min(most, maxPieces, int(math.Sqrt(0.01/target.style.Roundoff())))
	}
	for _, sign := range signs {
		for _, share := range shares {
			m := marcher{curve: target, degree: degree, share: share, sign: sign}
			spare := c.limit - degree/2*target.style.Cost(minWeightsPerSquare, 1)
			pieces := m.march(min(most, spare/target.style.Cost(weightsPerPiece[degree], 1)+1))
			if pieces == nil {
				break
			}
			before := c.best
			c.offerPieces(&m, pieces)
			// A smaller share may be the only one that leaves room for rounding.
			if c.best != nil && (len(pieces) > fewPieces || (degree == 1 && c.best != before)) {
				break
			}
		}
	}
}

func (c *contest) offerPieces(m *marcher, pieces []*piece) {
	count := len(m.landmarks) + len(pieces)*len(pieces[len(pieces)/2].samples)
	d := &draft{curves: []*curve{m.curve}, ends: []float64{m.span.Lo}, samples: make([]sample, 0, count), wanted: [][]point{make([]point, 0, count)}}
	order := m.degree
	if m.Tolerance.valuesOnly() {
		order++
	}
	d.piecesGrowth = float64(m.style.Cost(weightsPerPiece[m.degree], 1)*len(pieces)) / float64(order)
	for i, p := range pieces {
		d.ends = append(d.ends, p.to())
		d.wanted[0] = append(append(append(d.wanted[0], p.samples[0]), m.landmarksIn(p.from(), p.to())...), p.samples[1:]...)
		for _, at := range d.wanted[0][len(d.samples):] {
			d.samples = append(d.samples, sample{at.t, i})
		}
	}
	if m.degree == 4 {
		c.offerQuartics(d, pieces, m.sign)
		return
	}
	parabolas := make([]float64, len(pieces))
	for i, p := range pieces {
		parabolas[i] = p.p2
	}
	c.offer(d.through(pieces, d.withParabolas(d.constant(0), parabolas)))
}

// through completes a draft: a broken line takes curved through the pieces' ends.
func (d *draft) through(pieces []*piece, curved line) *draft {
	atEnds := make([]float64, len(d.ends))
	atEnds[0] = pieces[0].ends[0] - curved.values[0]
	for k, s := range d.samples { // a piece's last sample is its end
		atEnds[s.piece+1] = pieces[s.piece].ends[1] - curved.values[k]
	}
	d.results = []line{curved.plus(1, d.broken(atEnds))}
	return d
}

// withParabolas adds to a line the given multiple of s² on each piece. One square serves
// the convex pieces and one the concave; each rests on the other's.
func (d *draft) withParabolas(total line, coefs []float64) line {
	for _, sign := range []float64{1, -1} {
		slopes := make([]float64, len(coefs))
		for i, coef := range coefs {
			slopes[i] = math.Sqrt(max(sign*coef, 0))
		}
		if slices.Max(slopes) != 0 {
			total = total.plus(sign, d.square(d.broken(zigzag(slopes))))
		}
	}
	return total
}

// zigzag returns the values at the pieces' ends of a line with these slopes in s, up or
// down so as to stay near zero. A narrow range gives the square its first bits for free.
func zigzag(slopes []float64) []float64 {
	walk := func(start float64, down func(i int, at float64) bool) []float64 {
		values := []float64{start}
		for i, slope := range slopes {
			if down(i, values[i]) {
				slope = -slope
			}
			values = append(values, values[i]+2*slope)
		}
		middle := (slices.Min(values) + slices.Max(values)) / 2
		for i := range values {
			values[i] -= middle
		}
		return values
	}
	alternating := walk(0, func(i int, _ float64) bool { return i%2 == 1 })
	homing := walk(-slopes[0], func(_ int, at float64) bool { return at > 0 })
	if slices.Max(alternating) < slices.Max(homing) {
		return alternating
	}
	return homing
}

// offerQuartics makes each piece as sign·(w² + v)², with w and v broken lines,
// which gives its s⁴ and s³. Parabolas then mend its s².
func (c *contest) offerQuartics(d *draft, pieces []*piece, sign float64) {
	slopes := make([]float64, len(pieces))
	inner := make([]float64, len(d.ends)) // w² + v = κs² + βs + γ, at the ends
	for i, p := range pieces {
		kappa := math.Sqrt(sign * p.p4)
		slopes[i] = math.Sqrt(kappa)
		inner[i+1] = inner[i] + sign*p.p3/kappa
	}
	w := zigzag(slopes)
	v := make([]float64, len(w))
	for i := range v {
		v[i] = inner[i] - w[i]*w[i]
	}
	wLine, vLine := d.broken(w), d.broken(v)
	for _, variant := range []int{-1, 1, 0} {
		// Without a multiple of w², it takes a fourth square, which each piece pays a weight for.
		if variant == 0 && c.best != nil && len(pieces) > 4*fewPieces {
			break
		}
		d.nodes = nil
		wSquared := d.square(wLine)
		if variant != 0 {
			wSquared = d.keep(wSquared)
		}
		sum := wSquared.plus(1, vLine)
		centre := sum.middle()
		curved := d.square(sum.times(1, -centre)).times(sign, 0)

		missing := make([]float64, len(pieces)) // of s², in multiples of what w² has
		for i, p := range pieces {
			kappa, beta := slopes[i]*slopes[i], (inner[i+1]-inner[i])/2
			gamma := (inner[i+1]+inner[i])/2 - centre - kappa
			missing[i] = (p.p2 - sign*(beta*beta+2*kappa*gamma)) / kappa
		}
		// A multiple of w² makes all that is still missing of one sign, which saves a square.
		multiple := map[int]float64{-1: slices.Min(missing), 1: slices.Max(missing)}[variant]
		for i := range missing {
			missing[i] = (missing[i] - multiple) * slopes[i] * slopes[i]
		}
		c.offer(d.through(pieces, d.withParabolas(curved.plus(multiple, wSquared), missing)))
	}
}
