package gadget

import (
	"cmp"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/interval"
)

// These are heuristics: a symmetry that is missed costs weights, and a false one fails its proof.
const (
	axisScanPoints  = 47
	axisCandidates  = 6
	symmetryProbes  = 24
	symmetryShare   = 0.02 // of the tolerance
	usefulMirror    = 0.15 // the least share of the span that a mirror must remove
	farthestAxis    = 1.5  // in spans, beyond either end
	goldenRatioPart = 0.6180339887498949
)

// mirrored folds the curve onto itself as often as it is even about a point. A
// periodic curve so shrinks to half a period, at a cost logarithmic in the periods.
func (c *curve) mirrored() *curve {
	folded := *c
	for len(c.Misses) < 2 && !c.style.Flat && len(folded.mirrors) < circuit.MaxMirrors {
		span := folded.span
		edge := usefulMirror * span.Width()
		axis, found := folded.axis(interval.Interval{Lo: span.Lo + edge, Hi: span.Hi - edge}, func(at float64) interval.Interval {
			return interval.Interval{Lo: max(span.Lo, 2*at-span.Hi), Hi: at}
		})
		if !found {
			break
		}
		if span.Hi-axis > axis-span.Lo { // the longer side is the one that is reflected
			folded.sign, folded.shift = -folded.sign, folded.shift+2*axis*folded.sign
		}
		folded.span = interval.Interval{Lo: min(span.Lo, 2*axis-span.Hi), Hi: axis}
		folded.mirrors = append(folded.mirrors, circuit.Mirror{At: axis, Kept: len(folded.mirrors)%2 == 1 || c.style.Steady})
	}
	if len(folded.mirrors) == 0 {
		return c
	}
	folded.mirrors[len(folded.mirrors)-1].Kept = true
	folded.Zones = nil // each t now stands for arguments in several zones
	return &folded
}

// evenVariable finds a point in or near the span about which the curve is even:
// a polynomial in the squared distance from it needs half the degree.
func (c *curve) evenVariable() (variable, bool) {
	axis, found := c.span.Hi, len(c.mirrors) > 0
	if !found {
		axis, found = c.axis(c.span.Widen(farthestAxis*c.span.Width()), func(float64) interval.Interval { return c.span })
	}
	return variable{span: c.span, axis: axis, squared: true}, found
}

// axis looks in the given range, from its middle outwards, for a point about which
// the curve is even on the stretch that overlap gives for that point.
func (c *curve) axis(within interval.Interval, overlap func(at float64) interval.Interval) (float64, bool) {
	var brackets [][2]point
	left := c.at(within.Lo)
	for k := 1; k <= axisScanPoints; k++ {
		right := c.at(within.Lo + within.Width()*float64(k)/axisScanPoints)
		if (left.slope < 0 && right.slope >= 0) || (left.slope > 0 && right.slope <= 0) {
			brackets = append(brackets, [2]point{left, right})
		}
		left = right
	}
	offCentre := func(b [2]point) float64 { return math.Abs((b[0].t+b[1].t)/2 - within.Mid()) }
	slices.SortStableFunc(brackets, func(a, b [2]point) int { return cmp.Compare(offCentre(a), offCentre(b)) })
	for _, bracket := range brackets[:min(len(brackets), axisCandidates)] {
		if at := c.turningPoint(bracket[0], bracket[1]); c.evenAbout(at, overlap(at)) {
			return at, true
		}
	}
	return 0, false
}

func (c *curve) turningPoint(left, right point) float64 {
	if left.t < 0 && 0 < right.t && c.evenAbout(0, interval.Interval{Lo: 0, Hi: min(-left.t, right.t)}) {
		return 0 // exactly, which also saves a bias
	}
	for range 64 {
		mid := c.at((left.t + right.t) / 2)
		switch {
		case mid.t <= left.t || mid.t >= right.t || mid.slope == 0 || math.IsNaN(mid.slope):
			return mid.t
		case (mid.slope < 0) == (left.slope < 0):
			left = mid
		default:
			right = mid
		}
	}
	return left.t
}

func (c *curve) evenAbout(axis float64, stretch interval.Interval) bool {
	for k := 1; k <= symmetryProbes; k++ {
		_, part := math.Modf(float64(k) * goldenRatioPart)
		here := c.at(stretch.Lo + part*stretch.Width())
		there := c.at(2*axis - here.t)
		if (Errors{here.value - there.value, here.slope + there.slope}).share(c.Tolerance) > symmetryShare {
			return false
		}
	}
	return true
}
