package compile

import (
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/gadget"
	"github.com/sobolev/sobolev/internal/program"
)

// What a box may exceed the points by before it is worth splitting: a range by
// a share of its width, and the predicted error by a share of itself.
const (
	rangeSlack  = 0.04
	errorSlack  = 0.15
	scaleSlack  = 2
	sweepBits   = 4
	sliverDepth = 24 // bisections after which a box is too small to matter in a mean
	farTooLoose = 8  // times either
)

// looseness rates boxes by how far their enclosures pass what points have shown. Above 1, a split pays.
type looseness struct {
	*survey
	limits []limit
	own    []gadget.Errors // a fair share of the tolerance for each gadget
	felt   []bool          // whether a gadget follows the step, so that it is felt more in some places than in others
	loads  []float64       // by limit, the largest at any point
	// Where tolerances scale with the outputs, points must find about their whole range and their steepest slopes.
	scaled   bool
	steepest []float64 // flat, at any point
	averaged bool      // whether kinks may move, and count by the volume that they sweep
}

func newLooseness(v *survey, limits []limit, own []gadget.Errors, options *Options) *looseness {
	j := &looseness{survey: v, limits: limits, own: own, steepest: make([]float64, v.program.Derivatives), loads: make([]float64, len(limits))}
	j.scaled, j.averaged = options.Relative || options.Norm.Fractional(), options.Norm.Fractional() && !math.IsInf(options.Norm.P, 1)
	j.felt = slices.Clone(v.read)
	for s, step := range slices.Backward(v.program.Steps) {
		for _, arg := range step.Args {
			j.felt[arg] = j.felt[arg] || j.felt[s]
		}
	}
	for _, at := range v.points {
		j.see(at)
	}
	return j
}

func (j *looseness) see(at *site) {
	for k, slope := range at.leastSlopes {
		j.steepest[k] = max(j.steepest[k], slope)
	}
	j.forward(at, j.own)
	for k, l := range j.limits {
		if load := *j.entry(l) / l.most; load < math.MaxFloat64 {
			j.loads[k] = max(j.loads[k], load)
		}
	}
}

func (j *looseness) rate(l *leaf) {
	l.excess = 0
	worsen := func(excess float64, step int) {
		if excess > l.excess {
			l.excess, l.culprit = min(excess, math.MaxFloat64), step
		}
	}
	for s, value := range l.values {
		if j.unbounded(l.site, s) {
			l.excess, l.culprit = math.Inf(1), s
			return
		}
		if step := &j.program.Steps[s]; step.Kind == program.Curve && j.felt[s] {
			// Only a box that holds a small part of a steep curve lets it have zones.
			worsen(min(math.Log2(l.steps[s].sweep)/sweepBits, farTooLoose), step.Args[0])
		}
		if step := &l.steps[s]; j.averaged && j.program.Steps[s].Kind == program.Max && step.contested && !step.crossing {
			// The whole box counts as the sliver beside the kink.
			worsen(farTooLoose*(1-float64(l.depth)/sliverDepth), s)
		}
		if seen := j.seen[s]; j.read[s] {
			worsen(max(seen.Lo-value.Lo, value.Hi-seen.Hi)/(rangeSlack*seen.Width()+0x1p-30*seen.Mag()), s)
		}
	}
	for _, s := range j.program.Outputs {
		if !j.scaled {
			break
		}
		worsen(l.values[s].Width()/(scaleSlack*j.seen[s].Width()+0x1p-30*j.seen[s].Mag()), s)
		step := &j.program.Steps[s]
		for k := step.Gradient; j.gradients && k < step.Gradient+len(step.Inputs); k++ {
			worsen(l.slopes[k]/(scaleSlack*j.steepest[k]), s)
		}
	}
	j.forward(l.site, j.own)
	for k, limit := range j.limits {
		// A limit that is far from binding does not matter, however loose.
		worsen((*j.entry(limit)/limit.most/max(j.loads[k], 0.7)-1)/errorSlack, limit.step)
	}
}

// unbounded reports whether the step, as it is enclosed at the site, leaves no finite bound.
func (v *survey) unbounded(at *site, s int) bool {
	step := &v.program.Steps[s]
	switch {
	case !at.values[s].IsFinite():
		return true
	case step.Kind == program.Curve:
		return v.gradients && at.steps[s].singular[0]
	case step.Kind == program.Max:
		return v.sense == circuit.EitherBranch && !step.Exact && at.steps[s].lead.Contains(0)
	}
	return false
}
