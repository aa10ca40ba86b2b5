package prove

import (
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/program"
)

// average bounds the p-th power mean of the gradient's error where kinks may move, as they do along curves.
// The error is large beside such a kink, but on little of the box. By Minkowski's inequality the means
// on each box of the partition obey the same linear recurrence as the pointwise bounds.
// A nil average does nothing.
type average struct {
	power interval.Interval
	whole []interval.Interval // the box of the claim
	sides []float64           // of the current box, within that
	// errors is flat, on the current box. totals holds, by output and input, the mean of the p-th power in units of scales.
	errors         []float64
	totals, scales [][]float64
}

func newAverage(p *program.Program, whole []interval.Interval, power float64) *average {
	a := &average{power: interval.Point(power), whole: whole, sides: make([]float64, len(whole)), errors: make([]float64, p.Derivatives)}
	for range p.Outputs {
		a.totals, a.scales = append(a.totals, make([]float64, len(whole))), append(a.scales, make([]float64, len(whole)))
	}
	return a
}

func (a *average) enter(box []interval.Interval) {
	if a == nil {
		return
	}
	clear(a.errors)
	for i, side := range box {
		a.sides[i] = side.Intersect(a.whole[i]).Width()
	}
}

// addJump counts the wrong branch of a kink. Along an input in which the lead of one branch
// over the other is monotone, it is within doubt of zero on one short stretch at most.
func (a *average) addJump(step *program.Step, doubt float64, jump []interval.Interval) {
	if a == nil {
		return
	}
	share := 1.0
	for j, input := range step.Inputs {
		share = min(share, interval.DivUp(mul(2, doubt), interval.MulDown(jump[j].Mig(), a.sides[input])))
	}
	weight, errors := a.root(share), program.GradientOf(step, a.errors)
	for j := range errors {
		errors[j] = add(errors[j], mul(weight, jump[j].Mag()))
	}
}

// add counts the current box's mean for one derivative of an output.
func (a *average) add(output int, input int32, mean float64) {
	volume := 1.0
	for i, side := range a.whole {
		volume = mul(volume, min(interval.DivUp(a.sides[i], interval.AddDown(side.Hi, -side.Lo)), 1))
	}
	total, scale := &a.totals[output][input], &a.scales[output][input]
	if mean > *scale {
		*total, *scale = mul(*total, a.raised(interval.DivUp(*scale, mean))), mean
	}
	*total = add(*total, mul(volume, a.raised(min(interval.DivUp(mean, *scale), 1))))
}

func (a *average) mean(output int, input int32) float64 {
	return mul(a.scales[output][input], a.root(a.totals[output][input]))
}

func (a *average) raised(v float64) float64 { return interval.Pow(interval.Point(v), a.power).Hi }

func (a *average) root(v float64) float64 {
	return interval.Pow(interval.Point(v), a.power.Recip()).Hi
}
