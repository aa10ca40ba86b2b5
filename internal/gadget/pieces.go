package gadget

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/sobolev/sobolev/internal/interval"
)

// pieceSamples Chebyshev points of a piece serve both to fit it and to judge the fit.
const pieceSamples = 17

var pieceNodes = sync.OnceValue(func() (s [pieceSamples]float64) {
	for k := range s {
		s[k] = -math.Cos(math.Pi * float64(k) / (pieceSamples - 1))
	}
	return s
})

// projection takes a piece's samples to the coefficients of s², s³ and s⁴ − tilt·s² in a basis
// whose truncations are nearly the best fits that keep the values at both ends.
type projection struct {
	rows [3][pieceSamples]float64
	tilt float64
}

func chebyshevT(k int, s float64) float64 { return math.Cos(float64(k) * math.Acos(s)) }

// For slopes the basis is the integrals of Chebyshev polynomials; for values, those polynomials stretched to vanish at ±1.
var (
	slopeProjection = sync.OnceValue(func() *projection {
		return newProjection(1.5, func(k int, s float64) float64 { return chebyshevT(k, s)/float64(k) - chebyshevT(k-2, s)/float64(k-2) })
	})
	valueProjection = sync.OnceValue(func() *projection {
		return newProjection(1/math.Pow(math.Cos(math.Pi/8), 2), func(k int, s float64) float64 {
			return chebyshevT(k, s*math.Cos(math.Pi/float64(2*k)))
		})
	})
)

func newProjection(tilt float64, higher func(k int, s float64) float64) *projection {
	basis := mat.NewDense(pieceSamples, pieceSamples, nil)
	for i, s := range pieceNodes() {
		for k, v := range []float64{1, s, s * s, s * s * s, s * s * (s*s - tilt)} {
			basis.Set(i, k, v)
		}
		for k := 5; k < pieceSamples; k++ {
			basis.Set(i, k, higher(k, s))
		}
	}
	var inverse mat.Dense
	if err := inverse.Inverse(basis); err != nil {
		panic(err) // the matrix is a constant
	}
	p := &projection{tilt: tilt}
	for k := range p.rows {
		copy(p.rows[k][:], inverse.RawRowView(k+2))
	}
	return p
}

// piece is a polynomial in s, which runs over [−1, 1] as t runs from the first sample to the last.
type piece struct {
	samples []point
	ends    [2]float64 // the polynomial's values
	p2      float64    // its coefficients of s², s³ and s⁴
	p3, p4  float64
	load    float64 // the largest error, as a share of what is allowed
}

func (p *piece) from() float64 { return p.samples[0].t }
func (p *piece) to() float64   { return p.last().t }
func (p *piece) last() point   { return p.samples[len(p.samples)-1] }

// errorAt is the polynomial less the curve.
func (p *piece) errorAt(at point) Errors {
	radius := (p.to() - p.from()) / 2
	s := (at.t-p.from())/radius - 1
	p1 := (p.ends[1]-p.ends[0])/2 - p.p3
	p0 := (p.ends[1]+p.ends[0])/2 - p.p2 - p.p4
	return Errors{
		p0 + s*(p1+s*(p.p2+s*(p.p3+s*p.p4))) - at.value,
		(p1+s*(2*p.p2+s*(3*p.p3+s*4*p.p4)))/radius - at.slope,
	}
}

// marcher cuts a curve into pieces of one degree, each as long as the tolerance allows.
type marcher struct {
	*curve
	degree int
	share  float64 // of the tolerance
	stride int     // through the sample points: many short lines need few
	sign   float64 // of s⁴, which one square can give only one way
}

// Heuristics for pieces.
const (
	lengthPrecision = 1.02
	fullLoad        = 0.95
	hopelessLoad    = 1e3
	manyLines       = 50
	// A quartic piece makes its cubic term as a cross term of a square, so its s⁴ term cannot
	// vanish: the smaller that is, the more bits the squares need. It may use this share of the tolerance.
	quarticFloor = 0.3
	// Lines for values only start and end this share of the tolerance off the curve, which saves 29% of them.
	lineOffset = 0.995
)

func (m *marcher) load(p *piece) (load float64) {
	for _, points := range [][]point{p.samples, m.landmarksIn(p.from(), p.to())} {
		for _, at := range points {
			if load = max(load, p.errorAt(at).share(m.toleranceOn(interval.Point(at.t)))/m.share); load > hopelessLoad {
				return math.Inf(1)
			}
		}
	}
	return load
}

func (m *marcher) offsetLines() bool { return m.degree == 1 && m.Tolerance.valuesOnly() }

// fit makes the piece from..to that continues previous, which is nil at the start.
func (m *marcher) fit(previous *piece, from, to float64) *piece {
	p := &piece{samples: make([]point, 0, pieceSamples/m.stride+1)}
	nodes := pieceNodes()
	for k := 0; k < pieceSamples; k += m.stride {
		p.samples = append(p.samples, m.at(from+(to-from)*(nodes[k]+1)/2))
	}
	p.samples[0].t, p.samples[len(p.samples)-1].t = from, to
	if m.degree > 1 {
		m.bend(p)
	}
	offsets := []float64{0}
	if m.offsetLines() {
		offset := lineOffset * m.share * m.toleranceOn(interval.Interval{Lo: from, Hi: 2*to - from}).Value // the next piece starts with it
		offsets = []float64{0, offset, -offset}
	}
	for _, first := range offsets {
		p.ends[0] = p.samples[0].value + first
		if previous != nil {
			p.ends[0] = previous.ends[1]
		}
		for _, last := range offsets {
			p.ends[1] = p.last().value + last
			if p.load = m.load(p); p.load <= 1 {
				return p
			}
		}
		if previous != nil {
			break
		}
	}
	return p
}

func (m *marcher) bend(p *piece) {
	// allowed is the coefficient of s⁴ that alone would use up the tolerance.
	tolerance := m.toleranceOn(interval.Interval{Lo: p.from(), Hi: p.to()}).Times(m.share)
	project, allowed := slopeProjection(), tolerance.Slope*(p.to()-p.from())/2
	if byValue := 4 * tolerance.Value; byValue < allowed {
		project, allowed = valueProjection(), byValue
	}
	var coefs [3]float64
	for k := range coefs {
		for i, at := range p.samples {
			coefs[k] += project.rows[k][i] * (at.value - p.samples[0].value)
		}
	}
	p.p2 = coefs[0]
	if m.degree == 4 {
		p.p3 = coefs[1]
		p.p4 = m.sign * max(m.sign*coefs[2], min(quarticFloor*allowed, max(math.Abs(p.p3), 0.01*allowed)))
		p.p2 -= project.tilt * p.p4
	}
}

// roughCount tells from the landmarks about how many lines or parabolas the curve needs at least.
func (m *marcher) roughCount() (count float64) {
	for k := 2; k < len(m.landmarks); k++ {
		a, b, c := m.landmarks[k-2], m.landmarks[k-1], m.landmarks[k]
		bend := (c.slope - b.slope) / (c.t - b.t)
		tolerance, size := m.toleranceOn(interval.Point(b.t)).Times(m.share), math.Abs(bend)
		density := max(size/(2*tolerance.Slope), math.Sqrt(size/(16*tolerance.Value)))
		if m.degree == 2 {
			size = math.Abs(bend-(b.slope-a.slope)/(b.t-a.t)) / ((c.t - a.t) / 2)
			density = max(math.Sqrt(size/(16*tolerance.Slope)), math.Cbrt(size/(192*tolerance.Value)))
		}
		if pieces := density * min(c.t-b.t, b.t-a.t); pieces > 1 && pieces < math.MaxFloat64 {
			count += pieces
		}
	}
	return count
}

// march returns nil if it takes more than most pieces, or pieces too short for rounding.
func (m *marcher) march(most int) []*piece {
	if m.degree < 4 && m.roughCount() > 1.5*float64(most)+fewPieces {
		return nil
	}
	var pieces []*piece
	var last *piece
	length := m.span.Width()
	for from := m.span.Lo; from < m.span.Hi; from = last.to() {
		if m.stride = 1; m.degree == 1 && len(pieces) > manyLines {
			m.stride = 4
		}
		if last = m.longest(last, from, length); last == nil || len(pieces) >= most {
			return nil
		}
		pieces, length = append(pieces, last), (last.to()-from)*min(m.stretch(last), 1.5)
	}
	return pieces
}

// stretch is the factor on a piece's length that should bring its load to nearly 1, as errors go with a power of it.
func (m *marcher) stretch(p *piece) float64 {
	if m.offsetLines() {
		return 1 // their ends are at full load whatever their length
	}
	return math.Pow((1+fullLoad)/2/p.load, 1/(float64(m.degree)+0.5))
}

// longest follows stretch while that narrows the search, and else brackets the length and bisects.
func (m *marcher) longest(previous *piece, from, guess float64) *piece {
	var best *piece
	rest := m.span.Hi - from
	good, bad, stride := 0.0, math.Inf(1), 1.1
	for trial := 0; good < rest && good*lengthPrecision < bad; trial++ {
		to := from + guess
		if grid := m.knotGrid(); grid > 0 {
			to = math.Round(to/grid) * grid
		}
		if guess >= rest {
			guess, to = rest, m.span.Hi
		}
		if guess < m.shortest(from) && guess < rest {
			break
		}
		p := m.fit(previous, from, to)
		if p.load > 1 {
			bad = guess
		} else if best, good = p, guess; p.load >= fullLoad && !m.offsetLines() {
			break
		}
		switch predicted := guess * min(m.stretch(p), 16); {
		case trial < 3 && good < predicted && predicted < bad:
			guess = predicted
		case good == 0:
			guess, stride = guess/stride, min(stride*stride, 16)
		case math.IsInf(bad, 1):
			guess, stride = guess*stride, min(stride*stride, 16)
		default:
			guess = math.Sqrt(good) * math.Sqrt(bad)
		}
	}
	return best
}
