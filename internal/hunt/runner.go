package hunt

import (
	"math/rand/v2"
	"slices"

	"github.com/sobolev/sobolev/relu"
)

// runner evaluates a network plainly, as another framework would.
type runner[T float32 | float64] struct {
	inputs, outputs int
	rows            []row[T]
	values          []T
	on              []bool
	derivatives     []T
}

type row[T float32 | float64] struct {
	sources []int32
	weights []T
	bias    T
}

// newRunner sums each row in an order of its own.
func newRunner[T float32 | float64](n *relu.Network, random *rand.Rand) *runner[T] {
	r := &runner[T]{inputs: n.Inputs(), outputs: n.Outputs(), values: make([]T, n.Neurons()), on: make([]bool, n.Neurons()), derivatives: make([]T, n.Neurons())}
	for neuron := n.Inputs(); neuron < n.Neurons(); neuron++ {
		sources, weights, bias := n.Row(neuron)
		made := row[T]{bias: T(bias)}
		for _, k := range random.Perm(len(sources)) {
			made.sources, made.weights = append(made.sources, sources[k]), append(made.weights, T(weights[k]))
		}
		r.rows = append(r.rows, made)
	}
	return r
}

// convention is how a framework differentiates.
type convention struct{ onAtZero, forward bool }

// run returns the outputs, and their derivatives output by output.
func (r *runner[T]) run(x []float64, c convention) (y, dy []float64) {
	for i, v := range x {
		r.values[i] = T(v)
	}
	firstOutput := len(r.values) - r.outputs
	for k, row := range r.rows {
		neuron, z := r.inputs+k, row.dot(r.values)+row.bias
		if r.on[neuron] = z > 0 || (z == 0 && c.onAtZero) || neuron >= firstOutput; !r.on[neuron] {
			z = 0
		}
		r.values[neuron] = z
	}
	dy = make([]float64, r.outputs*r.inputs)
	for o := range r.outputs {
		if y = append(y, float64(r.values[firstOutput+o])); !c.forward {
			r.backward(firstOutput + o)
			for i := range r.inputs {
				dy[o*r.inputs+i] = float64(r.derivatives[i])
			}
		}
	}
	for i := 0; c.forward && i < r.inputs; i++ {
		r.forward(i)
		for o := range r.outputs {
			dy[o*r.inputs+i] = float64(r.derivatives[firstOutput+o])
		}
	}
	return y, dy
}

func (w *row[T]) dot(values []T) (sum T) {
	for k, source := range w.sources {
		sum += w.weights[k] * values[source]
	}
	return sum
}

func (r *runner[T]) forward(input int) {
	clear(r.derivatives)
	r.derivatives[input] = 1
	for k, row := range r.rows {
		if r.on[r.inputs+k] {
			r.derivatives[r.inputs+k] = row.dot(r.derivatives)
		}
	}
}

func (r *runner[T]) backward(output int) {
	clear(r.derivatives)
	r.derivatives[output] = 1
	for k, row := range slices.Backward(r.rows) {
		for j := 0; r.on[r.inputs+k] && j < len(row.sources); j++ {
			r.derivatives[row.sources[j]] += row.weights[j] * r.derivatives[r.inputs+k]
		}
	}
}

// state returns the last run's neuron values and which were on; they are overwritten by the next.
func (r *runner[T]) state(neuron int) (value float64, on bool) {
	return float64(r.values[neuron]), r.on[neuron]
}

// layout is a runner of either precision.
type layout interface {
	run(x []float64, c convention) (y, dy []float64)
	state(neuron int) (value float64, on bool)
}

func newLayout(n *relu.Network, single bool, random *rand.Rand) layout {
	if single {
		return newRunner[float32](n, random)
	}
	return newRunner[float64](n, random)
}

// sparse writes a dense chain as a network, without its zeros.
func sparse(chain *relu.Chain) *relu.Network {
	n := &relu.Network{LayerSize: chain.Widths(), RowStart: []int{0}}
	first := 0
	for layer := range chain.Layers() {
		for r := range layer.Rows {
			for c, w := range layer.Weight[r*layer.Columns:][:layer.Columns] {
				if w != 0 {
					n.Column, n.Weight = append(n.Column, int32(first+c)), append(n.Weight, w)
				}
			}
			n.RowStart, n.Bias = append(n.RowStart, len(n.Weight)), append(n.Bias, layer.Bias[r])
		}
		first += layer.Columns
	}
	return n
}
