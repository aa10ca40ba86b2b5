package formula

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
)

// CheckDomain checks every partial operation that was typed and that an output
// uses, even one that cancels, on the whole box. It also looks for overflow. A
// fault is an *Error at the operator, with a point that shows it.
//
// Its work is bounded. An open condition (a divisor, log, tan, atan2) that it
// cannot prove is refused. A closed one (sqrt, asin, acos, a fractional power) is
// accepted unless a witness turns up, since the graph is defined beyond the edge.
func (p *Problem) CheckDomain(ctx context.Context) error {
	// The sizes are heuristic: a reserve lasts a fraction of a second.
	c := checker{
		g: p.Graph.Clone(), inner: p.inner, checked: map[condition]bool{},
		open:   budget{share: 100_000, reserve: 25_000_000},
		closed: budget{share: 5_000, reserve: 3_000_000},
	}
	for _, gd := range p.guards {
		if err := c.checkGuard(ctx, gd); err != nil {
			return err
		}
	}
	if err := c.sampleSkipped(); err != nil {
		return err
	}
	return c.checkOverflow(ctx, p.Outputs)
}

type checker struct {
	g            *Graph
	inner        box
	checked      map[condition]bool
	open, closed budget
	skipped      []guard // closed ones that the budget did not reach
}

type condition struct {
	node ID
	rule rule
}

// budget gives each search a share of work, and part of a common reserve.
type budget struct{ share, reserve int }

// maxOverdraft is how far the first steps of large searches may overdraw a reserve.
const maxOverdraft = 2_000_000

func (b *budget) isSpent() bool { return b.reserve < -maxOverdraft }

func (b *budget) run(ctx context.Context, s *search) error {
	extra := max(b.reserve, 0)
	if s.rule == nonNegative || s.rule == finite { // others come after it, even if it is undecided
		extra /= 2
	}
	err := s.run(ctx, b.share+extra)
	b.reserve -= max(s.work()-b.share, 0)
	return err
}

func (c *checker) checkGuard(ctx context.Context, gd guard) error {
	r := gd.domain.rule
	for pending := []ID{c.g.margin(gd.domain.margin, gd.arg)}; len(pending) > 0; {
		id := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if r.holds(c.g.ranges[id]) || c.checked[condition{id, r}] {
			continue
		}
		c.checked[condition{id, r}] = true
		if factors, ok := c.g.vanishingFactors(id); ok && r == nonzero {
			pending = append(pending, factors...)
		} else if err := c.checkMargin(ctx, gd, id); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// vanishingFactors lists simpler nodes, one of which is zero wherever a node is.
// They change sign where a square or an absolute value only touches zero.
func (g *Graph) vanishingFactors(id ID) (factors []ID, ok bool) {
	n := g.nodes[id]
	switch {
	case n.abs:
		return n.Args[:1], true
	case len(n.Terms) == 1 && n.Offset.IsZero():
		return n.operands, nonzero.holds(n.Terms[0].Coef.Enclosure())
	}
	for _, f := range n.Factors {
		if f.Exponent > 0 {
			factors = append(factors, f.Node)
		}
	}
	return factors, n.Op == Product
}

func (c *checker) checkMargin(ctx context.Context, gd guard, margin ID) error {
	b, isClosed := &c.open, gd.domain.rule == nonNegative
	if isClosed {
		b = &c.closed
	}
	switch {
	case b.isSpent() && isClosed:
		c.skipped = append(c.skipped, gd)
		return nil
	case b.isSpent():
		return gd.unproved("")
	}
	s := c.newSearch(margin, gd.domain.rule)
	switch err := b.run(ctx, s); {
	case err != nil:
		return err
	case s.verdict == refuted:
		return c.refusal(gd, s.inputs, s.witness)
	case s.verdict == undecided && !isClosed:
		return gd.unproved(" (it comes nearest to failing at " + c.point(s.inputs, s.witness) + ")")
	}
	return nil
}

func (gd guard) unproved(where string) error {
	return gd.place.errorf("cannot prove that %s is defined on the whole box%s; %s, or rewrite its operand so that less cancels", gd.operation(), where, narrow)
}

// sampleSkipped looks for witnesses against all skipped guards in a few passes.
func (c *checker) sampleSkipped() error {
	var margins []ID
	for _, gd := range c.skipped {
		margins = append(margins, c.g.margin(gd.domain.margin, gd.arg))
	}
	inputs := c.g.inputsOf(margins...)
	tape, values := c.g.Tape(margins, inputs), make([]interval.Interval, len(margins))
	random := rand.New(rand.NewPCG(1, 1))
	const samples = 16
	for range samples {
		x, inner := make([]float64, len(inputs)), make(box, len(inputs))
		for i, input := range inputs {
			inner[i] = c.inner[input]
			x[i] = inner[i].Lo + (1.5*random.Float64()-0.25)*inner[i].Width() // a third land on a face
		}
		at := forgiving(x, inner)
		tape.Intervals(at, values)
		if i := slices.IndexFunc(values, nonNegative.fails); i >= 0 {
			return c.refusal(c.skipped[i], inputs, at)
		}
	}
	return nil
}

// refusal explains a guard that fails on a tiny box of some inputs.
func (c *checker) refusal(gd guard, inputs []ID, witness box) error {
	all, at := c.complete(gd.arg, inputs, witness)
	nodes := c.g.between([]ID{gd.arg}, func(ID) bool { return false })
	values := make([]interval.Interval, len(nodes))
	c.g.Tape(nodes, all).Intervals(at, values)
	value := values[len(values)-1]
	if i := slices.IndexFunc(values, finite.fails); i >= 0 && value.Contains(0) {
		return c.overflow(nodes[i], all, at)
	}
	advice := gd.domain.advice
	if c.g.isSinc(gd) {
		advice = "write sin(u)/u as sinc(u), which is defined at zero"
	}
	return gd.place.errorf("%s%s at %s; %s", gd.complaint(), gd.valueClause(value), c.point(inputs, witness), advice)
}

// complete extends a witness to all the inputs of a node.
func (c *checker) complete(id ID, inputs []ID, witness box) (all []ID, at box) {
	all = c.g.inputsOf(id)
	for _, input := range all {
		side := interval.Point(roundMiddle(c.g.ranges[input]))
		if i, found := slices.BinarySearch(inputs, input); found {
			side = witness[i]
		}
		at = append(at, side)
	}
	return all, at
}

func (c *checker) point(inputs []ID, at box) string {
	x := make([]float64, len(at))
	for i, side := range at {
		x[i] = roundMiddle(side)
	}
	return c.g.pointOf(inputs, x)
}

// isSinc reports whether a guard divides sin(a·u) by b·u.
func (g *Graph) isSinc(gd guard) bool {
	scale, base, offset := g.split(gd.arg)
	return slices.ContainsFunc(gd.dividend, func(f Factor) bool {
		_, sine, _ := g.split(f.Node)
		n := g.nodes[sine]
		if f.Exponent < 0 || n.Op != Call || n.Function.Name != "sin" {
			return false
		}
		innerScale, innerBase, innerOffset := g.split(n.Args[0])
		return innerBase == base && innerOffset.Mul(scale).Equal(offset.Mul(innerScale))
	})
}

// checkOverflow searches each node that may be unbounded. What it proves of one
// node's range often settles the nodes that follow.
func (c *checker) checkOverflow(ctx context.Context, outputs []Output) error {
	var roots []ID
	for _, o := range outputs {
		roots = append(roots, o.Node)
	}
	b := budget{share: 5_000, reserve: 3_000_000}
	ranges := slices.Clone(c.g.ranges)
	for _, id := range c.g.between(roots, func(id ID) bool { return c.g.nodes[id].Op == Input }) {
		if !ranges[id].IsFinite() {
			ranges[id] = c.g.nodes[id].enclose(ranges)
		}
		if ranges[id].IsFinite() || b.isSpent() {
			continue
		}
		s := c.newSearch(id, finite)
		switch err := b.run(ctx, s); {
		case err != nil:
			return err
		case s.verdict == refuted:
			return c.overflow(id, s.inputs, s.witness)
		case s.verdict == proved:
			ranges[id] = *s.hull
		}
	}
	return ctx.Err()
}

func (c *checker) overflow(id ID, inputs []ID, at box) error {
	return c.g.Errorf(id, "%s overflows at %s: it is too large for float64, which ends near 1.8e308; %s, or rescale the formula", c.g.Describe(id), c.point(inputs, at), narrow)
}
