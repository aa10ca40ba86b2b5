package formula

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
)

// The limits on what Parse accepts.
const (
	MaxBytes   = 1 << 20 // of all formulas together; the ranges may take as much again
	MaxNesting = 1000    // of parentheses, calls and exponents
	MaxInputs  = 1000
)

// Source is what the user typed.
type Source struct {
	Variables []string `json:"variables,omitempty"` // "x=0:2*pi", in input order
	Formulas  []string `json:"formulas,omitempty"`  // one output each; "name = expression" names it
	File      string   `json:"file,omitempty"`      // a problem file's text; Variables add to or override its ranges
	FileName  string   `json:"file_name,omitempty"` // for messages
}

// Variable is an input and its range, rounded outward. Lo < Hi, and both are finite.
type Variable struct {
	Name   string
	Lo, Hi float64
}

// Output is a named node.
type Output struct {
	Name string
	Node ID
}

// Problem is a parsed Source. Input i is node i of the graph.
type Problem struct {
	Source  Source
	Inputs  []Variable
	Outputs []Output
	Graph   *Graph

	guards []guard             // inner operations first
	inner  []interval.Interval // the box, rounded inward
}

// Parse reads a problem. Its errors are of type *Error. The graph means what was
// typed only where that is defined, so CheckDomain must pass before it is trusted.
func Parse(source Source) (_ *Problem, err error) {
	defer recoverError(&err)
	source.check()
	var variables, lines []statement
	for _, v := range source.Variables {
		variables = append(variables, mustScan(&text{name: "--var", content: v})...)
	}
	for i, f := range source.Formulas {
		name := "the formula"
		if len(source.Formulas) > 1 {
			name = fmt.Sprintf("formula %d", i+1)
		}
		lines = append(lines, mustScan(&text{name: name, content: f})...)
	}
	lines = append(lines, mustScan(&text{cmp.Or(source.FileName, "the problem file"), source.File, true})...)

	r := reader{parser: parser{scope: map[string]*definition{}}}
	r.read(variables, lines)
	problem := &Problem{Source: source, Outputs: r.namedOutputs(), Graph: r.g, guards: r.usedGuards(), inner: r.inner}
	for i, name := range r.g.names {
		problem.Inputs = append(problem.Inputs, Variable{name, r.g.ranges[i].Lo, r.g.ranges[i].Hi})
	}
	return problem, nil
}

// ParseConstant encloses a formula without inputs, such as "2*pi".
func ParseConstant(formula string) (_ interval.Interval, err error) {
	defer recoverError(&err)
	checkSize(formula)
	p := parser{g: newGraph(nil), statement: mustScan(&text{name: "the value", content: formula})[0]}
	c := p.bound()
	p.expect(endToken)
	return c.Enclosure(), nil
}

func (s Source) check() {
	checkSize(s.Variables...)
	checkSize(append([]string{s.File}, s.Formulas...)...)
	switch {
	case s.File != "" && len(s.Formulas) > 0:
		fail(place{}, "give either formulas or a problem file, not both")
	case s.File == "" && s.FileName == "" && len(s.Formulas) == 0:
		fail(place{}, "there is no formula; give one, such as 'sin(x)', or a problem file with --file")
	}
}

func checkSize(texts ...string) {
	size := 0
	for _, t := range texts {
		size += len(t)
	}
	if size > MaxBytes {
		fail(place{}, "the text is %d bytes long, past the limit of 1 MB; name repeated parts once, in a problem file", size)
	}
}

func mustScan(t *text) []statement {
	statements, err := scan(t)
	if err != nil {
		panic(bailout{err})
	}
	return statements
}

// namedOutputs gives each unnamed output a name that nothing else has.
func (r *reader) namedOutputs() []Output {
	outputs := make([]Output, len(r.outputs))
	for i, d := range r.outputs {
		name := d.name
		if name == "" {
			name = "f"
			if len(outputs) > 1 {
				name = fmt.Sprintf("f%d", i+1)
			}
			for r.scope[name] != nil {
				name += "_"
			}
		}
		outputs[i] = Output{name, d.node}
	}
	return outputs
}

// usedGuards lists the guards of the definitions that an output mentions,
// directly or not, whatever has cancelled since.
func (r *reader) usedGuards() []guard {
	used := maps.Clone(r.isOutput)
	for _, d := range slices.Backward(r.parsed) {
		if used[d] {
			for _, other := range d.uses {
				used[other] = true
			}
		}
	}
	var guards []guard
	for _, d := range r.parsed {
		if used[d] {
			guards = append(guards, d.guards...)
		}
	}
	return guards
}
