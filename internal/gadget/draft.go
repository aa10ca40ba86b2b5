package gadget

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sobolev/sobolev/internal/circuit"
)

// draft is a bank with exact squares, evaluated at samples as it is put together.
type draft struct {
	curves  []*curve
	ends    []float64 // of the pieces: the span's ends, and the knots between them
	samples []sample
	wanted  [][]point // by curve and sample
	nodes   []draftNode
	results []line // by curve
	// piecesGrowth is the part of Design.Growth that comes from the number of pieces.
	piecesGrowth float64
}

type sample struct {
	t     float64
	piece int
}

type draftNode struct {
	line    line // scaled into (−1, 1)
	squared bool
	room    float64 // how far errors may move the line
}

// line is a broken line through the pieces' ends plus multiples of nodes, with its samples. Lines share their slices, which never change.
type line struct {
	atEnds         []float64
	uses           []circuit.Use // in order of node
	values, slopes []float64
}

// broken is the line through the given values at the pieces' ends.
func (d *draft) broken(atEnds []float64) line {
	l := line{atEnds: atEnds, values: make([]float64, len(d.samples)), slopes: make([]float64, len(d.samples))}
	piece, slope := -1, 0.0
	for k, s := range d.samples {
		if s.piece != piece {
			piece, slope = s.piece, d.slopeOn(atEnds, s.piece)
		}
		l.values[k], l.slopes[k] = atEnds[piece]+slope*(s.t-d.ends[piece]), slope
	}
	return l
}

func (d *draft) slopeOn(atEnds []float64, piece int) float64 {
	return (atEnds[piece+1] - atEnds[piece]) / (d.ends[piece+1] - d.ends[piece])
}

// times returns factor·l + offset.
func (l line) times(factor, offset float64) line {
	mapped := func(from []float64, offset float64) []float64 {
		to := make([]float64, len(from))
		for k, v := range from {
			to[k] = factor*v + offset
		}
		return to
	}
	if factor == 1 {
		return line{mapped(l.atEnds, offset), l.uses, mapped(l.values, offset), l.slopes}
	}
	uses := slices.Clone(l.uses)
	for k := range uses {
		uses[k].Weight *= factor
	}
	return line{mapped(l.atEnds, offset), uses, mapped(l.values, offset), mapped(l.slopes, 0)}
}

func (d *draft) constant(value float64) line {
	return line{atEnds: slices.Repeat([]float64{value}, len(d.ends)), values: slices.Repeat([]float64{value}, len(d.samples)), slopes: make([]float64, len(d.samples))}
}

// plus returns l + weight·other.
func (l line) plus(weight float64, other line) line {
	if weight == 0 {
		return l
	}
	combine := func(a, b []float64) []float64 {
		sum := make([]float64, len(a))
		for k := range a {
			sum[k] = a[k] + weight*b[k]
		}
		return sum
	}
	uses := slices.Clone(l.uses)
	for _, use := range other.uses {
		place, found := slices.BinarySearchFunc(uses, use.Node, func(u circuit.Use, node int) int { return u.Node - node })
		if !found {
			uses = slices.Insert(uses, place, circuit.Use{Node: use.Node})
		}
		uses[place].Weight += weight * use.Weight
	}
	uses = slices.DeleteFunc(uses, func(u circuit.Use) bool { return u.Weight == 0 })
	return line{combine(l.atEnds, other.atEnds), uses, combine(l.values, other.values), combine(l.slopes, other.slopes)}
}

// A broken line's extremes are among the samples; those of a line with squares may lie between them.
const (
	brokenMargin = 0x1p-8
	curvedMargin = 0.04
	singleRoom   = 0.06 // more, for the rounding of float32
	curvedRoom   = 0.015
)

// node scales l into (−1, 1), and returns l² or l itself in terms of a new node.
func (d *draft) node(l line, squared bool) line {
	radius, margin, room := max(floats.Max(l.values), -floats.Min(l.values)), brokenMargin, brokenMargin/2
	if radius == 0 {
		return l
	}
	if len(l.uses) > 0 {
		margin, room = curvedMargin, curvedRoom
	}
	if d.style().Single {
		margin, room = margin+singleRoom, room+singleRoom/1.2
	}
	radius *= 1 + margin
	d.nodes = append(d.nodes, draftNode{line: l.times(1/radius, 0), squared: squared, room: room})
	result := line{make([]float64, len(d.ends)), []circuit.Use{{Node: len(d.nodes) - 1, Weight: radius}}, l.values, l.slopes}
	if squared {
		result.uses[0].Weight *= radius
		result.values, result.slopes = make([]float64, len(l.values)), make([]float64, len(l.values))
		for k, v := range l.values {
			result.values[k], result.slopes[k] = v*v, 2*v*l.slopes[k]
		}
	}
	return result
}

func (d *draft) square(l line) line { return d.node(l, true) }

// keep puts a line that several rows read into a neuron of its own.
func (d *draft) keep(l line) line {
	if len(l.uses) == 0 || d.style().Flat {
		return l
	}
	centre := l.middle()
	return d.node(l.times(1, -centre), false).times(1, centre)
}

func (l line) middle() float64 { return (floats.Min(l.values) + floats.Max(l.values)) / 2 }

func (d *draft) style() *Style { return d.curves[0].style }
