package kernel

import (
	"unsafe"

	"github.com/sobolev/sobolev/internal/kernel/tape"
)

const (
	// MaxPoints is a multiple of the block size of every kernel.
	MaxPoints = 128
	// maxBlockValues bounds a machine's memory: past it, blocks are narrow.
	maxBlockValues = 1 << 22
	// lineBytes is the size of a cache line.
	lineBytes = 64
)

// Machine is the memory in which one goroutine runs programs on a block of
// points. The zero value is ready for Begin.
type Machine[T Float] struct {
	kernel *kernel[T]
	points int
	slots  []T
	gates  []uint64
}

// Begin starts a block with as many of the waiting points as fit, and returns
// how many that is. The block can run values, and derivatives unless that is nil.
func (m *Machine[T]) Begin(waiting int, values, derivatives *Program[T]) int {
	slots, gates := values.slots, 0
	if derivatives != nil {
		slots, gates = max(slots, derivatives.slots), values.gates
	}
	fastest := pairOf[T](&available[0])
	k, narrow := fastest.wide, fastest.narrow
	if waiting <= narrow.points || slots > maxBlockValues/k.points {
		k = narrow
	}
	m.reserve(k, slots, gates*gateWords(k.points))
	m.points = min(waiting, k.points)
	return m.points
}

func (m *Machine[T]) reserve(k *kernel[T], slots, gates int) {
	m.kernel = k
	if size := slots * k.points; len(m.slots) < size {
		m.slots = aligned[T](size)
	}
	if len(m.gates) < gates {
		m.gates = make([]uint64, gates)
	}
}

// aligned returns zeros that start on a cache line, as a vector that straddles two costs two accesses.
func aligned[T Float](count int) []T {
	size := unsafe.Sizeof(T(0))
	memory := make([]T, count+int(lineBytes/size))
	return memory[-uintptr(unsafe.Pointer(&memory[0]))%lineBytes/size:][:count]
}

func (m *Machine[T]) slot(i int) []T { return m.slots[i*m.kernel.points:][:m.kernel.points] }

// Load sets the inputs from the first rows of x, one for each point of the block, rounded to T.
func (m *Machine[T]) Load(x []float64, inputs int) {
	if k := m.kernel; k.transpose != nil && m.points == k.points && inputs > 1 {
		k.transpose(m.slots[:inputs*k.points], x[:inputs*k.points], k.points, inputs)
		return
	}
	for input := range inputs {
		slot := m.slot(input)
		CopyStrided(slot, 1, x[input:], inputs, m.points)
		// Leftovers in spare lanes could shrink to subnormals, which are slow.
		fill(slot[m.points:], T(x[input]))
	}
}

// Seed sets one input to 1 at every point, and the others to 0.
func (m *Machine[T]) Seed(input, inputs int) {
	clear(m.slots[:inputs*m.kernel.points])
	fill(m.slot(input), 1)
}

// Run runs one of the programs given to Begin, which uses up the inputs. Modes
// with gates need a block that was begun with derivatives.
func (m *Machine[T]) Run(p *Program[T], mode tape.Mode) {
	// Assembly checks no bounds, so check here.
	slots, gates := m.slots[:p.slots*m.kernel.points], m.gates
	if mode != tape.Rectify {
		gates = gates[:p.gates*gateWords(m.kernel.points)]
	}
	for i := range p.segments {
		m.runSegment(&p.segments[i], slots, gates, mode)
	}
}

// runSegment is a call of its own because its prologue is where the scheduler can stop the goroutine.
//
//go:noinline
func (m *Machine[T]) runSegment(s *segment[T], slots []T, gates []uint64, mode tape.Mode) {
	m.kernel.run(s.code, s.constants, slots, gates, int(mode))
}

// Read writes an output of the program just run to y[0], y[stride] and so on, one for each point.
func (m *Machine[T]) Read(p *Program[T], output int, y []float64, stride int) {
	CopyStrided(y, stride, m.slot(int(p.outputs[output])), 1, m.points)
}

// CopyStrided converts count ≥ 1 numbers. This loop is a fair share of
// a small network's cost, so it checks its bounds once and is unrolled.
func CopyStrided[To, From Float](to []To, toStride int, from []From, fromStride, count int) {
	_, _ = to[(count-1)*toStride], from[(count-1)*fromStride]
	target, source := unsafe.Pointer(&to[0]), unsafe.Pointer(&from[0])
	if toStride == 1 && fromStride == 1 && isSingle[To]() == isSingle[From]() {
		copy(to, unsafe.Slice((*To)(source), count))
		return
	}
	toStep, fromStep := toStride*int(unsafe.Sizeof(to[0])), fromStride*int(unsafe.Sizeof(from[0]))
	for ; count > 4; count -= 4 {
		*(*To)(target) = To(*(*From)(source))
		*(*To)(unsafe.Add(target, toStep)) = To(*(*From)(unsafe.Add(source, fromStep)))
		target, source = unsafe.Add(target, 2*toStep), unsafe.Add(source, 2*fromStep)
		*(*To)(target) = To(*(*From)(source))
		*(*To)(unsafe.Add(target, toStep)) = To(*(*From)(unsafe.Add(source, fromStep)))
		target, source = unsafe.Add(target, 2*toStep), unsafe.Add(source, 2*fromStep)
	}
	for i := range count {
		*(*To)(unsafe.Add(target, i*toStep)) = To(*(*From)(unsafe.Add(source, i*fromStep)))
	}
}
