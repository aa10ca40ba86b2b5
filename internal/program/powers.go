package program

import "github.com/sobolev/sobolev/internal/formula"

// withPowersJoined returns, for each node of the graph, an equal node in which the powers of one base are
// one power. Apart, the factors of x·√x or √(x³) have unbounded slopes at 0, though the whole has not.
func (l *lowering) withPowersJoined() []formula.ID {
	r := &rewriter{lowering: l}
	return r.rewriteAll(func(id formula.ID, node *formula.Node) formula.ID {
		if _, isRoot := rootExponent(node); isRoot {
			return r.joinPowers([]formula.Factor{{Node: r.rebuilt(id, node), Exponent: 1}})
		}
		if node.Op == formula.Product {
			return r.joinPowers(r.rewrittenFactors(node.Factors))
		}
		return r.rebuilt(id, node)
	})
}

type power struct {
	base     formula.ID
	exponent formula.Constant
}

// asPower writes a factor as a power of as plain a base as the rules for bases that are never negative allow.
func (r *rewriter) asPower(f formula.Factor) power {
	p := power{f.Node, formula.Integer(f.Exponent)}
	for {
		node := r.Graph.Node(p.base)
		inner := power{base: p.base}
		if exponent, isRoot := rootExponent(node); isRoot {
			inner = power{node.Args[0], exponent}
		} else if len(node.Factors) == 1 {
			inner = power{node.Factors[0].Node, formula.Integer(node.Factors[0].Exponent)}
		}
		if inner.base == p.base || r.Graph.Node(inner.base).Range.Lo < 0 {
			return p
		}
		p = power{inner.base, p.exponent.Mul(inner.exponent)}
	}
}

func (r *rewriter) joinPowers(factors []formula.Factor) formula.ID {
	powers := make([]power, len(factors))
	for k, f := range factors {
		powers[k] = r.asPower(f)
	}
	var joined []formula.ID
	for _, group := range groupBy(powers, func(p power) formula.ID { return p.base }) {
		exponent := formula.Integer(0)
		for _, p := range group {
			exponent = exponent.Add(p.exponent)
		}
		joined = append(joined, r.Graph.Power(group[0].base, exponent))
	}
	return r.times(joined...)
}
