package kernel

import (
	"unsafe"

	"github.com/sobolev/sobolev/internal/kernel/tape"
)

const (
	// MaxPoints is a multiple of the block size of every kernel.
	MaxPoints = 64
	// maxBlockValues bounds a machine's memory: past it, blocks are narrow.
	maxBlockValues = 1 << 22
	// lineValues is the number of values in a cache line.
	lineValues = 8
)

// A kernel interprets a tape over blocks of one size.
type kernel struct {
	name   string
	points int // in a block
	// run takes a tape.Mode. The layout of a gate's bits is the kernel's own.
	run func(code []uint32, constants, slots []float64, gates []uint64, mode int)
}

// kernelPair is a kernel for batches and one for a few points.
type kernelPair struct{ wide, narrow *kernel }

// available lists the kernels for this processor, the fastest first.
var available = append(assembly(), kernelPair{portable(32), portable(1)})

// Machine is the memory in which one goroutine runs programs on a block of
// points. The zero value is ready for Begin.
type Machine struct {
	kernel *kernel
	points int
	slots  []float64
	gates  []uint64
}

// Begin starts a block with as many of the waiting points as fit, and returns
// how many that is. The block can run values, and derivatives unless that is nil.
func (m *Machine) Begin(waiting int, values, derivatives *Program) int {
	slots, gates := values.slots, 0
	if derivatives != nil {
		slots, gates = max(slots, derivatives.slots), values.gates
	}
	k, narrow := available[0].wide, available[0].narrow
	if waiting <= narrow.points || slots > maxBlockValues/k.points {
		k = narrow
	}
	m.reserve(k, slots, gates)
	m.points = min(waiting, k.points)
	return m.points
}

func (m *Machine) reserve(k *kernel, slots, gates int) {
	m.kernel = k
	if size := slots * k.points; len(m.slots) < size {
		// A vector that straddles two cache lines costs two accesses.
		memory := make([]float64, size+lineValues)
		m.slots = memory[-uintptr(unsafe.Pointer(&memory[0]))/8%lineValues:][:size]
	}
	if len(m.gates) < gates {
		m.gates = make([]uint64, gates)
	}
}

func (m *Machine) slot(i int) []float64 { return m.slots[i*m.kernel.points:][:m.kernel.points] }

// Load sets the inputs from the first rows of x, one for each point of the block.
func (m *Machine) Load(x []float64, inputs int) {
	for input := range inputs {
		slot := m.slot(input)
		at := input
		for i := range slot[:m.points] {
			slot[i] = x[at]
			at += inputs
		}
		// Leftovers in spare lanes could shrink to subnormals, which are slow.
		fill(slot[m.points:], x[input])
	}
}

// Seed sets one input to 1 at every point, and the others to 0.
func (m *Machine) Seed(input, inputs int) {
	clear(m.slots[:inputs*m.kernel.points])
	fill(m.slot(input), 1)
}

// Run runs one of the programs given to Begin, which uses up the inputs. Modes
// with gates need a block that was begun with derivatives.
func (m *Machine) Run(p *Program, mode tape.Mode) {
	// Assembly checks no bounds, so check here.
	slots, gates := m.slots[:p.slots*m.kernel.points], m.gates
	if mode != tape.Rectify {
		gates = gates[:p.gates]
	}
	for i := range p.segments {
		m.runSegment(&p.segments[i], slots, gates, mode)
	}
}

// runSegment is a call of its own because its prologue is where the scheduler can stop the goroutine.
//
//go:noinline
func (m *Machine) runSegment(s *segment, slots []float64, gates []uint64, mode tape.Mode) {
	m.kernel.run(s.code, s.constants, slots, gates, int(mode))
}

// Read writes an output of the program just run to y[0], y[stride] and so on, one for each point.
func (m *Machine) Read(p *Program, output int, y []float64, stride int) {
	at := 0
	for _, v := range m.slot(int(p.outputs[output]))[:m.points] {
		y[at] = v
		at += stride
	}
}
