package kernel

import "slices"

// reduced is a graph in which each chain has shrunk to its first neuron. That neuron
// has no bias, the chain in place of its ReLU, and the weight 1 in the chain's reader.
type reduced struct {
	Graph
	original []int32  // the number that each neuron had
	chain    []*chain // of each neuron, or nil
	backward bool
}

func reduce(g *Graph, chains []chain) *reduced {
	r := &reduced{Graph: *g, original: make([]int32, 0, g.neurons()), chain: make([]*chain, 0, g.neurons())}
	chainOf, place := make([]*chain, g.neurons()), make([]int32, g.neurons())
	for i := range chains {
		for _, member := range chains[i].members {
			chainOf[member] = &chains[i]
		}
	}
	r.LayerSize = make([]int, len(g.LayerSize))
	neuron := int32(0)
	for layer, size := range g.LayerSize {
		for end := neuron + int32(size); neuron < end; neuron++ {
			place[neuron] = -1
			if c := chainOf[neuron]; c == nil || c.members[0] == neuron {
				place[neuron] = int32(len(r.original))
				r.original, r.chain = append(r.original, neuron), append(r.chain, c)
				r.LayerSize[layer]++
			}
		}
	}
	if len(chains) > 0 {
		r.copyRows(g, place)
	}
	return r
}

// copyRows takes the rows of the neurons that are left, given the place of each neuron or −1.
func (r *reduced) copyRows(g *Graph, place []int32) {
	inputs := g.LayerSize[0]
	r.RowStart, r.Bias = make([]int, 1, len(r.original)), make([]float64, len(r.original)-inputs)
	r.Column, r.Weight = make([]int32, 0, len(g.Column)), make([]float64, 0, len(g.Weight))
	firsts := map[int32][]int32{} // of the chains that each neuron reads
	for i, c := range r.chain {
		if c != nil {
			firsts[c.reader] = append(firsts[c.reader], int32(i))
		}
	}
	for row, neuron := range r.original[inputs:] {
		sources, weights := g.row(neuron)
		for k, source := range sources {
			if at := place[source]; at >= 0 && r.chain[at] == nil {
				r.Column, r.Weight = append(r.Column, at), append(r.Weight, weights[k])
			}
		}
		for _, first := range firsts[neuron] {
			r.Column, r.Weight = append(r.Column, first), append(r.Weight, 1)
		}
		if r.chain[inputs+row] == nil {
			r.Bias[row] = g.bias(neuron)
		}
		r.RowStart = append(r.RowStart, len(r.Column))
	}
}

// reversed turns r round in place.
func (r *reduced) reversed() *reduced {
	r.Graph, r.backward = *r.Reversed(), true
	slices.Reverse(r.original)
	slices.Reverse(r.chain)
	return r
}

func (r *reduced) anyChain(first, count int32) bool {
	return slices.ContainsFunc(r.chain[first:first+count], func(c *chain) bool { return c != nil })
}
