package construct

import (
	"fmt"
	"slices"

	"github.com/sobolev/sobolev/relu"
)

// Psi returns ψ(x) = ϱ(x+2) − ϱ(x+1) − ϱ(x−1) + ϱ(x−2) of Lemma C.3, which is 1
// on [−1, 1] and 0 outside (−2, 2). It has 2 layers, 12 weights and 6 neurons.
func Psi() *relu.Network { return trapezoids(1, []float64{0}) }

// PartitionOfUnity returns Φₘ of Lemma C.3 for a node m in {0,…,N}ᵈ. Its output l is
// ψ(3N·(xₗ − mₗ/N)), and their product is φₘ. The φₘ sum to 1 on the unit cube.
func PartitionOfUnity(N int, m []int) (*relu.Network, error) {
	if N < 1 || len(m) == 0 || slices.Min(m) < 0 || slices.Max(m) > N {
		return nil, fmt.Errorf("%v is not a node of a grid with N = %d: it needs one or more entries from 0 to N ≥ 1", m, N)
	}
	centres := make([]float64, len(m))
	for l := range m {
		centres[l] = 3 * float64(m[l])
	}
	return trapezoids(3*float64(N), centres), nil
}

// trapezoids has the outputs ψ(scale·xₗ − centres[l]).
func trapezoids(scale float64, centres []float64) *relu.Network {
	b := relu.NewBuilder(len(centres))
	for l, centre := range centres {
		hinge := func(knot, sign float64) relu.Term {
			return relu.Term{Source: b.Hidden([]relu.Term{{Source: l, Weight: scale}}, -centre-knot), Weight: sign}
		}
		b.Output([]relu.Term{hinge(-2, 1), hinge(-1, -1), hinge(1, -1), hinge(2, 1)}, 0)
	}
	net, _ := b.Finish()
	return net
}
