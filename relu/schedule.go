package relu

import (
	"math"
	"slices"
)

// These steer a heuristic, and affect only how narrow the dense chain gets.
const (
	placesTried   = 16      // for one strand in one sweep
	sweeps        = 4       // from each starting schedule
	manyWeights   = 200_000 // past this, one sweep has to do
	shortestChain = 3       // layers from which a strand is taken to carry as much as it computes
)

// A strand is a set of neurons that follow each other without a gap, such as a
// fold chain. Pulling it apart would only add carries, so it moves as one.
type strand struct {
	members []int32   // members[0] is in its first layer
	load    []float64 // the width that it adds to each of its layers
	pull    float64   // the carries that it adds by waiting one layer, less those it saves
}

type scheduler struct {
	draft, back *Network
	layers      int
	early, late []int32 // the first and last layer that each neuron can be in
	strandOf    []int32 // a representative neuron
	strands     []strand
}

// schedule assigns layers to a draft whose neurons each read only earlier ones.
// It starts once with every neuron as early as possible and once as late, slides
// strands to where the chain is thin, and keeps the smallest chain that it saw.
func schedule(draft *Network) (best *Network, position []int) {
	s := &scheduler{draft: draft}
	s.findSlack()
	if slices.Equal(s.early, s.late) {
		return draft.inLayers(s.early, s.layers)
	}
	s.back = draft.reversed()
	s.findStrands()
	rounds := sweeps
	if len(draft.Weight) > manyWeights {
		rounds = 1
	}
	smallest := int64(math.MaxInt64)
	measure := func(layer []int32) []int {
		net, at := draft.inLayers(layer, s.layers)
		widths := planCarries(net).widths()
		if size := denseSize(widths); size < smallest {
			best, position, smallest = net, at, size
		}
		return widths
	}
	for side, start := range [][]int32{s.early, s.late} {
		layer := slices.Clone(start)
		widths := measure(layer)
		for round := 0; round < rounds && s.sweep(layer, widths, (side+round)%2 == 0); round++ {
			widths = measure(layer)
		}
	}
	return best, position
}

func (s *scheduler) findSlack() {
	n := s.draft
	firstOutput := n.Neurons() - n.Outputs()
	s.early, s.late = make([]int32, n.Neurons()), make([]int32, n.Neurons())
	for neuron := n.Inputs(); neuron < firstOutput; neuron++ {
		sources, _, _ := n.Row(neuron)
		s.early[neuron] = 1
		for _, source := range sources {
			s.early[neuron] = max(s.early[neuron], s.early[source]+1)
		}
		s.layers = max(s.layers, int(s.early[neuron]))
	}
	for neuron := n.Inputs(); neuron < firstOutput; neuron++ {
		s.late[neuron] = int32(s.layers)
	}
	s.pinSoleReaders()
	s.layers++
	for neuron := firstOutput; neuron < n.Neurons(); neuron++ {
		s.early[neuron], s.late[neuron] = int32(s.layers), int32(s.layers)
	}
	for neuron := firstOutput - 1; neuron >= n.Inputs(); neuron-- {
		sources, _, _ := n.Row(neuron)
		for _, source := range sources {
			s.late[source] = min(s.late[source], s.late[neuron]-1)
		}
	}
}

// pinSoleReaders puts in the first layer a neuron that is all that reads an input. To carry it
// costs no more than to carry the input, and spares the input the rounding of a shift.
func (s *scheduler) pinSoleReaders() {
	n := s.draft
	readers := make([]int, n.Inputs())
	for _, source := range n.Column {
		if int(source) < n.Inputs() {
			readers[source]++
		}
	}
	for neuron := n.Inputs(); neuron < n.Neurons()-n.Outputs(); neuron++ {
		if sources, _, _ := n.Row(neuron); s.early[neuron] == 1 && len(sources) == 1 && readers[sources[0]] == 1 {
			s.late[neuron] = 1
		}
	}
}

// findStrands joins each movable neuron to the sources that come right before
// it in both the earliest and the latest schedule.
func (s *scheduler) findStrands() {
	s.strandOf = make([]int32, len(s.early))
	var movable []int32
	for neuron := range int32(len(s.early)) {
		s.strandOf[neuron] = neuron
		if s.early[neuron] == s.late[neuron] {
			continue
		}
		movable = append(movable, neuron)
		sources, _, _ := s.draft.Row(int(neuron))
		for _, source := range sources {
			if s.early[source]+1 == s.early[neuron] && s.late[source]+1 == s.late[neuron] {
				s.strandOf[s.root(neuron)] = s.root(source)
			}
		}
	}
	slices.SortStableFunc(movable, func(a, b int32) int { return int(s.early[a] - s.early[b]) })
	index := make([]int, len(s.early)) // of a representative's strand, from 1
	for _, neuron := range movable {
		root := s.root(neuron)
		s.strandOf[neuron] = root
		if index[root] == 0 {
			s.strands = append(s.strands, strand{})
			index[root] = len(s.strands)
		}
		members := &s.strands[index[root]-1].members
		*members = append(*members, neuron)
	}
	for i := range s.strands {
		s.weigh(&s.strands[i])
	}
}

func (s *scheduler) root(neuron int32) int32 {
	for s.strandOf[neuron] != neuron {
		s.strandOf[neuron] = s.strandOf[s.strandOf[neuron]]
		neuron = s.strandOf[neuron]
	}
	return neuron
}

func (s *scheduler) weigh(t *strand) {
	first := s.early[t.members[0]]
	t.load = make([]float64, s.early[t.members[len(t.members)-1]]-first+1)
	each := 1.0
	if len(t.load) >= shortestChain {
		each = 2
	}
	for _, neuron := range t.members {
		t.load[s.early[neuron]-first] += each
	}
	s.eachLink(t, func(source, consumer int, inward bool) {
		// One carry serves all the connections of whichever end has more.
		sources, _, _ := s.draft.Row(consumer)
		consumers, _, _ := s.back.Row(s.back.mirror(source))
		share := 1 / float64(max(len(sources), len(consumers)))
		if inward {
			t.pull += share
		} else {
			t.pull -= share
		}
	})
}

// eachLink visits the connections between a strand and the rest of the network.
func (s *scheduler) eachLink(t *strand, visit func(source, consumer int, inward bool)) {
	for _, member := range t.members {
		neuron := int(member)
		sources, _, _ := s.draft.Row(neuron)
		for _, source := range sources {
			if s.strandOf[source] != s.strandOf[neuron] {
				visit(int(source), neuron, true)
			}
		}
		consumers, _, _ := s.back.Row(s.back.mirror(neuron))
		for _, mirrored := range consumers {
			if consumer := s.back.mirror(int(mirrored)); s.strandOf[consumer] != s.strandOf[neuron] {
				visit(neuron, consumer, false)
			}
		}
	}
}

// sweep moves each strand in turn to its cheapest place, and reports whether any moved.
func (s *scheduler) sweep(layer []int32, widths []int, lastFirst bool) (moved bool) {
	width, mean := make([]float64, len(widths)), 0.0
	for l, w := range widths {
		width[l] = float64(w)
		mean += float64(w) / float64(len(widths))
	}
	order := slices.All(s.strands)
	if lastFirst {
		order = slices.Backward(s.strands)
	}
	for _, t := range order {
		at := int(layer[t.members[0]])
		lo, hi := s.room(&t, layer)
		t.addTo(width[at:], -1)
		shift, least := 0, t.cost(width[at-1:])
		for i, places := 0, min(hi-lo, placesTried); i <= places && lo < hi; i++ {
			try := lo + (hi-lo)*i/places
			if cost := t.cost(width[at+try-1:]) + float64(2*mean*t.pull*float64(try)); cost < least {
				shift, least = try, cost
			}
		}
		t.addTo(width[at+shift:], 1)
		for _, neuron := range t.members {
			layer[neuron] += int32(shift)
		}
		moved = moved || shift != 0
	}
	return moved
}

// room returns how far a strand can move either way while all others stay.
func (s *scheduler) room(t *strand, layer []int32) (lo, hi int) {
	first := t.members[0]
	lo, hi = int(s.early[first]-layer[first]), int(s.late[first]-layer[first])
	s.eachLink(t, func(source, consumer int, inward bool) {
		gap := int(layer[consumer] - layer[source] - 1)
		if inward {
			lo = max(lo, -gap)
		} else {
			hi = min(hi, gap)
		}
	})
	return lo, hi
}

func (t *strand) addTo(width []float64, sign float64) {
	for i, load := range t.load {
		width[i] += sign * load
	}
}

// cost is the dense weights that the strand adds if it starts in the second of these layers.
func (t *strand) cost(width []float64) (cost float64) {
	for i, load := range t.load {
		cost += load * (width[i] + width[i+2])
	}
	return cost
}
