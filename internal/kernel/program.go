// Package kernel compiles a sparse network to a tape and runs blocks of points
// through it, in assembly where the processor allows.
//
// The tape is ordered so that few values are alive at once. They live in reused
// slots, small enough together to stay in the first-level cache. Every kernel
// does the same fused operations in the same order, so all agree bit for bit.
package kernel

import "github.com/sobolev/sobolev/internal/kernel/tape"

// segmentWork bounds the weights in one call of a kernel, as the garbage
// collector cannot interrupt assembly.
const segmentWork = 1 << 14

// Program is a compiled graph. It is never changed, so machines can share it.
type Program struct {
	segments []segment
	outputs  []uint32 // their slots; the inputs have the first slots
	slots    int
	gates    int
}

// A segment is the part of a tape that one call of a kernel runs.
type segment struct {
	code      []uint32
	constants []float64
}

// Compile turns a well-formed graph into a program. gate gives for each hidden
// neuron the number, below the count of neurons, under which its state is
// recorded or replayed.
func Compile(graph *Graph, gate func(neuron int) int) *Program {
	g := newGrouping(graph)
	steps := g.steps()
	w := writer{
		grouping: g, gate: gate, inRegisters: -1,
		program: &Program{slots: int(g.inputs), gates: int(g.neurons)},
		slot:    make([]uint32, g.neurons), reads: make([]int32, g.neurons),
	}
	for input := range g.inputs {
		w.slot[input] = uint32(input)
	}
	for _, s := range steps {
		for _, t := range g.groups[s.group].terms[s.from:s.to] {
			w.reads[t.source]++
		}
	}
	for _, s := range steps {
		w.write(s)
	}
	w.endSegment()
	w.program.outputs = append(w.program.outputs, w.slot[g.firstOutput:]...)
	return w.program
}

// writer gives out slots and encodes steps.
type writer struct {
	*grouping
	segment
	program     *Program
	gate        func(neuron int) int
	slot        []uint32 // of each neuron
	reads       []int32  // that are still to come, for each neuron
	free        []uint32 // the slot freed last is reused first, while it is in the cache
	inRegisters int32    // the neuron that the last step left there, or −1
}

func (w *writer) write(s step) {
	if len(w.constants) >= segmentWork {
		w.endSegment()
	}
	of := w.groups[s.group]
	terms := of.terms[s.from:s.to]
	finished := int(s.to) == len(of.terms)
	w.code = append(w.code, w.header(s, finished))
	for _, t := range terms {
		w.reads[t.source]--
		w.releaseIfDead(t.source)
	}
	for neuron := of.first; neuron < of.first+of.rows; neuron++ {
		if s.from == 0 {
			w.slot[neuron] = w.takeSlot()
		}
		w.code = append(w.code, w.slot[neuron], uint32(w.gate(int(neuron))))
		w.constants = append(w.constants, w.Bias[neuron-w.inputs])
	}
	for _, t := range terms {
		w.code = append(w.code, w.slot[t.source])
		w.constants = append(w.constants, w.weights(of, t)...)
	}
	w.inRegisters = -1
	if finished && of.rows == 1 {
		w.inRegisters = of.first
	}
	for neuron := of.first; finished && neuron < of.first+of.rows; neuron++ {
		w.releaseIfDead(neuron) // a tile may hold a neuron that nothing reads
	}
}

func (w *writer) header(s step, finished bool) uint32 {
	of, terms := w.groups[s.group], s.to-s.from
	header := uint32(terms) << tape.TermsShift
	if finished && of.first < w.firstOutput {
		header |= tape.Activate
	}
	if of.rows > 1 {
		header |= tape.Tile
	}
	if s.from > 0 {
		header |= tape.Resume
	} else if of.rows == 1 && terms > 0 && terms <= tape.FollowTerms && of.terms[terms-1].source == w.inRegisters {
		header |= tape.Follow
	}
	return header
}

func (w *writer) releaseIfDead(neuron int32) {
	if w.reads[neuron] == 0 && neuron < w.firstOutput {
		w.free = append(w.free, w.slot[neuron])
	}
}

func (w *writer) takeSlot() uint32 {
	if len(w.free) == 0 {
		w.program.slots++
		return uint32(w.program.slots - 1)
	}
	slot := w.free[len(w.free)-1]
	w.free = w.free[:len(w.free)-1]
	return slot
}

func (w *writer) endSegment() {
	w.program.segments = append(w.program.segments, w.segment)
	w.segment, w.inRegisters = segment{}, -1
}
