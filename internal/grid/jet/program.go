package jet

import (
	"maps"
	"slices"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/series"
)

// Program expands one output of a problem. Its variables are those of the unit
// cube: each input over the width of its range. It is not safe for concurrent use.
type Program struct {
	*algebra
	problem *formula.Problem
	steps   []step // operands first

	factor, scratch Jet
	inner, outer    []series.Series // one each, as a tape takes them
}

type step struct {
	*formula.Node
	id       formula.ID
	jet      Jet
	operands []Jet
	// constants holds the coefficients and then the offset of a Sum, or the width of an Input.
	constants []interval.Interval
	function  *formula.Tape // a Call or a Power, from its argument
}

// Compile prepares the jets of an output up to a degree, at most series.MaxOrder.
func Compile(problem *formula.Problem, output, degree int) *Program {
	p := &Program{
		algebra: newAlgebra(len(problem.Inputs), degree), problem: problem,
		inner: []series.Series{make(series.Series, degree+1)}, outer: []series.Series{make(series.Series, degree+1)},
	}
	p.factor, p.scratch = p.newJet(), p.newJet()
	jets := map[formula.ID]Jet{}
	for pending := []formula.ID{problem.Outputs[output].Node}; len(pending) > 0; pending = pending[1:] {
		if id := pending[0]; jets[id] == nil {
			jets[id] = p.newJet()
			pending = append(pending, problem.Graph.Operands(id)...)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(jets)) {
		p.steps = append(p.steps, p.newStep(id, jets))
	}
	return p
}

// inputs are the steps of the inputs that the output reads.
func (p *Program) inputs() []step {
	count := 0
	for count < len(p.steps) && p.steps[count].Op == formula.Input {
		count++
	}
	return p.steps[:count]
}

// afford is how many expansions take about so many products of intervals, within limits.
func (p *Program) afford(work, least, most int) int {
	cost := 0
	for _, row := range p.product {
		cost += len(row) * len(p.steps)
	}
	return min(max(work/cost, least), most)
}

func (p *Program) newJet() Jet { return make(Jet, len(p.monomials)) }

func (p *Program) newStep(id formula.ID, jets map[formula.ID]Jet) step {
	graph := p.problem.Graph
	s := step{Node: graph.Node(id), id: id, jet: jets[id]}
	for _, operand := range graph.Operands(id) {
		s.operands = append(s.operands, jets[operand])
	}
	switch s.Op {
	case formula.Input:
		side := p.problem.Inputs[id]
		s.constants = append(s.constants, interval.Point(side.Hi).Shift(-side.Lo))
	case formula.Sum:
		for _, term := range s.Terms {
			s.constants = append(s.constants, term.Coef.Enclosure())
		}
		s.constants = append(s.constants, s.Offset.Enclosure())
	case formula.Call, formula.Power:
		s.function = graph.Tape([]formula.ID{id}, s.Args)
	}
	return s
}

// Expand returns the jet on a cell of the box. It is valid until the next call.
func (p *Program) Expand(cell []interval.Interval) Jet {
	for i := range p.steps {
		s := &p.steps[i]
		p.run(s, cell)
		s.jet[0] = s.jet[0].Intersect(s.Range)
	}
	return p.steps[len(p.steps)-1].jet
}

func (p *Program) run(s *step, cell []interval.Interval) {
	switch s.Op {
	case formula.Input:
		if s.jet[0] = cell[s.id]; len(s.jet) > 1 {
			s.jet[1+s.id] = s.constants[0]
		}
	case formula.Sum:
		series.Constant(series.Series(s.jet), s.constants[len(s.Terms)])
		for k, operand := range s.operands {
			series.AddScaled(series.Series(s.jet), s.constants[k], series.Series(operand))
		}
	case formula.Product:
		p.power(s.jet, s.operands[0], s.Factors[0].Exponent)
		for k := 1; k < len(s.operands); k++ {
			p.power(p.factor, s.operands[k], s.Factors[k].Exponent)
			copy(p.scratch, s.jet)
			p.mul(s.jet, p.factor, p.scratch, 0)
		}
	case formula.Call, formula.Power:
		series.Variable(p.inner[0], s.operands[0][0])
		s.function.Series(p.inner, p.outer)
		p.compose(s.jet, p.outer[0], s.operands[0], p.scratch)
	case formula.Max:
		series.MaxIn(len(p.monomials[0].Exponents), s.jet, s.operands[0], s.operands[1])
	}
}

func (p *Program) power(dst, base Jet, exponent int) {
	if exponent == 1 {
		copy(dst, base)
		return
	}
	series.PowInt(p.outer[0], base[0], exponent)
	p.compose(dst, p.outer[0], base, p.scratch)
}
