package verify

import (
	"math"

	"github.com/sobolev/sobolev/internal/interval"
)

// judgeValue takes the target's Taylor form from the output's affine form.
func (w *worker) judgeValue(n *node) {
	z, empty := w.outputForm(n.quantity)
	f := w.targets[n.output]
	if empty && f == nil {
		n.bound, n.split = 0, cannotSplit
		return
	}
	own := z.values()
	w.setPoint(w.centre)
	centre := interval.Point(z.coef[0]).Sub(f.values(w.point)).Widen(z.drift)
	bend, slopesOn := f.bend(n.box, w.size[1:]), w.point
	if !bend.IsFinite() { // the mean value form needs no second derivative
		bend, slopesOn = interval.Interval{}, n.box
	}
	spread, remainder, slack := w.subtractTarget(f, slopesOn, z)
	if remainder < huge {
		base := centre.Sub(bend).Widen(remainder)
		errors := base.Widen(spread)
		if n.sign >= 0 && errors.Hi > w.enough() {
			errors.Hi = min(errors.Hi, interval.AddUp(base.Hi, w.top(1)))
		}
		if n.sign <= 0 && -errors.Lo > w.enough() {
			errors.Lo = max(errors.Lo, interval.AddDown(base.Lo, -w.top(-1)))
		}
		n.bound = min(n.bound, n.most(errors))
	} else { // the target's slope is unbounded
		n.bound = min(n.bound, n.most(own.Sub(f.values(n.box))))
	}
	if n.bound <= w.enough() {
		return
	}
	for _, i := range f.inputs() {
		w.scores[i] += capped(f.slopes(n.box, i).Rad() * w.size[1+i] / 2)
	}
	n.split = w.bestAxis(n.box)
	if !w.crowded && spread+remainder+bend.Mag() <= centre.Width() && centre.IsFinite() {
		n.split = cannotSplit
	}
	if !(n.most(centre)+spread-slack <= w.best.Size) {
		w.try(n.quantity, n.corner(centre.Mid(), w.errorForm[1:1+w.inputs]))
	}
}

// subtractTarget sets errorForm to z less a linear function with the slopes that f has on a box, and no constant.
// It returns bounds on that form and on what those slopes leave open, and the kinks' share of the first.
func (w *worker) subtractTarget(f *target, box []interval.Interval, z *reading) (spread, remainder, slack float64) {
	w.errorForm = append(append(w.errorForm[:0], z.coef...), make([]float64, len(w.size)-len(z.coef))...)
	w.errorForm[0] = 0
	for i := range w.inputs {
		slope := f.slopes(box, i).Neg().Shift(w.errorForm[1+i])
		part := interval.MulUp(slope.Rad(), w.size[1+i])
		w.errorForm[1+i] = slope.Mid()
		spread, remainder = spread+math.Abs(slope.Mid())*w.size[1+i], interval.AddUp(remainder, part)
	}
	for k := range w.kinks {
		part := math.Abs(w.errorForm[w.firstKink()+k]) * w.size[w.firstKink()+k]
		slack += part
		w.blame(w.scores, w.kinks[k].unit, part)
	}
	return w.up(spread + slack), remainder, slack
}

// top bounds sign·errorForm from above. As ReLU(z) ≥ αz for α = 0 and α = 1, a term
// −g·δ is at most g·μ − g·(α − λ)·z too, which is better where z cancels other terms.
func (w *worker) top(sign float64) float64 {
	w.sided = append(w.sided[:0], w.errorForm...)
	form := w.sided
	var size, drift float64 // of all that is summed
	for s := range form {
		form[s] *= sign
		size += math.Abs(form[s]) * w.size[s]
	}
	for k := len(w.kinks) - 1; k >= 0; k-- { // z holds only earlier symbols
		g := -form[w.firstKink()+k] * (1 - 0x1p-50) // so that rounding keeps α within [0, 1]
		if g <= tiny {
			continue
		}
		z := &w.kinks[k]
		if m := w.bestMultiple(form, z.coef, g*z.lambda, g*(z.lambda-1)); m != 0 {
			addScaled(form, m, z.coef)
			size, drift = size+math.Abs(m)*z.size, drift+math.Abs(m)*z.drift
		}
	}
	var sum float64
	for s := 1; s < len(form); s++ {
		sum += math.Abs(form[s]) * w.size[s]
	}
	if top := interval.AddUp(form[0], w.up(sum+drift+2*w.slop*size)); size < huge {
		return top
	}
	return math.Inf(1)
}

// bestMultiple picks a, b or 0: the multiple of z that, added to form, lowers its top most.
func (w *worker) bestMultiple(form, z []float64, a, b float64) float64 {
	withA, withB := a*z[0], b*z[0]
	for s := 1; s < len(z); s++ {
		now := math.Abs(form[s])
		withA += (math.Abs(form[s]+a*z[s]) - now) * w.size[s]
		withB += (math.Abs(form[s]+b*z[s]) - now) * w.size[s]
	}
	switch {
	case withA < min(withB, 0):
		return a
	case withB < 0:
		return b
	}
	return 0
}

// corner is where an affine function, with this value at the centre, makes the quantity largest.
func (n *node) corner(centre float64, tilts []float64) []float64 {
	rising := n.sign > 0 || n.sign == 0 && centre >= 0
	x := make([]float64, len(tilts))
	for i, tilt := range tilts {
		x[i] = n.box[i].Lo
		if tilt > 0 == rising {
			x[i] = n.box[i].Hi
		}
	}
	return x
}
