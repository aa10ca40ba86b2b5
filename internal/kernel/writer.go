package kernel

import (
	"slices"

	"github.com/sobolev/sobolev/internal/kernel/tape"
)

// writer gives out slots and encodes steps.
type writer[T Float] struct {
	*grouping
	segment[T]
	program     *Program[T]
	gate        func(neuron int32) uint32
	slot        []uint32 // of each neuron
	reads       []int32  // the terms still to be written that read each neuron, but for fed ones
	free        []uint32 // the slot freed last is reused first, while it is in the cache
	inRegisters int32    // the neuron that the last step left there, or −1
	lastHeader  int      // where in the code that step begins
	held        int32    // the neuron that is the running sum, or −1
	unfed       []term   // the rest of its run
}

func (w *writer[T]) write(s step) {
	if len(w.constants) >= segmentWork {
		w.endSegment()
	}
	of := w.groups[s.group]
	switch s.kind {
	case hold:
		w.held, w.unfed = of.first, of.terms[s.from:s.to]
		w.markHeld(tape.Hold)
	case release:
		w.markHeld(tape.Release)
		w.held = -1
	case partial:
		if s.from == 0 || s.from < s.to {
			w.writeRows(s)
		}
	case finish:
		w.writeRows(s)
		w.complete(of)
	}
}

func (w *writer[T]) markHeld(header uint32) {
	if w.held >= 0 {
		w.code = append(w.code, header, w.slot[w.held])
	}
}

func (w *writer[T]) writeRows(s step) {
	of := w.groups[s.group]
	terms := of.terms[s.from:s.to]
	header := uint32(len(terms)) << tape.TermsShift
	if of.rows > 1 {
		header |= tape.Tile
	}
	if s.from > 0 {
		header |= tape.Resume
	} else if of.rows == 1 && len(terms) > 0 && len(terms) <= tape.FollowTerms && terms[len(terms)-1].source == w.inRegisters {
		header |= tape.Follow
		if w.reads[w.inRegisters] == 1 {
			w.code[w.lastHeader] |= tape.Discard
		}
	}
	w.inRegisters, w.lastHeader = -1, len(w.code)
	w.code = append(w.code, header)
	for _, t := range terms {
		w.reads[t.source]--
		w.freeIfDead(t.source)
	}
	for neuron := of.first; neuron < of.first+of.rows; neuron++ {
		if s.from == 0 {
			w.slot[neuron] = w.takeSlot()
		}
		gate := uint32(0) // a chain numbers its own gates when it is written, as a Pair needs two in a row
		if w.chain[neuron] == nil {
			gate = w.gate(w.original[neuron])
		}
		w.code = append(w.code, w.slot[neuron], gate)
		w.constants = append(w.constants, T(w.Bias[neuron-w.inputs]))
	}
	for _, t := range terms {
		w.code = append(w.code, w.slot[t.source])
		for _, weight := range w.weights(of, t) {
			w.constants = append(w.constants, T(weight))
		}
	}
}

// complete amends the step just written, which was the last of its group.
func (w *writer[T]) complete(of group) {
	if of.first >= w.firstOutput {
		return
	}
	if c := w.chain[of.first]; c != nil {
		w.writeChain(c, w.slot[of.first])
	} else {
		w.code[w.lastHeader] |= tape.Activate
	}
	header := &w.code[w.lastHeader]
	*header |= tape.Discard
	for neuron := of.first; neuron < of.first+of.rows; neuron++ {
		if len(w.unfed) > 0 && w.unfed[0].source == neuron {
			*header |= tape.Feed
			w.constants, w.unfed = append(w.constants, T(w.Weight[w.unfed[0].weight])), w.unfed[1:]
		}
		if w.reads[neuron] > 0 {
			*header &^= tape.Discard
		}
		w.freeIfDead(neuron)
	}
	if of.rows == 1 {
		w.inRegisters = of.first
	}
}

// writeChain passes the row just written through a chain.
func (w *writer[T]) writeChain(c *chain, target uint32) {
	w.code[w.lastHeader] |= tape.Discard
	w.lastHeader = len(w.code)
	header, links := uint32(tape.Fold), slices.All(c.links)
	if w.backward {
		header, links = tape.Unfold, slices.Backward(c.links)
	}
	w.code = append(w.code, header)
	for _, l := range links {
		w.code = append(w.code, l.kind|w.gate(l.neuron)<<tape.GateShift)
		w.constants = append(w.constants, T(l.h), T(l.w), T(l.v), T(l.k))
		if l.kind == tape.Pair {
			w.gate(l.second) // takes the next number
		}
	}
	w.code[len(w.code)-1] |= tape.Final
	w.code = append(w.code, target)
}

func (w *writer[T]) freeIfDead(neuron int32) {
	if w.reads[neuron] == 0 {
		w.free = append(w.free, w.slot[neuron])
	}
}

func (w *writer[T]) takeSlot() uint32 {
	if len(w.free) == 0 {
		w.program.slots++
		return uint32(w.program.slots - 1)
	}
	slot := w.free[len(w.free)-1]
	w.free = w.free[:len(w.free)-1]
	return slot
}

func (w *writer[T]) endSegment() {
	w.markHeld(tape.Release)
	w.program.segments = append(w.program.segments, w.segment)
	w.segment, w.inRegisters = segment[T]{}, -1
	w.markHeld(tape.Hold)
}
