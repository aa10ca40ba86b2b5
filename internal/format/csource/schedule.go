package csource

import (
	"math"
	"slices"

	"github.com/sobolev/sobolev/relu"
)

// A row's finished terms may be added up once there are this many, which frees their slots.
// Each such partial sum costs about as much flash as two more terms.
const partialTerms = 16

// schedule computes a network step by step in an array of slots, whose first
// ones start with the inputs. A step is bias + Σ weight·slot, stored in a slot.
//
// It sums the terms of each neuron in another order and changes nothing else, so proved bounds cover it.
type schedule struct {
	steps   []step
	source  []int32 // for each term, step by step
	weight  []float64
	outputs []int32 // the slot of each
	slots   int
}

type step struct {
	bias   float64
	terms  int32
	slot   int32
	linear bool // an output or a partial sum
}

// plan returns a schedule with partial sums if they halve the slots, and otherwise one without.
func plan(network *relu.Network) *schedule {
	readers := readersOf(network)
	whole := order(network, readers, math.MaxInt)
	if whole.slots < 2*partialTerms {
		return whole
	}
	if split := order(network, readers, partialTerms); 2*split.slots <= whole.slots {
		return split
	}
	return whole
}

// use is an entry of the network's matrix, and the neuron whose row it is in.
type use struct{ neuron, entry int32 }

// readersOf lists, for each neuron, the nonzero entries that read it and that some output depends on.
func readersOf(network *relu.Network) [][]use {
	inputs := network.Inputs()
	readers := make([][]use, network.Neurons())
	for neuron := len(readers) - 1; neuron >= inputs; neuron-- {
		if neuron < inputs+network.Hidden() && readers[neuron] == nil {
			continue
		}
		for entry := network.RowStart[neuron-inputs]; entry < network.RowStart[neuron-inputs+1]; entry++ {
			if source := network.Column[entry]; network.Weight[entry] != 0 {
				readers[source] = append(readers[source], use{int32(neuron), int32(entry)})
			}
		}
	}
	return readers
}

// scheduler numbers values as they are made: the inputs, then one for each step.
type scheduler struct {
	schedule
	network *relu.Network
	readers [][]use
	batch   int
	value   []int32 // by neuron: its partial sum while it has one, and then its value
	done    []bool
	// waiting holds, at the start of each row's own range, the entries whose sources are done but not yet added.
	waiting []int32
	count   []int32 // of those, by neuron
}

const none = -1

// order finishes each neuron's deepest source first, so that one chain ends before the next begins.
func order(network *relu.Network, readers [][]use, batch int) *schedule {
	neurons, inputs := network.Neurons(), network.Inputs()
	s := scheduler{
		network: network, readers: readers, batch: batch,
		value: slices.Repeat([]int32{none}, neurons), done: make([]bool, neurons),
		waiting: make([]int32, len(network.Column)), count: make([]int32, neurons),
	}
	steps := neurons + len(network.Weight)/batch
	terms := len(network.Weight) + len(network.Weight)/batch
	s.steps, s.source, s.weight = make([]step, 0, steps), make([]int32, 0, terms), make([]float64, 0, terms)
	for input := range int32(inputs) {
		s.value[input] = input
		s.publish(input)
	}
	for output := inputs + network.Hidden(); output < neurons; output++ {
		s.compute(int32(output))
		s.outputs = append(s.outputs, s.value[output])
	}
	result := s.schedule
	result.assignSlots(inputs)
	return &result
}

// compute keeps a stack of its own, as a network may be very deep.
func (s *scheduler) compute(output int32) {
	for stack := []int32{output}; len(stack) > 0; {
		top := len(stack)
		neuron := stack[top-1]
		if s.done[neuron] {
			stack = stack[:top-1]
			continue
		}
		sources, weights, bias := s.network.Row(int(neuron))
		for i, source := range sources {
			if !s.done[source] && weights[i] != 0 {
				stack = append(stack, source)
			}
		}
		if slices.Sort(stack[top:]); len(stack) == top {
			s.addUp(neuron, bias, neuron == output)
			s.publish(neuron)
		}
	}
}

// publish hands a finished neuron to its readers.
func (s *scheduler) publish(neuron int32) {
	s.done[neuron] = true
	for _, reader := range s.readers[neuron] {
		row := s.row(reader.neuron)
		row[s.count[reader.neuron]] = reader.entry
		if s.count[reader.neuron]++; int(s.count[reader.neuron]) >= s.batch && len(row) >= 2*partialTerms {
			s.addUp(reader.neuron, 0, true)
		}
	}
}

func (s *scheduler) row(neuron int32) []int32 {
	r := int(neuron) - s.network.Inputs()
	return s.waiting[s.network.RowStart[r]:s.network.RowStart[r+1]]
}

// addUp makes a step of a neuron's partial sum and waiting terms.
func (s *scheduler) addUp(neuron int32, bias float64, linear bool) {
	first := len(s.source)
	if s.value[neuron] != none {
		s.source, s.weight = append(s.source, s.value[neuron]), append(s.weight, 1)
	}
	for _, entry := range s.row(neuron)[:s.count[neuron]] {
		s.source, s.weight = append(s.source, s.value[s.network.Column[entry]]), append(s.weight, s.network.Weight[entry])
	}
	s.value[neuron], s.count[neuron] = int32(s.network.Inputs()+len(s.steps)), 0
	s.steps = append(s.steps, step{bias: bias, terms: int32(len(s.source) - first), linear: linear})
}

// assignSlots replaces the numbers of values by slots. A value gives up its slot at its last read.
func (s *schedule) assignSlots(inputs int) {
	reads := make([]int32, inputs+len(s.steps))
	for _, values := range [][]int32{s.source, s.outputs} {
		for _, value := range values {
			reads[value]++
		}
	}
	slot := make([]int32, len(reads))
	for input := range inputs {
		slot[input] = int32(input)
	}
	var free []int32
	s.slots = inputs
	sources := s.source
	for i := range s.steps {
		for k, value := range sources[:s.steps[i].terms] {
			sources[k] = slot[value]
			if reads[value]--; reads[value] == 0 {
				free = append(free, slot[value])
			}
		}
		sources = sources[s.steps[i].terms:]
		if len(free) == 0 {
			free = append(free, int32(s.slots))
			s.slots++
		}
		slot[inputs+i], free = free[len(free)-1], free[:len(free)-1]
		s.steps[i].slot = slot[inputs+i]
	}
	for o, value := range s.outputs {
		s.outputs[o] = slot[value]
	}
}
