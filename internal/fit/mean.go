package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sobolev/sobolev/internal/linalg"
	"github.com/sobolev/sobolev/internal/parallel"
)

const (
	// maxExact is how many scattered observations are solved for directly, at a cubic cost.
	// From slowExact on, that is done only if a few centers do not serve as well.
	slowExact, maxExact = 1500, 4500
	// More of them get as many centers as this many multiplications allow, within the next two.
	centerWork                = 5e10
	fewestCenters, maxCenters = 400, 1500
	// roundingShare of a covariance's largest eigenvalue is lost to rounding.
	roundingShare = 1e-15
)

// mean is what a prior expects of a function, given a sample.
type mean interface {
	at(x []float64) float64
	// expand approximates it by polynomials, with the axes in the given order.
	expand(order []int) (*train, error)
}

func (s *sample) condition(ctx context.Context, p prior) (mean, error) {
	if g := s.grid(); g != nil {
		return g.condition(p)
	}
	s = p.warps.sample(s)
	enough := max(1e-13, p.noise/1000)
	if len(s.y) > maxExact {
		return s.regress(ctx, p, newBasis(p, s.points, p.centers, enough))
	}
	if few := min(fewestCenters, len(s.points)/2); len(s.y) > slowExact {
		if b := newBasis(p, s.points, few, enough); len(b.centers) < few {
			return s.regress(ctx, p, b)
		}
	}
	weights, err := solveNearby(func() linalg.Matrix { return p.gram(s) }, s.y)
	return &kernelSum{p, &sample{s.points, s.kinds, weights}}, err
}

// solveNearby solves a system that is positive definite but for rounding, which it outweighs on the diagonal.
// The matrix is made anew for each try, as factorizing overwrites it.
func solveNearby(matrix func() linalg.Matrix, y []float64) ([]float64, error) {
	share := 0.0
	for range 8 {
		gram, trace := matrix(), 0.0
		for i := range gram.Rows {
			trace += gram.At(i, i)
		}
		addToDiagonal(gram, share*trace)
		if cholesky, ok := linalg.Factorize(gram); ok {
			return cholesky.Solve(y), nil
		}
		share = 10*share + roundingShare
	}
	return nil, errSingular
}

func addToDiagonal(m linalg.Matrix, term float64) {
	for i := range m.Rows {
		m.Row(i)[i] += term
	}
}

// regress fits the weights of a basis, in time that is linear in the rows.
func (s *sample) regress(ctx context.Context, p prior, b *basis) (mean, error) {
	p.noise += b.missed
	p.slopeNoise += b.missed / math.Pow(slices.Min(p.lengths), 2)
	// A fixed number of shares gives the same sums on any number of cores.
	const shares = 8
	size := len(b.centers)
	grams, projections := make([]linalg.Matrix, shares), make([][]float64, shares)
	err := parallel.Each(ctx, shares, func(i int) error {
		grams[i], projections[i] = linalg.New(size, size), make([]float64, size)
		rows := count(len(s.points))[i*len(s.points)/shares : (i+1)*len(s.points)/shares]
		for block := range slices.Chunk(rows, 192) {
			if err := ctx.Err(); err != nil {
				return err
			}
			s.subset(block).addNormalEquations(p, b, grams[i], projections[i])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i := 1; i < shares; i++ {
		floats.Add(projections[0], projections[i])
	}
	weights, err := solveNearby(func() linalg.Matrix {
		sum := linalg.New(size, size)
		for _, gram := range grams {
			for i := range size {
				floats.Add(sum.Row(i), gram.Row(i))
			}
		}
		addToDiagonal(sum, 1)
		return sum
	}, projections[0])
	if err != nil {
		return nil, err
	}
	return b.sum(weights), nil
}

func (s *sample) addNormalEquations(p prior, b *basis, gram linalg.Matrix, projection []float64) {
	features, weights := view(b.at(s.points, s.kinds)), make([]float64, len(s.y))
	for i := range weights {
		weights[i] = 1 / math.Sqrt(p.noiseOf(s.kinds[i%len(s.kinds)]))
	}
	y := floats.MulTo(make([]float64, len(s.y)), weights, s.y)
	for k := range projection {
		floats.Mul(features.Row(k), weights)
		projection[k] += floats.Dot(features.Row(k), y)
	}
	gram.AddGram(1, features.T())
}

// kernelSum is a sum of covariances with observations, each times the weight in its place.
// The weights are huge and cancel, so it is never compiled as it stands.
type kernelSum struct {
	prior   prior
	weights *sample
}

func (k *kernelSum) at(x []float64) float64 {
	return floats.Dot(entries(k.prior.cross(k.weights.points, k.weights.kinds, [][]float64{k.prior.warps.at(x)})), k.weights.y)
}

func (k *kernelSum) expand(order []int) (*train, error) {
	var series []*mat.Dense
	for _, axis := range order {
		series = append(series, chebyshevSeries(k.along(axis)))
	}
	return trainOfProducts(k.weights.y, series, order)
}

// along evaluates each term's factor on one axis at the nodes, a column for each term.
func (k *kernelSum) along(axis int) *mat.Dense {
	var values []float64
	for _, x := range k.prior.warps[axis].all(nodes()) {
		for _, z := range k.weights.points {
			f := k.prior.factor(axis, z[axis]-x)
			for _, observed := range k.weights.kinds {
				values = append(values, f.at[order(axis, observed, value)])
			}
		}
	}
	return reshape(values, maxTerms)
}
