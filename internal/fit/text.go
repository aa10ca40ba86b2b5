package fit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// writer spells polynomials as a problem file.
type writer struct {
	text    strings.Builder
	prefix  string // of the names that it makes up
	defined map[string]bool
}

// problemText returns a problem file whose outputs are the polynomials.
func problemText(box Box, inputs, outputs []string, polynomials []*polynomial) string {
	w := &writer{prefix: "T", defined: map[string]bool{}}
	for slices.ContainsFunc(slices.Concat(inputs, outputs), w.mayClash) {
		w.prefix = "_" + w.prefix
	}
	w.text.WriteString("# A smooth model: products of Chebyshev series, fitted to data.\n")
	for axis, name := range inputs {
		fmt.Fprintf(&w.text, "%s = %v:%v\n", name, box[axis].Lo, box[axis].Hi)
	}
	for axis, name := range inputs {
		w.define(fmt.Sprintf("%d_1", axis+1), func() string { return box[axis].formula(name) })
	}
	for o, p := range polynomials {
		formula := fmt.Sprint(p.mean)
		if sum := (chain{w, p, o + 1}).whole(); sum != "" {
			formula += signed(p.deviation, -1) + "*(" + sum + ")"
		}
		fmt.Fprintf(&w.text, "output %s = %s\n", outputs[o], formula)
	}
	return w.text.String()
}

// mayClash reports whether a name is the prefix and then a digit, as the made-up ones are.
func (w *writer) mayClash(name string) bool {
	rest, found := strings.CutPrefix(name, w.prefix)
	return found && strings.IndexAny(rest, "0123456789") == 0
}

func signed(v float64, digits int) string {
	text := strconv.FormatFloat(v, 'g', digits, 64)
	if text[0] == '-' {
		return text
	}
	return "+" + text
}

// define writes a named value on first use, and returns its name. An empty formula is zero, and has no name.
func (w *writer) define(suffix string, formula func() string) string {
	name := w.prefix + suffix
	if _, seen := w.defined[name]; !seen {
		text := formula()
		if w.defined[name] = text != ""; text != "" {
			fmt.Fprintf(&w.text, "%s = %s\n", name, text)
		}
	}
	if !w.defined[name] {
		return ""
	}
	return name
}

// chebyshev names a polynomial of one input. Doubling the degree keeps interval bounds tight, where the usual recurrence does not.
func (w *writer) chebyshev(axis, degree int) string {
	return w.define(fmt.Sprintf("%d_%d", axis+1, degree), func() string {
		half := w.chebyshev(axis, degree/2)
		if degree%2 == 0 {
			return "2*" + half + "^2 - 1"
		}
		return "2*" + half + "*" + w.chebyshev(axis, degree/2+1) + " - " + w.chebyshev(axis, 1)
	})
}

// chain spells one polynomial. Its matrices are multiplied from both ends, toward the bond of lowest rank.
type chain struct {
	*writer
	*polynomial
	output int
}

func (c chain) whole() string {
	cores := len(c.curves)
	if cores <= 1 {
		return c.sumOf(cores, func(int) []string { return []string{c.series(0, 0, 0)} })
	}
	bond := cores / 2
	for k := 1; k < cores; k++ {
		if c.rank(k) < c.rank(bond) {
			bond = k
		}
	}
	return c.sumOf(len(c.curves[bond]), func(i int) []string { return []string{c.left(bond, i), c.right(bond, i)} })
}

// rank counts the rows of a core that are not zero.
func (c chain) rank(core int) (n int) {
	for _, row := range c.curves[core] {
		if slices.ContainsFunc(row, func(c curve) bool { return len(c) > 0 }) {
			n++
		}
	}
	return n
}

// left names an entry of the product of the cores before a bond.
func (c chain) left(bond, column int) string {
	return c.define(fmt.Sprintf("%d_left%d_%d", c.output, bond, column+1), func() string {
		return c.sumOf(len(c.curves[bond-1]), func(row int) []string {
			series := c.series(bond-1, row, column)
			if series == "" || bond == 1 {
				return []string{series}
			}
			return []string{series, c.left(bond-1, row)}
		})
	})
}

// right names an entry of the product of the cores from a bond on.
func (c chain) right(bond, row int) string {
	return c.define(fmt.Sprintf("%d_right%d_%d", c.output, bond, row+1), func() string {
		return c.sumOf(len(c.curves[bond][row]), func(column int) []string {
			series := c.series(bond, row, column)
			if series == "" || bond == len(c.curves)-1 {
				return []string{series}
			}
			return []string{series, c.right(bond+1, column)}
		})
	})
}

// sumOf adds up products, leaving out those with a factor that is zero.
func (chain) sumOf(terms int, factors func(term int) []string) string {
	var products []string
	for term := range terms {
		if f := factors(term); !slices.Contains(f, "") {
			products = append(products, strings.Join(f, "*"))
		}
	}
	return strings.Join(products, " + ")
}

func (c chain) series(core, row, column int) string {
	var terms []string
	for degree, coefficient := range c.curves[core][row][column] {
		term := signed(coefficient, c.digits)
		if degree > 0 {
			term += "*" + c.chebyshev(c.order[core], degree)
		}
		terms = append(terms, term)
	}
	if terms == nil {
		return ""
	}
	return "(" + strings.TrimPrefix(strings.Join(terms, ""), "+") + ")"
}
