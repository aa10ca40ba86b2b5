package construct

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/grid/emit"
	"github.com/sobolev/sobolev/internal/grid/multi"
	"github.com/sobolev/sobolev/relu"
)

// UpperBound is the construction of Theorem 4.1 on the unit cube, for one grid.
// Its networks differ only in their last layer.
type UpperBound struct {
	patches  emit.Patches
	averager *averager
}

// NewUpperBound fixes the dimension d, the order n ≥ 2 and N cells along each axis.
// The error in W^{s,p} is then at most C·N^(s−n)·‖f‖_{W^{n,p}}, so the theorem
// takes N = ⌈(C·B/ε)^(1/(n−s))⌉. It does not say what C is.
func NewUpperBound(d, n, N int) (*UpperBound, error) {
	if err := checkOrder(d, n, 2); err != nil {
		return nil, err
	}
	if N < 1 {
		return nil, fmt.Errorf("the grid has N = %d cells along each axis: it needs at least 1", N)
	}
	u := &UpperBound{patches: emit.Patches{Cells: slices.Repeat([]int{N}, d)}, averager: newAverager(d, n)}
	for degree := range n {
		// The products must be within about N⁻ⁿ, and a coefficient is already as small as N^−degree.
		bits := 4 + int(math.Ceil(float64(n-degree)*math.Log2(float64(N))))
		u.patches.Bits = append(u.patches.Bits, min(bits, MaxBits))
	}
	return u, checkSize(u.patches.Size(1))
}

func checkSize(weights float64) error {
	if weights > relu.MaxWeights {
		return fmt.Errorf("the network would have about %.2g weights, past the limit of 50 million: use a coarser grid", weights)
	}
	return nil
}

// Polynomials returns the pₘ of Lemma C.4, for m in {0,…,N}ᵈ with the last entry
// running fastest. Each is Qⁿf over a ball of radius 3/(4N) at m/N, in powers of x − m/N.
// A ball that would leave the cube is moved inside, and for N = 1 shrunk to fit.
func (u *UpperBound) Polynomials(f Function) ([]Polynomial, error) {
	cells := u.patches.Cells
	N := float64(cells[0])
	radius := min(0.75/N, 0.5)
	node, centre := make([]float64, len(cells)), make([]float64, len(cells))
	var all []Polynomial
	for _, m := range multi.Nodes(cells) {
		for i := range m {
			node[i] = float64(m[i]) / N
			centre[i] = min(max(node[i], radius), 1-radius)
		}
		p, err := u.averager.average(f, centre, radius, node)
		if err != nil {
			return nil, err
		}
		all = append(all, p)
	}
	return all, nil
}

// Network returns the network of Theorem 4.1 and Lemma C.6: Σ φₘ·pₘ with every
// product taken by ×̃. It has O(log N) layers and O(Nᵈ·log N) weights.
func (u *UpperBound) Network(f Function) (*relu.Network, error) {
	polynomials, err := u.Polynomials(f)
	if err != nil {
		return nil, err
	}
	// The network's monomials are in an offset that is 1 at the edge of a patch.
	edge := 2 / (emit.TaylorSpacing.Step * float64(u.patches.Cells[0]))
	var coefficients []float64
	for _, p := range polynomials {
		for k, m := range u.averager.monomials {
			coefficients = append(coefficients, p.Coefficients[k]*math.Pow(edge, float64(m.Degree)))
		}
	}
	net := u.fill(coefficients)
	return net, net.Validate()
}

func (u *UpperBound) fill(coefficients []float64) *relu.Network {
	net, _, _ := u.patches.Network(context.Background(), cube(len(u.patches.Cells), 0, 1), [][]float64{coefficients}) // it fails only if cancelled
	return net
}

// Architecture returns 𝒜 of Theorem 4.1, which the Network of every f has.
func (u *UpperBound) Architecture() *relu.Architecture {
	return u.fill(slices.Repeat([]float64{1}, int(multi.CountNodes(u.patches.Cells))*len(u.averager.monomials))).Architecture()
}

// StandardNetwork returns the network of Corollary 4.2: the same function
// without skip connections, for at most one more factor log N in weights.
func (u *UpperBound) StandardNetwork(f Function) (*relu.Network, error) {
	net, err := u.Network(f)
	if err != nil {
		return nil, err
	}
	return net.Standard()
}
