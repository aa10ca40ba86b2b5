package prove

import (
	"math"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/program"
)

// bankProof compares a bank with its curves. The bank is measured against its
// exact twin, which has no noise and true squares, and the twin against the curves.
type bankProof struct {
	*circuit.Bank
	program   *program.Program
	reach     interval.Interval // of the argument
	gradients bool
	drift     float64   // how far noise can move t, and so a mirror
	blurs     []float64 // how far it can move each knot
	nodes     []nodeError
	curves    []curveError
}

// nodeError describes one node against the exact twin.
type nodeError struct {
	// value and slope are the node's own errors; slope is per unit of its line's slope.
	value, slope float64
	// lineValue and lineSlope bound, roughly, all that has gone wrong in the node's line.
	// The first must leave the line inside (−1, 1); otherwise they enter only in second order.
	lineValue, lineSlope float64
}

// curveError bounds a curve g of u: the network has g(u) ± value, and the gradient
// (g′(u) ± slope)·∇u ± gradient, with the value and slope of the zone that u is in.
type curveError struct {
	zones     []zoneError
	gradient  float64
	lipschitz float64 // of the network's version of g
	lineNoise float64
	// leniency multiplies the claims. They come from samples, so they may be a little short, and they only say when to stop bisecting.
	leniency float64
}

type zoneError struct{ value, slope float64 }

func (e zoneError) or(other zoneError) zoneError {
	return zoneError{max(e.value, other.value), max(e.slope, other.slope)}
}

// borrowSlopes takes from a finished proof of the same bank all that the noise of gradients depends on.
func (b *bankProof) borrowSlopes(finished *bankProof) {
	for k := range b.curves {
		b.curves[k].lipschitz = finished.curves[k].lipschitz
	}
}

// on bounds the errors of the k-th curve for an argument in u.
func (b *bankProof) on(k int, u interval.Interval) (e zoneError) {
	first, last := b.Curves[k].Zones.Touching(u)
	for _, zone := range b.curves[k].zones[first : last+1] {
		e = e.or(zone)
	}
	return e
}

// signal roughly bounds a line or node: its errors, and the size of its computed slope in t.
type signal struct {
	value, slope, gradient, steepness float64
}

func (s signal) plus(weight float64, other signal) signal {
	weight = math.Abs(weight)
	return signal{
		add(s.value, mul(weight, other.value)), add(s.slope, mul(weight, other.slope)),
		add(s.gradient, mul(weight, other.gradient)), add(s.steepness, mul(weight, other.steepness)),
	}
}

// newBankProof bounds the noise of the bank's neurons.
func (g *gadgets) newBankProof(index int) (*bankProof, error) {
	bank, neurons := &g.cert.Banks[index], &g.circuit.Banks[index]
	arg := bank.Argument(g.program)
	b := &bankProof{Bank: bank, program: g.program, reach: g.cert.Steps[arg].Reach, gradients: g.cert.Gradients != circuit.NoGradients}
	failure := &Failure{Cause: Rounding, Step: bank.Curves[0].Step}
	steepness := g.steepness[arg]
	drift, hinges, ok := b.boundHinges(g.rounding, neurons, steepness)
	if !ok {
		return nil, failure
	}

	nodes := make([]signal, len(bank.Nodes))
	line := func(l *circuit.Line) (total signal, own float64) {
		total = b.splineSignal(l, drift, hinges)
		own = total.value
		for _, use := range l.Uses {
			total = total.plus(use.Weight, nodes[use.Node])
		}
		return total, own
	}
	for n := range bank.Nodes {
		in, own := line(&bank.Nodes[n].Line)
		e, ok := boundNode(g.rounding, bank.Nodes[n].Square, neurons.Nodes[n], in, own, steepness, &nodes[n])
		if !ok {
			return nil, failure
		}
		b.nodes = append(b.nodes, e)
	}
	for k := range bank.Curves {
		out, own := line(&bank.Curves[k].Line)
		b.curves = append(b.curves, curveError{zones: make([]zoneError, bank.Curves[k].Zones.Count()), gradient: out.gradient, lineNoise: own, leniency: 1})
	}
	return b, nil
}

// boundHinges bounds how far noise moves the mirrored variable, and the noise of each knot's hinge.
func (b *bankProof) boundHinges(r *rounding, neurons *circuit.BankNeurons, steepness float64) (drift noise, hinges []noise, ok bool) {
	spans := b.Spans(b.reach)
	span := spans[len(b.Mirrors)]
	room := span.Width() / 128 // allowed to noise beyond each span
	for j, mirror := range b.Mirrors {
		if !(spans[j].Lo < mirror.At && mirror.At < spans[j].Hi) {
			return drift, nil, false
		}
		room = min(room, spans[j+1].Width()/128)
	}
	for j, mirror := range b.Mirrors {
		hinge := r.hidden(neurons.Mirrors[j].FirstHinge, spans[j].Shift(-mirror.At).Widen(room), add(steepness, drift.gradient))
		drift = drift.plus(hinge.times(2))
		if mirror.Kept {
			reach := spans[j+1].Widen(room).Shift(-r.ideal.Floor(spans[j+1]))
			drift = drift.plus(r.hidden(neurons.Mirrors[j].Kept, reach, add(steepness, drift.gradient)))
		}
	}
	b.drift, ok = drift.value, mul(2, drift.value) < room
	for i, knot := range b.Knots {
		// The room need only cover the blur, and a smaller one keeps the noise of hinges near zero small.
		reach := span.Shift(-knot).Scale(b.Facing(i))
		spare := min(room, add(mul(4, drift.value), reach.Hi))
		hinges = append(hinges, r.hidden(neurons.FirstKnot+i, reach.Widen(spare), add(steepness, drift.gradient)))
		b.blurs = append(b.blurs, add(drift.value, hinges[i].value))
		// Hinges must switch in order, or the bank would be on none of its pieces.
		ordered := i == 0 || add(hinges[i-1].value, hinges[i].value) < interval.AddDown(knot, -b.Knots[i-1])
		ok = ok && ordered && mul(2, b.blurs[i]) < spare
	}
	return drift, hinges, ok
}

// splineSignal bounds the part of a line that reads t and the hinges.
func (b *bankProof) splineSignal(l *circuit.Line, drift noise, hinges []noise) signal {
	steepest := 0.0
	for _, piece := range b.spline(l) {
		steepest = max(steepest, piece.slope.Mag())
	}
	var n noise
	for i, bend := range l.Bends {
		n = n.plus(hinges[i].times(math.Abs(bend)))
	}
	n = n.plus(drift.times(steepest))
	return signal{value: n.value, gradient: n.gradient, steepness: steepest}
}

// boundNode bounds a node whose line is in, of which own is the line's own value noise, and sets out.
func boundNode(r *rounding, square *circuit.Square, neurons circuit.SquareNeurons, in signal, own, steepness float64, out *signal) (nodeError, bool) {
	lineSteepness := add(mul(in.steepness, steepness), in.gradient)
	if square == nil {
		kept := r.hidden(neurons.Kept, interval.Interval{Lo: 0, Hi: 2}, lineSteepness)
		*out = in.plus(1, signal{value: kept.value, gradient: kept.gradient})
		return nodeError{value: add(own, kept.value), lineValue: out.value}, true
	}
	s, ok := r.square(square, neurons, lineSteepness)
	in = in.plus(1, signal{value: s.argument.value, gradient: s.argument.gradient})
	// Both the computed line ã and the exact one a lie in (−1, 1), and ã² − a² = 2a(ã − a) + (ã − a)².
	e := nodeError{
		value:     add(add(s.value, mul(in.value, in.value)), mul(2, add(own, s.argument.value))),
		slope:     add(s.slope, mul(2, in.value)),
		lineValue: in.value, lineSlope: in.slope,
	}
	gain := add(2, s.slope)
	*out = signal{
		value:     add(mul(2, in.value), s.value),
		slope:     add(mul(2, in.slope), mul(e.slope, in.steepness)),
		gradient:  add(mul(gain, in.gradient), s.gradient),
		steepness: mul(gain, in.steepness),
	}
	return e, ok
}
