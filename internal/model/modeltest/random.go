package modeltest

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/relu"
)

// Random returns a small model with skip connections, empty and long rows, unread
// neurons, zero weights, and weights down to 2^−tinyBits.
func Random(random *rand.Rand, tinyBits int) *model.Model {
	inputs, hidden := 1+random.IntN(3), random.IntN(100)
	builder := relu.NewBuilder(inputs)
	row := func(sources, most int) (terms []relu.Term, bias float64) {
		count := random.IntN(1 + min(sources, most))
		for _, source := range random.Perm(sources)[:count] {
			weight := random.NormFloat64() / math.Sqrt(float64(count))
			switch random.IntN(10) {
			case 0:
				weight = 0
			case 1:
				weight = math.Ldexp(weight, -random.IntN(1+tinyBits))
			}
			terms = append(terms, relu.Term{Source: source, Weight: weight})
		}
		return terms, random.NormFloat64()
	}
	fanIn := 1 + random.IntN(5)
	for i := range hidden {
		builder.Hidden(row(inputs+i, fanIn))
	}
	for range 1 + random.IntN(3) {
		builder.Output(row(inputs+hidden, inputs+hidden))
	}
	network, _ := builder.Finish()
	box := make([][2]float64, inputs)
	for i := range box {
		lo := random.NormFloat64()
		box[i] = [2]float64{lo, lo + 0.5 + 2*random.Float64()}
	}
	return On(network, box...)
}

// On returns a model without a claim, whose ranges come from interval arithmetic on the box.
func On(network *relu.Network, box ...[2]float64) *model.Model {
	m := &model.Model{Description: model.Description{Status: model.NoClaim, Precision: model.Float64, Box: box}, Network: network}
	for i, side := range box {
		m.Inputs, m.Ranges = append(m.Inputs, fmt.Sprint("x", i+1)), append(m.Ranges, relu.Range{Lo: side[0], Hi: side[1]})
	}
	for o := range network.Outputs() {
		m.Outputs = append(m.Outputs, fmt.Sprint("f", o+1))
	}
	for neuron := len(box); neuron < network.Neurons(); neuron++ {
		sources, weights, bias := network.Row(neuron)
		sum := interval.Point(bias)
		for i, source := range sources {
			value := interval.Interval(m.Ranges[source])
			if int(source) >= len(box) {
				value = value.Max(interval.Point(0))
			}
			sum = sum.Add(value.Scale(weights[i]))
		}
		m.Ranges = append(m.Ranges, relu.Range(sum))
	}
	return m
}

// Point returns a point of m's box, each of whose coordinates is at an end a quarter of the time.
func Point(random *rand.Rand, m *model.Model) []float64 {
	x := make([]float64, len(m.Box))
	for i, side := range m.Box {
		if x[i] = min(side[0]+random.Float64()*(side[1]-side[0]), side[1]); random.IntN(4) == 0 {
			x[i] = side[random.IntN(2)]
		}
	}
	return x
}
