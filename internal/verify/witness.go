package verify

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
)

// Witness is a point where an error is proved to be at least Size.
type Witness struct {
	Point  []float64
	Size   float64
	Output int
	Axis   int // of the derivative that is off, or −1 for the value
}

func (w *worker) setPoint(x []float64) {
	for i, v := range x {
		w.point[i] = interval.Point(v)
	}
}

// setCell is setPoint with one more float along each axis. At a bare point, the
// chain rule would give √(x²) the slope ∞·0 = 0 at 0, which it has nowhere near.
func (w *worker) setCell(x []float64) {
	for i, v := range x {
		if side := w.box[i]; v < side.Hi {
			w.point[i] = interval.Interval{Lo: v, Hi: math.Nextafter(v, side.Hi)}
		} else {
			w.point[i] = interval.Interval{Lo: math.Nextafter(v, side.Lo), Hi: v}
		}
	}
}

// try returns a lower bound on a quantity at x, which it first moves into the
// box. It keeps x if that is the best witness so far.
func (w *worker) try(q quantity, x []float64) float64 {
	for i, side := range w.inner {
		if !(x[i] > side.Lo) { // NaN too
			x[i] = side.Lo
		}
		x[i] = min(x[i], side.Hi)
	}
	if !w.at(x, int(q.axis)) {
		return math.Inf(-1)
	}
	if q.axis != noAxis && w.onKink() {
		return math.Inf(-1)
	}
	z, _ := w.outputForm(q)
	var size, noise float64
	if f := w.targets[q.output]; q.axis == noAxis {
		w.setPoint(x)
		difference := z.values().Sub(f.values(w.point))
		size, noise = q.least(difference), difference.Width()
	} else {
		w.setCell(x)
		wanted := f.slopes(w.point, int(q.axis))
		size, noise = q.least(w.slopes(z).Sub(wanted)), 2*w.slopeNoise(z)+0x1p-50*wanted.Mig()
	}
	if noise < huge {
		w.resolution = max(w.resolution, size+2*noise)
	}
	if size > w.best.Size {
		w.best = Witness{slices.Clone(x), size, int(q.output), int(q.axis)}
	}
	return size
}

// onKink reports whether a slope may jump at the point of the last pass.
// Frameworks differ there, so the point would convince nobody.
func (p *pass) onKink() bool {
	var z reading
	return slices.ContainsFunc(p.kinks, func(k kink) bool {
		p.read(k.unit, &z)
		return !p.slopes(&z).Contains(0)
	})
}

// climb looks for a witness by random steps that shrink, from x or, if that is nil, from the best of some samples.
func (w *worker) climb(ctx context.Context, q quantity, x []float64, steps int, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	size, samples := math.Inf(-1), steps/2
	if x != nil {
		size, samples = w.try(q, slices.Clone(x)), 0
	}
	for step := 0; step < steps && ctx.Err() == nil; step++ {
		next := make([]float64, w.inputs)
		spread := 0.3 * math.Pow(0.01, float64(step-samples)/float64(steps-samples))
		for i, side := range w.inner {
			if step < samples || x == nil { // beyond the box too, as errors peak on its faces
				next[i] = side.Mid() + w.radii[i]*1.3*(2*random.Float64()-1)
			} else {
				next[i] = x[i] + w.radii[i]*spread*random.NormFloat64()
			}
		}
		if found := w.try(q, next); found > size {
			x, size = next, found
		}
	}
}

// inward moves in by one float each end that was likely rounded outward from
// what the user typed, so that witnesses lie in the user's own box.
func inward(box []interval.Interval) []interval.Interval {
	step := func(v, toward float64) float64 {
		if float64(float32(v)) == v {
			return v
		}
		return math.Nextafter(v, toward)
	}
	inner := make([]interval.Interval, len(box))
	for i, side := range box {
		inner[i].Lo = step(side.Lo, side.Hi)
		inner[i].Hi = step(side.Hi, inner[i].Lo)
	}
	return inner
}
