package verify

import (
	"math"

	"github.com/sobolev/sobolev/internal/interval"
)

// quantity is a function whose supremum is sought: one output's error, or its slope along an axis.
type quantity struct {
	output, axis int32
	sign         int8 // 1 takes the function as it is, −1 its negative, and 0 its size
}

// most and least bound the quantity, given an enclosure of the function.
func (q quantity) most(v interval.Interval) float64  { return q.of(v).Hi }
func (q quantity) least(v interval.Interval) float64 { return q.of(v).Lo }

func (q quantity) of(v interval.Interval) interval.Interval {
	switch q.sign {
	case 1:
		return v
	case -1:
		return v.Neg()
	}
	return v.Abs()
}

// node is a region with a bound on a quantity, and the way to split it.
type node struct {
	region
	quantity
	bound  float64
	split  int32 // an axis, a unit as ^unit, or cannotSplit
	depth  int32
	kinks  int32 // the undecided units that matter
	stalls int32 // the bisections since kinks last fell
}

const cannotSplit = math.MaxInt32

// worker judges nodes on one core.
type worker struct {
	*pass
	*task
	targets []*target // by output
	scores  []float64 // by axis, how much of the slack it causes
	point   []interval.Interval
	best    Witness
	goal    func(lower float64) float64
	floor   float64 // bounds up to here need no more work
	boxes   int

	resolution       float64   // as in search
	errorForm, sided []float64 // by symbol
}

// enough is the bound at which a node is settled.
func (w *worker) enough() float64 { return max(w.floor, w.goal(w.best.Size)) }

// expand judges the two parts of a node, the worse one last.
func (w *worker) expand(n *node) (a, b *node) {
	a, b = new(*n), new(*n)
	if n.split >= 0 {
		a.box, b.box = halve(n.box, int(n.split))
		a.stalls++
		b.stalls++
	} else {
		a.choices, b.choices = &choice{^n.split, on, n.choices}, &choice{^n.split, off, n.choices}
	}
	w.judge(a)
	w.judge(b)
	if a.bound > b.bound {
		return b, a
	}
	return a, b
}

// judge lowers the bound that a node inherited, looks for a witness, and picks a split.
func (w *worker) judge(n *node) {
	w.boxes++
	n.depth++
	clear(w.scores)
	switch {
	case !w.over(n.box, n.choices, int(n.axis)):
		n.split = w.bestAxis(n.box)
	case n.axis == noAxis:
		w.judgeValue(n)
	default:
		w.judgeSlope(n)
	}
}

// outputForm reads the form of a node's output. A sum without terms is exactly 0.
func (w *worker) outputForm(q quantity) (z *reading, empty bool) {
	u, z := w.firstOutput+int(q.output), new(reading)
	w.read(u, z)
	return z, len(w.units[u].terms) == 0
}

func (w *worker) judgeSlope(n *node) {
	z, empty := w.outputForm(n.quantity)
	f := w.targets[n.output]
	own, wanted, noise := w.slopes(z), f.slopes(n.box, int(n.axis)), w.slopeNoise(z)
	if empty {
		own = interval.Interval{}
	}
	errors := own.Sub(wanted)
	if n.bound = min(n.bound, n.most(errors)); n.bound <= w.enough() {
		return
	}
	box, inside := w.narrow(n.region)
	if box == nil {
		n.bound = math.Inf(-1)
		return
	}
	n.box = box
	f.blame(w.scores, box, int(n.axis), wanted.Width())
	n.split = w.splitSlope(n, wanted.Width())
	if !w.crowded && n.kinks == 0 && errors.Width() <= 4*noise+0x1p-48*wanted.Mig() {
		n.split = cannotSplit
	}
	if math.Abs(errors.Mid()) > w.best.Size || n.split == cannotSplit || !errors.IsFinite() {
		w.try(n.quantity, inside)
	}
}
