package program

import (
	"slices"

	"github.com/sobolev/sobolev/internal/formula"
)

// Roots says how far the powers inside a formula are taken out, so that its intermediate values span fewer decades.
type Roots uint8

// The choices of Roots.
const (
	NoRoots Roots = iota
	// OfProducts writes x²·y⁴ as (x·y²)².
	OfProducts
	// OfSums also writes √(a² + b²) as |b|·√((a/b)² + 1), where b keeps its sign.
	OfSums
)

// withRootsTaken returns, for each node of the graph, an equal node.
func (l *lowering) withRootsTaken() []formula.ID {
	r := &rewriter{lowering: l}
	return r.rewriteAll(func(id formula.ID, node *formula.Node) formula.ID {
		if node.Op == formula.Product {
			return r.commonPower(r.rewrittenFactors(node.Factors))
		}
		if exponent, isRoot := rootExponent(node); isRoot && r.choices.Roots == OfSums {
			if root, taken := r.rootOfSum(r.rewritten[node.Args[0]], exponent); taken {
				return root
			}
		}
		return r.rebuilt(id, node)
	})
}

// commonPower multiplies the factors, those of several variables with a common exponent before they are raised to it.
func (r *rewriter) commonPower(factors []formula.Factor) formula.ID {
	for _, prime := range []int{2, 3} {
		var roots, rest []formula.Factor
		common := 0
		for _, f := range factors {
			if f.Exponent%prime == 0 {
				roots, common = append(roots, f), gcd(common, f.Exponent)
			} else {
				rest = append(rest, f)
			}
		}
		if len(groupBy(roots, func(f formula.Factor) formula.ID { return r.source(f.Node) })) < 2 {
			continue
		}
		if !slices.ContainsFunc(roots, func(f formula.Factor) bool { return f.Exponent > 0 }) {
			common = -common
		}
		for k := range roots {
			roots[k].Exponent /= common
		}
		return r.Graph.Product(append(rest, formula.Factor{Node: r.Graph.Group(r.Graph.Product(roots)), Exponent: common}))
	}
	return r.Graph.Product(factors)
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

// rootOfSum takes out of a sum of several variables the even power that stays farthest from zero.
func (r *rewriter) rootOfSum(id formula.ID, exponent formula.Constant) (root formula.ID, taken bool) {
	g := r.Graph
	sum := *g.Node(r.affine(formula.Integer(1), id, formula.Integer(0))) // flattened
	if len(groupBy(sum.Terms, func(t formula.Term) formula.ID { return r.source(t.Node) })) < 2 {
		return 0, false
	}
	var pivot formula.Factor
	farthest := 0.0
	for _, term := range sum.Terms {
		node := g.Node(term.Node)
		if len(node.Factors) != 1 || node.Factors[0].Exponent%2 != 0 || g.Node(node.Factors[0].Node).Range.Contains(0) {
			continue
		}
		if least := term.Coef.Enclosure().Mul(node.Range).Lo; least > farthest {
			pivot, farthest = node.Factors[0], least
		}
	}
	if farthest == 0 {
		return 0, false
	}
	inverse := formula.Factor{Node: pivot.Node, Exponent: -pivot.Exponent}
	ratios := []formula.Term{{Coef: sum.Offset, Node: g.Product([]formula.Factor{inverse})}}
	for _, term := range sum.Terms {
		ratio := g.Product([]formula.Factor{{Node: term.Node, Exponent: 1}, inverse})
		if factors := g.Node(ratio).Factors; len(factors) > 0 {
			ratio = r.commonPower(factors)
		}
		ratios = append(ratios, formula.Term{Coef: term.Coef, Node: ratio})
	}
	size := pivot.Node
	if g.Node(size).Range.Hi < 0 {
		size = r.affine(formula.Integer(-1), size, formula.Integer(0))
	}
	return r.times(g.Power(size, exponent.Mul(formula.Integer(pivot.Exponent))), g.Power(g.Sum(ratios, formula.Integer(0)), exponent)), true
}
