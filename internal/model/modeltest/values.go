package modeltest

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/relu"
)

// Values evaluates a network at one point, row by row.
func Values(net *relu.Network, x ...float64) []float64 {
	v := append(make([]float64, 0, net.Neurons()), x...)
	first := net.Neurons() - net.Outputs()
	for neuron := len(x); neuron < net.Neurons(); neuron++ {
		sources, weights, z := net.Row(neuron)
		for k, source := range sources {
			z += weights[k] * v[source]
		}
		if neuron < first {
			z = max(z, 0)
		}
		v = append(v, z)
	}
	return v[first:]
}

// Agree fails the test unless net is within the tolerance of m at points of m's box.
func Agree(t *testing.T, net *relu.Network, m *model.Model, tolerance float64) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		x := Point(random, m)
		got := Values(net, x...)
		for o, want := range Values(m.Network, x...) {
			if math.Abs(got[o]-want) > tolerance*(1+math.Abs(want)) {
				t.Fatalf("output %d at %v is %v, want %v", o, x, got[o], want)
			}
		}
	}
}
