package formula

import "slices"

// parser builds the graph from one statement at a time, by recursive descent:
//
//	sum     = product {("+" | "-") product}
//	product = signed {("*" | "/") signed}
//	signed  = {"+" | "-"} power
//	power   = primary [superscript] ["^" signed]
//	primary = number | name | name "(" sum {"," sum} ")" | "(" sum ")"
//
// Its methods report a fault by panicking with a bailout, which Parse recovers.
type parser struct {
	g       *Graph
	scope   map[string]*definition
	order   []*definition // in order of declaration
	current *definition   // the one being parsed
	inBound bool          // only constants may be used

	statement
	next  int // index of the next token
	depth int
}

// definition is an input, a named value or an output.
type definition struct {
	name    string
	node    ID
	isInput bool
	defined bool // its statement has been parsed
	varies  bool // it is an input or mentions one
	uses    []*definition
	guards  []guard
}

type bailout struct{ err error }

// recoverError, when deferred, turns a bailout into an error.
func recoverError(err *error) {
	switch r := recover().(type) {
	case nil:
	case bailout:
		*err = r.err
	default:
		panic(r)
	}
}

func fail(at place, format string, args ...any) { panic(bailout{at.errorf(format, args...)}) }

func (p *parser) fail(at token, format string, args ...any) { fail(p.place(at), format, args...) }

func (p *parser) peek() token { return p.at(p.next) }

func (p *parser) take() token {
	p.next++
	return p.at(p.next - 1)
}

func (p *parser) accept(k kind) bool {
	if p.peek().kind != k {
		return false
	}
	p.next++
	return true
}

// expect takes the token that must follow an expression.
func (p *parser) expect(k kind) {
	if !p.accept(k) {
		p.failAfterOperand(k)
	}
}

// build runs a constructor on behalf of an operator, which its new nodes remember.
func (p *parser) build(operator token, construct func() ID) ID {
	p.g.place = p.place(operator)
	id := construct()
	p.g.place = place{}
	n := p.g.nodes[id]
	if !n.Offset.Enclosure().IsFinite() || len(n.Terms) == 1 && !n.Terms[0].Coef.Enclosure().IsFinite() {
		p.fail(operator, "%w", errOverflow)
	}
	return id
}

// nested parses one level further in. Every cycle of the grammar passes here.
func (p *parser) nested(parse func() ID) ID {
	if p.depth++; p.depth > MaxNesting {
		p.fail(p.at(p.next-1), "the formula is nested deeper than the limit of %d; name its inner parts in a problem file (--file)", MaxNesting)
	}
	id := parse()
	p.depth--
	return id
}

func (p *parser) sum() ID {
	first := p.product()
	operator := p.peek()
	if operator.kind != '+' && operator.kind != '-' {
		return first
	}
	terms := []Term{{one, first}}
	for {
		switch {
		case p.accept('+'):
			terms = append(terms, Term{one, p.product()})
		case p.accept('-'):
			terms = append(terms, Term{minusOne, p.product()})
		default:
			return p.build(operator, func() ID { return p.g.Sum(terms, Constant{}) })
		}
	}
}

func (p *parser) product() ID {
	first := p.signed()
	operator := p.peek()
	if operator.kind != '*' && operator.kind != '/' {
		return first
	}
	factors := []Factor{{first, 1}}
	for {
		switch next := p.peek(); {
		case p.accept('*'):
			factors = append(factors, Factor{p.signed(), 1})
		case p.accept('/'):
			divisor := p.signed()
			p.require(guard{domain: nonzeroDivisor, arg: divisor, dividend: slices.Clip(factors)}, next)
			factors = append(factors, Factor{divisor, -1})
		default:
			return p.build(operator, func() ID { return p.g.Product(factors) })
		}
	}
}

func (p *parser) signed() ID {
	first, negative := p.peek(), false
	for p.peek().kind == '+' || p.peek().kind == '-' {
		negative = negative != (p.take().kind == '-')
	}
	id := p.power()
	if !negative {
		return id
	}
	return p.build(first, func() ID { return p.g.neg(id) })
}

func (p *parser) power() ID {
	base := p.primary()
	if t := p.peek(); p.accept(superscriptToken) {
		base = p.build(t, func() ID { return p.raise(t, base, p.number(t)) })
	}
	if t := p.peek(); p.accept('^') {
		exponent := p.nested(p.signed)
		return p.build(t, func() ID { return p.raise(t, base, exponent) })
	}
	return base
}

// raise builds base^exponent, with the guard that the exponent calls for.
func (p *parser) raise(operator token, base, exponent ID) ID {
	n := p.g.nodes[exponent]
	var needs *domain
	switch {
	case !n.IsConstant():
		p.require(guard{domain: baseOfVariablePower, arg: base}, operator)
		return p.g.Call("exp", p.g.mul(exponent, p.g.Call("log", base)))
	case n.Offset.isInteger():
		if n.Offset.hasMinus() {
			needs = baseOfNegativePower
		}
	case n.Range.Lo > 0:
		needs = baseOfFractionalPower
	default:
		needs = baseOfNegativeFractionalPower
	}
	p.require(guard{domain: needs, arg: base}, operator)
	return p.g.Power(base, n.Offset)
}

func (p *parser) primary() ID {
	switch t := p.take(); {
	case t.kind == numberToken:
		return p.number(t)
	case t.kind == nameToken && p.peek().kind == '(':
		return p.call(t)
	case t.kind == nameToken:
		return p.name(t)
	case t.kind == '(':
		id := p.nested(p.sum)
		p.expect(')')
		return id
	}
	p.failForOperand()
	return 0
}

func (p *parser) number(t token) ID {
	c, err := parseNumber(p.spelling(t))
	if err != nil {
		p.fail(t, "%w", err)
	}
	return p.g.constant(c)
}

func (p *parser) name(t token) ID {
	name := p.spelling(t)
	d := p.scope[name]
	switch {
	case d == nil:
		c, ok := constants[withoutPrefix(name)]
		if !ok {
			p.failUnknownName(t)
		}
		return p.g.constant(c)
	case p.inBound && d.varies:
		p.fail(t, "the bounds of a range must be constants, but %s varies; the inputs range over a box", name)
	case d == p.current:
		p.fail(t, "%s is used in its own definition; give the new value another name", name)
	case !d.defined:
		p.fail(t, "%s is used before its definition; move that earlier", name)
	}
	p.current.uses = append(p.current.uses, d)
	p.current.varies = p.current.varies || d.varies
	return d.node
}

func (p *parser) call(name token) ID {
	b, ok := lookUpBuiltin(p.spelling(name))
	if !ok {
		p.failUnknownFunction(name)
	}
	p.next++
	first := p.next
	var args []ID
	for p.peek().kind != ')' {
		args = append(args, p.nested(p.sum))
		if !p.accept(',') {
			break
		}
	}
	p.expect(')')
	if len(args) < b.arity || len(args) > b.arity && !b.variadic {
		p.failArity(name, b, len(args), first)
	}
	return p.build(name, func() ID { return b.build(p, name, args) })
}
