package grid

import (
	"math"
	"slices"
	"testing"

	"github.com/sobolev/sobolev/internal/grid/emit"
	"github.com/sobolev/sobolev/relu"
)

// noiseOfRows applies rowNoise to every row of a network, with the ranges that it was emitted with.
func noiseOfRows(net *relu.Network, ranges []relu.Range) (noise []float64) {
	for neuron := net.Inputs(); neuron < net.Neurons(); neuron++ {
		sources, weights, bias := net.Row(neuron)
		size := math.Abs(bias)
		for k, source := range sources {
			size += math.Abs(weights[k]) * (ranges[source].Hi + emit.Slack)
		}
		noise = append(noise, rowNoise(float64(len(sources)), size))
	}
	return noise
}

// The constants are checked for every number of bits and every kind of factor.
// A hinge's error counts twice in a fold, and the square weighs its folds by at most 5·limit.
func TestProductNoise(t *testing.T) {
	for bits := 1; bits <= emit.MaxBits; bits++ {
		for _, lo := range [][2]float64{{0, 0}, {0, -1}, {-1, -1}} {
			total := 0.0
			for _, parts := range [][]float64{{1, 0}, {0, 1}, {1, 1}} {
				limit := parts[0] + parts[1]
				box := []relu.Range{{Lo: emit.Headroom, Hi: 1 - lo[0] + emit.Headroom}, {Lo: emit.Headroom, Hi: 1 - lo[1] + emit.Headroom}}
				noise := noiseOfRows(emit.Network(box, func(e *emit.Emitter, held []emit.Value) []emit.Value {
					var argument emit.Value
					for i, part := range parts {
						if part != 0 {
							argument = argument.Plus(1, held[i].Shift(lo[i]-emit.Headroom))
						}
					}
					return []emit.Value{e.Square(argument, limit, bits+int(limit)-2).Shift(emit.Headroom)}
				}))
				folds := 2 * sum(noise[:len(noise)-1]...)
				if folds > foldNoise {
					t.Fatalf("%d bits, factors from %v: the folds may move by %g", bits, lo, folds)
				}
				total += (5*limit*folds + noise[len(noise)-1]) / 2
			}
			if total += rowNoise(3, 5) + 4*roundoff; total > productNoise {
				t.Fatalf("%d bits, factors from %v: the product may be off by %g", bits, lo, total)
			}
		}
	}
}

func TestFanBound(t *testing.T) {
	for _, l := range []layout{{Taylor, []int{300}, []int{40, 40}}, {Taylor, []int{2, 20}, []int{9, 8, 7, 6}}, {Taylor, []int{1, 3, 2}, []int{40, 3, 2}}} {
		box := slices.Repeat([]relu.Range{{Lo: 0, Hi: 1}}, len(l.Cells))
		net, _, _ := l.network(t.Context(), box, [][]float64{make([]float64, 301*20)})
		fans := make([]int, net.Neurons())
		for neuron := net.Inputs(); neuron < net.Neurons(); neuron++ {
			sources, _, _ := net.Row(neuron)
			for _, source := range sources {
				fans[source]++
			}
			if neuron < net.Neurons()-1 {
				fans = append(fans, len(sources))
			}
		}
		if got := slices.Max(fans); float64(got) > l.fan() {
			t.Errorf("%v has a fan of %d, past %v", l, got, l.fan())
		}
	}
}
