package claim

import (
	"errors"
	"fmt"
	"math"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/relu"
)

// roundingSlack allows for the roundings of the build and of this check, and for those of second order.
const roundingSlack = 4

// checkExactPoint evaluates the network and the formula at the point of --exact-at.
// They may differ by what rounding can do to either of them there.
func checkExactPoint(m *model.Model, problem *formula.Problem) error {
	if m.Options.ExactAt == nil {
		return nil
	}
	if len(m.Options.ExactAt) != len(m.Inputs) {
		return errors.New("its exact point does not have one number for each input")
	}
	setting := circuit.Setting{Single: m.Precision == model.Float32}
	x := make([]float64, len(m.Inputs))
	for i, v := range m.Options.ExactAt {
		if x[i] = setting.Round(v); !(m.Box[i][0] <= x[i] && x[i] <= m.Box[i][1]) {
			return errors.New("its exact point is outside the box")
		}
	}
	values, noise := evaluate(m.Network, x)
	first := len(values) - len(m.Outputs)
	for o, want := range enclose(problem, x) {
		miss := math.Abs(values[first+o] - want.Mid())
		allowed := roundingSlack * (want.Width() + setting.Roundoff()*felt(m.Network, values, noise, first+o))
		if !want.IsFinite() || !(miss <= allowed) {
			return fmt.Errorf("%s is off by %.3g at its exact point, where rounding explains %.3g", m.Outputs[o], miss, allowed)
		}
	}
	return nil
}

func enclose(problem *formula.Problem, x []float64) []interval.Interval {
	var roots, leaves []formula.ID
	var point []interval.Interval
	for _, output := range problem.Outputs {
		roots = append(roots, output.Node)
	}
	for i, v := range x {
		leaves, point = append(leaves, formula.ID(i)), append(point, interval.Point(v))
	}
	y := make([]interval.Interval, len(roots))
	problem.Graph.Tape(roots, leaves).Intervals(point, y)
	return y
}

// evaluate returns each neuron's value before its ReLU, and the most that its own sum can round, in units of roundoff.
func evaluate(net *relu.Network, x []float64) (values, noise []float64) {
	values, noise = make([]float64, net.Neurons()), make([]float64, net.Neurons())
	copy(values, x)
	for neuron := len(x); neuron < len(values); neuron++ {
		sources, weights, sum := net.Row(neuron)
		size := math.Abs(sum)
		for k, source := range sources {
			if int(source) < len(x) || values[source] > 0 {
				term := weights[k] * values[source]
				sum, size = sum+term, size+math.Abs(term)
			}
		}
		values[neuron], noise[neuron] = sum, float64(len(sources)+1)*size
	}
	return values, noise
}

// felt sums the noise of all neurons, each times the output's derivative by it.
func felt(net *relu.Network, values, noise []float64, output int) (total float64) {
	adjoints := make([]float64, len(values))
	adjoints[output] = 1
	for neuron := output; neuron >= net.Inputs(); neuron-- {
		if neuron != output && values[neuron] < 0 {
			continue
		}
		total += math.Abs(adjoints[neuron]) * noise[neuron]
		sources, weights, _ := net.Row(neuron)
		for k, source := range sources {
			adjoints[source] += adjoints[neuron] * weights[k]
		}
	}
	return total
}
