package formula

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

const decimalHint = "decimals are written with a point, as in 0.5"

// strayCharacter is the message for a character that starts no token.
func strayCharacter(r rune) string {
	hint := ""
	switch r {
	case utf8.RuneError:
		return "this is not valid UTF-8 text"
	case '|':
		hint = "; write abs(x) for an absolute value"
	case '{', '}':
		hint = "; group with ( and )"
	case '<', '>', '≤', '≥', '?':
		hint = "; there are no conditions, but min, max, abs and clip make pieces"
	case '\\':
		hint = "; write sin(x)/2 instead of LaTeX, and continue a line inside parentheses"
	case '°':
		hint = "; angles are in radians, so multiply degrees by pi/180"
	case '.':
		hint = "; write *, / and ^ without a dot"
	case ';':
		hint = "; give each formula as its own argument, or on its own line of a problem file"
	}
	return fmt.Sprintf("unexpected character %q%s", r, hint)
}

func (p *parser) short(t token) string { return shorten(p.spelling(t)) }

// failForOperand explains why the token just taken cannot start an operand.
func (p *parser) failForOperand() {
	switch t := p.at(p.next - 1); {
	case t.kind == endToken && p.next == 1:
		p.fail(t, "the formula is empty")
	case t.kind == endToken && p.text.isFile:
		p.fail(t, "the line ends too soon; to continue on the next one, put the expression in parentheses")
	case t.kind == endToken:
		p.fail(t, "the formula ends too soon: a number, a name or ( must follow")
	case t.kind == '[':
		p.fail(t, "square brackets are only for ranges; group with ( and )")
	default:
		p.fail(t, "expected a number, a name or (, but found %s", p.short(t))
	}
}

// failAfterOperand explains why the next token is neither an operator nor want.
func (p *parser) failAfterOperand(want kind) {
	switch before, t := p.at(p.next-1), p.peek(); {
	case p.isDecimalComma(p.next):
		p.fail(t, "unexpected comma; "+decimalHint)
	case t.kind == '(':
		p.fail(t, "an operator is missing; to multiply, write %s*(…)", p.leftOperand(before))
	case t.kind == nameToken || t.kind == numberToken:
		p.fail(t, "an operator is missing; to multiply, write %s*%s", p.leftOperand(before), p.short(t))
	case t.kind == '[':
		p.fail(t, "there is no indexing; give each input its own name, such as x1 and x2")
	case t.kind == '=':
		p.fail(t, "unexpected =; only a plain name may stand before it, as in f = x^2")
	case want != endToken && t.kind == endToken:
		p.fail(t, "expected %c and more; %s", want, rangeHint)
	case want != endToken:
		p.fail(t, "expected an operator or %c, but found %s", want, p.short(t))
	default:
		p.fail(t, "expected an operator, but found %s", p.short(t))
	}
}

func (p *parser) leftOperand(last token) string {
	switch last.kind {
	case ')':
		return "(…)"
	case superscriptToken:
		return "…" + p.short(last)
	default:
		return p.short(last)
	}
}

// isDecimalComma reports whether token i is a comma set tightly between numbers.
func (p *parser) isDecimalComma(i int) bool {
	before, comma, after := p.at(i-1), p.at(i), p.at(i+1)
	return comma.kind == ',' && before.kind == numberToken && after.kind == numberToken && before.end+1 == after.start
}

// failArity reports a call whose arguments start at token first.
func (p *parser) failArity(name token, b builtin, got, first int) {
	takes := fmt.Sprintf("%d arguments", b.arity)
	switch {
	case b.variadic:
		takes = "at least " + takes
	case b.arity == 1:
		takes = "1 argument"
	}
	hint := ""
	if got == 2 && b.names[0] == "log" {
		hint = "; for the base b, write log(x)/log(b)"
	}
	for i := first; i < p.next && got > b.arity; i++ {
		if p.isDecimalComma(i) {
			hint += "; " + decimalHint
			break
		}
	}
	p.fail(name, "%s takes %s, not %d%s", p.short(name), takes, got, hint)
}

func (p *parser) isValue(name string) bool {
	_, isConstant := constants[withoutPrefix(name)]
	return isConstant || p.scope[name] != nil
}

func (p *parser) failUnknownFunction(t token) {
	name := p.short(t)
	if p.isValue(name) {
		p.fail(t, "%s is not a function; to multiply, write %[1]s*(…)", name)
	}
	plain := name[strings.LastIndexByte(name, '.')+1:]
	if guess := closest(plain, slices.Sorted(maps.Keys(builtinByName))); guess != "" {
		p.fail(t, "unknown function %s; did you mean %s?", name, guess)
	}
	var names []string
	for _, b := range builtins() {
		names = append(names, b.names[0])
	}
	slices.Sort(names)
	p.fail(t, "unknown function %s; the functions are %s", name, strings.Join(names, " "))
}

func (p *parser) failUnknownName(t token) {
	name := p.short(t)
	if _, ok := lookUpBuiltin(strings.ToLower(name)); ok && p.peek().kind == '[' {
		p.fail(t, "a function's argument goes in parentheses: write %s(…)", strings.ToLower(name))
	}
	if _, ok := lookUpBuiltin(name); ok {
		p.failBareFunction(t)
	}
	guess := ""
	if spelling := p.guessName(name); spelling != "" {
		guess = fmt.Sprintf("did you mean %s? If not, ", spelling)
	}
	switch {
	case p.inBound:
		p.fail(t, "unknown name %s; %swrite a finite number, or a constant formula such as 2*pi", name, guess)
	case p.text.isFile:
		p.fail(t, "%s is not declared; %[2]sadd a line %[1]s = LO:HI, or pass --var %[1]s=LO:HI", name, guess)
	default:
		p.fail(t, "%s is not declared; %[2]sgive its range with --var %[1]s=LO:HI", name, guess)
	}
}

func (p *parser) failBareFunction(t token) {
	switch next := p.peek(); next.kind {
	case nameToken, numberToken:
		p.fail(t, "a function's argument goes in parentheses: write %s(%s)", p.short(t), p.short(next))
	case '^', superscriptToken:
		p.fail(t, "a power goes after the argument, as in %s(x)^2", p.short(t))
	default:
		p.fail(t, "%s is a function and needs an argument, as in %[1]s(x); for an input of that name, pass --var %[1]s=LO:HI", p.short(t))
	}
}

// guessName proposes what an unknown name stands for: two names run together,
// or a misspelling.
func (p *parser) guessName(name string) string {
	for i := range name {
		if !p.isValue(name[i:]) {
			continue
		}
		if p.isValue(name[:i]) {
			return name[:i] + "*" + name[i:]
		}
		if _, ok := lookUpBuiltin(name[:i]); ok {
			return name[:i] + "(" + name[i:] + ")"
		}
	}
	var known []string
	for _, d := range p.order {
		known = append(known, d.name)
	}
	return closest(name, append(known, "pi", "e"))
}

// closest is the first candidate nearest in spelling to word, if any is near.
func closest(word string, candidates []string) string {
	letters := []rune(strings.ToLower(word))
	best, limit := "", min(len(letters)/3, 2)
	for _, candidate := range candidates {
		other := []rune(strings.ToLower(candidate))
		if max(len(other)-len(letters), len(letters)-len(other)) > limit {
			continue
		}
		if d := editDistance(letters, other); d <= limit {
			best, limit = candidate, d-1
		}
	}
	return best
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				d[i][j] = 1 + min(d[i-2][j-2], d[i-1][j], d[i][j-1])
			default:
				d[i][j] = 1 + min(d[i-1][j-1], d[i-1][j], d[i][j-1])
			}
		}
	}
	return d[len(a)][len(b)]
}
