package program

import (
	"math"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/series"
)

// Shape encloses a function of one variable and its first two derivatives, by order.
type Shape [3]interval.Interval

// These trade time against tightness, and do not touch soundness.
const (
	maxProfileCells = 1500
	maxProfileDepth = 64
	maxChangeCells  = 4 * maxProfileDepth
	maxRemembered   = 1 << 16
)

// shapeSlack is how far each enclosure may pass what points have shown, as a share of their spread or size.
var shapeSlack = [3]float64{0.02, 0.08, 0.5}

// Profile encloses one curve tightly on any interval. It remembers its answers,
// so it serves one goroutine only.
type Profile struct {
	tape              *formula.Tape
	orders            int // how many of a Shape's entries are wanted
	in, out           []series.Series
	cells             map[interval.Interval]jet
	sharpened, shapes map[interval.Interval]Shape
}

// jet holds Taylor coefficients, one more than a Shape for the centred forms.
type jet [4]interval.Interval

// NewProfile prepares a curve's profile. Without curvature, second derivatives are left unknown.
func NewProfile(tape *formula.Tape, curvature bool) *Profile {
	orders := 2
	if curvature {
		orders = 3
	}
	return &Profile{
		tape: tape, orders: orders,
		in:    []series.Series{make(series.Series, orders+1)},
		out:   []series.Series{make(series.Series, orders+1)},
		cells: map[interval.Interval]jet{}, sharpened: map[interval.Interval]Shape{}, shapes: map[interval.Interval]Shape{},
	}
}

// Size tells how long the curve is, in operations.
func (p *Profile) Size() int { return p.tape.Len() }

func (p *Profile) jet(u interval.Interval) jet {
	j, known := p.cells[u]
	if !known {
		series.Variable(p.in[0], u)
		p.tape.Series(p.in, p.out)
		j[3] = interval.Entire()
		copy(j[:], p.out[0])
		for k := 1; k < len(j); k++ {
			if !j[k].IsFinite() {
				j[k] = interval.Entire() // a half-line may hide a jump, and Taylor's theorem would not hold
			}
		}
		remember(p.cells, u, j)
	}
	return j
}

func remember[V any](memory map[interval.Interval]V, u interval.Interval, v V) {
	if len(memory) >= maxRemembered {
		clear(memory)
	}
	memory[u] = v
}

func (p *Profile) plain(u interval.Interval) Shape {
	j := p.jet(u)
	return Shape{j[0], j[1], j[2].Scale(2)}
}

// centred sharpens the plain enclosures by Taylor's theorem about the middle,
// and by the values at the ends where the curve is monotone.
func (p *Profile) centred(u interval.Interval) Shape {
	if s, known := p.sharpened[u]; known {
		return s
	}
	wide, mid := p.jet(u), p.jet(interval.Point(u.Mid()))
	t := u.Shift(-u.Mid())
	s := p.plain(u)
	s[2] = s[2].Intersect(mid[2].Add(wide[3].Mul(t).Scale(3)).Scale(2))
	s[1] = s[1].Intersect(mid[1].Add(s[2].Mul(t)))
	s[1] = s[1].Intersect(mid[1].Add(mid[2].Mul(t).Scale(2)).Add(wide[3].Mul(t.Sqr()).Scale(3)))
	s[0] = s[0].Intersect(mid[0].Add(mid[1].Mul(t)).Add(s[2].Mul(t.Sqr()).Scale(0.5)))
	s[0] = s[0].Intersect(mid[0].Add(s[1].Mul(t)))
	if s[1].IsFinite() && (s[1].Lo >= 0 || s[1].Hi <= 0) {
		s[0] = s[0].Intersect(p.jet(interval.Point(u.Lo))[0].Hull(p.jet(interval.Point(u.Hi))[0]))
	}
	remember(p.sharpened, u, s)
	return s
}

// On encloses the curve on u, bisecting until the enclosures are close to what points of u reach.
func (p *Profile) On(u interval.Interval) Shape {
	if u.IsPoint() || !u.IsFinite() {
		return p.plain(u)
	}
	shape, known := p.shapes[u]
	if !known {
		shape = p.refine(u)
		remember(p.shapes, u, shape)
	}
	return shape
}

func (p *Profile) refine(u interval.Interval) Shape {
	seen := p.plain(interval.Point(u.Lo)).hull(p.plain(interval.Point(u.Hi)))
	result := seen
	level, cells := []interval.Interval{u}, 0
	for depth := 0; len(level) > 0; depth++ {
		cells += len(level)
		for _, cell := range level {
			seen = seen.hull(p.plain(interval.Point(cell.Mid())))
		}
		var next []interval.Interval
		for _, cell := range level {
			shape := p.centred(cell)
			mid := roundMiddle(cell)
			if depth == maxProfileDepth || cells > maxProfileCells || mid <= cell.Lo || mid >= cell.Hi || p.close(shape, seen) {
				result = result.hull(shape)
				continue
			}
			next = append(next, interval.Interval{Lo: cell.Lo, Hi: mid}, interval.Interval{Lo: mid, Hi: cell.Hi})
		}
		level = next
	}
	return result
}

// roundMiddle is the roundest binary number near the middle of u. Overlapping
// intervals that are cut there soon come to the same cells, which are remembered.
func roundMiddle(u interval.Interval) float64 {
	_, exponent := math.Frexp(u.Width())
	for step := exponent; step > exponent-3; step-- {
		if round := math.Ldexp(math.Round(math.Ldexp(u.Mid(), -step)), step); math.Abs(round-u.Mid()) <= u.Width()/4 {
			return round
		}
	}
	return u.Mid()
}

// close reports whether bisection has little left to gain.
func (p *Profile) close(shape, seen Shape) bool {
	// A range must not drift towards zero either: the next step may divide by it.
	room := shapeSlack[0] * seen[0].Width()
	if gap := seen[0].Mig(); gap > 0 && shape[0].Mig() < 0.8*gap {
		return false
	}
	if !seen[0].Widen(room).Widen(0x1p-40 * seen[0].Mag()).Encloses(shape[0]) {
		return false
	}
	for order := 1; order < p.orders; order++ {
		if shape[order].Mag() > (1+shapeSlack[order])*seen[order].Mag() {
			return false
		}
	}
	return true
}

func (s Shape) hull(other Shape) Shape {
	for order := range s {
		s[order] = s[order].Hull(other[order])
	}
	return s
}

// Change bounds how far the curve's value (order 0) or slope (order 1) moves
// when an argument in u moves by at most shift. It stays finite, as a modulus of
// continuity, where the next derivative does not.
func (p *Profile) Change(order int, u interval.Interval, shift float64) float64 {
	if shift == 0 {
		return 0
	}
	budget := maxChangeCells
	return p.change(order, u, shift, &budget)
}

func (p *Profile) change(order int, u interval.Interval, shift float64, budget *int) float64 {
	// Only the halves clear of the singularity are worth a tight enclosure.
	wide := u.Widen(shift)
	shape := p.plain(wide)
	if *budget == maxChangeCells || shape[order+1].IsFinite() {
		shape = p.On(wide)
	}
	rate := shape[order+1].Mag()
	bound := min(shape[order].Width(), interval.MulUp(rate, shift))
	mid := u.Mid()
	if *budget--; *budget < 0 || !math.IsInf(rate, 1) || math.IsInf(bound, 1) || u.Width() <= shift || mid <= u.Lo || mid >= u.Hi {
		return bound
	}
	return min(bound, max(
		p.change(order, interval.Interval{Lo: u.Lo, Hi: mid}, shift, budget),
		p.change(order, interval.Interval{Lo: mid, Hi: u.Hi}, shift, budget)))
}
