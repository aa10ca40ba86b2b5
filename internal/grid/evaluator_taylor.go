package grid

import (
	"math"

	"github.com/sobolev/sobolev/internal/grid/emit"
	"github.com/sobolev/sobolev/relu"
)

// batchPatches go through the patch network together.
const batchPatches = 128

// batch holds patches that wait to be evaluated. They all run the same neurons, on their own factors.
type batch struct {
	visits []visit
	// factors holds the inputs of emit.Patches.Patch, and tilts the slope of each ψ by its coordinate.
	factors, tilts []float64
	terms          int
	basis, slopes  []float64
}

// visit says whose coefficients a patch has, and where its share goes.
type visit struct {
	node  int
	y, dy []float64
}

func newBatch(patch *relu.Network) *batch {
	terms := patch.Outputs()
	return &batch{terms: terms, basis: make([]float64, batchPatches*terms), slopes: make([]float64, batchPatches*terms*patch.Inputs())}
}

// addPatches queues the patches that cover a point. A ramp includes its start
// and not its end, for both patches on it, so their slopes cancel as they should.
func (e *Evaluator) addPatches(b *batch, at *place, y, dy []float64) error {
	clear(y)
	clear(dy)
	ramps := 0
	for _, past := range at.past[:len(e.axes)] {
		if 1 <= past && past < 2 {
			ramps++
		}
	}
	for choice := range 1 << ramps {
		node := at.node
		for i, past := range at.past[:len(e.axes)] {
			psi, tilt, upper := 1.0, 0.0, past >= 2
			if 1 <= past && past < 2 {
				if psi, tilt, upper = 2-past, -1, choice&1 == 1; upper {
					psi, tilt = past-1, 1
				}
				choice >>= 1
			}
			if upper {
				node, past = node+e.strides[i], past-emit.TaylorSpacing.Step
			}
			b.factors, b.tilts = append(b.factors, psi+emit.Headroom, 1-past/2), append(b.tilts, tilt)
		}
		if b.visits = append(b.visits, visit{node, y, dy}); len(b.visits) == batchPatches {
			if err := e.flush(b); err != nil {
				return err
			}
		}
	}
	return nil
}

// flush evaluates the waiting patches, and adds up their shares.
func (e *Evaluator) flush(b *batch) (err error) {
	if len(b.visits) == 0 {
		return nil
	}
	inputs, basis := len(e.axes), b.basis[:len(b.visits)*b.terms]
	if len(b.visits[0].dy) == 0 {
		err = e.patch.Eval(b.factors, basis)
	} else {
		err = e.patch.Gradient(b.factors, basis, b.slopes[:len(basis)*2*inputs])
	}
	for k, v := range b.visits {
		for o, coefficients := range e.coefficients {
			for term, c := range coefficients[v.node*b.terms:][:b.terms] {
				at := k*b.terms + term
				v.y[o] = math.FMA(c, basis[at], v.y[o])
				for i := range min(inputs, len(v.dy)) {
					byPsi, byHeld := b.slopes[2*(at*inputs+i)], b.slopes[2*(at*inputs+i)+1]
					slope := math.FMA(byPsi, b.tilts[k*inputs+i], -byHeld/2) * e.axes[i].Scale
					v.dy[o*inputs+i] = math.FMA(c, slope, v.dy[o*inputs+i])
				}
			}
		}
	}
	clear(b.visits)
	b.visits, b.factors, b.tilts = b.visits[:0], b.factors[:0], b.tilts[:0]
	return err
}
