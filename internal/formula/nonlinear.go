package formula

import (
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
)

// Call returns the node for a function of the table, by its Name, applied to arg.
func (g *Graph) Call(name string, arg ID) ID {
	i := slices.IndexFunc(functions, func(f *Function) bool { return f.Name == name })
	if i < 0 {
		panic("formula: no function " + name)
	}
	n := g.nodes[arg]
	if n.IsConstant() {
		if name == "log" && n.Offset.Equal(euler) { // so that e^x is exp(x)
			return g.constant(one)
		}
		return g.constant(newAtom(name, functions[i].enclose(n.Range), n.Offset))
	}
	if name == "sqrt" {
		if root, ok := g.rootOfEvenPower(arg, half); ok {
			return root
		}
	}
	return g.intern(Node{Op: Call, Function: functions[i], Args: []ID{g.operand(arg)}})
}

// Power returns the node for base^exponent. Unless the exponent is an integer,
// the base is clamped to be at least 0.
func (g *Graph) Power(base ID, exponent Constant) ID {
	switch {
	case exponent.isInteger():
		return g.integerPower(base, exponent)
	case exponent == half:
		return g.Call("sqrt", base)
	}
	if root, ok := g.rootOfEvenPower(base, exponent); ok {
		return root
	}
	return g.clampedPower(base, exponent)
}

func (g *Graph) clampedPower(base ID, exponent Constant) ID {
	if n := g.nodes[base]; n.IsConstant() {
		return g.constant(newAtom("^", interval.Pow(n.Range, exponent.Enclosure()), n.Offset, exponent))
	}
	return g.intern(Node{Op: Power, Exponent: exponent, Args: []ID{g.operand(base)}})
}

func (g *Graph) integerPower(base ID, exponent Constant) ID {
	if exponent.Enclosure().Mag() <= maxExponent {
		return g.Product([]Factor{{base, int(exponent.num)}})
	}
	if exponent.Mul(half).isInteger() {
		return g.clampedPower(g.abs(base), exponent)
	}
	return g.mul(base, g.clampedPower(g.abs(base), exponent.Add(minusOne)))
}

// rootOfEvenPower rewrites (c·u²ᵏ)ᵖ as cᵖ·|u|²ᵏᵖ if c > 0 and 2kp is an integer,
// which removes a singularity that is only apparent.
func (g *Graph) rootOfEvenPower(id ID, p Constant) (ID, bool) {
	if g.nodes[id].IsConstant() {
		return 0, false
	}
	scale, base, offset := g.split(id)
	factors := g.nodes[base].Factors
	if !offset.IsZero() || scale.Enclosure().Lo <= 0 || len(factors) != 1 || factors[0].Exponent%2 != 0 {
		return 0, false
	}
	u, exponent := factors[0].Node, p.Mul(Integer(factors[0].Exponent))
	if !exponent.isInteger() {
		return 0, false
	}
	if !exponent.Mul(half).isInteger() {
		u = g.abs(u)
	}
	return g.mul(g.Power(g.constant(scale), p), g.integerPower(u, exponent)), true
}

// Max returns the node for the larger of a and b: one of them, if it is the
// larger on the whole box.
func (g *Graph) Max(a, b ID) ID {
	first, second := g.nodes[a], g.nodes[b]
	switch {
	case a == b || first.Range.Lo >= second.Range.Hi:
		return a
	case second.Range.Lo >= first.Range.Hi:
		return b
	case first.IsConstant() && second.IsConstant():
		return g.constant(newAtom("max", first.Range.Max(second.Range), first.Offset, second.Offset))
	}
	a, b = g.operand(a), g.operand(b)
	if a == b {
		return a
	}
	return g.intern(Node{Op: Max, Args: []ID{min(a, b), max(a, b)}, abs: g.areOpposite(a, b)})
}

func (g *Graph) areOpposite(a, b ID) bool {
	if g.nodes[a].IsConstant() || g.nodes[b].IsConstant() {
		return false
	}
	scaleA, baseA, offsetA := g.split(a)
	scaleB, baseB, offsetB := g.split(b)
	return baseA == baseB && scaleA.Equal(scaleB.Neg()) && offsetA.Equal(offsetB.Neg())
}

func (g *Graph) neg(a ID) ID    { return g.scale(minusOne, a) }
func (g *Graph) add(a, b ID) ID { return g.Sum([]Term{{one, a}, {one, b}}, Constant{}) }
func (g *Graph) mul(a, b ID) ID { return g.Product([]Factor{{a, 1}, {b, 1}}) }
func (g *Graph) div(a, b ID) ID { return g.Product([]Factor{{a, 1}, {b, -1}}) }
func (g *Graph) abs(a ID) ID    { return g.Max(a, g.neg(a)) }
func (g *Graph) min(a, b ID) ID { return g.neg(g.Max(g.neg(a), g.neg(b))) }

func (g *Graph) hypot(sides ...ID) ID {
	squares := make([]Term, len(sides))
	for i, side := range sides {
		squares[i] = Term{one, g.mul(side, side)}
	}
	return g.Call("sqrt", g.Sum(squares, Constant{}))
}

// atan2 returns the angle of (x, y), and a margin: wherever that is positive,
// the angle's node is right and continuous.
func (g *Graph) atan2(y, x ID) (angle, margin ID) {
	turned := func(scale int, num, den ID, quarters int64) ID {
		return g.affine(Integer(scale), g.Call("atan", g.div(num, den)), pi.Mul(fraction(quarters, 2)))
	}
	switch xs, ys := g.ranges[x], g.ranges[y]; {
	case xs.Lo > 0:
		return turned(1, y, x, 0), x
	case ys.Lo > 0:
		return turned(-1, x, y, 1), y
	case ys.Hi < 0:
		return turned(-1, x, y, -1), g.neg(y)
	case ys.Lo >= 0 && xs.Hi < 0:
		return turned(1, y, x, 2), g.neg(x)
	case ys.Lo >= 0: // half the angle from the y axis, which may reach the cut from above
		return turned(-2, x, g.add(g.hypot(x, y), y), 1), g.Max(g.abs(x), y)
	}
	return turned(2, y, g.add(g.hypot(x, y), x), 0), g.Max(g.abs(y), x)
}
