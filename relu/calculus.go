package relu

import (
	"errors"
	"fmt"
	"slices"
)

// The numbers in this file's comments are those of Gühring, Kutyniok and Petersen,
// "Error bounds for approximations with deep ReLU neural networks in W^{s,p} norms".
// L, N and M are a network's Layers, Neurons and Weights.

// Concatenate returns outer • inner, which computes outer(inner(x)) in L₁ + L₂ − 1 layers
// (Definition 2.5). The last affine map of inner is multiplied into every row of outer
// that reads an input, which rounds, and may take about M₁·M₂ weights.
func Concatenate(outer, inner *Network) (*Network, error) {
	if err := validateAll(outer, inner); err != nil {
		return nil, err
	}
	if outer.Inputs() != inner.Outputs() {
		return nil, fmt.Errorf("the outer network has %d inputs, but the inner one has %d outputs", outer.Inputs(), inner.Outputs())
	}
	a, err := newAssembly(slices.Concat(inner.LayerSize[:inner.Layers()], outer.LayerSize[1:]))
	if err != nil {
		return nil, err
	}
	kept := inner.firstOutput()
	for neuron := inner.Inputs(); neuron < kept; neuron++ {
		if err := a.copyRow(inner, neuron, 1, 0, a.add); err != nil {
			return nil, err
		}
	}
	substitute := func(source int, weight float64) {
		if source >= outer.Inputs() {
			a.add(kept+source-outer.Inputs(), weight)
			return
		}
		sources, weights, bias := inner.Row(kept + source)
		a.bias += weight * bias
		for k, s := range sources {
			a.add(int(s), weight*weights[k])
		}
	}
	for neuron := outer.Inputs(); neuron < outer.Neurons(); neuron++ {
		if err := a.copyRow(outer, neuron, 1, 0, substitute); err != nil {
			return nil, err
		}
	}
	return a.finish()
}

// Identity returns the two-layer network x = ReLU(x) − ReLU(−x) on d inputs (Lemma 2.6).
// Its two kinks cancel, so automatic differentiation gives a wrong slope at exactly 0.
func Identity(d int) (*Network, error) {
	if d < 1 || d > MaxWeights/4 {
		return nil, fmt.Errorf("an identity needs from 1 to %d inputs, not %d", MaxWeights/4, d)
	}
	n := &Network{LayerSize: []int{d, 2 * d, d}, RowStart: []int{0}}
	for _, sign := range []float64{1, -1} {
		for i := range d {
			n.Column, n.Weight = append(n.Column, int32(i)), append(n.Weight, sign)
			n.endRow(0)
		}
	}
	for i := range d {
		n.Column, n.Weight = append(n.Column, int32(d+i), int32(2*d+i)), append(n.Weight, 1, -1)
		n.endRow(0)
	}
	return n, nil
}

// SparseConcatenate returns outer ⊙ inner = outer • Identity • inner (Definition 2.7). It computes
// outer(inner(x)) in L₁ + L₂ layers, with M ≤ 2M₁ + 2M₂ and N ≤ 2N₁ + 2N₂, and changes weights only in sign.
func SparseConcatenate(outer, inner *Network) (*Network, error) {
	if err := validateAll(outer, inner); err != nil {
		return nil, err
	}
	identity, err := Identity(inner.Outputs())
	if err != nil {
		return nil, err
	}
	split, err := Concatenate(identity, inner)
	if err != nil {
		return nil, err
	}
	return Concatenate(outer, split)
}

// Parallelize returns the network whose outputs are those of all nets, in order, on one shared input
// (Definition 2.9, Remark 2.10). For k networks on d inputs, L = max Lᵢ, M = ΣMᵢ and N = ΣNᵢ − (k−1)·d.
func Parallelize(nets ...*Network) (*Network, error) {
	sizes, err := parallelLayers(nets)
	if err != nil {
		return nil, err
	}
	a, err := newAssembly(sizes)
	if err != nil {
		return nil, err
	}
	// Sorting the rows by layer, stably, keeps each network's neurons in their own order.
	type row struct{ net, neuron int }
	layers := make([][]row, len(sizes))
	for i, n := range nets {
		for neuron, layer := range n.layerOfEach() {
			if neuron >= n.firstOutput() {
				layer = int32(len(sizes) - 1)
			}
			layers[layer] = append(layers[layer], row{i, neuron})
		}
	}
	position := make([][]int, len(nets))
	for _, r := range layers[0] {
		position[r.net] = append(position[r.net], r.neuron)
	}
	for _, r := range slices.Concat(layers[1:]...) {
		position[r.net] = append(position[r.net], a.net.Neurons())
		renumber := func(source int, weight float64) { a.add(position[r.net][source], weight) }
		if err := a.copyRow(nets[r.net], r.neuron, 1, 0, renumber); err != nil {
			return nil, err
		}
	}
	return a.finish()
}

func parallelLayers(nets []*Network) ([]int, error) {
	if len(nets) == 0 {
		return nil, errors.New("there are no networks to parallelize")
	}
	if err := validateAll(nets...); err != nil {
		return nil, err
	}
	sizes, outputs := []int{nets[0].Inputs()}, 0
	for i, n := range nets {
		if n.Inputs() != sizes[0] {
			return nil, fmt.Errorf("network %d has %d inputs, but network 1 has %d", i+1, n.Inputs(), sizes[0])
		}
		for layer := 1; layer < n.Layers(); layer++ {
			if layer == len(sizes) {
				sizes = append(sizes, 0)
			}
			sizes[layer] += n.LayerSize[layer]
		}
		outputs += n.Outputs()
	}
	return append(sizes, outputs), nil
}
