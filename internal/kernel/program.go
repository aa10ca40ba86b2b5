// Package kernel compiles a sparse network to a tape and runs blocks of points
// through it, in assembly where the processor allows.
//
// Chains of folds are found from the weights alone, and each runs in registers as one step.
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

// Plan is the program for the values of a graph, and makes those for its derivatives,
// which replay the gates that the first has recorded.
type Plan[T Float] struct {
	Values *Program[T]
	graph  *Graph
	chains []chain
	gates  []uint32 // of each neuron
}

// Compile plans a well-formed graph, whose weights it rounds to T.
func Compile[T Float](graph *Graph) *Plan[T] {
	chains := findChains(graph)
	for i := range chains {
		chains[i].links = inPairs[T](chains[i].links)
	}
	return newPlan[T](graph, chains)
}

func newPlan[T Float](graph *Graph, chains []chain) *Plan[T] {
	p := &Plan[T]{graph: graph, chains: chains, gates: make([]uint32, graph.neurons())}
	// Gates are numbered as they are met, so that a sweep goes through them in order.
	// Gate 0 is left to neurons that no output depends on.
	count := uint32(1)
	p.Values = write[T](reduce(graph, p.chains), func(neuron int32) uint32 {
		if p.gates[neuron] == 0 {
			p.gates[neuron] = count
			count++
		}
		return p.gates[neuron]
	})
	p.Values.gates = int(count)
	return p
}

// Tangents compiles forward mode: from a direction of the inputs to that of the outputs.
func (p *Plan[T]) Tangents() *Program[T] {
	linear := reduce(p.graph, p.chains)
	linear.Bias = make([]float64, len(linear.Bias))
	return p.replaying(linear)
}

// Adjoints compiles reverse mode: from weights of the outputs to the gradient. Both are numbered backwards.
func (p *Plan[T]) Adjoints() *Program[T] {
	return p.replaying(reduce(p.graph, reversible(p.graph, p.chains)).reversed())
}

func (p *Plan[T]) replaying(graph *reduced) *Program[T] {
	program := write[T](graph, func(neuron int32) uint32 { return p.gates[neuron] })
	program.gates = p.Values.gates
	return program
}

// write makes the program of a graph. gate takes the original number of a neuron.
func write[T Float](graph *reduced, gate func(neuron int32) uint32) *Program[T] {
	g := newGrouping(graph)
	steps := g.schedule()
	w := writer[T]{
		grouping: g, gate: gate, inRegisters: -1, held: -1, program: &Program[T]{slots: int(g.inputs)},
		slot: make([]uint32, g.neurons), reads: make([]int32, g.neurons),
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
