// Package milp writes a network as a mixed-integer linear program, in the LP and
// MPS formats. The feasible inputs and outputs are the network's graph on its box.
package milp

import (
	"fmt"
	"math"
	"strconv"
)

// program is what both formats hold. Its first variables are the inputs, then
// the outputs, and it minimises the first output.
type program struct {
	names     []string // of the inputs and outputs
	objective int
	legend    []string
	variables []variable
	rows      []row
	terms     []term // row by row
}

// label names a variable or a row after the neuron that it belongs to.
type label struct {
	neuron int32
	role   role
	level  uint8 // of a partial sum, and otherwise 0
}

type role uint8

const (
	positivePart role = iota // the neuron's value
	negativePart             // what the ReLU cuts off
	switchedOn               // the binary
	scaledInput
	partialSum
	definition // rows from here on
	whenOff
	whenOn
)

var roleNames = [...]string{"pos", "neg", "on", "in", "sum", "def", "if_off", "if_on"}

func (l label) appendTo(text []byte) []byte {
	text = strconv.AppendInt(append(text, 'n'), int64(l.neuron), 10)
	text = append(append(text, '_'), roleNames[l.role]...)
	if l.level > 0 {
		text = strconv.AppendInt(text, int64(l.level), 10)
	}
	return text
}

type variable struct {
	label
	lo, hi float64
}

func (v variable) binary() bool { return v.role == switchedOn }

// row is Σ terms = rhs if it is a definition, and otherwise Σ terms ≤ rhs.
type row struct {
	label
	end int // of its terms
	rhs float64
}

type term struct {
	variable    int32
	coefficient float64
}

func (p *program) addVariable(l label, lo, hi float64) int32 {
	p.variables = append(p.variables, variable{l, lo, hi})
	return int32(len(p.variables) - 1)
}

func (p *program) addRow(l label, rhs float64, terms ...term) {
	p.terms = append(p.terms, terms...)
	p.rows = append(p.rows, row{l, len(p.terms), rhs})
}

func (p *program) termsOf(r int) []term {
	if r == 0 {
		return p.terms[:p.rows[0].end]
	}
	return p.terms[p.rows[r-1].end:p.rows[r].end]
}

func (p *program) appendName(text []byte, v int) []byte {
	if v < len(p.names) {
		return append(text, p.names[v]...)
	}
	return p.variables[v].appendTo(text)
}

// appendNumber writes the shortest decimal that reads back exactly, and no −0.
func appendNumber(text []byte, v float64) []byte {
	return strconv.AppendFloat(text, v+0, 'g', -1, 64)
}

func (p *program) binaries() (count int) {
	for _, v := range p.variables {
		if v.binary() {
			count++
		}
	}
	return count
}

// summary tells how hard the program is for a solver.
func (p *program) summary() string {
	least, most := math.Inf(1), 0.0
	for _, t := range p.terms {
		least, most = min(least, math.Abs(t.coefficient)), max(most, math.Abs(t.coefficient))
	}
	binaries := p.binaries()
	return fmt.Sprintf("binaries %d, continuous variables %d, constraints %d, coefficients from %.2g to %.4g",
		binaries, len(p.variables)-binaries, len(p.rows), least, most)
}
