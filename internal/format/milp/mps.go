package milp

import (
	"io"

	"github.com/sobolev/sobolev/internal/model"
)

// WriteMPS is WriteLP for the free MPS format.
func WriteMPS(w io.Writer, m *model.Model) (summary string, err error) {
	return write(w, m, "* ", (*printer).mps)
}

func (p *printer) mps() {
	// Without FREE, the COIN-OR reader expects fixed columns.
	p.text("NAME network FREE\nROWS\n N " + objectiveName).endLine()
	for r, row := range p.rows {
		kind := " L"
		if row.role == definition {
			kind = " E"
		}
		p.text(kind).rowName(r).endLine()
	}
	p.text("COLUMNS").endLine()
	columns := p.transpose()
	p.mpsColumns(columns, false)
	if p.binaries() > 0 {
		p.text(" MARKER 'MARKER' 'INTORG'").endLine()
		p.mpsColumns(columns, true)
		p.text(" MARKER 'MARKER' 'INTEND'").endLine()
	}
	p.text("RHS").endLine()
	for r, row := range p.rows {
		if row.rhs != 0 {
			p.text(" " + rhsName).rowName(r).number(row.rhs).endLine()
		}
	}
	p.text("BOUNDS").endLine()
	for v, variable := range p.variables {
		p.text(" LO " + boundsName).name(v).number(variable.lo).endLine()
		p.text(" UP " + boundsName).name(v).number(variable.hi).endLine()
	}
	p.text("ENDATA").endLine()
}

func (p *printer) mpsColumns(c columns, binaries bool) {
	for v, variable := range p.variables {
		if variable.binary() != binaries {
			continue
		}
		if v < len(p.names) { // declares even an input that no row reads
			p.name(v).text(" " + objectiveName).number(p.cost(v)).endLine()
		}
		for i := c.start[v]; i < c.start[v+1]; i++ {
			p.name(v).rowName(int(c.row[i])).number(c.coefficient[i]).endLine()
		}
	}
}

// columns is the matrix in compressed sparse columns.
type columns struct {
	start       []int
	row         []int32
	coefficient []float64
}

func (p *program) transpose() columns {
	// Counts are entered two places on, so that filling moves each start to its own place.
	c := columns{make([]int, len(p.variables)+2), make([]int32, len(p.terms)), make([]float64, len(p.terms))}
	for _, t := range p.terms {
		c.start[t.variable+2]++
	}
	for v := range p.variables {
		c.start[v+2] += c.start[v+1]
	}
	for r := range p.rows {
		for _, t := range p.termsOf(r) {
			next := &c.start[t.variable+1]
			c.row[*next], c.coefficient[*next] = int32(r), t.coefficient
			*next++
		}
	}
	return c
}
