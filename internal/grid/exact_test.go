package grid

import (
	"math/big"
	"testing"

	"github.com/sobolev/sobolev/relu"
)

func rational(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }

// realize computes the last output of a network without rounding.
func realize(net *relu.Network, x ...*big.Rat) (z *big.Rat) {
	for neuron := len(x); neuron < net.Neurons(); neuron++ {
		sources, weights, bias := net.Row(neuron)
		z = rational(bias)
		for k, source := range sources {
			z.Add(z, new(big.Rat).Mul(rational(weights[k]), x[source]))
		}
		if x = append(x, z); z.Sign() < 0 {
			x[neuron] = new(big.Rat)
		}
	}
	return z
}

// Hats are flat past the last node. If a face lay there, the slope would be
// zero on a sliver too thin for any sample, but wide enough to break a bound in H¹.
func TestHatsKeepTheirSlopeUpToTheFaces(t *testing.T) {
	for _, side := range []string{"0:0.3", "0:3", "0.1:0.7", "-1.3:-0.2", "1e9:1e9+0.7", "-1e5-1/3:-1e5"} {
		for cells := 1; cells <= 7; cells++ {
			b := must(build(t, "x=0:1 y="+side, "y", Options{Method: Linear, Cells: []int{cells}}))
			for face, step := range []float64{0x1p-200, -0x1p-200} {
				x, y := rational(0.3), rational(b.Box[1][face])
				net := []*relu.Network{b.Network, b.dense()}[cells%2]
				rise := realize(net, x, new(big.Rat).Add(y, rational(step)))
				slope, _ := rise.Sub(rise, realize(net, x, y)).Quo(rise, rational(step)).Float64()
				if bound := b.Bounds[0].Gradient[1]; slope < 1-bound || slope > 1+bound {
					t.Errorf("y=%s in %d cells: the slope at %v is %v, not within %v of 1", side, cells, b.Box[1][face], slope, bound)
				}
			}
		}
	}
}
