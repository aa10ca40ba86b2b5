package grid

import (
	"math"
	"slices"
	"sync"

	"github.com/sobolev/sobolev/internal/grid/multi"
	"github.com/sobolev/sobolev/internal/interval"
)

// The rounding of emit.Multiply, for any bits. TestProductNoise derives these from its rows.
const (
	// foldNoise bounds how far rounding moves any fold of a square. Folds have slope ±1, so their errors only add up.
	foldNoise = 0x1p-41
	// productNoise bounds the error of a product, given its computed factors.
	productNoise = 0x1p-38
)

// blend says how much of |z|ᵏ gets through the partition of unity, along one axis.
type blend struct {
	value float64 // bounds Σ ψ·|z|ᵏ
	slope float64 // bounds Σ |ψ′|·|z|ᵏ + ψ·(|z|ᵏ)′, by the coordinate
}

// blends has an entry for each k. At s from 0 to 1 along a ramp, ψ is 1−s and s,
// and |z| is (1+s)/2 and 1−s/2. Between the ramps |z| is smaller than at their ends.
var blends = sync.OnceValue(func() (all [MaxOrder + 1]blend) {
	const parts = 256
	all[0] = blend{value: 1, slope: 2}
	for k := 1; k < len(all); k++ {
		for part := range parts {
			s := interval.Interval{Lo: float64(part) / parts, Hi: float64(part+1) / parts}
			left, right := s.Shift(1).Scale(0.5), s.Scale(-0.5).Shift(1)
			mean := func(k int) interval.Interval { return s.Neg().Shift(1).Mul(left.PowInt(k)).Add(s.Mul(right.PowInt(k))) }
			slope := left.PowInt(k).Add(right.PowInt(k)).Add(mean(k - 1).Scale(float64(k) / 2))
			all[k] = blend{max(all[k].value, mean(k).Hi), max(all[k].slope, slope.Hi)}
		}
	}
	return all
})

// addBlended adds the effect of an error of at most size·|z^α| in each patch's polynomial.
func (d *deviation) addBlended(l layout, exponents []int, size float64) {
	all := blends()
	for _, k := range exponents {
		size = product(size, all[k].value)
	}
	d.value = sum(d.value, size)
	for i, k := range exponents {
		d.gradient[i] = sum(d.gradient[i], product(interval.DivUp(size, all[k].value), all[k].slope, l.span(i)))
	}
}

// taylorTruncation is Lemma C.4 with explicit constants, from Lagrange's remainder.
func (t *target) taylorTruncation(l layout) deviation {
	d, reaches := noDeviation(len(l.Cells)), t.reaches(l)
	for k := l.terms(); k < len(t.monomials); k++ {
		d.addBlended(l, t.monomials[k].Exponents, product(t.sup[k], reaches[k].Hi))
	}
	return d
}

// accuracy describes a nested product as it is computed. Its factors ψ and z are exact.
type accuracy struct {
	gap   float64 // between the exact network and the true product
	noise float64 // between the computed value and the exact network
	steep float64 // bounds the true product's derivative by one coordinate
	slope float64 // bounds the error of that derivative, whichever branches are taken
}

// times is Lemma C.5's step: one more factor, whose derivative is at most steep.
//
// Forward and reverse differentiation both give the exact derivative of a network
// whose weights are off by a factor 1 ± γ(fan-in or fan-out). slip is that γ for
// the weights that read a factor or a square; within a square, fans are below 4.
func (a accuracy) times(steep float64, bits int, slip float64) accuracy {
	h := math.Ldexp(2, -bits)
	tilt := sum(h, product(4, a.noise), product(6, foldNoise), product(96, slip), product(192, float64(bits), gamma(4)))
	return accuracy{
		gap:   sum(a.gap, h*h/4),
		noise: sum(product(1+h, a.noise), productNoise),
		steep: a.steep + steep,
		slope: sum(product(sum(1, tilt), a.slope), product(tilt, a.steep), product(steep, sum(tilt, a.gap, product(8, slip)))),
	}
}

// fan bounds the fan-in and the fan-out of the hidden neurons.
func (l layout) fan() float64 {
	sharing := multi.CountNodes(l.Cells) / (float64(slices.Min(l.Cells)) + 1)
	return sum(product(8, float64(l.terms()+len(l.Cells)), sharing), float64(slices.Max(l.Cells)), 64)
}

// accuracies describes the basis, degree by degree.
func (l layout) accuracies() []accuracy {
	slip := gamma(l.fan())
	a := accuracy{steep: 1, slope: product(8, slip)}
	for range len(l.Cells) - 1 {
		a = a.times(1, l.Bits[0], slip)
		a.steep = 1 // only one ψ depends on a given coordinate
	}
	all := []accuracy{a}
	for _, bits := range l.Bits[1:] {
		a = a.times(0.5, bits, slip)
		all = append(all, a)
	}
	return all
}

// taylorArithmetic bounds the misfit of the coefficients, the error of the products, and rounding.
//
// A product with a zero factor is zero, so only 2ᵈ patches have a gap. The others
// cancel and do not switch off: each leaves its noise, and each that shares a
// ramp with the point, on any one axis, may leave a slope along that axis.
func (t *target) taylorArithmetic(l layout, f fit) deviation {
	d, sizes := noDeviation(len(l.Cells)), make([]float64, len(l.Bits))
	for k, m := range t.monomials[:len(f.size)] {
		d.addBlended(l, m.Exponents, f.misfit[k])
		sizes[m.Degree] = sum(sizes[m.Degree], f.size[k])
	}
	nodes, near, beyond := multi.CountNodes(l.Cells), math.Ldexp(1, len(l.Cells)), 0.0
	terms, box := product(nodes, float64(len(f.size))), boxOf(t.problem)
	for i := range box {
		distance, _ := l.drift(box, i)
		beyond = max(beyond, distance) // how far past a face a polynomial may be read
	}
	for degree, a := range l.accuracies() {
		size, k := sizes[degree], float64(degree)
		// A basis neuron and its shift add up to less than 3.1, and the stored bias was rounded as well.
		lastRow := rowNoise(terms, product(4, nodes, size))
		d.value = sum(d.value, lastRow, product(size, sum(product(near, a.gap), product(nodes, a.noise), product(k, beyond))))
		slope := sum(a.slope, product(gamma(terms+8), sum(a.steep, a.slope)))
		for i, cells := range l.Cells {
			sharing := interval.DivUp(2*nodes, float64(cells)+1)
			d.gradient[i] = sum(d.gradient[i], product(l.span(i), size, sum(product(sharing, slope), product(k, k+2, beyond))))
		}
	}
	return d
}
