package emit

import (
	"context"
	"slices"

	"github.com/sobolev/sobolev/internal/grid/multi"
	"github.com/sobolev/sobolev/relu"
)

// TaylorSpacing makes a patch 4 wide, with its knots at whole numbers. From the
// first node on, coordinates are multiples of 2⁻⁵⁰, so that the factors of a
// patch are computed from them without rounding.
var TaylorSpacing = Spacing{First: 8, Step: 3}

// Patches describes the hidden layers of Lemma C.6, which do not depend on f.
//
// The patch at a node has the basis φ·z^α for |α| < len(Bits), in the order of
// multi.Below. φ is the node's share of the partition of unity, and z is the
// offset from the node, scaled to ±1 at the edge of the patch.
type Patches struct {
	Cells []int
	// Bits holds the bits of the products that make each degree.
	Bits []int
}

// factors are one axis's share of a patch.
type factors struct{ psi, z Value }

// Network is Σ coefficients·basis, for each output, node by node as in multi.Nodes.
// The coefficients are the weights of the last layer.
func (p Patches) Network(ctx context.Context, box []relu.Range, coefficients [][]float64) (*relu.Network, []relu.Range, error) {
	axes := TaylorSpacing.Axes(box, p.Cells)
	return onAxes(ctx, axes, func(e *Emitter, t []Value) []Value {
		along := make([][]factors, len(axes))
		for i, axis := range axes {
			along[i] = e.factorsAlong(t[i], axis.Knots)
		}
		monomials, at := p.monomials(), make([]factors, len(axes))
		total := newSums(coefficients)
		for _, node := range multi.Nodes(p.Cells) {
			if ctx.Err() != nil {
				break
			}
			for i, m := range node {
				at[i] = along[i][m]
			}
			total.add(p.basis(e, at, monomials)...)
		}
		return total.outputs
	})
}

func (p Patches) monomials() []multi.Monomial { return multi.Below(len(p.Cells), len(p.Bits)) }

// factorsAlong emits ψ of Lemma C.3, and the clipped offset, for each node of an axis.
//
// Neighbours share the ramp between them. Their slopes then cancel whichever
// branch is taken at a knot, and far from its node a factor has no slope at all.
func (e *Emitter) factorsAlong(t Value, knots []float64) []factors {
	all := make([]factors, len(knots))
	before := make([]Value, len(knots)+1) // 1 before the ramp up to a node, and 0 after it
	before[len(knots)] = constant(1)
	for m, knot := range knots {
		entered := e.ReLU(t.Shift(2 - knot))
		all[m].z = offset(e.ReLU(constant(2).Plus(-0.5, entered)))
		if m > 0 {
			before[m] = e.ReLU(constant(1).Plus(-1, entered))
		}
	}
	for m := range all {
		all[m].psi = e.store(before[m+1].Plus(-1, before[m]).within(0, 1))
	}
	return all
}

// offset reads z from the neuron that holds 1 − z.
func offset(held Value) Value { return constant(1).Plus(-1, held).within(-1, 1) }

func (p Patches) basis(e *Emitter, at []factors, monomials []multi.Monomial) []Value {
	psi := make([]Value, len(at))
	for i := range at {
		psi[i] = at[i].psi
	}
	basis := []Value{e.Product(psi, p.Bits[0])}
	for _, m := range monomials[1:] {
		basis = append(basis, e.Multiply(basis[m.Parent], at[m.Axis].z, p.Bits[m.Degree]))
	}
	return basis
}

// factorBox holds the ranges of the neurons that hold a patch's factors.
func (p Patches) factorBox() []relu.Range {
	return slices.Repeat([]relu.Range{{Lo: Headroom, Hi: 1 + Headroom}, {Lo: 0, Hi: 2}}, len(p.Cells))
}

func (p Patches) patch(e *Emitter, held []Value) []Value {
	at := make([]factors, len(p.Cells))
	for i := range at {
		at[i] = factors{held[2*i].Shift(-Headroom), offset(held[2*i+1])}
	}
	return p.basis(e, at, p.monomials())
}

// Patch is the part of Network that every node repeats. Its inputs are
// ψ + Headroom and 1 − z, axis by axis, and its outputs are the basis.
func (p Patches) Patch() *relu.Network {
	net, _ := Network(p.factorBox(), p.patch)
	return net
}

// Size bounds the weights of Network, by counting two patches.
func (p Patches) Size(outputs int) float64 {
	const perAxisNode = 9 // weights of the four neurons of factorsAlong
	e, held := newEmitter(p.factorBox()), inputs(p.factorBox())
	terms := len(p.patch(e, held))
	first := e.counted()
	p.patch(e, held)
	own := e.counted() - first // the second patch finds the squares of its factors made
	shared := first - own + float64(perAxisNode*len(p.Cells))
	return multi.CountNodes(p.Cells)*(own+float64(outputs*terms)) + (float64(slices.Max(p.Cells))+1)*shared + float64(outputs)
}
