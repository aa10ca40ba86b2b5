package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// evidence holds the terms of the marginal likelihood of observations y with covariance K: yᵀK⁻¹y and log det K.
// Their gradients are by the logarithm of each length, then by the noise and by the slopes' noise.
type evidence struct {
	observations     int
	misfit, logDet   float64
	dMisfit, dLogDet []float64
}

func newEvidence(inputs int) *evidence {
	return &evidence{dMisfit: make([]float64, inputs+2), dLogDet: make([]float64, inputs+2)}
}

// witness is a part of the data that is small enough to weigh many priors on.
type witness interface {
	// testify adds to the evidence, and reports false if the covariance is singular.
	testify(p prior, e *evidence, gradients bool) bool
}

func (s *sample) testify(p prior, e *evidence, gradients bool) bool {
	var cholesky mat.Cholesky
	if !cholesky.Factorize(p.gram(s)) {
		return false
	}
	weights := solveWith(&cholesky, s.y)
	e.observations += len(s.y)
	e.misfit += floats.Dot(weights, s.y)
	e.logDet += cholesky.LogDet()
	if !gradients {
		return true
	}
	var inverse mat.SymDense
	_ = cholesky.InverseTo(&inverse) // it only warns of a large condition number
	for i, w := range weights {
		noise := len(p.lengths) + min(1, i%len(s.kinds))
		e.dMisfit[noise] -= w * w
		e.dLogDet[noise] += inverse.At(i, i)
	}
	s.addLengthGradients(p, weights, &inverse, e)
	return true
}

func solveWith(cholesky *mat.Cholesky, y []float64) []float64 {
	var solution mat.VecDense
	_ = cholesky.SolveVecTo(&solution, mat.NewVecDense(len(y), y)) // it only warns of a large condition number
	return solution.RawVector().Data
}

func (s *sample) addLengthGradients(p prior, weights []float64, inverse *mat.SymDense, e *evidence) {
	kinds := len(s.kinds)
	factors, changes := make([]factor, len(p.lengths)), make([]float64, len(p.lengths))
	for i, x := range s.points {
		for j, copies := i, 1.0; j < len(s.points); j, copies = j+1, 2 {
			p.factors(factors, x, s.points[j])
			for a, first := range s.kinds {
				for b, second := range s.kinds {
					row, column := i*kinds+a, j*kinds+b
					covarianceByLengths(changes, factors, first, second)
					misfit, logDet := copies*weights[row]*weights[column], copies*inverse.At(row, column)
					for axis, change := range changes {
						e.dMisfit[axis] -= misfit * change
						e.dLogDet[axis] += logDet * change
					}
				}
			}
		}
	}
}

// covarianceByLengths differentiates the product of the factors by each one's length.
func covarianceByLengths(into []float64, factors []factor, a, b kind) {
	before, after := b.sign(), 1.0
	for axis := range factors {
		n := order(axis, a, b)
		into[axis] = before * factors[axis].byLength[n]
		before *= factors[axis].at[n]
	}
	for axis := len(factors) - 1; axis >= 0; axis-- {
		into[axis] *= after
		after *= factors[axis].at[order(axis, a, b)]
	}
}

// On a full grid K is a Kronecker product plus noise, which the axes' eigenvectors make diagonal.
func (g *Grid) testify(p prior, e *evidence, gradients bool) bool {
	axes := len(g.Axes)
	spectra, toEigen, changes := make([][]float64, axes), make([]mat.Matrix, axes), make([]mat.Matrix, axes)
	for axis, levels := range g.Axes {
		gram, change := mat.NewSymDense(len(levels), nil), mat.NewSymDense(len(levels), nil)
		for i, x := range levels {
			for j, z := range levels[:i+1] {
				f := p.factor(axis, x-z)
				gram.SetSym(i, j, f.at[0])
				change.SetSym(i, j, f.byLength[0])
			}
		}
		spectrum, vectors, ok := eigen(gram)
		if !ok {
			return false
		}
		spectra[axis], toEigen[axis], changes[axis] = spectrum, vectors.T(), times(vectors.T(), times(change, vectors))
	}
	weights, inverse := transform(g.Values, toEigen), outer(spectra)
	for i, variance := range inverse {
		inverse[i] = 1 / (variance + p.noise)
		e.misfit += weights[i] * weights[i] * inverse[i]
		e.logDet -= math.Log(inverse[i])
		weights[i] *= inverse[i]
	}
	e.observations += len(weights)
	if gradients {
		addGridGradients(spectra, changes, weights, inverse, e)
	}
	return true
}

// addGridGradients works among the eigenvectors, where changes holds each axis's derivative by its length.
func addGridGradients(spectra [][]float64, changes []mat.Matrix, weights, inverse []float64, e *evidence) {
	axes := len(spectra)
	e.dMisfit[axes] -= floats.Dot(weights, weights)
	e.dLogDet[axes] += floats.Sum(inverse)
	for axis, change := range changes {
		matrices, diagonals := make([]mat.Matrix, axes), slices.Clone(spectra)
		for other, spectrum := range spectra {
			matrices[other] = mat.DenseCopyOf(mat.NewDiagDense(len(spectrum), spectrum))
		}
		matrices[axis], diagonals[axis] = change, make([]float64, len(spectra[axis]))
		for i := range diagonals[axis] {
			diagonals[axis][i] = change.At(i, i)
		}
		e.dMisfit[axis] -= floats.Dot(weights, transform(weights, matrices))
		e.dLogDet[axis] += floats.Dot(inverse, outer(diagonals))
	}
}
