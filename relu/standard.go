package relu

// IsStandard reports whether every layer of a valid network reads only the one before it (Definition 2.2).
// A stored zero counts as a connection.
func (n *Network) IsStandard() bool {
	layer := n.layerOfEach()
	for neuron, last := range n.lastReaders(layer) {
		if last > layer[neuron]+1 {
			return false
		}
	}
	return true
}

// lastReaders returns, for each neuron, the last layer that reads it, or 0. Stored zeros
// count, so that networks filled from one architecture get the same layout.
func (n *Network) lastReaders(layer []int32) []int32 {
	last := make([]int32, n.Neurons())
	for consumer := n.Inputs(); consumer < n.Neurons(); consumer++ {
		sources, _, _ := n.Row(consumer)
		for _, source := range sources {
			last[source] = layer[consumer]
		}
	}
	return last
}

// Standard returns a network without skip connections that equals n on all of ℝᵈ, and has the
// same L layers, at most 2LN neurons and at most 2(LN + M) weights (Lemma 2.11).
//
// A value is carried only as far as its last reader. An input is carried as ReLU(x) − ReLU(−x),
// so where it is exactly 0 automatic differentiation gives a wrong slope. Chain, which needs
// a box, has no such points.
func (n *Network) Standard() (*Network, error) {
	if err := n.Validate(); err != nil {
		return nil, err
	}
	layer := n.layerOfEach()
	s := &standardizer{from: n, last: n.lastReaders(layer), place: make([]int, n.Neurons())}
	var err error
	if s.assembly, err = newAssembly(s.widths(layer)); err != nil {
		return nil, err
	}
	for input := range n.Inputs() {
		s.place[input] = input
		s.live = append(s.live, input)
	}
	first := n.Inputs()
	for s.layer = 1; s.layer <= n.Layers(); s.layer++ {
		if err := s.writeLayer(first); err != nil {
			return nil, err
		}
		first += n.LayerSize[s.layer]
	}
	return s.finish()
}

type standardizer struct {
	*assembly
	from  *Network
	last  []int32
	layer int   // the one being written
	live  []int // the neurons of from that the layer before holds
	place []int // where it holds each of them
}

// carriers is the number of neurons that carry one value.
func (s *standardizer) carriers(neuron int) int {
	if neuron < s.from.Inputs() {
		return 2
	}
	return 1
}

func (s *standardizer) widths(layer []int32) []int {
	widths := make([]int, len(s.from.LayerSize))
	for neuron, last := range s.last {
		if first := layer[neuron] + 1; first < last {
			widths[first] += s.carriers(neuron)
			widths[last] -= s.carriers(neuron)
		}
	}
	carried := 0
	for l, size := range s.from.LayerSize {
		carried += widths[l]
		widths[l] = size + carried
	}
	return widths
}

// writeLayer writes the layer's own neurons, which start at first, and then its carries.
func (s *standardizer) writeLayer(first int) error {
	var live, places []int
	for neuron := first; neuron < first+s.from.LayerSize[s.layer]; neuron++ {
		live, places = append(live, neuron), append(places, s.net.Neurons())
		if err := s.copyRow(s.from, neuron, 1, 0, s.read); err != nil {
			return err
		}
	}
	for _, neuron := range s.live {
		if int(s.last[neuron]) <= s.layer {
			continue
		}
		live, places = append(live, neuron), append(places, s.net.Neurons())
		for half := range s.carriers(neuron) {
			if s.layer == 1 {
				s.add(neuron, float64(1-2*half))
			} else {
				s.add(s.place[neuron]+half, 1)
			}
			if err := s.closeRow(); err != nil {
				return err
			}
		}
	}
	s.live = live
	for i, neuron := range live {
		s.place[neuron] = places[i]
	}
	return nil
}

func (s *standardizer) read(source int, weight float64) {
	s.add(s.place[source], weight)
	if s.layer > 1 && source < s.from.Inputs() {
		s.add(s.place[source]+1, -weight)
	}
}
