// Package formula turns typed formulas and problem files into a graph of
// operations, checks that they are defined on their box, and evaluates them as
// floats, gradients, intervals and Taylor series.
//
// Proofs trust this package. Every rewrite is an exact identity wherever the
// typed formula is defined on the box, and nodes merge only when they are the
// same real function.
package formula

import (
	"crypto/sha256"
	"maps"
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
)

// ID numbers a node. The inputs come first, and operands come before their users.
type ID int32

// Op is the kind of a node.
type Op uint8

// The kinds of node.
const (
	Input   Op = iota
	Sum        // Offset + Σ Coef·Node; a constant has no Terms
	Product    // Π Node^Exponent
	Call       // Function(Args[0])
	Power      // max(Args[0], 0)^Exponent
	Max        // the larger of Args[0] and Args[1]
)

// Term is one summand of a Sum.
type Term struct {
	Coef Constant
	Node ID
}

// Factor is one integer power in a Product.
type Factor struct {
	Node     ID
	Exponent int
}

// Node is one operation. It must not be changed.
type Node struct {
	Op       Op
	Terms    []Term // sorted by Node, no zero Coef
	Offset   Constant
	Factors  []Factor // sorted by Node, no zero Exponent
	Function *Function
	Exponent Constant // not an integer, or a huge one
	Args     []ID
	Range    interval.Interval // the plain enclosure on the whole box

	operands []ID
	abs      bool
	place    place
}

// IsConstant reports whether the node is just its Offset.
func (n *Node) IsConstant() bool { return n.Op == Sum && len(n.Terms) == 0 }

// IsAbs reports whether the node is a Max of two opposite arguments.
func (n *Node) IsAbs() bool { return n.abs }

// Graph holds each distinct subexpression once. It also holds nodes that no
// output uses. Its constructors are not safe for concurrent use; all else is.
type Graph struct {
	nodes       []*Node
	ranges      []interval.Interval // each node's Range, laid out for step.enclose
	names       []string            // of the inputs
	known       map[digest]ID
	operandForm map[ID]ID // see operand
	place       place     // of the operator that is being built
}

// newGraph makes a graph of inputs. Each needs setRange before its first use.
func newGraph(names []string) *Graph {
	g := &Graph{names: names, known: map[digest]ID{}, operandForm: map[ID]ID{}}
	for range names {
		g.nodes = append(g.nodes, &Node{Op: Input})
	}
	g.ranges = make([]interval.Interval, len(names))
	return g
}

func (g *Graph) setRange(input ID, r interval.Interval) {
	g.nodes[input].Range, g.ranges[input] = r, r
}

// Len is the number of nodes.
func (g *Graph) Len() int { return len(g.nodes) }

// Node returns a node. The pointer stays valid as the graph grows.
func (g *Graph) Node(id ID) *Node { return g.nodes[id] }

// Operands lists the nodes that a node reads. The list must not be changed.
func (g *Graph) Operands(id ID) []ID { return g.nodes[id].operands }

// Clone returns a graph with the same nodes that grows on its own.
func (g *Graph) Clone() *Graph {
	return &Graph{
		nodes:       slices.Clone(g.nodes),
		ranges:      slices.Clone(g.ranges),
		names:       g.names,
		known:       maps.Clone(g.known),
		operandForm: maps.Clone(g.operandForm),
	}
}

// intern returns the ID of a node in normal form, adding it if it is new.
func (g *Graph) intern(n Node) ID {
	key := n.digest()
	if id, ok := g.known[key]; ok {
		return id
	}
	added := n
	added.place = g.place
	added.operands = append(make([]ID, 0, len(n.Args)+len(n.Terms)+len(n.Factors)), n.Args...)
	for _, t := range n.Terms {
		added.operands = append(added.operands, t.Node)
	}
	for _, f := range n.Factors {
		added.operands = append(added.operands, f.Node)
	}
	added.Range = added.enclose(g.ranges)
	id := ID(len(g.nodes))
	g.nodes, g.ranges, g.known[key] = append(g.nodes, &added), append(g.ranges, added.Range), id
	return id
}

// enclose is the plain enclosure of a node, given those of the earlier nodes.
func (n *Node) enclose(ranges []interval.Interval) interval.Interval {
	s := newStep(n, func(id ID) int { return int(id) })
	return s.enclose(ranges)
}

func (n *Node) digest() digest {
	key := appendInts(make([]byte, 0, 512), int(n.Op), len(n.Terms), len(n.Factors), len(n.Args))
	key = n.Exponent.appendKey(n.Offset.appendKey(key))
	for _, t := range n.Terms {
		key = t.Coef.appendKey(appendInts(key, int(t.Node)))
	}
	for _, f := range n.Factors {
		key = appendInts(key, int(f.Node), f.Exponent)
	}
	for _, arg := range n.Args {
		key = appendInts(key, int(arg))
	}
	if n.Function != nil {
		key = append(key, n.Function.Name...)
	}
	return sha256.Sum256(key)
}

// between lists, in order, the nodes that the roots need, down to the nodes for
// which stop is true and without those.
func (g *Graph) between(roots []ID, stop func(ID) bool) []ID {
	var found []ID
	seen := map[ID]bool{}
	for pending := slices.Clone(roots); len(pending) > 0; {
		id := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if !seen[id] && !stop(id) {
			seen[id] = true
			found = append(found, id)
			pending = append(pending, g.Operands(id)...)
		}
	}
	slices.Sort(found)
	return found
}
