package milp

import (
	"bufio"
	"io"
	"math"

	"github.com/sobolev/sobolev/internal/model"
)

// A line is broken once it is this long. With one more term it stays under the 255 characters that some readers take.
const lineLength = 100

// WriteLP writes m in the CPLEX LP format, and returns a line about the program's size.
// m needs a box and its ranges.
func WriteLP(w io.Writer, m *model.Model) (summary string, err error) {
	return write(w, m, `\ `, (*printer).lp)
}

// printer writes a program line by line.
type printer struct {
	*program
	out  *bufio.Writer
	line []byte
}

func write(w io.Writer, m *model.Model, comment string, body func(*printer)) (string, error) {
	encoded, err := encode(m)
	if err != nil {
		return "", err
	}
	p := printer{program: encoded, out: bufio.NewWriter(w)}
	for _, line := range p.legend {
		p.text(comment).text(line).endLine()
	}
	body(&p)
	return p.summary(), p.out.Flush()
}

func (p *printer) text(s string) *printer {
	p.line = append(p.line, s...)
	return p
}

func (p *printer) name(variable int) *printer {
	p.line = p.appendName(append(p.line, ' '), variable)
	return p
}

func (p *printer) rowName(r int) *printer {
	p.line = p.rows[r].appendTo(append(p.line, ' '))
	return p
}

func (p *printer) number(v float64) *printer {
	p.line = appendNumber(append(p.line, ' '), v)
	return p
}

func (p *printer) endLine() {
	p.line = append(p.line, '\n')
	_, _ = p.out.Write(p.line) // bufio keeps its first error for Flush
	p.line = p.line[:0]
}

// cost is a variable's coefficient in the objective.
func (p *program) cost(variable int) float64 {
	if variable == p.objective {
		return 1
	}
	return 0
}

func (p *printer) lp() {
	p.text("Minimize\n " + objectiveName + ":")
	for v := range p.names { // readers number the variables as they first meet them
		p.lpTerm(term{int32(v), p.cost(v)})
	}
	p.text("\nSubject To").endLine()
	for r, row := range p.rows {
		p.rowName(r).text(":")
		for _, t := range p.termsOf(r) {
			p.lpTerm(t)
		}
		relation := " <="
		if row.role == definition {
			relation = " ="
		}
		p.text(relation).number(row.rhs).endLine()
	}
	p.text("Bounds").endLine()
	for v, variable := range p.variables {
		if !variable.binary() {
			p.number(variable.lo).text(" <=").name(v).text(" <=").number(variable.hi).endLine()
		}
	}
	if p.binaries() > 0 {
		p.text("Binaries").endLine()
	}
	for v, variable := range p.variables {
		if variable.binary() {
			p.name(v).endLine()
		}
	}
	p.text("End").endLine()
}

func (p *printer) lpTerm(t term) {
	if len(p.line) >= lineLength {
		p.endLine()
		p.text("  ")
	}
	if t.coefficient < 0 {
		p.text(" -")
	} else {
		p.text(" +")
	}
	if size := math.Abs(t.coefficient); size != 1 {
		p.number(size)
	}
	p.name(int(t.variable))
}
