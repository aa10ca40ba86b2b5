package formula

import (
	"cmp"
	"slices"
)

// maxFlatten is the longest Sum or Product that is copied into its users. Longer
// ones are referred to, which keeps building linear in the formula's length.
const maxFlatten = 64

// Sum returns the node for offset + Σ Coef·Node, with sums flattened and like
// terms merged.
func (g *Graph) Sum(terms []Term, offset Constant) ID {
	sum := Node{Terms: make([]Term, 0, len(terms)), Offset: offset}
	for _, t := range terms {
		g.addTerm(&sum, t)
	}
	slices.SortStableFunc(sum.Terms, func(a, b Term) int { return cmp.Compare(a.Node, b.Node) })
	merged := sum.Terms[:0]
	for _, t := range sum.Terms {
		if last := len(merged) - 1; last >= 0 && merged[last].Node == t.Node {
			merged[last].Coef = merged[last].Coef.Add(t.Coef)
		} else {
			merged = append(merged, t)
		}
	}
	merged = slices.DeleteFunc(merged, func(t Term) bool { return t.Coef.IsZero() })
	return g.internSum(slices.Clone(merged), sum.Offset)
}

func (g *Graph) addTerm(sum *Node, t Term) {
	n := g.nodes[t.Node]
	switch {
	case n.Op != Sum:
		sum.Terms = append(sum.Terms, t)
	case len(n.Terms) > maxFlatten:
		scale, base, offset := g.split(t.Node)
		sum.Terms = append(sum.Terms, Term{t.Coef.Mul(scale), base})
		sum.Offset = sum.Offset.Add(t.Coef.Mul(offset))
	default:
		for _, inner := range n.Terms {
			g.addTerm(sum, Term{t.Coef.Mul(inner.Coef), inner.Node})
		}
		sum.Offset = sum.Offset.Add(t.Coef.Mul(n.Offset))
	}
}

func (g *Graph) internSum(terms []Term, offset Constant) ID {
	if len(terms) == 1 && terms[0].Coef == one && offset.IsZero() {
		return terms[0].Node
	}
	return g.intern(Node{Op: Sum, Terms: terms, Offset: offset})
}

func (g *Graph) constant(c Constant) ID { return g.internSum(nil, c) }

// affine is scale·id + offset.
func (g *Graph) affine(scale Constant, id ID, offset Constant) ID {
	return g.Sum([]Term{{scale, id}}, offset)
}

func (g *Graph) scale(c Constant, id ID) ID { return g.affine(c, id, Constant{}) }

// operand is the form in which a node enters a nonlinear operation. A Sum of
// several terms becomes scale·P + offset, where the primitive sum P has no offset
// and the first coefficient 1, so that all functions of one direction share P.
// Where dividing by the first coefficient is unsafe, the scale is ±1.
func (g *Graph) operand(id ID) ID {
	n := g.nodes[id]
	if len(n.Terms) < 2 {
		return id
	}
	if form, ok := g.operandForm[id]; ok {
		return form
	}
	scale := n.Terms[0].Coef
	if !scale.isTame() || slices.ContainsFunc(n.Terms, func(t Term) bool { return t.Coef.Enclosure().Mag() > tameSize }) {
		scale = scale.unit()
	}
	inverse := scale.inverse()
	terms := make([]Term, len(n.Terms))
	for i, t := range n.Terms {
		terms[i] = Term{t.Coef.Mul(inverse), t.Node}
	}
	form := g.internSum([]Term{{scale, g.internSum(terms, Constant{})}}, n.Offset)
	g.operandForm[id] = form
	return form
}

// split writes a node that is not a constant as scale·base + offset.
func (g *Graph) split(id ID) (scale Constant, base ID, offset Constant) {
	id = g.operand(id)
	if n := g.nodes[id]; len(n.Terms) == 1 {
		return n.Terms[0].Coef, n.Terms[0].Node, n.Offset
	}
	return one, id, Constant{}
}

const tameSize = 1e75

// isTame reports whether c can be taken out of an expression without making the
// rest overflow or lose accuracy.
func (c Constant) isTame() bool {
	e := c.Enclosure()
	return e.Mig() > 1/tameSize && e.Mag() < tameSize && e.Width() < 1e-12*e.Mig()
}

// unit is −1 if c has a minus, else 1.
func (c Constant) unit() Constant {
	if c.hasMinus() {
		return minusOne
	}
	return one
}

// Product returns the node for Π Node^Exponent, with products flattened, like
// factors merged and constants taken out. Exponents are at most 32,768 in size;
// Power takes any.
func (g *Graph) Product(factors []Factor) ID {
	scale := one
	var varying, flat []Factor
	for _, f := range factors {
		if n := g.nodes[f.Node]; n.IsConstant() {
			scale = scale.Mul(n.Offset.powInt(f.Exponent))
		} else {
			varying = append(varying, f)
		}
	}
	if len(varying) == 1 && varying[0].Exponent == 1 {
		return g.scale(scale, varying[0].Node)
	}
	for _, f := range varying {
		pulled, base := g.pullConstant(f)
		scale = scale.Mul(pulled)
		flat = g.appendFactor(flat, Factor{base, f.Exponent})
	}
	switch flat = mergeFactors(flat); {
	case len(flat) == 0:
		return g.constant(scale)
	case len(flat) == 1 && flat[0].Exponent == 1:
		return g.scale(scale, flat[0].Node)
	}
	return g.scale(scale, g.intern(Node{Op: Product, Factors: flat}))
}

// pullConstant writes f as pulled·base^Exponent. Only a sign comes out of a
// factor with an offset, or with a scale whose power would not be tame.
func (g *Graph) pullConstant(f Factor) (pulled Constant, base ID) {
	scale, base, offset := g.split(f.Node)
	if offset.IsZero() {
		if pulled = scale.powInt(f.Exponent); f.Exponent == 1 || pulled.isTame() {
			return pulled, base
		}
	}
	sign := scale.unit()
	return sign.powInt(f.Exponent), g.internSum([]Term{{scale.Mul(sign), base}}, offset.Mul(sign))
}

func (g *Graph) appendFactor(flat []Factor, f Factor) []Factor {
	inner := g.nodes[f.Node].Factors
	tooHigh := func(i Factor) bool {
		exponent := int64(i.Exponent) * int64(f.Exponent)
		return max(exponent, -exponent) > maxExponent
	}
	if len(inner) == 0 || len(inner) > maxFlatten || slices.ContainsFunc(inner, tooHigh) {
		return append(flat, f)
	}
	for _, i := range inner {
		flat = append(flat, Factor{i.Node, i.Exponent * f.Exponent})
	}
	return flat
}

func mergeFactors(factors []Factor) []Factor {
	slices.SortFunc(factors, func(a, b Factor) int { return cmp.Compare(a.Node, b.Node) })
	merged := factors[:0]
	for _, f := range factors {
		if last := len(merged) - 1; last >= 0 && merged[last].Node == f.Node {
			merged[last].Exponent += f.Exponent
		} else {
			merged = append(merged, f)
		}
	}
	return slices.DeleteFunc(merged, func(f Factor) bool { return f.Exponent == 0 })
}
