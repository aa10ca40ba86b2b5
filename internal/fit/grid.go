package fit

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Grid holds a value for every combination of the levels of its axes.
type Grid struct {
	Axes   [][]float64 // ascending
	Values []float64   // the last axis runs fastest
}

// The size of a grid on which priors are weighed, and of an axis's basis.
const (
	witnessLevels = 48
	witnessValues = 8000
	axisCenters   = 300
)

// grid returns the sample as a full grid of two or more axes, or nil. The rows must be sorted.
func (s *sample) grid() *Grid {
	if s.inputs() == 1 || len(s.kinds) > 1 {
		return nil
	}
	axes, size := s.levels()
	if size != float64(len(s.points)) || s.firstRepeat() != nil {
		return nil
	}
	return &Grid{axes, s.y}
}

// levels returns the distinct values on each axis, and the count of their combinations.
func (s *sample) levels() (axes [][]float64, size float64) {
	size = 1
	for axis := range s.inputs() {
		seen := map[float64]bool{}
		for _, x := range s.points {
			seen[x[axis]] = true
		}
		axes, size = append(axes, slices.Sorted(maps.Keys(seen))), size*float64(len(seen))
	}
	return axes, size
}

// witnesses returns a small grid itself. Of a large one it returns levels from end to end, and two windows.
func (g *Grid) witnesses() []witness {
	var sizes []int
	total := 1
	for _, levels := range g.Axes {
		sizes = append(sizes, min(len(levels), witnessLevels))
		total *= sizes[len(sizes)-1]
	}
	for total > witnessValues && slices.Max(sizes) > 3 {
		longest := slices.Index(sizes, slices.Max(sizes))
		total -= total / sizes[longest]
		sizes[longest]--
	}
	if total == len(g.Values) {
		return []witness{g}
	}
	return []witness{
		g.part(sizes, func(i, size, of int) int { return int(math.Round(float64(i*(of-1)) / float64(size-1))) }),
		g.part(sizes, func(i, size, of int) int { return i + (of-size)/4 }),
		g.part(sizes, func(i, size, of int) int { return i + (of-size)*3/4 }),
	}
}

// part returns a grid of the given sizes, whose i-th level on each axis is the one that pick says.
func (g *Grid) part(sizes []int, pick func(i, size, of int) int) *Grid {
	part, places := &Grid{Axes: make([][]float64, len(sizes))}, []int{0}
	for axis, levels := range g.Axes {
		var next []int
		for i := range sizes[axis] {
			part.Axes[axis] = append(part.Axes[axis], levels[pick(i, sizes[axis], len(levels))])
		}
		for _, place := range places {
			for i := range sizes[axis] {
				next = append(next, place*len(levels)+pick(i, sizes[axis], len(levels)))
			}
		}
		places = next
	}
	for _, place := range places {
		part.Values = append(part.Values, g.Values[place])
	}
	return part
}

// gridMean is a posterior mean that has a coefficient for each product of one function from each axis.
type gridMean struct {
	warps        warps
	bases        []*basis
	rotations    []*mat.Dense // from a basis to these functions
	coefficients []float64
}

// condition finds the posterior mean. The functions of each axis are orthogonal
// on its levels, so that each coefficient is a problem of its own.
func (g *Grid) condition(p prior) (mean, error) {
	m := &gridMean{warps: p.warps}
	var spectra [][]float64
	var projections []mat.Matrix
	for axis, levels := range g.Axes {
		points := slices.Collect(slices.Chunk(p.warps[axis].all(levels), 1))
		b := newBasis(prior{family: p.family, lengths: p.lengths[axis:][:1]}, points, axisCenters, 1e-13)
		features := b.at(points, valueOnly)
		spectrum, vectors, ok := eigen(mat.NewSymDense(height(features), entries(times(features, features.T()))))
		if !ok {
			return nil, errSingular
		}
		m.bases, m.rotations = append(m.bases, b), append(m.rotations, vectors)
		spectra, projections = append(spectra, spectrum), append(projections, times(vectors.T(), features))
	}
	m.coefficients = transform(g.Values, projections)
	variances := outer(spectra)
	noise := max(p.noise, roundingShare*slices.Max(variances))
	for i, variance := range variances {
		m.coefficients[i] /= variance + noise
	}
	return m, nil
}

// functions evaluates those of one axis, a column for each.
func (m *gridMean) functions(axis int, at []float64) *mat.Dense {
	return times(m.bases[axis].at(slices.Collect(slices.Chunk(m.warps[axis].all(at), 1)), valueOnly).T(), m.rotations[axis])
}

func (m *gridMean) at(x []float64) float64 {
	rest := mat.NewVecDense(len(m.coefficients), m.coefficients)
	for axis := range x {
		var next mat.VecDense
		functions := m.functions(axis, x[axis:][:1]).RowView(0)
		next.MulVec(reshape(rest.RawVector().Data, functions.Len()).T(), functions)
		rest = &next
	}
	return rest.AtVec(0)
}

func (m *gridMean) expand(order []int) (*train, error) {
	var series []*mat.Dense
	for axis := range m.bases {
		series = append(series, chebyshevSeries(m.functions(axis, nodes())))
	}
	return trainOfTensor(m.coefficients, series, order)
}
