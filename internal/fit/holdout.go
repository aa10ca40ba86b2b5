package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sobolev/sobolev/internal/parallel"
)

// Heuristic sizes for the estimate.
const (
	maxHeldOutRows = 20_000 // a larger table of scattered rows is thinned first
	maxPredictions = 1000   // in one trial
	enoughHeldOut  = 300    // rows, in all trials of clusters together
	clusterFolds   = 10
	// sameLevel is the share of an axis within which values are one level of a grid.
	sameLevel = 1e-4
)

// heldOutError estimates the root mean square error between the rows, by fitting again without some.
// Single rows would be predicted too well, from a twin or along a line of a grid. So it leaves out
// whole levels, and reports the worst axis; where no axis has levels, it leaves out clusters.
func (s *sample) heldOutError(ctx context.Context, p prior) (float64, error) {
	if len(s.points) > maxHeldOutRows && s.grid() == nil {
		s, _ = s.thinned(maxHeldOutRows).distinct()
	}
	trials := s.levelTrials()
	byLevel := len(trials) > 0
	if !byLevel {
		trials = s.clusterTrials()
	}
	squares, counts := make([]float64, len(trials)), make([]float64, len(trials))
	err := parallel.Each(ctx, len(trials), func(i int) error {
		kept, held := s.split(trials[i])
		m, err := kept.condition(ctx, p)
		if err != nil {
			return err
		}
		for row, x := range held.points {
			squares[i] += math.Pow(m.at(x)-held.observed(row)[0], 2)
		}
		counts[i] = float64(len(held.points))
		return nil
	})
	if byLevel {
		return math.Sqrt(floats.Max(floats.DivTo(squares, squares, counts))), err
	}
	return math.Sqrt(floats.Sum(squares) / floats.Sum(counts)), err
}

// trial says of each row whether it is held out.
type trial []bool

func (s *sample) split(t trial) (kept, held *sample) {
	var in, out []int
	for row, isHeld := range t {
		if isHeld {
			out = append(out, row)
		} else {
			in = append(in, row)
		}
	}
	return s.subset(in), s.subset(out).thinned(maxPredictions)
}

// levelTrials holds out every third inner level, for each axis on which many rows share a level.
func (s *sample) levelTrials() (trials []trial) {
	axes, _ := s.levels()
	for axis, values := range axes {
		var starts []float64
		for _, x := range values {
			if len(starts) == 0 || x-starts[len(starts)-1] > sameLevel {
				starts = append(starts, x)
			}
		}
		if len(starts) < 3 || 3*len(starts) > len(s.points) {
			continue
		}
		t := make(trial, len(s.points))
		for row, x := range s.points {
			level, isStart := slices.BinarySearch(starts, x[axis])
			if !isStart {
				level--
			}
			t[row] = level%3 == 1 && level < len(starts)-1
		}
		trials = append(trials, t)
	}
	return trials
}

// clusterTrials deals the cells of a fine grid into folds, so that near twins stay together.
func (s *sample) clusterTrials() (trials []trial) {
	cells := 4 * math.Pow(float64(len(s.points)), 1/float64(s.inputs()))
	clusterOf, clusters := make([]int, len(s.points)), map[[MaxInputs]int32]int{}
	for row, x := range s.points {
		var cell [MaxInputs]int32
		for axis := range x {
			cell[axis] = int32(x[axis] * cells)
		}
		if _, seen := clusters[cell]; !seen {
			clusters[cell] = len(clusters)
		}
		clusterOf[row] = clusters[cell]
	}
	dealt := seeded().Perm(len(clusters))
	for fold, held := 0, 0; fold < min(clusterFolds, len(clusters)) && held < enoughHeldOut; fold++ {
		t := make(trial, len(s.points))
		for row, cluster := range clusterOf {
			if t[row] = dealt[cluster]%clusterFolds == fold; t[row] {
				held++
			}
		}
		trials = append(trials, t)
	}
	return trials
}
