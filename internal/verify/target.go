package verify

import (
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/series"
)

// target encloses the formula of one output. It owns scratch space.
type target struct {
	tape      *formula.Tape
	reads     []int // the inputs that the formula depends on
	x         []series.Series
	y         [1]series.Series
	value     [1]interval.Interval
	at, slope []float64
}

// newTarget compiles one node, or is nil if that is 0. Only its clones may be run.
func newTarget(g *formula.Graph, root formula.ID, inputs int) *target {
	if n := g.Node(root); n.IsConstant() && n.Offset.IsZero() {
		return nil
	}
	t := &target{x: make([]series.Series, inputs)}
	leaves := make([]formula.ID, inputs)
	for i := range leaves {
		leaves[i] = formula.ID(i)
	}
	used := make([]bool, max(int(root)+1, inputs))
	used[root] = true
	for id := root; id >= 0; id-- {
		if !used[id] {
			continue
		}
		for _, operand := range g.Operands(id) {
			used[operand] = true
		}
		if int(id) < inputs {
			t.reads = append(t.reads, int(id))
		}
	}
	t.tape = g.Tape([]formula.ID{root}, leaves)
	return t
}

// clone returns the same target with its own scratch space. The nil target is the function 0.
func (t *target) clone() *target {
	if t == nil {
		return nil
	}
	n := len(t.x)
	return &target{
		tape: t.tape.Clone(), reads: t.reads,
		x: slices.Collect(slices.Chunk(make(series.Series, 3*n), 3)), y: [1]series.Series{make(series.Series, 3)},
		at: make([]float64, n), slope: make([]float64, n),
	}
}

// inputs lists those that the target depends on.
func (t *target) inputs() []int {
	if t == nil {
		return nil
	}
	return t.reads
}

func (t *target) values(box []interval.Interval) interval.Interval {
	if t == nil {
		return interval.Interval{}
	}
	t.tape.Intervals(box, t.value[:])
	return t.value[0]
}

// slopes encloses the derivative along an axis, on both sides of any kink.
func (t *target) slopes(box []interval.Interval, axis int) interval.Interval {
	if !slices.Contains(t.inputs(), axis) {
		return interval.Interval{}
	}
	for i, side := range box {
		t.x[i][0], t.x[i][1] = side, interval.Interval{}
	}
	t.x[axis][1] = interval.Point(1)
	return t.coefficient(1)
}

// bend encloses the target less its tangent at a point of the box, which is at
// most radii away along each axis. It is infinite near a kink.
func (t *target) bend(box []interval.Interval, radii []float64) interval.Interval {
	if t == nil {
		return interval.Interval{}
	}
	for i, side := range box {
		t.x[i][0], t.x[i][1] = side, interval.Symmetric(radii[i])
	}
	return t.coefficient(2)
}

// coefficient is a Taylor coefficient of the target along the line in x.
func (t *target) coefficient(order int) interval.Interval {
	t.y[0] = t.y[0][:order+1]
	for i := range t.x {
		t.x[i] = t.x[i][:order+1]
	}
	t.tape.Series(t.x, t.y[:])
	return t.y[0][order]
}

// blame shares an amount out among the axes, as the slope along one axis seems to vary with each.
func (t *target) blame(scores []float64, box []interval.Interval, axis int, amount float64) {
	if t == nil || amount == 0 {
		return
	}
	var y [1]float64
	sample := func() float64 { t.tape.Gradients(t.at, y[:], t.slope); return t.slope[axis] }
	for i, side := range box {
		t.at[i] = side.Mid()
	}
	middle, total := sample(), 0.0
	shares := make([]float64, len(t.reads))
	for k, i := range t.reads {
		for _, t.at[i] = range [2]float64{box[i].Lo, box[i].Hi} {
			shares[k] += capped(math.Abs(sample() - middle))
		}
		t.at[i] = box[i].Mid()
		total += shares[k]
	}
	for k, i := range t.reads {
		scores[i] += capped(amount) * ((shares[k] + tiny) / (total + tiny))
	}
}

// capped keeps a score finite.
func capped(score float64) float64 {
	if score < huge {
		return score
	}
	return huge
}
