package formula

import (
	"slices"
	"strings"

	"github.com/sobolev/sobolev/internal/interval"
)

const (
	rangeHint  = "a range looks like x=0:1 or x in [0, 1]"
	outputHint = "output NAME = FORMULA"
)

// reader parses the statements of a problem:
//
//	range      = name "=" sum ":" sum | name ("=" | "in" | "∈") "[" sum "," sum "]"
//	definition = ["output"] name "=" sum
//	outputs    = "output" name {"," name}
//	formula    = [name "="] sum
//
// A file holds the first three kinds. --var gives a range, and an argument a formula.
type reader struct {
	parser
	inner    []interval.Interval
	parsed   []*definition // all but the inputs, in order
	outputs  []*definition
	isOutput map[*definition]bool
}

// read declares every name before it parses a formula, so that the inputs get the
// first IDs and a name such as e means one thing throughout.
func (r *reader) read(variables, lines []statement) {
	r.declareInputs(variables, lines)
	for _, r.statement = range variables {
		r.readRange()
	}
	for _, r.statement = range lines {
		if i, ok := r.definedName(); ok {
			r.declare(r.at(i))
		}
	}
	r.isOutput = map[*definition]bool{}
	for _, r.statement = range lines {
		r.readLine()
	}
	switch {
	case len(r.outputs) == 0:
		fail(place{}, "the problem file has no output; mark each one with a line %s", outputHint)
	case len(r.g.names) == 0:
		fail(place{}, "there is no input; declare at least one, as in --var x=0:1")
	}
}

func (s statement) isWord(i int, word string) bool {
	return s.at(i).kind == nameToken && s.spelling(s.at(i)) == word
}

func (s statement) isMembership() bool { return s.isWord(1, "in") || s.at(1).kind == memberToken }

func (s statement) isRange() bool {
	if s.at(0).kind != nameToken || s.at(1).kind != '=' {
		return s.at(0).kind == nameToken && s.isMembership()
	}
	has := func(k kind) bool { return slices.ContainsFunc(s.tokens, func(t token) bool { return t.kind == k }) }
	return has(':') || s.at(2).kind == '[' && has(',')
}

func (s statement) isFileRange() bool { return s.text.isFile && s.isRange() }

func (s statement) marksOutput() bool {
	return s.text.isFile && s.isWord(0, "output") && s.at(1).kind == nameToken
}

// definesFunction reports whether the statement reads like f(x, y) = from token i on.
func (s statement) definesFunction(i int) bool {
	equals := slices.IndexFunc(s.tokens, func(t token) bool { return t.kind == '=' })
	return equals > i+2 && s.at(i).kind == nameToken && s.at(i+1).kind == '(' && s.at(equals-1).kind == ')' &&
		!slices.ContainsFunc(s.tokens[i+2:equals-1], func(t token) bool { return t.kind != nameToken && t.kind != ',' })
}

// definedName is the index of the token that a definition or a formula names.
func (s statement) definedName() (int, bool) {
	i := 0
	if s.marksOutput() {
		i = 1
	}
	return i, s.at(i).kind == nameToken && s.at(i+1).kind == '=' && !s.isRange()
}

func (r *reader) declare(t token) *definition {
	name := r.spelling(t)
	switch earlier := r.scope[name]; {
	case earlier != nil && earlier.isInput:
		r.fail(t, "%s is already declared as an input; each name may be given once", r.short(t))
	case earlier != nil:
		r.fail(t, "%s is already defined; each name may be given once", r.short(t))
	case strings.ContainsAny(name, ".√"):
		r.fail(t, "%s cannot be a name; use letters, digits and _", r.short(t))
	}
	d := &definition{name: name}
	r.scope[name], r.order = d, append(r.order, d)
	return d
}

// declareInputs numbers the file's inputs, then those that only --var gives.
func (r *reader) declareInputs(variables, lines []statement) {
	var names []string
	declare := func() {
		if len(names) == MaxInputs {
			r.fail(r.at(0), "there are more inputs than the limit of %d", MaxInputs)
		}
		d := r.declare(r.at(0))
		d.node, d.isInput, d.varies = ID(len(names)), true, true
		names = append(names, d.name)
	}
	overridable := map[string]bool{}
	for _, r.statement = range lines {
		if r.isFileRange() {
			declare()
			overridable[r.spelling(r.at(0))] = true
		}
	}
	for _, r.statement = range variables {
		if !r.isRange() {
			r.fail(r.at(0), "this is not a name with a range; %s", rangeHint)
		}
		name := r.spelling(r.at(0))
		if !overridable[name] {
			declare()
		}
		delete(overridable, name)
	}
	r.g, r.inner = newGraph(names), make([]interval.Interval, len(names))
}

// readRange sets an input's range, unless --var already has.
func (r *reader) readRange() {
	r.next = 2
	separator, bracketed := kind(':'), r.accept('[')
	if bracketed {
		separator = ','
	} else if r.isMembership() {
		r.fail(r.peek(), "expected [; %s", rangeHint)
	}
	first := r.peek()
	lo := r.bound()
	r.expect(separator)
	hi := r.bound()
	if bracketed {
		r.expect(']')
	}
	r.expect(endToken)

	d := r.scope[r.spelling(r.at(0))]
	lower, upper := lo.Enclosure(), hi.Enclosure()
	outer := lower.Hull(upper)
	switch width := hi.Add(lo.Neg()).Enclosure(); {
	case width.Lo <= 0:
		r.fail(first, "the range of %s is empty: the lower bound must be below the upper, but they are %.12g and %.12g", d.name, lo.Float(), hi.Float())
	case !width.IsFinite():
		r.fail(first, "the range of %s is too wide: its width overflows float64", d.name)
	case !d.defined:
		d.defined = true
		r.g.setRange(d.node, outer)
		r.inner[d.node] = interval.Point(lower.Hi).Hull(interval.Point(upper.Lo)).Intersect(outer)
	}
}

// bound parses a constant formula.
func (p *parser) bound() Constant {
	p.current, p.inBound = &definition{}, true
	id := p.sum()
	p.inBound = false
	return p.g.nodes[id].Offset
}

func (r *reader) readLine() {
	i, isNamed := r.definedName()
	switch {
	case r.isFileRange():
		r.readRange()
	case r.isRange():
		r.fail(r.at(0), "this is a range, not a formula; pass it with --var")
	case isNamed:
		d := r.scope[r.spelling(r.at(i))]
		r.define(d, i+2)
		if r.marksOutput() || !r.text.isFile {
			r.addOutput(d, r.at(i))
		}
	case r.definesFunction(i):
		r.fail(r.at(i+1), "a name takes no list of arguments; write %s = …, and give each input a range", r.short(r.at(i)))
	case r.marksOutput():
		r.readOutputList()
	case r.text.isFile && r.at(0).kind != nameToken:
		r.fail(r.at(0), "a line must start with a name; to continue the one before, put its expression in parentheses")
	case r.text.isFile:
		r.fail(r.at(0), "a line must be NAME = LO:HI, NAME = FORMULA or %s", outputHint)
	default:
		d := &definition{}
		r.define(d, 0)
		r.addOutput(d, r.at(0))
	}
}

// define parses the rest of the statement, from token first, as the value of d.
func (r *reader) define(d *definition, first int) {
	r.current, r.next = d, first
	d.node = r.sum()
	r.expect(endToken)
	d.defined, r.parsed = true, append(r.parsed, d)
}

func (r *reader) readOutputList() {
	for r.next = 1; ; {
		t := r.take()
		d := r.scope[r.spelling(t)]
		if next := r.peek().kind; d == nil || d.isInput || next != ',' && next != endToken {
			r.fail(t, "expected the name of a value that this file defines; or write %s", outputHint)
		}
		r.addOutput(d, t)
		if !r.accept(',') {
			return
		}
	}
}

func (r *reader) addOutput(d *definition, at token) {
	if r.isOutput[d] {
		r.fail(at, "%s is already an output", r.short(at))
	}
	r.isOutput[d], r.outputs = true, append(r.outputs, d)
}
