package verify

import (
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/linalg"
)

// pass writes each unit's sum z, on one box, as an affine form in symbols.
//
// Symbol 0 is the constant 1, and the next ones are the inputs' offsets from the
// box's centre. A unit that may switch in the box adds the symbol
// δ = ReLU(z) − λz − μ. Symbols are functions of the inputs, so a form also gives
// z's slope along an axis. The forms are computed in plain floating point:
// drift bounds how far each may be from z, and slopeDrift how far its slope may be.
type pass struct {
	*graph
	gamma float64 // bounds the relative error of a unit's sum, in any order
	slop  float64 // covers the rounding of any sum of sizes
	room  int     // the most symbols

	axis              int // of the slopes, or noAxis
	centre            []float64
	coef              []float64 // by symbol, then by unit
	drift, slopeDrift []float64 // by unit
	state             []state   // by unit
	size, slopeSize   []float64 // by symbol: bounds on it and on its slope
	slope             []interval.Interval
	kinks             []kink    // one for each δ symbol
	kinkCoef          []float64 // holds the coefficients of their readings, which are faster to pass through again than a column of coef
	crowded           bool      // some δ found no room, and is part of the drift
	column, scaled    []float64
	products          int // an estimate of all the work so far
}

type kink struct {
	unit    int
	lambda  float64
	reading // of the unit
}

const noAxis = -1

// state tells which side of its kink a unit is on.
type state int8

const (
	off state = iota - 1
	undecided
	on
)

const (
	// While symbols stay below huge, tiny covers all that underflow can lose.
	huge, tiny = 0x1p400, 0x1p-500
	// maxCoefficients limits the memory of a pass, and maxProducts its time.
	// Inputs always get their symbols.
	maxCoefficients, maxProducts = 1 << 22, 1 << 28
)

func newPass(g *graph) *pass {
	n := len(g.units)
	room := max(1+g.inputs, min(n, maxCoefficients/n, maxProducts/(1+g.weights)))
	return &pass{
		graph: g, room: room,
		gamma: float64(g.fanIn+8) * 0x1.1p-53, slop: float64(g.fanIn+room+16) * 0x1p-52,
		centre: make([]float64, g.inputs), state: make([]state, n),
		drift: make([]float64, n), slopeDrift: make([]float64, n),
		column: make([]float64, room), scaled: make([]float64, room),
	}
}

// over computes the forms on the part of a box where the choices hold. It
// reports false if numbers grow too large, and then the forms mean nothing.
func (p *pass) over(box []interval.Interval, choices *choice, axis int) bool {
	p.reset(axis)
	for c := choices; c != nil; c = c.earlier {
		p.state[c.unit] = c.state
	}
	for i, side := range box {
		if !p.input(i, side.Mid(), side.Rad(), true) {
			return false
		}
	}
	return p.propagate()
}

// at is over for a single point. Its slopes hold on every linear piece that touches the point.
func (p *pass) at(x []float64, axis int) bool {
	p.reset(axis)
	for i, v := range x {
		if !p.input(i, v, 0, i == axis) {
			return false
		}
	}
	return p.propagate()
}

// choice is a list of units that are assumed on (z > 0) or off (z ≤ 0).
type choice struct {
	unit    int32
	state   state
	earlier *choice
}

func (p *pass) reset(axis int) {
	p.axis, p.crowded = axis, false
	p.coef, p.kinks, p.kinkCoef = p.coef[:0], p.kinks[:0], p.kinkCoef[:0]
	p.size, p.slopeSize, p.slope = p.size[:0], p.slopeSize[:0], p.slope[:0]
	clear(p.drift)
	clear(p.slopeDrift)
	clear(p.state)
	p.addSymbol(1, interval.Interval{})
	p.feed(p.units[0].feeds[0], &reading{}, 0, &offset{shift: 1})
}

func (p *pass) addSymbol(size float64, slope interval.Interval) int {
	n := len(p.coef)
	p.coef = slices.Grow(p.coef, len(p.units))[:n+len(p.units)]
	clear(p.coef[n:])
	p.size, p.slopeSize, p.slope = append(p.size, size), append(p.slopeSize, slope.Mag()), append(p.slope, slope)
	return len(p.size) - 1
}

func (p *pass) input(i int, centre, radius float64, withSymbol bool) bool {
	p.centre[i] = centre
	o := offset{shift: centre}
	if withSymbol {
		var slope interval.Interval
		if i == p.axis {
			slope = interval.Point(1)
		}
		o.symbol = p.addSymbol(radius, slope)
	}
	p.feed(p.units[1+i].feeds[0], &reading{}, 0, &o)
	return radius < huge
}

func (p *pass) propagate() bool {
	var z reading
	for u := 1 + p.inputs; u < len(p.units); u++ {
		p.read(u, &z)
		if !(z.size+z.drift < huge && z.slopeSize+z.slopeDrift < huge) {
			return false
		}
		if u < p.firstOutput {
			p.activate(u, &z)
		}
		p.products += (2+len(z.coef))*len(p.units[u].terms) + 8*len(p.size) + 64
	}
	return true
}

// reading is one unit's form.
type reading struct {
	coef              []float64 // by symbol, without trailing zeros; valid until the next read
	size, slopeSize   float64   // Σ |coef|·size, up to rounding
	drift, slopeDrift float64
	radius            float64 // bounds |z − coef[0]|
}

func (p *pass) read(u int, z *reading) {
	stride, count := len(p.units), len(p.size)
	for count > 1 && p.coef[(count-1)*stride+u] == 0 {
		count--
	}
	coef, size, slopeSize := p.column[:count], p.size[:count], p.slopeSize[:count]
	coef[0] = p.coef[u]
	var spread, steepness float64
	for s, at := 1, u+stride; s < count; s, at = s+1, at+stride {
		c := p.coef[at]
		coef[s] = c
		spread += math.Abs(c) * size[s]
		steepness += math.Abs(c) * slopeSize[s]
	}
	z.coef, z.size, z.slopeSize = coef, spread+math.Abs(coef[0]), steepness
	z.drift, z.slopeDrift = p.up(p.drift[u]), p.up(p.slopeDrift[u])
	z.radius = p.up(spread + z.drift + 0x1p-52*math.Abs(coef[0]))
}

// up turns a sum of products of sizes, as computed, into a bound on the exact one.
func (p *pass) up(size float64) float64 { return size*(1+p.slop) + tiny }

// values encloses z. The radius has room for the rounding of the two ends.
func (z *reading) values() interval.Interval {
	return interval.Interval{Lo: z.coef[0] - z.radius, Hi: z.coef[0] + z.radius}
}

// slopes encloses z's slope.
func (p *pass) slopes(z *reading) interval.Interval {
	var lo, hi float64
	for s, c := range z.coef {
		a, b := c*p.slope[s].Lo, c*p.slope[s].Hi
		lo, hi = lo+min(a, b), hi+max(a, b)
	}
	return interval.Interval{Lo: lo, Hi: hi}.Widen(p.slopeNoise(z))
}

// slopeNoise is the part of slopes that is due to rounding.
func (p *pass) slopeNoise(z *reading) float64 { return p.up(z.slopeDrift + p.slop*z.slopeSize) }

// offset is what a signal has beside a multiple of its unit's sum: a constant, a
// symbol if that is not 0, and an unknown rest with these bounds.
type offset struct {
	shift           float64
	symbol          int
	rest, slopeRest float64
}

// activate hands a unit's signals to their consumers. ReLU(−z) is ReLU(z) − z.
func (p *pass) activate(u int, z *reading) {
	values := z.values()
	if p.state[u] == undecided {
		if values.Lo > 0 {
			p.state[u] = on
		} else if values.Hi < 0 {
			p.state[u] = off
		}
	}
	feeds := &p.units[u].feeds
	switch p.state[u] {
	case on:
		p.feed(feeds[0], z, 1, &offset{})
	case off:
		p.feed(feeds[1], z, -1, &offset{})
	default:
		lambda, o := p.relax(u, z, values)
		p.feed(feeds[0], z, lambda, &o)
		p.feed(feeds[1], z, lambda-1, &o)
	}
}

// relax writes ReLU(z) as λz + μ + δ with the least bound |δ| ≤ μ.
func (p *pass) relax(u int, z *reading, values interval.Interval) (lambda float64, o offset) {
	lambda = math.Floor(0x1p30*values.Hi/(values.Hi-values.Lo)) * 0x1p-30 // short, so that λ − 1 is exact
	mu := p.up(max(-lambda*values.Lo, (1-lambda)*values.Hi) / 2)
	var slope interval.Interval
	if p.axis != noAxis {
		slope = p.slopes(z).Mul(interval.Interval{Lo: -lambda, Hi: 1 - lambda})
	}
	if len(p.size) == p.room {
		p.crowded = true
		return lambda, offset{shift: mu, rest: mu, slopeRest: slope.Mag()}
	}
	k := kink{u, lambda, *z}
	p.kinkCoef = append(p.kinkCoef, z.coef...)
	k.coef = p.kinkCoef[len(p.kinkCoef)-len(z.coef):]
	p.kinks = append(p.kinks, k)
	return lambda, offset{shift: mu, symbol: p.addSymbol(mu, slope)}
}

// feed adds the signal λz + o, times its weights, to the forms of its consumers.
func (p *pass) feed(runs []run, z *reading, lambda float64, o *offset) {
	if len(runs) == 0 {
		return
	}
	scaled := p.scaled[:max(1, len(z.coef))]
	scaled[0] = 0
	for s, c := range z.coef {
		scaled[s] = lambda * c
	}
	scaled[0] += o.shift
	drift := math.Abs(lambda)*(z.drift+p.gamma*z.size) + p.gamma*math.Abs(o.shift) + o.rest
	slopeDrift := math.Abs(lambda)*(z.slopeDrift+p.gamma*z.slopeSize) + o.slopeRest
	if o.symbol != 0 {
		drift += p.gamma * p.size[o.symbol]
		slopeDrift += p.gamma * p.slopeSize[o.symbol]
	}
	for i := range runs {
		r := &runs[i]
		linalg.AddOuter(p.coef[r.first:], len(p.units), scaled, r.weights)
		if o.symbol != 0 {
			addScaled(p.coef[o.symbol*len(p.units)+r.first:], 1, r.weights)
		}
		addScaled(p.drift[r.first:], p.up(drift), r.sizes)
		if p.axis != noAxis {
			addScaled(p.slopeDrift[r.first:], p.up(slopeDrift), r.sizes)
		}
	}
}

func addScaled(sum []float64, c float64, y []float64) {
	if len(y) == 1 { // spares the call
		sum[0] += c * y[0]
		return
	}
	linalg.AddOuter(sum, 0, []float64{c}, y)
}

// firstKink is the first δ symbol.
func (p *pass) firstKink() int { return len(p.size) - len(p.kinks) }

// reach is how far the inputs' symbols alone move a unit's form, after a pass over a box.
func (p *pass) reach(u int) (sum float64) {
	for s := 1; s <= p.inputs; s++ {
		sum += math.Abs(p.coef[s*len(p.units)+u]) * p.size[s]
	}
	return sum
}

// blame shares an amount out among the axes, as each moves a unit's form.
func (p *pass) blame(scores []float64, u int, amount float64) {
	amount /= p.reach(u) + tiny
	for i := range scores {
		scores[i] += amount * math.Abs(p.coef[(1+i)*len(p.units)+u]) * p.size[1+i]
	}
}
