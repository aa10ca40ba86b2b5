package gadget

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/program"
	"github.com/sobolev/sobolev/internal/series"
)

// curve is a target as a function of t, the argument after the mirrors: u = sign·t + shift.
type curve struct {
	Target
	style       *Style
	ofInput     bool // whether the argument is an input, as the caller gives it
	tape        *formula.Tape
	reach, span interval.Interval // of u and of t
	mirrors     []circuit.Mirror
	sign, shift float64
	lastZone    int
	landmarks   []point // in order; see findLandmarks
}

// point is a value and a slope at t.
type point struct{ t, value, slope float64 }

func newCurve(p *program.Program, reach interval.Interval, target Target, style *Style) *curve {
	ofInput := p.Steps[p.Steps[target.Step].Args[0]].Kind == program.Input && !style.Clamp
	return &curve{Target: target, style: style, ofInput: ofInput, tape: p.CurveTape(target.Step), reach: reach, span: reach, sign: 1}
}

func (c *curve) at(t float64) point {
	value, slope := c.tape.Curve(c.sign*t + c.shift)
	return point{t, value, c.sign * slope}
}

// atAll is at for points in order, of which many are landmarks.
func (c *curve) atAll(ts []float64) []point {
	points, known := make([]point, len(ts)), c.landmarks
	for k, t := range ts {
		for len(known) > 0 && known[0].t < t {
			known = known[1:]
		}
		if len(known) > 0 && known[0].t == t {
			points[k] = known[0]
		} else {
			points[k] = c.at(t)
		}
	}
	return points
}

// factorsOn returns what multiplies the tolerance everywhere on the stretch.
func (c *curve) factorsOn(t interval.Interval) (factors Errors) {
	if len(c.Zones) == 0 {
		return Errors{1, 1}
	}
	// Callers mostly move along the curve, and so stay inside the zone that they last asked about.
	if z := c.lastZone; !(t.Lo > c.Zones[z].From && (z+1 == len(c.Zones) || t.Hi < c.Zones[z+1].From)) {
		_, c.lastZone = c.Zones.Touching(t)
		factors.Value, factors.Slope = c.Zones.Strictest(t)
		return factors
	}
	factors.Value, factors.Slope = c.Zones[c.lastZone].Value, c.Zones[c.lastZone].Slope
	return factors
}

func (c *curve) toleranceOn(t interval.Interval) Errors {
	factors := c.factorsOn(t)
	return Errors{c.Tolerance.Value * factors.Value, c.Tolerance.Slope * factors.Slope}
}

// fromZero reports whether hinges read an input as it is, so that knots near zero are known to many more digits.
func (c *curve) fromZero() bool {
	return c.ofInput && c.span.Lo > 0 && len(c.mirrors) == 0 && !program.FarFromZero(c.span)
}

// shortest is the least length at t that rounding leaves distinct, with room to spare.
func (c *curve) shortest(t float64) float64 {
	if c.fromZero() {
		return 64 * c.style.Roundoff() * t
	}
	return c.style.Shortest(c.reach)
}

// Shortest is the least length of a piece, for an argument in reach.
func (s *Style) Shortest(reach interval.Interval) float64 {
	return s.Noise() * (128*reach.Width() + 16*reach.Mag())
}

// knotGrid, unless it is zero, divides every knot, so that its distance from the floor of a kept argument needs no rounding.
func (c *curve) knotGrid() float64 {
	if !c.style.Steady || c.fromZero() {
		return 0
	}
	_, exponent := math.Frexp(1.1 * c.span.Width())
	return math.Ldexp(c.style.Roundoff(), exponent)
}

func (c *curve) landmarksIn(from, to float64) []point {
	first := sort.Search(len(c.landmarks), func(k int) bool { return c.landmarks[k].t > from })
	count := sort.Search(len(c.landmarks)-first, func(k int) bool { return c.landmarks[first+k].t >= to })
	return c.landmarks[first : first+count]
}

const (
	landmarkOrder    = 6
	landmarksPerCell = 5
	maxLandmarks     = 400_000
)

// findLandmarks samples the curve as closely as interval Taylor arithmetic says
// that it must be, so that no spike hides between samples. It fails if they are too many.
func (c *curve) findLandmarks() bool {
	if c.landmarks != nil {
		return len(c.landmarks) <= maxLandmarks
	}
	in, out := []series.Series{make(series.Series, landmarkOrder+1)}, []series.Series{make(series.Series, landmarkOrder+1)}
	expand := func(t interval.Interval, radius float64) series.Series {
		series.Variable(in[0], t.Scale(c.sign).Shift(c.shift))
		in[0][1] = interval.Point(radius)
		c.tape.Series(in, out)
		return out[0]
	}
	resolved := func(cell interval.Interval) bool {
		radius := cell.Rad()
		across := expand(cell, radius)
		tail, tolerance := across[landmarkOrder].Mag(), c.toleranceOn(cell)
		if (Errors{across[0].Width(), across[1].Width() / radius}).share(tolerance) < 0.02 ||
			(Errors{tail, landmarkOrder * tail / radius}).share(tolerance) < 0.05 {
			return true
		}
		bulk := 0.0
		for _, coef := range expand(interval.Point(cell.Mid()), radius)[2:landmarkOrder] {
			bulk += coef.Mig()
		}
		return tail < 0.02*bulk
	}
	var visit func(cell interval.Interval)
	visit = func(cell interval.Interval) {
		switch {
		case len(c.landmarks) > maxLandmarks:
		case cell.Width() > c.shortest(cell.Hi) && !resolved(cell):
			visit(interval.Interval{Lo: cell.Lo, Hi: cell.Mid()})
			visit(interval.Interval{Lo: cell.Mid(), Hi: cell.Hi})
		default:
			for k := range landmarksPerCell {
				c.landmarks = append(c.landmarks, c.at(cell.Lo+cell.Width()*float64(k)/landmarksPerCell))
			}
		}
	}
	visit(c.span)
	for _, zone := range c.Zones {
		if c.span.Contains(zone.From) {
			c.landmarks = append(c.landmarks, c.at(zone.From))
		}
	}
	c.markMisses()
	return len(c.landmarks) <= maxLandmarks
}

// markMisses adds landmarks at every distance from where earlier designs failed.
func (c *curve) markMisses() {
	for _, t := range c.Misses {
		for _, mirror := range c.mirrors {
			t = mirror.At - math.Abs(t-mirror.At)
		}
		for distance := c.span.Width() / 16; distance > c.shortest(max(t, c.span.Lo)); distance /= 2 {
			for _, near := range []float64{t - distance, t + distance} {
				if c.span.Contains(near) {
					c.landmarks = append(c.landmarks, c.at(near))
				}
			}
		}
	}
	slices.SortStableFunc(c.landmarks, func(a, b point) int { return cmp.Compare(a.t, b.t) })
}
