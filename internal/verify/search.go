package verify

import (
	"container/heap"
	"context"
	"math"
	"runtime"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/parallel"
)

// task is what the workers share.
type task struct {
	box, inner []interval.Interval
	radii      []float64
	idle       chan *worker
	// About the products of a pass at a point, and the most of one over a box.
	pointCost, boxCost int
}

func newTask(g *graph, targets []*target, box []interval.Interval) *task {
	t := &task{box: box, inner: inward(box), idle: make(chan *worker, runtime.GOMAXPROCS(0))}
	for _, side := range box {
		t.radii = append(t.radii, side.Rad())
	}
	for range cap(t.idle) {
		w := &worker{pass: newPass(g), task: t, scores: make([]float64, len(box)), point: make([]interval.Interval, len(box))}
		for _, f := range targets {
			w.targets = append(w.targets, f.clone())
		}
		t.pointCost, t.boxCost = 4*g.weights+96*len(g.units), w.room*(g.weights+8*len(g.units))
		t.idle <- w
	}
	return t
}

// search brackets the largest of some quantities, worst bound first. It works in
// rounds whose jobs do not see each other, so the number of cores never changes its course.
type search struct {
	*task
	goal            func(lower float64) float64 // the upper bound that would do
	open            queue
	budget          int     // of products
	capacity        int     // of open, beyond which nodes are refined in place
	settled         float64 // the largest bound of a node that is no longer open
	best            Witness
	boxes, products int
	// resolution is a witness's size and a few times its rounding: bounds cannot be expected to fall below it.
	resolution float64
}

const (
	queueBytes = 128 << 20
	// A round has more jobs as the search grows, so that early witnesses are shared early.
	minJobs, maxJobs, nodesPerJob = 4, 64, 16
	// A climb takes at most so many steps, and the first climbs together about so many products.
	climbSteps, climbProducts = 64, 1 << 27
)

// newSearch looks for a first witness, and bounds each quantity on the whole box,
// unless that alone might take far more products than the budget.
func newSearch(ctx context.Context, t *task, quantities []quantity, goal func(float64) float64, budget int) *search {
	lowest := math.Inf(-1)
	s := &search{task: t, goal: goal, budget: budget, settled: lowest, resolution: lowest, best: Witness{Size: lowest}, capacity: queueBytes / (160 + 16*len(t.box))}
	roots := make([]*node, len(quantities))
	for i, q := range quantities {
		roots[i] = &node{region: region{box: t.box}, quantity: q, bound: math.Inf(1)}
	}
	steps := min(climbSteps, climbProducts/t.pointCost/len(roots))
	s.round(ctx, roots, 1, func(w *worker, n *node, _ []*node) []*node {
		w.climb(ctx, n.quantity, nil, steps, uint64(n.axis))
		if t.boxCost*len(roots)/8 > budget {
			n.split = cannotSplit
		} else {
			w.judge(n)
		}
		return []*node{n}
	})
	return s
}

func (s *search) upper() float64 {
	if len(s.open) == 0 {
		return s.settled
	}
	return max(s.settled, s.open[0].bound)
}

func (s *search) enough() float64 { return max(s.settled, s.resolution, s.goal(s.best.Size)) }

// step runs one round, and reports whether there was work left for it.
func (s *search) step(ctx context.Context) bool {
	jobs := min(max(s.boxes/64, minJobs), maxJobs)
	each := min(1+s.boxes/8192, nodesPerJob)
	full := len(s.open) >= s.capacity
	var nodes []*node
	for s.products < s.budget && len(nodes) < jobs*each && len(s.open) > 0 && s.open[0].bound > s.enough() {
		nodes = append(nodes, heap.Pop(&s.open).(*node))
	}
	if len(nodes) == 0 {
		return false
	}
	before := s.best.Size
	s.round(ctx, nodes, each, func(w *worker, n *node, parts []*node) []*node {
		if full {
			return append(parts, w.refine(ctx, n))
		}
		if len(parts) == 0 && each > 1 && n.depth%4 == 0 { // a small share of the work
			w.climb(ctx, n.quantity, n.middle(), min(4*each, climbProducts/s.pointCost), uint64(s.boxes)+uint64(n.depth))
		}
		a, b := w.expand(n)
		return append(parts, a, b)
	})
	if s.best.Size > before+0.01*math.Abs(before) {
		s.polish(ctx, nodes[0].sign)
	}
	return ctx.Err() == nil
}

// polish climbs from a new witness.
func (s *search) polish(ctx context.Context, sign int8) {
	w := <-s.idle
	w.best = s.best
	w.climb(ctx, quantity{int32(s.best.Output), int32(s.best.Axis), sign}, s.best.Point, min(climbSteps, climbProducts/s.pointCost), uint64(s.boxes))
	s.best = w.best
	s.idle <- w
}

// round replaces each node by the parts that work appends. A cancelled context leaves nodes as they are.
func (s *search) round(ctx context.Context, nodes []*node, each int, work func(w *worker, n *node, parts []*node) []*node) {
	results := make([]struct {
		parts           []*node
		best            Witness
		resolution      float64
		boxes, products int
	}, (len(nodes)+each-1)/each)
	// No job fails, and each must run to hand its nodes back.
	_ = parallel.Each(context.WithoutCancel(ctx), len(results), func(job int) error {
		w, r := <-s.idle, &results[job]
		w.best, w.goal, w.floor, w.boxes, w.products = s.best, s.goal, s.enough(), 0, 0
		w.resolution = s.resolution
		for _, n := range nodes[job*each : min((job+1)*each, len(nodes))] {
			if ctx.Err() != nil {
				r.parts = append(r.parts, n)
			} else {
				r.parts = work(w, n, r.parts)
			}
		}
		r.best, r.resolution, r.boxes, r.products = w.best, w.resolution, w.boxes, w.products
		s.idle <- w
		return nil
	})
	for _, r := range results {
		s.boxes, s.products = s.boxes+r.boxes, s.products+r.products
		s.resolution = max(s.resolution, r.resolution)
		if r.best.Size > s.best.Size {
			s.best = r.best
		}
	}
	for _, r := range results {
		for _, n := range r.parts {
			if n.split == cannotSplit || n.bound <= s.enough() {
				s.settled = max(s.settled, n.bound)
			} else {
				heap.Push(&s.open, n)
			}
		}
	}
}

// refine lowers a node's bound by a tenth, depth first, and forgets the parts.
// Some work is then done twice, but the queue stops growing.
func (w *worker) refine(ctx context.Context, whole *node) *node {
	level := min(whole.bound, math.MaxFloat64)
	level -= max(math.Abs(level)/10, tiny)
	bound := math.Inf(-1)
	for stack := []*node{whole}; len(stack) > 0; {
		n := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch {
		case n.bound <= max(level, bound, w.enough()) || ctx.Err() != nil:
			bound = max(bound, n.bound)
		case n.split == cannotSplit:
			bound, whole.split = n.bound, cannotSplit
		default:
			a, b := w.expand(n)
			stack = append(stack, a, b)
		}
	}
	whole.bound = bound
	return whole
}

// queue is a heap with the largest bound on top. Among equals the deepest comes
// first, so that a bound which cannot fall is found out quickly.
type queue []*node

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(n any)   { *q = append(*q, n.(*node)) }

func (q queue) Less(i, j int) bool {
	return q[i].bound > q[j].bound || q[i].bound == q[j].bound && q[i].depth > q[j].depth
}

func (q *queue) Pop() any {
	last := len(*q) - 1
	n := (*q)[last]
	(*q)[last], *q = nil, (*q)[:last]
	return n
}
