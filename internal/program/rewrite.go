package program

import (
	"slices"

	"github.com/sobolev/sobolev/internal/formula"
)

// rewriter maps the nodes of a graph, in order, each to an equal one.
type rewriter struct {
	*lowering
	rewritten []formula.ID
}

// rewriteAll applies a rule to every node that the graph has so far.
func (r *rewriter) rewriteAll(rule func(id formula.ID, node *formula.Node) formula.ID) []formula.ID {
	for id := range formula.ID(r.Graph.Len()) {
		r.rewritten = append(r.rewritten, rule(id, new(*r.Graph.Node(id))))
	}
	return r.rewritten
}

// rebuilt is the node with its operands rewritten.
func (r *rewriter) rebuilt(id formula.ID, node *formula.Node) formula.ID {
	g := r.Graph
	if !slices.ContainsFunc(g.Operands(id), func(o formula.ID) bool { return r.rewritten[o] != o }) {
		return id
	}
	if node.IsGroup() {
		return g.Group(r.rewritten[node.Args[0]])
	}
	switch node.Op {
	case formula.Sum:
		terms := slices.Clone(node.Terms)
		for k := range terms {
			terms[k].Node = r.rewritten[terms[k].Node]
		}
		return g.Sum(terms, node.Offset)
	case formula.Product:
		return g.Product(r.rewrittenFactors(node.Factors))
	case formula.Call:
		return g.Call(node.Function.Name, r.rewritten[node.Args[0]])
	case formula.Power:
		return g.Power(r.rewritten[node.Args[0]], node.Exponent)
	default:
		return g.Max(r.rewritten[node.Args[0]], r.rewritten[node.Args[1]])
	}
}

func (r *rewriter) rewrittenFactors(factors []formula.Factor) []formula.Factor {
	factors = slices.Clone(factors)
	for k := range factors {
		factors[k].Node = r.rewritten[factors[k].Node]
	}
	return factors
}

func isCall(node *formula.Node, name string) bool {
	return node.Op == formula.Call && node.Function.Name == name
}

// rootExponent returns the exponent of a square root or another fractional power.
func rootExponent(node *formula.Node) (exponent formula.Constant, isRoot bool) {
	if isCall(node, "sqrt") {
		return formula.Exactly(0.5), true
	}
	return node.Exponent, node.Op == formula.Power
}
