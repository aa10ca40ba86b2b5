package train

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sobolev/sobolev/internal/parallel"
)

// Samples are points with a target's values and derivatives there, laid out as
// an evaluator's are. A derivative that is not known is NaN.
type Samples struct{ X, Y, DY []float64 }

// Target is a source of samples on a box.
type Target struct {
	box     [][2]float64
	outputs int
	// draw fills samples, which depend only on first. It is safe for use from many goroutines.
	draw func(first uint64, into Samples) error
	// probe sets the scales, check picks the best network, and test gives its errors.
	probe, check, test Samples
}

const (
	checkPoints = 1 << 12
	testPoints  = 1 << 16
	// mostDerivatives bounds the memory of a set of samples, where inputs and outputs are many.
	mostDerivatives = 1 << 23
	// heldBack is the share of a table's rows that training never sees: one in so many.
	heldBack = 10
)

// FromFunction samples a function anew for every step. f fills in the values
// and derivatives at the points, and is called from many goroutines.
func FromFunction(ctx context.Context, box [][2]float64, outputs int, f func(Samples) error, seed uint64) (*Target, error) {
	t, err := newTarget(box, outputs)
	if err != nil {
		return nil, err
	}
	points := newSequence(box, seed)
	t.draw = func(first uint64, into Samples) error {
		points.fill(first, into.X)
		if err := f(into); err != nil {
			return err
		}
		return t.checkFinite(into)
	}
	t.check, t.test = t.newSamples(min(checkPoints, t.mostPoints())), t.newSamples(min(testPoints, t.mostPoints()))
	t.probe = t.check
	// Training takes the sequence from its start, and never gets this far.
	if err := t.drawMany(ctx, 1<<50, t.check); err != nil {
		return nil, err
	}
	return t, t.drawMany(ctx, 1<<51, t.test)
}

func (t *Target) drawMany(ctx context.Context, first uint64, into Samples) error {
	return parallel.Each(ctx, (t.count(into)+shardPoints-1)/shardPoints, func(shard int) error {
		from := shard * shardPoints
		return t.draw(first+uint64(from), t.slice(into, from, min(from+shardPoints, t.count(into))))
	})
}

func (t *Target) checkFinite(s Samples) error {
	for _, values := range [][]float64{s.Y, s.DY} {
		if at := slices.IndexFunc(values, func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat64) }); at >= 0 {
			point := at / (len(values) / t.count(s))
			return fmt.Errorf("a value or derivative of the target is %v at the point %v; narrow the box", values[at], t.slice(s, point, point+1).X)
		}
	}
	return nil
}

// Table holds columns of finite numbers: X by input, Y by output, and Slopes by output and
// input. Any column of Slopes may be nil, as may all of it.
type Table struct {
	X, Y   [][]float64
	Slopes [][][]float64
}

// FromTable trains on most of the rows, of which there are at least two, and keeps the others to judge by.
func FromTable(box [][2]float64, table Table, seed uint64) (*Target, error) {
	t, err := newTarget(box, len(table.Y))
	if err != nil {
		return nil, err
	}
	order := rand.New(rand.NewPCG(seed, 1)).Perm(len(table.Y[0]))
	held := max(len(order)/heldBack, 1)
	seen, unseen := order[held:], order[:held]
	pick := func(rows []int, most int) Samples {
		s := t.newSamples(min(len(rows), most, t.mostPoints()))
		for i := range t.count(s) {
			table.copyRow(rows[i], t.slice(s, i, i+1))
		}
		return s
	}
	t.probe, t.check, t.test = pick(seen, testPoints), pick(unseen, checkPoints), pick(unseen, testPoints)
	t.draw = func(first uint64, into Samples) error {
		random := rand.New(rand.NewPCG(seed, 2+first))
		for i := range t.count(into) {
			table.copyRow(seen[random.IntN(len(seen))], t.slice(into, i, i+1))
		}
		return nil
	}
	return t, nil
}

func (t Table) copyRow(row int, to Samples) {
	for i, column := range t.X {
		to.X[i] = column[row]
	}
	for i := range to.DY {
		to.DY[i] = math.NaN()
	}
	for o, column := range t.Y {
		to.Y[o] = column[row]
	}
	for o, columns := range t.Slopes {
		for i, column := range columns {
			if column != nil {
				to.DY[o*len(t.X)+i] = column[row]
			}
		}
	}
}

func (t *Target) mostPoints() int { return max(mostDerivatives/(len(t.box)*t.outputs), shardPoints) }

func (t *Target) count(s Samples) int { return len(s.Y) / t.outputs }

func (t *Target) newSamples(count int) Samples {
	inputs := len(t.box)
	return Samples{make([]float64, count*inputs), make([]float64, count*t.outputs), make([]float64, count*t.outputs*inputs)}
}

func (t *Target) slice(s Samples, from, to int) Samples {
	inputs, slopes := len(t.box), len(t.box)*t.outputs
	return Samples{s.X[from*inputs : to*inputs], s.Y[from*t.outputs : to*t.outputs], s.DY[from*slopes : to*slopes]}
}
