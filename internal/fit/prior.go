package fit

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/sobolev/sobolev/internal/linalg"
)

// jet is a function's value and its first three derivatives.
type jet [4]float64

// family is the correlation of two values that lie t lengths apart on one axis.
type family struct {
	jet func(t float64) jet
	// product multiplies the correlations of all axes, with as few exponentials as it can.
	product func(t []float64) float64
}

// families runs from the roughest to the smoothest.
var families = []*family{{matern32, matern32Product}, {matern52, matern52Product}, {twoScale, twoScaleProduct}, {gaussian, gaussianProduct}}

// firstSmooth is the place of the first family whose functions have every derivative.
const firstSmooth = 2

const root3, root5 = 1.7320508075688772, 2.23606797749979

// decay is e⁻ᵘ, or 0 where that is far below rounding, since sums of subnormal numbers are slow.
func decay(u float64) float64 {
	if u > 112 {
		return 0
	}
	return math.Exp(-u)
}

func matern32(t float64) jet {
	u := root3 * math.Abs(t)
	e := decay(u)
	return jet{(1 + u) * e, -3 * t * e, -3 * (1 - u) * e, math.Copysign(3*root3, t) * (2 - u) * e}
}

func matern32Product(t []float64) float64 {
	product, sum := 1.0, 0.0
	for _, t := range t {
		u := min(root3*math.Abs(t), 1e3)
		product, sum = product*(1+u), sum+u
	}
	return product * decay(sum)
}

func matern52(t float64) jet {
	u := root5 * math.Abs(t)
	e := decay(u)
	return jet{(1 + u + u*u/3) * e, -5. / 3 * t * (1 + u) * e, -5. / 3 * (1 + u - u*u) * e, 25. / 3 * t * (3 - u) * e}
}

func matern52Product(t []float64) float64 {
	product, sum := 1.0, 0.0
	for _, t := range t {
		u := min(root5*math.Abs(t), 1e3)
		product, sum = product*(1+u+u*u*(1./3)), sum+u
	}
	return product * decay(sum)
}

func gaussian(t float64) jet { return gaussianOf(t, decay(t*t/2)) }

func gaussianOf(t, e float64) jet { return jet{e, -t * e, (t*t - 1) * e, t * (3 - t*t) * e} }

func gaussianProduct(t []float64) float64 {
	sum := 0.0
	for _, t := range t {
		sum += t * t
	}
	return decay(sum / 2)
}

// twoScale is a Gaussian with a tenth of one of half its length.
func twoScale(t float64) jet {
	e := decay(t * t / 2)
	a, b := gaussianOf(t, e*(1/1.1)), gaussianOf(2*t, e*e*e*e*(0.1/1.1))
	return jet{a[0] + b[0], a[1] + 2*b[1], a[2] + 4*b[2], a[3] + 8*b[3]}
}

func twoScaleProduct(t []float64) float64 {
	product := 1.0
	for _, t := range t {
		e := decay(t * t / 2)
		product *= (e + 0.1*e*e*e*e) * (1 / 1.1)
	}
	return product
}

// prior is a Gaussian process on the unit box, whose covariance is a product over the axes.
// Its variance is 1; the noises are variances too.
type prior struct {
	family            *family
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
	k, scale := p.family.jet(t), 1.0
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

// correlate fills in the covariances of the values at points with the value at z.
func (p prior) correlate(into []float64, points [][]float64, z []float64) {
	t, inverses := make([]float64, len(z)), make([]float64, len(z))
	for axis := range z {
		inverses[axis] = 1 / p.lengths[axis]
	}
	for i, x := range points {
		for axis := range t {
			t[axis] = (x[axis] - z[axis]) * inverses[axis]
		}
		into[i] = p.family.product(t)
	}
}

// gram is the covariance of the observations with each other, noise included, in the upper triangle.
func (p prior) gram(s *sample) linalg.Matrix {
	kinds := len(s.kinds)
	gram := linalg.New(len(s.y), len(s.y))
	factors := make([]factor, len(p.lengths))
	for i, x := range s.points {
		if kinds == 1 {
			p.correlate(gram.Row(i)[i:], s.points[i:], x)
			continue
		}
		for j := i; j < len(s.points); j++ {
			p.factors(factors, x, s.points[j])
			for a, first := range s.kinds {
				block := gram.Row(i*kinds + a)[j*kinds:]
				for b, second := range s.kinds {
					block[b] = covariance(factors, first, second)
				}
			}
		}
	}
	for i := range gram.Rows {
		gram.Row(i)[i] += p.noiseOf(s.kinds[i%kinds])
	}
	return gram
}

// cross is the covariance of the values at centers, by row, with the observations at points.
func (p prior) cross(points [][]float64, kinds []kind, centers [][]float64) *mat.Dense {
	cross := mat.NewDense(len(centers), len(points)*len(kinds), nil)
	factors := make([]factor, len(p.lengths))
	for j, z := range centers {
		row := cross.RawRowView(j)
		if len(kinds) == 1 {
			p.correlate(row, points, z)
			continue
		}
		for i, x := range points {
			p.factors(factors, x, z)
			for a, k := range kinds {
				row[i*len(kinds)+a] = covariance(factors, k, value)
			}
		}
	}
	return cross
}
