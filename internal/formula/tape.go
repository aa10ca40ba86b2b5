package formula

import (
	"cmp"
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
)

// Tape computes some nodes, its roots, from some others, its leaves. It owns
// scratch space, so each goroutine needs its own Clone. A run allocates only
// when it is the first of its kind and size.
type Tape struct {
	leaves int    // slots 0 to leaves−1 hold the leaves
	steps  []step // step i fills slot leaves+i
	roots  []int  // slots
	edges  int    // of all steps

	floats, partials, adjoints []float64
	intervals, coefficients    []interval.Interval
}

// step is a node with its operands as slots and its constants rounded.
type step struct {
	op       Op
	abs      bool
	function *Function
	constant rounded // the offset of a Sum, the exponent of a Power
	edges    []edge
}

type edge struct {
	slot     int
	coef     rounded // in a Sum
	exponent int     // in a Product
}

type rounded struct {
	float     float64
	enclosure interval.Interval
}

func (c Constant) rounded() rounded { return rounded{c.Float(), c.Enclosure()} }

func newStep(n *Node, slot func(ID) int) step {
	s := step{op: n.Op, abs: n.abs, function: n.Function, constant: n.Offset.rounded(), edges: make([]edge, len(n.operands))}
	if n.Op == Power {
		s.constant = n.Exponent.rounded()
	}
	for i, operand := range n.operands {
		s.edges[i].slot = slot(operand)
	}
	for i, t := range n.Terms {
		s.edges[i].coef = t.Coef.rounded()
	}
	for i, f := range n.Factors {
		s.edges[i].exponent = f.Exponent
	}
	if n.Op == Product { // divisions come last, so that x/y is rounded once
		slices.SortStableFunc(s.edges, func(a, b edge) int { return cmp.Compare(min(b.exponent, 0), min(a.exponent, 0)) })
	}
	return s
}

// Len is the number of operations.
func (t *Tape) Len() int { return len(t.steps) }

// Tape compiles the computation of roots from leaves. Every path from a root to
// an input must meet a leaf.
func (g *Graph) Tape(roots, leaves []ID) *Tape {
	slots := make(map[ID]int, len(leaves))
	for i, leaf := range leaves {
		slots[leaf] = i
	}
	nodes := g.between(roots, func(id ID) bool { _, isLeaf := slots[id]; return isLeaf })
	t := &Tape{leaves: len(leaves), steps: make([]step, len(nodes))}
	for i, id := range nodes {
		if g.nodes[id].Op == Input {
			panic("formula: the leaves of a tape do not cover the input " + g.names[id])
		}
		slots[id] = t.leaves + i
		t.steps[i] = newStep(g.nodes[id], func(operand ID) int { return slots[operand] })
		t.edges += len(t.steps[i].edges)
	}
	for _, root := range roots {
		t.roots = append(t.roots, slots[root])
	}
	return t
}

// Clone returns the same computation with its own scratch space.
func (t *Tape) Clone() *Tape {
	return &Tape{leaves: t.leaves, steps: t.steps, roots: t.roots, edges: t.edges}
}

func (t *Tape) slots() int { return t.leaves + len(t.steps) }

// resize gives scratch space the length n, and returns it.
func resize[T float64 | interval.Interval](scratch *[]T, n int) []T {
	*scratch = slices.Grow((*scratch)[:0], n)[:n]
	return *scratch
}
