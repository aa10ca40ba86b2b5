package verify

import (
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
)

// folding moves the piecewise linear summands of formulas into a graph. Their
// kinks then switch together with those of the network that lie on them, where
// an enclosure would have to take both sides of each.
type folding struct {
	*graph
	formulas *formula.Graph
	done     map[formula.ID][]term // nil for a node that no sum of signals equals exactly
}

const maxFoldedTerms = 256

func newFolding(g *graph, formulas *formula.Graph) *folding {
	return &folding{g, formulas.Clone(), map[formula.ID][]term{}}
}

// split writes a node as a sum of signals plus another node.
func (f *folding) split(id formula.ID) (kinked []term, rest formula.ID) {
	summands := []formula.Term{{Coef: formula.Integer(1), Node: id}}
	var offset formula.Constant
	if n := f.formulas.Node(id); n.Op == formula.Sum {
		summands, offset = n.Terms, n.Offset
	}
	var others []formula.Term
	for _, t := range summands {
		c := t.Coef.Float()
		if sum := appendScaled(kinked, c, f.terms(t.Node)); sum != nil {
			kinked, t.Coef = sum, t.Coef.Add(formula.Exactly(-c))
		}
		if !t.Coef.IsZero() {
			others = append(others, t)
		}
	}
	return kinked, f.formulas.Sum(others, offset)
}

func (f *folding) terms(id formula.ID) []term {
	terms, found := f.done[id]
	if !found {
		if terms = f.convert(id); len(terms) > maxFoldedTerms {
			terms = nil
		}
		f.done[id] = terms
	}
	return terms
}

func (f *folding) convert(id formula.ID) []term {
	switch n := f.formulas.Node(id); n.Op {
	case formula.Input:
		return []term{{signal(2 * (1 + id)), 1}}
	case formula.Sum:
		sum := appendExact(nil, n.Offset, []term{{0, 1}})
		for _, t := range n.Terms {
			if sum != nil {
				sum = appendExact(sum, t.Coef, f.terms(t.Node))
			}
		}
		return sum
	case formula.Max:
		a, b := f.terms(n.Args[0]), f.terms(n.Args[1])
		if a == nil || b == nil {
			return nil
		}
		if n.IsAbs() {
			s := f.rectify(negate(a))
			return []term{{s, 1}, {s ^ 1, 1}}
		}
		return append([]term{{f.rectify(append(negate(b), a...)), 1}}, b...)
	default:
		return nil
	}
}

func appendExact(sum []term, c formula.Constant, terms []term) []term {
	if !c.Enclosure().IsPoint() {
		return nil
	}
	return appendScaled(sum, c.Enclosure().Lo, terms)
}

// appendScaled appends c·terms. It is nil if terms is, or if a product is not exact.
func appendScaled(sum []term, c float64, terms []term) []term {
	if terms == nil {
		return nil
	}
	for _, t := range terms {
		product := interval.Point(c).Scale(t.weight)
		if !product.IsPoint() {
			return nil
		}
		sum = append(sum, term{t.source, product.Lo})
	}
	return sum
}
