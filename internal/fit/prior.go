package fit

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// jet is a function's value and its first three derivatives.
type jet [4]float64

// family is the correlation of two values that lie t lengths apart on one axis.
type family func(t float64) jet

// families runs from the roughest to the smoothest.
var families = []family{matern32, matern52, twoScale, gaussian}

// firstSmooth is the place of the first family whose functions have every derivative.
const firstSmooth = 2

func matern32(t float64) jet {
	const root3 = 1.7320508075688772
	u := root3 * math.Abs(t)
	e := math.Exp(-u)
	return jet{(1 + u) * e, -3 * t * e, -3 * (1 - u) * e, math.Copysign(3*root3, t) * (2 - u) * e}
}

func matern52(t float64) jet {
	const root5 = 2.23606797749979
	u := root5 * math.Abs(t)
	e := math.Exp(-u)
	return jet{(1 + u + u*u/3) * e, -5. / 3 * t * (1 + u) * e, -5. / 3 * (1 + u - u*u) * e, 25. / 3 * t * (3 - u) * e}
}

func gaussian(t float64) jet {
	if math.Abs(t) > 15 { // sums of subnormal numbers are slow
		return jet{}
	}
	e := math.Exp(-t * t / 2)
	return jet{e, -t * e, (t*t - 1) * e, t * (3 - t*t) * e}
}

// twoScale is a Gaussian with a tenth of one of half its length.
func twoScale(t float64) jet {
	sum, fine := gaussian(t), gaussian(2*t)
	for order := range sum {
		sum[order] = (sum[order] + 0.1*float64(int(1)<<order)*fine[order]) / 1.1
	}
	return sum
}

// prior is a Gaussian process on the unit box, whose covariance is a product over the axes.
// Its variance is 1; the noises are variances too.
type prior struct {
	family            family
	lengths           []float64
	warps             warps // lengths and distances are those after warping
	noise, slopeNoise float64
	centers           int // the most that stand in for a large sample
}

// factor holds the covariance on one axis and its first two derivatives by the first point,
// and the derivatives of these three by the logarithm of the length and by the distance.
type factor struct{ at, byLength, byDistance [3]float64 }

func (p prior) factor(axis int, distance float64) (f factor) {
	inverse := 1 / p.lengths[axis]
	t := distance * inverse
	k, scale := p.family(t), 1.0
	for order := range f.at {
		f.at[order] = scale * k[order]
		f.byLength[order] = -scale * (float64(order)*k[order] + t*k[order+1])
		scale *= inverse
		f.byDistance[order] = scale * k[order+1]
	}
	return f
}

func (p prior) factors(into []factor, x, z []float64) {
	for axis := range into {
		into[axis] = p.factor(axis, x[axis]-z[axis])
	}
}

// kind says what is observed at a point: the derivative along that axis, or the value.
type kind int

const value kind = -1

var valueOnly = []kind{value}

// order counts the derivatives that two observations take along an axis.
func order(axis int, a, b kind) (n int) {
	if a == kind(axis) {
		n++
	}
	if b == kind(axis) {
		n++
	}
	return n
}

// sign turns a derivative by the first point into one by the second.
func (k kind) sign() float64 {
	if k == value {
		return 1
	}
	return -1
}

func covariance(factors []factor, a, b kind) float64 {
	product := b.sign()
	for axis := range factors {
		product *= factors[axis].at[order(axis, a, b)]
	}
	return product
}

// noiseOf is the variance of an observation's noise.
func (p prior) noiseOf(k kind) float64 {
	if k == value {
		return p.noise
	}
	return p.slopeNoise
}

// gram is the covariance of the observations with each other, noise included.
func (p prior) gram(s *sample) *mat.SymDense {
	kinds := len(s.kinds)
	gram := mat.NewSymDense(len(s.y), nil)
	factors := make([]factor, len(p.lengths))
	for i, x := range s.points {
		for j := i; j < len(s.points); j++ {
			p.factors(factors, x, s.points[j])
			for a, first := range s.kinds {
				for b, second := range s.kinds {
					c := covariance(factors, first, second)
					if i == j && a == b {
						c += p.noiseOf(first)
					}
					gram.SetSym(i*kinds+a, j*kinds+b, c)
				}
			}
		}
	}
	return gram
}

// cross is the covariance of observations at points, by row, with the values at centers.
func (p prior) cross(points [][]float64, kinds []kind, centers [][]float64) *mat.Dense {
	cross := mat.NewDense(len(points)*len(kinds), len(centers), nil)
	factors := make([]factor, len(p.lengths))
	for i, x := range points {
		for j, z := range centers {
			p.factors(factors, x, z)
			for a, k := range kinds {
				cross.Set(i*len(kinds)+a, j, covariance(factors, k, value))
			}
		}
	}
	return cross
}
