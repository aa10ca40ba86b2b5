package construct

import (
	"fmt"
	"math"
	"strings"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/series"
	"github.com/sobolev/sobolev/relu"
)

// BumpFamily is the set of functions behind the lower bound (Theorem 4.3, Proposition D.2):
//
//	f_y(x) = Σₘ yₘ·B·ψ(N·(x − xₘ)) / (‖ψ‖·Nⁿ),   ψ(x) = exp(1 − 1/(1 − 4|x|²)) for |x| < ½.
//
// The xₘ are the centres of the Nᵈ cells of the unit cube, the first input running fastest, and the yₘ are any bits.
// ‖ψ‖ is the W^{n,∞} norm, so every f_y has norm at most B. A network within Tolerance of f_y gives all bits away.
// So an architecture that reaches this tolerance for the whole family shatters Nᵈ points, and needs c·N^(d/2) weights.
type BumpFamily struct {
	d, cells, bits int
	height         float64 // of each bump
}

const (
	maxBumps     = 4096 // so that a member fits in a formula
	maxBumpOrder = 12
)

// NewBumpFamily returns the family on d inputs with N bumps along each, in the ball of radius B of W^{n,∞}.
func NewBumpFamily(d, n, N int, B float64) (*BumpFamily, error) {
	bits := math.Pow(float64(N), float64(d))
	switch {
	case d < 1 || d > model.MaxInputs || N < 1:
		return nil, fmt.Errorf("a bump family needs from 1 to %d inputs and at least one bump, not d = %d and N = %d", model.MaxInputs, d, N)
	case n < 2 || n > maxBumpOrder:
		return nil, fmt.Errorf("the order of a bump family must be from 2 to %d, not %d", maxBumpOrder, n)
	case !(B > 0) || math.IsInf(B, 1):
		return nil, fmt.Errorf("the radius B must be positive and finite, not %v", B)
	case bits > maxBumps:
		return nil, fmt.Errorf("%d^%d bumps are past the limit of %d", N, d, maxBumps)
	}
	return &BumpFamily{d, N, int(math.Round(bits)), B / (bumpNorm(d, n) * math.Pow(float64(N), float64(n)))}, nil
}

// bumpNorm is ‖ψ‖ in W^{n,∞}, sampled to about three digits. No mixed derivative exceeds the largest derivative
// along a line, and as ψ is radial a line is known by its distance from the centre.
func bumpNorm(d, n int) (norm float64) {
	const steps, distances = 4096, 8
	t, gap, power := make(series.Series, n+1), make(series.Series, n+1), make(series.Series, n+1)
	outer, psi := make(series.Series, n+1), make(series.Series, n+1)
	for line := range min(1+(d-1)*distances, distances) {
		chord := 1 - math.Pow(float64(line)/distances, 2) // 1 − 4·distance²
		for step := range steps {
			series.Variable(t, interval.Point(math.Sqrt(chord)/2*float64(step)/steps))
			series.Sqr(t, t)
			series.Constant(gap, interval.Point(chord))
			series.AddScaled(gap, interval.Point(-4), t)
			series.Constant(power, interval.Point(-1))
			series.Div(power, power, gap)
			series.Exp(outer, power[0].Shift(1))
			series.Compose(psi, outer, power)
			for k, c := range psi {
				norm = max(norm, math.Abs(c.Mid())*math.Gamma(float64(k+1)))
			}
		}
	}
	return norm
}

// Bits is Nᵈ, the number of bits that a member hides.
func (b *BumpFamily) Bits() int { return b.bits }

// Member returns f_y for the bits y as a formula, with the ranges of its inputs x1, x2, ….
//
// The formula keeps 1 − 4|x|² above 1/64 by a softplus, so that it is smooth on the whole cube.
// That changes a bump by less than 10⁻¹⁵ of its height.
func (b *BumpFamily) Member(y []bool) (formula string, variables []string, err error) {
	if len(y) != b.bits {
		return "", nil, fmt.Errorf("the family hides %d bits, not %d", b.bits, len(y))
	}
	bumps := []string{"0"}
	for m, bit := range y {
		if !bit {
			continue
		}
		gap := "63/64"
		for i, cell := range b.cellOf(m) {
			gap += fmt.Sprintf(" - (%d*x%d - %d)^2", 2*b.cells, i+1, 2*cell+1)
		}
		bumps = append(bumps, "exp(1 - 1/(1/64 + softplus(512*("+gap+"))/512))")
	}
	for i := range b.d {
		variables = append(variables, fmt.Sprintf("x%d=0:1", i+1))
	}
	return fmt.Sprintf("%v*(%s)", b.height, strings.Join(bumps, " + ")), variables, nil
}

// cellOf returns the position of bump m along each input.
func (b *BumpFamily) cellOf(m int) []int {
	cell := make([]int, b.d)
	for i := range cell {
		cell[i], m = m%b.cells, m/b.cells
	}
	return cell
}

// slope is c₁·N^−(n−1), the slope of a bump towards its centre at the distance 1/(4N).
func (b *BumpFamily) slope() float64 {
	return b.height * float64(b.cells) * 32 / 9 * math.Exp(-1.0/3)
}

// Tolerance is the error in W^{1,∞} within which a network reveals the bits: c₁·N^−(n−1)/(3√d).
func (b *BumpFamily) Tolerance() float64 { return b.slope() / (3 * math.Sqrt(float64(b.d))) }

// ReadBits recovers y from a network within Tolerance of f_y, by one finite difference beside each xₘ.
//
// The paper takes a step on which the network is affine, which for a deep one may be lost to rounding.
// Here the step is 1/(64N). Over it a bump's slope changes by less than a tenth, and the margin is a sixth.
func (b *BumpFamily) ReadBits(net *relu.Network) ([]bool, error) {
	if err := net.Validate(); err != nil {
		return nil, err
	}
	if net.Inputs() != b.d || net.Outputs() != 1 {
		return nil, fmt.Errorf("the network has %d inputs and %d outputs, but the family has %d and 1", net.Inputs(), net.Outputs(), b.d)
	}
	width := 1 / float64(b.cells)
	step := width / 64
	x := make([]float64, 0, 2*b.bits*b.d)
	for m := range b.bits {
		for _, offset := range []float64{width / 4, width/4 - step} {
			for _, cell := range b.cellOf(m) {
				x = append(x, (float64(cell)+0.5)*width)
			}
			x[len(x)-b.d] += offset
		}
	}
	values := make([]float64, 2*b.bits)
	if err := relu.NewEvaluator(net).EvalParallel(x, values); err != nil {
		return nil, err
	}
	y := make([]bool, b.bits)
	for m := range y {
		y[m] = (values[2*m+1]-values[2*m])/step > b.slope()/2
	}
	return y, nil
}
