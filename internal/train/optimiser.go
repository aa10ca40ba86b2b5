package train

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/sobolev/sobolev/internal/kernel"
)

const (
	// The shares that one step has in the running means of the gradient and of its square.
	meanRate, squareRate = 0.12, 0.01
	// mostAxes is the longest side of a layer for which principal axes repay their cubic cost.
	mostAxes = 257
)

// negligible is where small numbers become zero, well before they are subnormal and slow.
const negligible = 1e-24

// optimiser updates one layer by Adam's rule, taken in the principal axes of the
// layer's recent gradients on both sides. The method is known as SOAP.
type optimiser struct {
	sources, neurons axes
	mean, square     kernel.Matrix // in those axes
	scratch, turned  kernel.Matrix
	steps            int
}

// axes are the eigenvectors of a sum of gradients times their transposes.
// The zero value stands for the plain axes, which never change.
type axes struct{ sum, vectors, inverse kernel.Matrix }

func newAxes(size int) axes {
	if size > mostAxes {
		return axes{}
	}
	a := axes{kernel.NewMatrix(size, size), kernel.NewMatrix(size, size), kernel.NewMatrix(size, size)}
	for i := range size {
		a.vectors.Row(i)[i], a.inverse.Row(i)[i] = 1, 1
	}
	return a
}

func newOptimiser(l layer) *optimiser {
	like := func() kernel.Matrix { return kernel.NewMatrix(l.Rows, l.Columns) }
	return &optimiser{
		sources: newAxes(l.Rows), neurons: newAxes(l.Columns),
		mean: like(), square: like(), scratch: like(), turned: kernel.NewMatrix(l.Columns, l.Rows),
	}
}

// observe adds a gradient to those from which the next axes come.
func (o *optimiser) observe(gradient kernel.Matrix) {
	if sum := o.sources.sum; sum.Rows > 0 {
		o.turned.Transpose(gradient)
		sum.MultiplyAdd(gradient.Plain(), o.turned, sum)
	}
	if sum := o.neurons.sum; sum.Rows > 0 {
		sum.MultiplyAdd(gradient.T(), gradient, sum)
	}
}

// mix sets m to leftᵀ·m·right. An empty matrix is the identity.
func (o *optimiser) mix(left, m, right kernel.Matrix) {
	if left.Rows > 0 {
		o.scratch.Multiply(left.T(), m)
	} else {
		copy(o.scratch.Entries(), m.Entries())
	}
	if right.Rows > 0 {
		m.Multiply(o.scratch.Plain(), right)
	} else {
		copy(m.Entries(), o.scratch.Entries())
	}
}

// step replaces a gradient by the move of the weights, which is about rate along each axis.
func (o *optimiser) step(gradient kernel.Matrix, rate float64) {
	if o.sources.sum.Rows == 0 {
		rate *= 16 / float64(gradient.Rows) // in the plain axes, the moves of a neuron's weights add up
	}
	o.steps++
	filled := func(share float64) float64 { return 1 - math.Pow(1-share, float64(o.steps)) }
	length := float32(-rate * math.Sqrt(filled(squareRate)) / filled(meanRate))
	o.mix(o.sources.vectors, gradient, o.neurons.vectors)
	moves := gradient.Entries()
	means, squares := o.mean.Entries()[:len(moves)], o.square.Entries()[:len(moves)]
	for i, g := range moves {
		mean, square := flushed(means[i]+meanRate*(g-means[i])), squares[i]+squareRate*(g*g+negligible-squares[i])
		means[i], squares[i] = mean, square
		moves[i] = length * mean / float32(math.Sqrt(float64(square)))
	}
	o.mix(o.sources.inverse, gradient, o.neurons.inverse)
}

// turn finds new axes, and carries the running means over to them.
func (o *optimiser) turn() {
	left, right := o.sources.renew(), o.neurons.renew()
	o.mix(left, o.mean, right)
	// Variances mix by the squares of the cosines.
	for _, cosines := range [][]float32{left.Entries(), right.Entries()} {
		for i, c := range cosines {
			cosines[i] = flushed(c * c)
		}
	}
	o.mix(left, o.square, right)
}

// renew returns the cosines between the old axes, by row, and the new ones.
func (a *axes) renew() kernel.Matrix {
	size := a.sum.Rows
	if size == 0 {
		return kernel.Matrix{}
	}
	sum := mat.NewSymDense(size, nil)
	for i := range size {
		for j, v := range a.sum.Row(i) {
			sum.SetSym(i, j, float64(v))
			a.sum.Row(i)[j] = flushed(v / 2) // older gradients fade
		}
	}
	var eigen mat.EigenSym
	if eigen.Factorize(sum, true) { // if it fails, the old axes still serve
		var vectors mat.Dense
		eigen.VectorsTo(&vectors)
		for i := range size {
			for j, v := range vectors.RawRowView(i) {
				a.vectors.Row(i)[j] = flushed(float32(v))
			}
		}
	}
	cosines := kernel.NewMatrix(size, size)
	cosines.Multiply(a.inverse.Plain(), a.vectors)
	a.inverse.Transpose(a.vectors)
	return cosines
}

func flushed(v float32) float32 {
	if math.Float32bits(v)<<1 < math.Float32bits(negligible)<<1 { // a test of the sign would be mispredicted
		return 0
	}
	return v
}
