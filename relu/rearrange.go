package relu

import "github.com/sobolev/sobolev/internal/kernel"

// layerOfEach returns the layer of every neuron.
func (n *Network) layerOfEach() []int32 {
	layer := make([]int32, 0, n.Neurons())
	for l, size := range n.LayerSize {
		for range size {
			layer = append(layer, int32(l))
		}
	}
	return layer
}

// inLayers renumbers the neurons so that each is in the given layer, keeping
// their order within a layer, and returns each one's new number.
func (n *Network) inLayers(layer []int32, layers int) (*Network, []int) {
	moved := &Network{
		LayerSize: make([]int, layers+1),
		RowStart:  make([]int, 1, len(n.RowStart)),
		Column:    make([]int32, 0, len(n.Column)),
		Weight:    make([]float64, 0, len(n.Weight)),
		Bias:      make([]float64, 0, len(n.Bias)),
	}
	for _, l := range layer {
		moved.LayerSize[l]++
	}
	next := offsets(moved.LayerSize)
	position, order := make([]int, len(layer)), make([]int32, len(layer))
	for neuron, l := range layer {
		position[neuron], order[next[l]] = next[l], int32(neuron)
		next[l]++
	}
	for _, neuron := range order[n.Inputs():] {
		sources, weights, bias := n.Row(int(neuron))
		for _, source := range sources {
			moved.Column = append(moved.Column, int32(position[source]))
		}
		moved.Weight = append(moved.Weight, weights...)
		moved.endRow(bias)
	}
	return moved, position
}

// reversed returns the network with every connection turned round and no biases.
// Neuron i becomes neuron mirror(i), and each row is in ascending order.
func (n *Network) reversed() *Network { return (*Network)((*kernel.Graph)(n).Reversed()) }

// mirror maps a neuron of a network to the same neuron of its reverse, and back.
func (n *Network) mirror(neuron int) int { return n.Neurons() - 1 - neuron }

// offsets returns the running totals of sizes, from 0 to their sum.
func offsets(sizes []int) []int {
	start := make([]int, len(sizes)+1)
	for i, size := range sizes {
		start[i+1] = start[i] + size
	}
	return start
}
