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
// If chosen, a tiny or huge input is also measured in units of about its range.
func (l *lowering) centred() []formula.ID {
	r := &rewriter{lowering: l}
	return r.rewriteAll(func(id formula.ID, node *formula.Node) formula.ID {
		if node.Op != formula.Input || node.Range.IsPoint() || math.IsInf(node.Range.Width(), 1) {
			return r.rebuilt(id, node)
		}
		_, exponent := math.Frexp(node.Range.Width())
		centre, unit := formula.Integer(0), formula.Integer(1)
		if FarFromZero(node.Range) {
			centre = formula.Exactly(math.Ldexp(math.Round(math.Ldexp(node.Range.Mid(), 2-exponent)), exponent-2))
		}
		if r.choices.Rescale && max(exponent, -exponent) > usualExponent {
			unit = formula.Exactly(math.Ldexp(1, exponent-1))
		}
		measured := r.Graph.Group(r.affine(formula.Integer(1).Div(unit), id, centre.Neg().Div(unit)))
		return r.affine(unit, measured, centre)
	})
}

// usualExponent is that of a side whose powers are safe from float32's underflow and overflow.
const usualExponent = 8

func (r *rewriter) affine(scale formula.Constant, id formula.ID, offset formula.Constant) formula.ID {
	return r.Graph.Sum([]formula.Term{{Coef: scale, Node: id}}, offset)
}
