package formula

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxDescription = 60 // characters
	maxCoordinates = 12 // of a printed point
)

// Describe is a short text of a node, for messages.
func (g *Graph) Describe(id ID) string {
	d := describer{g: g}
	d.node(id)
	return shorten(d.text.String())
}

func shorten(text string) string {
	if utf8.RuneCountInString(text) <= maxDescription {
		return text
	}
	return string([]rune(text)[:maxDescription]) + "…"
}

// Point prints one value for each input, as in "x=0.5, y=1".
func (g *Graph) Point(x []float64) string {
	inputs := make([]ID, len(x))
	for i := range inputs {
		inputs[i] = ID(i)
	}
	return g.pointOf(inputs, x)
}

func (g *Graph) pointOf(inputs []ID, x []float64) string {
	var parts []string
	for i, input := range inputs {
		if i == maxCoordinates {
			parts = append(parts, "…")
			break
		}
		parts = append(parts, fmt.Sprintf("%s=%.12g", g.names[input], x[i]+0)) // adding 0 turns −0 into 0
	}
	return strings.Join(parts, ", ")
}

// String prints the constant to six digits.
func (c Constant) String() string {
	if c.Equal(pi) {
		return "pi"
	}
	return strconv.FormatFloat(c.Float(), 'g', 6, 64)
}

// describer stops descending once its text is too long, which bounds its work
// on graphs that are deep or heavily shared.
type describer struct {
	g    *Graph
	text strings.Builder
}

func (d *describer) write(s string) { d.text.WriteString(s) }

func (d *describer) node(id ID) {
	if d.text.Len() > utf8.UTFMax*maxDescription {
		return
	}
	switch n := d.g.nodes[id]; {
	case n.Op == Input:
		d.write(d.g.names[id])
	case n.Op == Sum:
		d.sum(n)
	case n.Op == Product:
		d.product(n)
	case n.Op == Call:
		d.call(n.Function.Name, n.Args)
	case n.Op == Power:
		d.operand(n.Args[0], true)
		d.write("^" + n.Exponent.String())
	case n.abs:
		d.call("abs", n.Args[:1])
	default:
		d.call("max", n.Args)
	}
}

// operand writes a factor, or the base of a power, in parentheses if it needs them.
func (d *describer) operand(id ID, isBase bool) {
	if op := d.g.nodes[id].Op; op == Sum || isBase && (op == Product || op == Power) {
		d.call("", []ID{id})
	} else {
		d.node(id)
	}
}

func (d *describer) call(name string, args []ID) {
	d.write(name + "(")
	for i, arg := range args {
		if i > 0 {
			d.write(", ")
		}
		d.node(arg)
	}
	d.write(")")
}

func (d *describer) sum(n *Node) {
	for i, t := range n.Terms[:min(len(n.Terms), maxDescription)] {
		size := d.sign(t.Coef, i == 0)
		if size != one {
			d.write(size.String() + "*")
		}
		d.operand(t.Node, false)
	}
	if n.IsConstant() || !n.Offset.IsZero() {
		d.write(d.sign(n.Offset, n.IsConstant()).String())
	}
}

// sign writes the sign of a summand and returns its size.
func (d *describer) sign(c Constant, first bool) Constant {
	plus, minus := " + ", " - "
	if first {
		plus, minus = "", "-"
	}
	if c.Float() < 0 {
		d.write(minus)
		return c.Neg()
	}
	d.write(plus)
	return c
}

func (d *describer) product(n *Node) {
	factors := n.Factors[:min(len(n.Factors), maxDescription)]
	separator := ""
	for _, f := range factors {
		if f.Exponent > 0 {
			d.factor(separator, f.Node, f.Exponent)
			separator = "*"
		}
	}
	if separator == "" {
		d.write("1")
	}
	for _, f := range factors {
		if f.Exponent < 0 {
			d.factor("/", f.Node, -f.Exponent)
		}
	}
}

func (d *describer) factor(operator string, id ID, exponent int) {
	d.write(operator)
	d.operand(id, exponent > 1 || d.g.nodes[id].Op == Product)
	if exponent > 1 {
		d.write("^" + strconv.Itoa(exponent))
	}
}
