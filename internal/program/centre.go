package program

import (
	"math"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
)

// FarFromZero reports whether a range is narrow beside its distance from zero.
func FarFromZero(reach interval.Interval) bool { return reach.Mag() > 4*reach.Width() }

// centred returns, for each node of the graph, an equal node in which an input that is far from zero
// is measured from a number in its range. That subtraction does not round, and the constants that
// the formula takes from the input then cancel exactly instead of rounding its last digits away.
func (l *lowering) centred() []formula.ID {
	r := &rewriter{lowering: l}
	return r.rewriteAll(func(id formula.ID, node *formula.Node) formula.ID {
		if node.Op != formula.Input || !FarFromZero(node.Range) || node.Range.IsPoint() {
			return r.rebuilt(id, node)
		}
		_, exponent := math.Frexp(node.Range.Width())
		centre := formula.Exactly(math.Ldexp(math.Round(math.Ldexp(node.Range.Mid(), 2-exponent)), exponent-2))
		return r.plus(r.Graph.Group(r.plus(id, centre.Neg())), centre)
	})
}

func (r *rewriter) plus(id formula.ID, offset formula.Constant) formula.ID {
	return r.Graph.Sum([]formula.Term{{Coef: formula.Integer(1), Node: id}}, offset)
}
