package fit

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// sample holds observations of one output, on the unit box.
type sample struct {
	points [][]float64
	kinds  []kind    // observed at every point, the value first
	y      []float64 // by point, then by kind
}

// scale maps a standardised output back to the user's units.
type scale struct{ mean, deviation float64 }

// newSample standardises a column of values, and the columns of slopes that are not nil.
func newSample(box Box, points [][]float64, values []float64, slopes [][]float64) (*sample, scale) {
	mean, deviation := stat.PopMeanStdDev(values, nil)
	if floats.Min(values) == floats.Max(values) {
		mean, deviation = values[0], 0
	}
	s := &sample{points: points, kinds: []kind{value}}
	steepest := 0.0
	for axis, column := range slopes {
		if column != nil {
			s.kinds = append(s.kinds, kind(axis))
			steepest = max(steepest, floats.Norm(column, math.Inf(1))*box[axis].width())
		}
	}
	deviation = cmp.Or(deviation, steepest)
	unit := cmp.Or(deviation, 1)
	s.y = make([]float64, 0, len(values)*len(s.kinds))
	for row, v := range values {
		s.y = append(s.y, (v-mean)/unit)
		for _, axis := range s.kinds[1:] {
			s.y = append(s.y, slopes[axis][row]*box[axis].stretch(points[row][axis])/unit)
		}
	}
	return s, scale{mean, deviation}
}

func (s *sample) inputs() int { return len(s.points[0]) }

func (s *sample) observed(row int) []float64 { return s.y[row*len(s.kinds):][:len(s.kinds)] }

func (s *sample) subset(rows []int) *sample {
	part := &sample{kinds: s.kinds, points: make([][]float64, len(rows)), y: make([]float64, 0, len(rows)*len(s.kinds))}
	for i, row := range rows {
		part.points[i], part.y = s.points[row], append(part.y, s.observed(row)...)
	}
	return part
}

// thinned returns at most so many rows, chosen at random.
func (s *sample) thinned(rows int) *sample {
	if len(s.points) <= rows {
		return s
	}
	return s.subset(seeded().Perm(len(s.points))[:rows])
}

// around returns the rows nearest to a point.
func (s *sample) around(center []float64, rows int) *sample {
	distances, nearest := make([]float64, len(s.points)), make([]int, len(s.points))
	for row, x := range s.points {
		distances[row] = floats.Distance(x, center, 2)
	}
	floats.ArgsortStable(distances, nearest)
	return s.subset(nearest[:rows])
}

// repeats counts the rows at a point that an earlier row has too.
type repeats struct {
	copies, conflicts int
	spread            float64 // the largest difference of two values at one point
}

// distinct sorts the rows, so that their order in the table does not matter. It keeps one of
// each set of equal rows. Those that disagree all stay, and so show the noise.
func (s *sample) distinct() (*sample, repeats) {
	rows := count(len(s.points))
	slices.SortFunc(rows, func(a, b int) int {
		if c := slices.Compare(s.points[a], s.points[b]); c != 0 {
			return c
		}
		return slices.Compare(s.observed(a), s.observed(b))
	})
	var found repeats
	kept, lowest := rows[:1], rows[0]
	for _, row := range rows[1:] {
		switch last := kept[len(kept)-1]; {
		case !slices.Equal(s.points[row], s.points[last]):
			lowest = row
		case slices.Equal(s.observed(row), s.observed(last)):
			found.copies++
			continue
		default:
			found.conflicts++
			found.spread = max(found.spread, s.observed(row)[0]-s.observed(lowest)[0])
		}
		kept = append(kept, row)
	}
	return s.subset(kept), found
}

// count returns 0, 1, …, n−1.
func count(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// seeded returns the same stream every time, so that a fit can be repeated.
func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// randomPoints draws points of the unit box. Like the nodes of a polynomial, they gather near the faces.
func randomPoints(random *rand.Rand, points, inputs int) [][]float64 {
	all := make([]float64, points*inputs)
	for i := range all {
		all[i] = node(random.Float64())
	}
	return slices.Collect(slices.Chunk(all, inputs))
}
