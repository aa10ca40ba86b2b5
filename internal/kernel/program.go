// Package kernel compiles a sparse network to a tape and runs blocks of points
// through it, in assembly where the processor allows.
//
// The tape is ordered so that few values are alive at once. They live in reused
// slots, small enough together to stay in the first-level cache. Every kernel
// does the same fused operations in the same order, so all agree bit for bit.
//
// Matrix holds the dense products that training needs, from the same generator.
package kernel

// Float is a precision in which the kernels work.
type Float interface{ float32 | float64 }

// segmentWork bounds the weights in one call of a kernel, as the garbage
// collector cannot interrupt assembly.
const segmentWork = 1 << 14

// Program is a compiled graph. It is never changed, so machines can share it.
type Program[T Float] struct {
	segments []segment[T]
	outputs  []uint32 // their slots; the inputs have the first slots
	slots    int
	gates    int
}

// A segment is the part of a tape that one call of a kernel runs.
type segment[T Float] struct {
	code      []uint32
	constants []T
}

// Compile turns a well-formed graph into a program. gate gives for each hidden
// neuron the number, below the count of neurons, under which its state is
// recorded or replayed. Weights are rounded to T.
func Compile[T Float](graph *Graph, gate func(neuron int) int) *Program[T] {
	g := newGrouping(graph)
	steps := g.schedule()
	w := writer[T]{
		grouping: g, gate: gate, inRegisters: -1, held: -1,
		program: &Program[T]{slots: int(g.inputs), gates: int(g.neurons)},
		slot:    make([]uint32, g.neurons), reads: make([]int32, g.neurons),
	}
	for input := range g.inputs {
		w.slot[input] = uint32(input)
	}
	for _, s := range steps {
		if s.kind == hold {
			continue
		}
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
