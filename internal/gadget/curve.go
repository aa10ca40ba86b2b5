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
	landmarks   []point // in order; see findLandmarks
}

// point is a value and a slope at t.
type point struct{ t, value, slope float64 }

func newCurve(p *program.Program, reach interval.Interval, target Target, style *Style) *curve {
	ofInput := p.Steps[p.Steps[target.Step].Args[0]].Kind == program.Input && !style.Clamp
	return &curve{Target: target, style: style, ofInput: ofInput, tape: p.CurveTape(target.Step), reach: reach, span: reach, sign: 1}
}

func (c *curve) at(t float64) point {
	var buffer [3]float64
	buffer[0] = c.sign*t + c.shift
	c.tape.Gradients(buffer[:1], buffer[1:2], buffer[2:])
	return point{t, buffer[1], c.sign * buffer[2]}
}

// factorsOn returns what multiplies the tolerance everywhere on the stretch.
func (c *curve) factorsOn(t interval.Interval) (factors Errors) {
	factors.Value, factors.Slope = c.Zones.Strictest(t)
	return factors
}

func (c *curve) toleranceOn(t interval.Interval) Errors {
	factors := c.factorsOn(t)
	return Errors{c.Tolerance.Value * factors.Value, c.Tolerance.Slope * factors.Slope}
}

// shortest is the least length at t that rounding leaves distinct, with room to spare.
func (c *curve) shortest(t float64) float64 {
	if c.ofInput && c.span.Lo > 0 && len(c.mirrors) == 0 && !FarFromZero(c.span) {
		return 64 * c.style.Roundoff() * t
	}
	return c.style.Roundoff() * (128*c.reach.Width() + 16*c.reach.Mag())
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
