package kernel

import "slices"

// Graph is a layered network in compressed sparse rows, field for field a relu.Network.
type Graph struct {
	LayerSize []int
	RowStart  []int
	Column    []int32
	Weight    []float64
	Bias      []float64
}

func (g *Graph) neurons() int { return g.LayerSize[0] + len(g.Bias) }

func (g *Graph) row(neuron int32) (sources []int32, weights []float64) {
	r := int(neuron) - g.LayerSize[0]
	return g.Column[g.RowStart[r]:g.RowStart[r+1]], g.Weight[g.RowStart[r]:g.RowStart[r+1]]
}

func (g *Graph) bias(neuron int32) float64 { return g.Bias[int(neuron)-g.LayerSize[0]] }

// fanOut counts the terms that read each neuron.
func (g *Graph) fanOut() []int32 {
	counts := make([]int32, g.neurons())
	for _, source := range g.Column {
		counts[source]++
	}
	return counts
}

// Reversed returns the graph with every connection turned round and no biases.
// It numbers the neurons backwards, and each row is in ascending order.
func (g *Graph) Reversed() *Graph {
	last := int32(g.neurons() - 1)
	rows := g.neurons() - g.LayerSize[len(g.LayerSize)-1]
	back := &Graph{
		LayerSize: slices.Clone(g.LayerSize),
		RowStart:  make([]int, rows+1),
		Column:    make([]int32, len(g.Column)),
		Weight:    make([]float64, len(g.Weight)),
		Bias:      make([]float64, rows),
	}
	slices.Reverse(back.LayerSize)
	next := make([]int, rows) // where each source's next entry goes
	for source, count := range slices.Backward(g.fanOut()[:rows]) {
		next[source] = back.RowStart[rows-1-source]
		back.RowStart[rows-source] = next[source] + int(count)
	}
	for neuron := last; int(neuron) >= g.LayerSize[0]; neuron-- {
		sources, weights := g.row(neuron)
		for k, source := range sources {
			back.Column[next[source]], back.Weight[next[source]] = last-neuron, weights[k]
			next[source]++
		}
	}
	return back
}
