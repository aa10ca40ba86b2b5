package kernel

import (
	"math"
	"unsafe"

	"github.com/sobolev/sobolev/internal/kernel/tape"
)

// portable returns the plain Go twin of the assembly kernels, for blocks of at most MaxPoints points.
func portable[T Float](points int) *kernel[T] {
	run := func(code []uint32, constants, slots []T, gates []uint64, mode int) {
		runPortable(points, code, constants, slots, gates, tape.Mode(mode))
	}
	return &kernel[T]{name: "portable", points: points, run: run}
}

func runPortable[T Float](points int, code []uint32, constants, slots []T, gates []uint64, mode tape.Mode) {
	p := portableState[T]{points: points, slots: slots, gates: gates, mode: mode}
	for len(code) > 0 {
		switch {
		case code[0]&(tape.Hold|tape.Release) != 0:
			p.held, code = code[1], code[2:]
		case code[0]&(tape.Fold|tape.Unfold) != 0:
			code, constants = p.fold(code, constants)
		default:
			code, constants = p.step(code, constants)
		}
	}
}

type portableState[T Float] struct {
	points int
	slots  []T
	gates  []uint64
	mode   tape.Mode
	held   uint32
	sums   [tape.TileRows][MaxPoints]T
	last   [MaxPoints]T // the result of the step before
}

func (p *portableState[T]) slot(i uint32) []T { return p.slots[int(i)*p.points:][:p.points] }

// step runs the first step of a tape, and returns the rest.
func (p *portableState[T]) step(code []uint32, constants []T) ([]uint32, []T) {
	header, rows := code[0], 1
	if header&tape.Tile != 0 {
		rows = tape.TileRows
	}
	if header&tape.Follow != 0 {
		copy(p.last[:p.points], p.sums[0][:])
	}
	targets, sources := code[1:], code[1+2*rows:][:header>>tape.TermsShift]
	for r := range rows {
		sum := p.sums[r][:p.points]
		if header&tape.Resume != 0 {
			copy(sum, p.slot(targets[2*r]))
		} else {
			fill(sum, constants[r])
		}
		for k, source := range sources {
			values := p.slot(source)
			if header&tape.Follow != 0 && k == len(sources)-1 {
				values = p.last[:]
			}
			addScaled(sum, constants[(k+1)*rows+r], values)
		}
		if header&tape.Activate != 0 {
			activate(sum, p.gates, targets[2*r+1], p.mode)
		}
	}
	constants = constants[rows*(1+len(sources)):]
	for r := range rows {
		constants = p.deliver(header, targets[2*r], p.sums[r][:], constants)
	}
	return code[1+2*rows+len(sources):], constants
}

// deliver feeds and stores a result, as far as the header asks, and returns the constants that are left.
func (p *portableState[T]) deliver(header, target uint32, result, constants []T) []T {
	if header&tape.Feed != 0 {
		addScaled(p.slot(p.held), constants[0], result)
		constants = constants[1:]
	}
	if header&tape.Discard == 0 {
		copy(p.slot(target), result)
	}
	return constants
}

func fill[T Float](values []T, v T) {
	for i := range values {
		values[i] = v
	}
}

func addScaled[T Float](sum []T, weight T, values []T) {
	for i, v := range values[:len(sum)] {
		if isSingle[T]() {
			sum[i] = T(fma32(float32(weight), float32(v), float32(sum[i])))
		} else {
			sum[i] = T(math.FMA(float64(weight), float64(v), float64(sum[i])))
		}
	}
}

func isSingle[T Float]() bool { return unsafe.Sizeof(T(0)) == 4 }

// fma32 is a·b + c, rounded once.
func fma32(a, b, c float32) float32 {
	product := float64(a) * float64(b) // exact
	sum := product + float64(c)
	if math.Float64bits(sum)<<36 == 0 { // only then can it lie halfway between two float32s
		sum = breakTie(sum, product, float64(c))
	}
	return float32(sum)
}

// breakTie moves the rounded sum of a and b one step toward the exact one, if they differ.
func breakTie(sum, a, b float64) float64 {
	share := sum - a
	switch lost := (a - (sum - share)) + (b - share); {
	case lost > 0:
		return math.Nextafter(sum, math.Inf(1))
	case lost < 0:
		return math.Nextafter(sum, math.Inf(-1))
	}
	return sum
}

func activate[T Float](values []T, gates []uint64, gate uint32, mode tape.Mode) {
	for word := int(gate) * gateWords(len(values)); len(values) > 0; word++ {
		part := values[:min(len(values), 64)]
		values = values[len(part):]
		if mode == tape.Replay {
			for i, v := range part {
				part[i] = keep(v, gates[word]>>i&1)
			}
			continue
		}
		var on uint64
		for i, v := range part {
			on |= bit(v > 0) << i
			part[i] = keep(v, 1-bit(v < 0))
		}
		if mode == tape.Record {
			gates[word] = on
		}
	}
}

// keep returns v if on is 1, and 0 if it is 0. It works on bits, as a branch would be mispredicted half the time.
func keep[T Float](v T, on uint64) T {
	return T(math.Float64frombits(math.Float64bits(float64(v)) & -on))
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
