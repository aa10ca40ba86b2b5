package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sobolev/sobolev/internal/linalg"
)

// evidence holds the terms of the marginal likelihood of observations y with covariance K: yᵀK⁻¹y and log det K.
// Their gradients are by the logarithm of each length, by each warp, then by the noise and by the slopes' noise.
type evidence struct {
	observations     int
	misfit, logDet   float64
	dMisfit, dLogDet []float64
}

func newEvidence(inputs int) *evidence {
	return &evidence{dMisfit: make([]float64, 2*inputs+2), dLogDet: make([]float64, 2*inputs+2)}
}

// witness is a part of the data that is small enough to weigh many priors on.
type witness interface {
	// testify adds to the evidence, and reports false if the covariance is singular.
	testify(p prior, e *evidence, gradients bool) bool
}

func (s *sample) testify(p prior, e *evidence, gradients bool) bool {
	bent := p.warps.sample(s)
	cholesky, ok := linalg.Factorize(p.gram(bent))
	if !ok {
		return false
	}
	weights := cholesky.Solve(bent.y)
	e.observations += len(s.y)
	e.misfit += floats.Dot(weights, bent.y)
	e.logDet += cholesky.LogDet()
	s.addSlopeScales(p, weights, bent, e)
	if !gradients {
		return true
	}
	inverse := cholesky.Inverse()
	for i, w := range weights {
		noise := 2*len(p.lengths) + min(1, i%len(s.kinds))
		e.dMisfit[noise] -= w * w
		e.dLogDet[noise] += inverse.At(i, i)
	}
	bent.addKernelGradients(p, s.shifts(p), weights, inverse, e)
	return true
}

// addSlopeScales accounts for a warp's dividing the observed slopes, which changes their density too.
func (s *sample) addSlopeScales(p prior, weights []float64, bent *sample, e *evidence) {
	for i, y := range bent.y {
		if axis := s.kinds[i%len(s.kinds)]; axis != value {
			x, parameter := s.points[i/len(s.kinds)][axis], len(p.lengths)+int(axis)
			_, change := p.warps[axis].change(x)
			e.logDet += 2 * math.Log(p.warps[axis].slope(x))
			e.dLogDet[parameter] += 2 * change
			e.dMisfit[parameter] -= 2 * weights[i] * y * change
		}
	}
}

// shifts differentiates each warped point by the warps.
func (s *sample) shifts(p prior) [][]float64 {
	shifts := make([][]float64, len(s.points))
	for row, x := range s.points {
		shifts[row] = make([]float64, len(x))
		for axis, w := range p.warps {
			shifts[row][axis], _ = w.change(x[axis])
		}
	}
	return shifts
}

func (s *sample) addKernelGradients(p prior, shifts [][]float64, weights []float64, inverse linalg.Matrix, e *evidence) {
	kinds, axes := len(s.kinds), len(p.lengths)
	factors, others := make([]factor, axes), make([]float64, axes)
	for i, x := range s.points {
		for j, copies := i, 1.0; j < len(s.points); j, copies = j+1, 2 {
			p.factors(factors, x, s.points[j])
			for a, first := range s.kinds {
				for b, second := range s.kinds {
					row, column := i*kinds+a, j*kinds+b
					otherFactors(others, factors, first, second)
					misfit, logDet := copies*weights[row]*weights[column], copies*inverse.At(min(row, column), max(row, column))
					for axis, rest := range others {
						n := order(axis, first, second)
						byLength, byWarp := rest*factors[axis].byLength[n], rest*factors[axis].byDistance[n]*(shifts[i][axis]-shifts[j][axis])
						e.dMisfit[axis] -= misfit * byLength
						e.dLogDet[axis] += logDet * byLength
						e.dMisfit[axes+axis] -= misfit * byWarp
						e.dLogDet[axes+axis] += logDet * byWarp
					}
				}
			}
		}
	}
}

// otherFactors finds, for each axis, the covariance without that axis's factor.
func otherFactors(into []float64, factors []factor, a, b kind) {
	before, after := b.sign(), 1.0
	for axis := range factors {
		into[axis] = before
		before *= factors[axis].at[order(axis, a, b)]
	}
	for axis := len(factors) - 1; axis >= 0; axis-- {
		into[axis] *= after
		after *= factors[axis].at[order(axis, a, b)]
	}
}

// On a full grid K is a Kronecker product plus noise, which the axes' eigenvectors make diagonal.
func (g *Grid) testify(p prior, e *evidence, gradients bool) bool {
	axes := len(g.Axes)
	spectra, toEigen, changes := make([][]float64, axes), make([]mat.Matrix, axes), make([]mat.Matrix, 2*axes)
	for axis, levels := range g.Axes {
		gram, byLength, byWarp := p.axisGram(axis, levels)
		spectrum, vectors, ok := eigen(gram)
		if !ok {
			return false
		}
		spectra[axis], toEigen[axis] = spectrum, vectors.T()
		changes[axis], changes[axes+axis] = times(vectors.T(), times(byLength, vectors)), times(vectors.T(), times(byWarp, vectors))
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

// axisGram is the covariance of the levels of one axis, with its derivatives.
func (p prior) axisGram(axis int, levels []float64) (gram, byLength, byWarp *mat.SymDense) {
	n := len(levels)
	gram, byLength, byWarp = mat.NewSymDense(n, nil), mat.NewSymDense(n, nil), mat.NewSymDense(n, nil)
	bent, shifts := p.warps[axis].all(levels), make([]float64, n)
	for i, x := range bent {
		shifts[i], _ = p.warps[axis].change(levels[i])
		for j, z := range bent[:i+1] {
			f := p.factor(axis, x-z)
			gram.SetSym(i, j, f.at[0])
			byLength.SetSym(i, j, f.byLength[0])
			byWarp.SetSym(i, j, f.byDistance[0]*(shifts[i]-shifts[j]))
		}
	}
	return gram, byLength, byWarp
}

// addGridGradients works among the eigenvectors, where changes holds each axis's derivative by its length, then by its warp.
func addGridGradients(spectra [][]float64, changes []mat.Matrix, weights, inverse []float64, e *evidence) {
	axes := len(spectra)
	e.dMisfit[2*axes] -= floats.Dot(weights, weights)
	e.dLogDet[2*axes] += floats.Sum(inverse)
	for parameter, change := range changes {
		axis := parameter % axes
		matrices, diagonals := make([]mat.Matrix, axes), slices.Clone(spectra)
		for other, spectrum := range spectra {
			matrices[other] = mat.DenseCopyOf(mat.NewDiagDense(len(spectrum), spectrum))
		}
		matrices[axis], diagonals[axis] = change, make([]float64, len(spectra[axis]))
		for i := range diagonals[axis] {
			diagonals[axis][i] = change.At(i, i)
		}
		e.dMisfit[parameter] -= floats.Dot(weights, transform(weights, matrices))
		e.dLogDet[parameter] += floats.Dot(inverse, outer(diagonals))
	}
}
