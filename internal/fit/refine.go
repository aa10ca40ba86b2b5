package fit

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// maxGridInputs is the most inputs for which a full grid of samples is affordable.
const maxGridInputs = 4

// nester interpolates on a grid of Chebyshev extrema. Each round doubles the degree on the
// axis whose last coefficients are largest, which keeps every sample so far.
type nester struct {
	*caller
	known map[[maxGridInputs]int][]float64 // the outputs, by the place of each input among the nodes
	sizes []int
	tails []float64
}

func (n *nester) refine(ctx context.Context, scales []scale) ([]*train, error) {
	if !n.grow() {
		return nil, nil
	}
	values, err := n.sample(ctx, scales)
	if err != nil {
		return nil, err
	}
	series, padded := make([]mat.Matrix, len(n.sizes)), make([]*mat.Dense, len(n.sizes))
	for axis, size := range n.sizes {
		series[axis], padded[axis] = chebyshevSeries(identity(size, size)), identity(maxTerms, size)
	}
	n.tails = make([]float64, len(n.sizes))
	lengths := make([]float64, len(n.sizes))
	for axis, size := range n.sizes {
		lengths[axis] = 1 / float64(size)
	}
	trains := make([]*train, len(values))
	for o := range values {
		coefficients := transform(values[o], series)
		n.noteTails(coefficients)
		if trains[o], err = trainOfTensor(coefficients, padded, chainOrder(lengths)); err != nil {
			return nil, err
		}
	}
	return trains, nil
}

// grow picks the next grid, and reports false if there is none within the calls that are left.
func (n *nester) grow() bool {
	if n.sizes == nil {
		n.sizes = slices.Repeat([]int{5}, len(n.Box))
	} else if axis := floats.MaxIdx(n.tails); n.sizes[axis] < maxTerms {
		n.sizes[axis] = 2*n.sizes[axis] - 1
	} else {
		return false
	}
	return n.points()-len(n.known) <= n.left()
}

func (n *nester) points() int {
	points := 1
	for _, size := range n.sizes {
		points *= size
	}
	return points
}

// sample returns each output on the grid, standardised.
func (n *nester) sample(ctx context.Context, scales []scale) ([][]float64, error) {
	values, x, all := make([][]float64, len(scales)), make([]float64, len(n.sizes)), nodes()
	for rest := range n.points() {
		var place [maxGridInputs]int
		for axis, size := range slices.Backward(n.sizes) {
			place[axis], rest = rest%size*(maxTerms-1)/(size-1), rest/size
			x[axis] = all[place[axis]]
		}
		if n.known[place] == nil {
			y, _, err := n.call(ctx, x, false)
			if err != nil {
				return nil, err
			}
			n.known[place] = y
		}
		for o, s := range scales {
			values[o] = append(values[o], (n.known[place][o]-s.mean)/s.deviation)
		}
	}
	return values, nil
}

// noteTails keeps the largest coefficient of the two highest degrees on each axis; one alone may vanish by symmetry.
func (n *nester) noteTails(coefficients []float64) {
	for rest, c := range coefficients {
		for axis, size := range slices.Backward(n.sizes) {
			if rest%size >= size-2 {
				n.tails[axis] = max(n.tails[axis], math.Abs(c))
			}
			rest /= size
		}
	}
}

func identity(rows, columns int) *mat.Dense {
	m := mat.NewDense(rows, columns, nil)
	for i := range columns {
		m.Set(i, i, 1)
	}
	return m
}

// scatterer fits scattered samples as a table is fitted. Each round doubles them:
// half at random, and half where the last round changed the model most.
type scatterer struct {
	*caller
	random       *rand.Rand
	samples      []*sample // by output
	last, before []mean
}

// maxScattered is how many observations are worth making, as a fit of more gains little.
const maxScattered = maxExact

func (s *scatterer) refine(ctx context.Context, scales []scale) ([]*train, error) {
	if s.samples == nil {
		s.start()
	}
	kinds, have := len(s.samples[0].kinds), len(s.samples[0].points)
	more := min(max(have, 10, 150/kinds), s.left(), maxScattered/kinds-have)
	if more <= 0 {
		return nil, nil
	}
	for _, x := range s.choose(more) {
		if err := s.observe(ctx, x, scales); err != nil {
			return nil, err
		}
	}
	s.before, s.last = s.last, make([]mean, len(scales))
	trains := make([]*train, len(scales))
	for o, observed := range s.samples {
		p, _, err := observed.learn(ctx)
		if err != nil {
			return nil, err
		}
		if s.last[o], trains[o], err = observed.smooth(ctx, p); err != nil {
			return nil, err
		}
	}
	return trains, nil
}

func (s *scatterer) start() {
	kinds := []kind{value}
	for axis := 0; axis < len(s.Box) && s.HasGradient; axis++ {
		kinds = append(kinds, kind(axis))
	}
	for range s.Outputs {
		s.samples = append(s.samples, &sample{kinds: kinds})
	}
}

func (s *scatterer) choose(points int) [][]float64 {
	pool := randomPoints(s.random, 3*points, len(s.Box))
	chosen, pool := pool[:points/2:points/2], pool[points/2:]
	changes, ranked := make([]float64, len(pool)), make([]int, len(pool))
	for o, before := range s.before {
		for i, x := range pool {
			changes[i] -= math.Abs(s.last[o].at(x) - before.at(x))
		}
	}
	floats.ArgsortStable(changes, ranked)
	for _, i := range ranked[:points-len(chosen)] {
		chosen = append(chosen, pool[i])
	}
	return chosen
}

func (s *scatterer) observe(ctx context.Context, x []float64, scales []scale) error {
	y, dy, err := s.call(ctx, x, s.HasGradient)
	if err != nil {
		return err
	}
	for o, observed := range s.samples {
		observed.points, observed.y = append(observed.points, x), append(observed.y, (y[o]-scales[o].mean)/scales[o].deviation)
		for _, axis := range observed.kinds[1:] {
			observed.y = append(observed.y, dy[o*len(x)+int(axis)]*s.Box[axis].width()/scales[o].deviation)
		}
	}
	return nil
}
