package fit

import "math"

// warp bends the unit interval, so that a function may vary faster at one end of an axis than at the other.
// It is the logarithm of how much faster that is at 0; the zero value changes nothing.
type warp float64

// maxWarp is heuristic. A stronger warp opens gaps between the rows at one end, in which the model swings.
const maxWarp = 3

// warpOf maps any parameter to a warp within the limit.
func warpOf(parameter float64) warp { return warp(maxWarp * math.Tanh(parameter/maxWarp)) }

func (w warp) isFlat() bool { return math.Abs(float64(w)) < 1e-12 }

func (w warp) at(x float64) float64 {
	if w.isFlat() {
		return x
	}
	return math.Log1p(math.Expm1(float64(w))*x) / float64(w)
}

func (w warp) slope(x float64) float64 {
	if w.isFlat() {
		return 1
	}
	rise := math.Expm1(float64(w))
	return rise / (1 + rise*x) / float64(w)
}

// change differentiates the warped point, and the logarithm of the slope there, by the warp.
func (w warp) change(x float64) (point, logSlope float64) {
	const h = 1e-5
	return ((w + h).at(x) - (w - h).at(x)) / (2 * h), math.Log((w+h).slope(x)/(w-h).slope(x)) / (2 * h)
}

func (w warp) all(levels []float64) []float64 {
	bent := make([]float64, len(levels))
	for i, x := range levels {
		bent[i] = w.at(x)
	}
	return bent
}

// warps has one for each axis.
type warps []warp

func (ws warps) at(x []float64) []float64 {
	bent := make([]float64, len(x))
	for axis, w := range ws {
		bent[axis] = w.at(x[axis])
	}
	return bent
}

// sample returns the same observations in warped coordinates. The rows keep their order.
func (ws warps) sample(s *sample) *sample {
	bent := s.subset(count(len(s.points)))
	for row, x := range s.points {
		bent.points[row] = ws.at(x)
		for k, axis := range s.kinds[1:] {
			bent.observed(row)[k+1] /= ws[axis].slope(x[axis])
		}
	}
	return bent
}
