package prove

import (
	"math"

	"github.com/sobolev/sobolev/internal/circuit"
)

// balls holds a midpoint and a radius for each strip. The loops over them are the prover's hottest,
// so they run in plain floating point: each radius takes in its midpoint's rounding as it goes,
// and the radii's own rounding, a relative error, is made up for at the end. The conversions
// forbid fused operations, so that every platform proves a file's claim to the same last bit.
type balls struct{ mid, rad [stripCount]float64 }

const (
	midpointRounding = 0x1p-51 // of a product and of the sum that it goes into
	// radiusRounding covers the relative rounding of 2³¹ operations in a row, more than a network's limit allows.
	radiusRounding = 1 + 0x1p-20
)

func ballsOf(s *strips) (b balls) {
	for k, strip := range s {
		b.mid[k], b.rad[k] = strip.Mid(), strip.Rad()
	}
	return b
}

func (b *balls) addScaled(weight float64, x *balls) {
	size := math.Abs(weight)
	for k := range stripCount {
		term := float64(weight * x.mid[k])
		b.mid[k] += term
		b.rad[k] += float64(size*x.rad[k]) + float64(midpointRounding*(math.Abs(term)+math.Abs(b.mid[k]))) + double.underflow
	}
}

// timesTwice multiplies b by 2a.
func (b *balls) timesTwice(a *balls) {
	for k := range stripCount {
		size := math.Abs(b.mid[k])
		b.mid[k] *= 2 * a.mid[k]
		spread := float64(math.Abs(a.mid[k])*b.rad[k]) + float64(a.rad[k]*(size+b.rad[k]))
		b.rad[k] = spread + spread + float64(midpointRounding*math.Abs(b.mid[k])) + double.underflow
	}
}

// lineStrips describes a node's line, strip by strip.
type lineStrips struct {
	values balls
	slopes [stripCount]float64 // the size of its computed slope, times the node's slope error
}

// squareErrors bounds the bank less its twin, for the k-th curve. That difference obeys the
// twin's own linearised recurrence with each node's error as a source, so it is exactly
// the sum of those errors, each times the twin's derivative with respect to the node.
func (c *cell) squareErrors(k int, lines []lineStrips) (errs [stripCount]zoneError) {
	clear(c.adjoints)
	spread := func(l *circuit.Line, adjoint *balls) {
		for _, use := range l.Uses {
			c.adjoints[use.Node].addScaled(use.Weight, adjoint)
		}
	}
	var one balls
	for strip := range stripCount {
		one.mid[strip] = 1
	}
	spread(&c.Curves[k].Line, &one)
	for n := len(c.Nodes) - 1; n >= 0; n-- {
		adjoint, own := &c.adjoints[n], &c.nodes[n]
		for strip := range stripCount {
			size := math.Abs(adjoint.mid[strip]) + adjoint.rad[strip]
			errs[strip].value += float64(size*own.value) + double.underflow
			errs[strip].slope += float64(size*lines[n].slopes[strip]) + double.underflow
		}
		if c.Nodes[n].Square != nil {
			adjoint.timesTwice(&lines[n].values)
		}
		spread(&c.Nodes[n].Line, adjoint)
	}
	for strip, e := range errs { // mul turns a NaN into +Inf
		errs[strip] = zoneError{add(mul(e.value, radiusRounding), c.curves[k].lineNoise), mul(e.slope, radiusRounding)}
	}
	return errs
}
