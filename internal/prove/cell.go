package prove

import (
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/series"
)

// maxOrder is where higher Taylor orders stop paying for themselves in fewer cells.
const maxOrder = 12

// cell bounds a bank's errors on one interval of its argument u, by Taylor's
// theorem in s = (u − middle)/radius, which runs over [−1, 1].
type cell struct {
	*bankProof
	tape           *formula.Tape
	middle, across expansion
	lines          []lineStrips // by node
	adjoints       []balls
	found          []zoneError
}

// expansion holds Taylor series of the exact twin and the curves, about a point or over an interval.
type expansion struct {
	u            []series.Series
	lines, nodes []series.Series // lines: the nodes' and then the curves'
	errors       []series.Series // twin less curve
}

func newCell(b *bankProof) *cell {
	// Two spellings of the argument may have become one step, so each curve names its own leaf.
	roots, leaves := make([]formula.ID, len(b.Curves)), make([]formula.ID, len(b.Curves))
	for k, curve := range b.Curves {
		roots[k], leaves[k] = b.program.Steps[curve.Step].Node, b.program.Steps[curve.Step].Of
	}
	order := min(maxOrder, b.degree()+3)
	many := func(count int) []series.Series {
		all := make([]series.Series, count)
		for k := range all {
			all[k] = make(series.Series, order+1)
		}
		return all
	}
	newExpansion := func() expansion {
		return expansion{u: slices.Repeat(many(1), len(leaves)), lines: many(len(b.Nodes) + len(b.Curves)), nodes: many(len(b.Nodes)), errors: many(len(b.Curves))}
	}
	return &cell{
		bankProof: b,
		tape:      b.program.Graph.Tape(roots, leaves),
		middle:    newExpansion(), across: newExpansion(),
		lines:    make([]lineStrips, len(b.Nodes)),
		adjoints: make([]balls, len(b.Nodes)), found: make([]zoneError, len(b.Curves)),
	}
}

// degree is that of the twin's polynomials, or more than maxOrder.
func (b *bankProof) degree() int {
	degrees, highest := make([]int, len(b.Nodes)), 1
	for n, node := range b.Nodes {
		degrees[n] = 1
		for _, use := range node.Line.Uses {
			degrees[n] = max(degrees[n], degrees[use.Node])
		}
		if node.Square != nil {
			degrees[n] = min(2*degrees[n], 2*maxOrder)
		}
		highest = max(highest, degrees[n])
	}
	return highest
}

func (c *cell) expand(e *expansion, u interval.Interval, radius float64, splines []affine) {
	series.Variable(e.u[0], u)
	e.u[0][1] = interval.Point(radius)
	line := func(index int, l *circuit.Line) series.Series {
		dst := e.lines[index]
		clear(dst)
		dst[0], dst[1] = splines[index].slope.Mul(u).Add(splines[index].offset), splines[index].slope.Scale(radius)
		for _, use := range l.Uses {
			series.AddScaled(dst, interval.Point(use.Weight), e.nodes[use.Node])
		}
		return dst
	}
	for n := range c.Nodes {
		if a := line(n, &c.Nodes[n].Line); c.Nodes[n].Square != nil {
			series.Sqr(e.nodes[n], a)
		} else {
			copy(e.nodes[n], a)
		}
	}
	c.tape.Series(e.u, e.errors)
	for k := range c.Curves {
		for j, twin := range line(len(c.Nodes)+k, &c.Curves[k].Line) {
			e.errors[k][j] = twin.Sub(e.errors[k][j])
		}
	}
}

// check bounds the errors on u. If all claims hold there it records the bounds and
// returns circuit.None; otherwise a curve that fails, and whether bisection is in vain.
func (c *cell) check(u interval.Interval, splines []affine) (failed int, hopeless bool) {
	radius := max(u.Rad(), 0x1p-1000)
	c.expand(&c.middle, interval.Point(u.Mid()), radius, splines)
	c.expand(&c.across, u, radius, splines)
	for n := range c.Nodes {
		values := valueStrips(c.middle.lines[n], c.across.lines[n])
		if !(add(values.largest(), c.nodes[n].lineValue) < 1) {
			return 0, c.middle.lines[n][0].Mig()+c.nodes[n].lineValue >= 1
		}
		c.lines[n].values = ballsOf(&values)
		for strip, slope := range slopeStrips(c.middle.lines[n], c.across.lines[n]) {
			c.lines[n].slopes[strip] = c.slopeEffect(n, slope, radius)
		}
	}
	for k := range c.Curves {
		var lipschitz float64
		if c.found[k], lipschitz = c.curveErrors(k, radius); c.excess(k, u, c.found[k]) > c.curves[k].leniency {
			least := c.excess(k, interval.Point(u.Mid()), c.errorsAtMiddle(k, radius))
			c.curves[k].leniency = max(c.curves[k].leniency, min(leniencyStep*least, maxLeniency))
			return k, !(least < maxLeniency)
		}
		c.curves[k].lipschitz = max(c.curves[k].lipschitz, lipschitz)
	}
	for k, found := range c.found {
		first, last := c.Curves[k].Zones.Touching(u)
		for z := first; z <= last; z++ {
			c.curves[k].zones[z] = c.curves[k].zones[z].or(found)
		}
	}
	return circuit.None, false
}

func (c *cell) slopeEffect(node int, slope interval.Interval, radius float64) float64 {
	return mul(c.nodes[node].slope, add(interval.DivUp(slope.Mag(), radius), c.nodes[node].lineSlope))
}

const (
	leniencyStep = 1.02
	maxLeniency  = 1.5
)

// excess is the ratio of errors on u to what is claimed there.
func (c *cell) excess(k int, u interval.Interval, e zoneError) float64 {
	curve := &c.Curves[k]
	value, slope := curve.Zones.Strictest(u)
	excess := interval.DivUp(e.value, mul(value, math.Abs(curve.Value)))
	if c.gradients {
		excess = max(excess, interval.DivUp(e.slope, mul(slope, math.Abs(curve.Slope))))
	}
	return excess
}

func (c *cell) curveErrors(k int, radius float64) (e zoneError, lipschitz float64) {
	values := valueStrips(c.middle.errors[k], c.across.errors[k])
	slopes := slopeStrips(c.middle.errors[k], c.across.errors[k])
	twinSlopes := slopeStrips(c.middle.lines[len(c.Nodes)+k], c.across.lines[len(c.Nodes)+k])
	for strip, squares := range c.squareErrors(k, c.lines) {
		e = e.or(zoneError{add(squares.value, values[strip].Mag()), add(squares.slope, interval.DivUp(slopes[strip].Mag(), radius))})
		lipschitz = max(lipschitz, add(squares.slope, interval.DivUp(twinSlopes[strip].Mag(), radius)))
	}
	return e, lipschitz
}

// errorsAtMiddle is about the least that any cell around the middle can prove. It only steers the search.
func (c *cell) errorsAtMiddle(k int, radius float64) zoneError {
	for n := range c.Nodes {
		c.lines[n] = lineStrips{}
		c.lines[n].values.mid[0], c.lines[n].slopes[0] = c.middle.lines[n][0].Mid(), c.slopeEffect(n, c.middle.lines[n][1], radius)
	}
	e := c.squareErrors(k, c.lines)[0]
	return zoneError{e.value + c.middle.errors[k][0].Mag(), e.slope + c.middle.errors[k][1].Mag()/radius}
}
