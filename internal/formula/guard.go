package formula

import (
	"fmt"

	"github.com/sobolev/sobolev/internal/interval"
)

// rule is a condition on the values of a node.
type rule uint8

const (
	nonNegative rule = iota // the one closed condition
	positive
	nonzero
	finite
)

// holds reports whether every number in v satisfies the rule.
func (r rule) holds(v interval.Interval) bool {
	switch r {
	case nonNegative:
		return v.Lo >= 0
	case positive:
		return v.Lo > 0
	case nonzero:
		return !v.Contains(0)
	default:
		return v.IsFinite()
	}
}

// fails reports whether v, the enclosure of a single value, is a witness against
// the rule. For an open rule it is enough that no proof can succeed there.
func (r rule) fails(v interval.Interval) bool {
	switch r {
	case nonNegative:
		return v.Hi < 0
	case finite:
		return !v.IsFinite() && v.Mig() > 1e300
	default:
		return !r.holds(v)
	}
}

// domain is where an operation is defined: where a margin, made from its
// argument, satisfies a rule.
type domain struct {
	rule    rule
	margin  margin
	needs   string // what the operator needs, to follow its name
	subject string // what the argument is called; empty if its value explains nothing
	advice  string
}

type margin uint8

const (
	theArgument margin = iota
	onePlusArgument
	oneMinusSize
	cosine
)

const narrow = "narrow the box"

var (
	positiveArgument    = &domain{positive, theArgument, "needs a positive argument", "argument", narrow}
	nonNegativeArgument = &domain{nonNegative, theArgument, "needs an argument that is not negative", "argument", narrow + ", or clamp the argument with max(…, 0)"}
	aboveMinusOne       = &domain{positive, onePlusArgument, "needs an argument above -1 (its domain)", "argument", narrow}
	withinOne           = &domain{nonNegative, oneMinusSize, "needs an argument from -1 to 1 (its domain)", "argument", narrow + ", or clamp the argument with clip(…, -1, 1)"}
	offPoles            = &domain{nonzero, cosine, "has a pole at every odd multiple of pi/2", "argument", narrow + " to lie between two poles"}
	offCut              = &domain{positive, theArgument, "is undefined at the origin and jumps by 2*pi across its cut (first argument zero, second negative)", "", narrow + " to one side"}
	nonzeroDivisor      = &domain{nonzero, theArgument, "", "divisor", narrow + " to one side of the pole"}

	baseOfNegativePower           = &domain{nonzero, theArgument, "has a negative exponent, and so divides by zero", "base", nonzeroDivisor.advice}
	baseOfFractionalPower         = &domain{nonNegative, theArgument, "has a fractional exponent and needs a base that is not negative", "base", narrow + ", or use abs(…) or cbrt(…)"}
	baseOfNegativeFractionalPower = &domain{positive, theArgument, "has a negative fractional exponent and needs a positive base", "base", narrow}
	baseOfVariablePower           = &domain{positive, theArgument, "has a variable exponent and needs a positive base", "base", narrow}
)

func (g *Graph) margin(m margin, arg ID) ID {
	switch m {
	case onePlusArgument:
		return g.affine(one, arg, one)
	case oneMinusSize:
		return g.affine(minusOne, g.abs(arg), one)
	case cosine:
		return g.Call("cos", arg)
	default:
		return arg
	}
}

// guard records a partial operation as it was typed, since the graph may
// simplify it away.
type guard struct {
	domain   *domain
	arg      ID
	dividend []Factor // of a division
	operator string
	place    place
}

// require records a guard for the current definition. One on a constant is
// decided at once.
func (p *parser) require(gd guard, operator token) {
	if gd.domain == nil {
		return
	}
	gd.operator, gd.place = p.spelling(operator), p.place(operator)
	arg := p.g.nodes[gd.arg]
	if !arg.IsConstant() {
		p.current.guards = append(p.current.guards, gd)
	} else if gd.domain.rule.fails(p.g.ranges[p.g.margin(gd.domain.margin, gd.arg)]) {
		p.fail(operator, "%s%s", gd.complaint(), gd.valueClause(arg.Range))
	}
}

// operation names what the operator does.
func (gd guard) operation() string {
	switch k, _ := firstToken(gd.operator); k {
	case nameToken:
		return gd.operator
	case '/':
		return "this division"
	default:
		return "this power"
	}
}

func (gd guard) complaint() string {
	if gd.domain == nonzeroDivisor {
		return "division by zero"
	}
	return gd.operation() + " " + gd.domain.needs
}

// valueClause tells the value of the argument at a witness.
func (gd guard) valueClause(v interval.Interval) string {
	switch {
	case gd.domain.subject == "":
		return ": the arguments lie there"
	case v.Contains(0) && !v.IsPoint():
		return fmt.Sprintf(": the %s is zero to within rounding", gd.domain.subject)
	}
	return fmt.Sprintf(": the %s is %.12g", gd.domain.subject, v.Mid()+0)
}
