package kernel

import (
	"math"

	"github.com/sobolev/sobolev/internal/kernel/tape"
)

// portable returns the plain Go twin of the assembly kernels, for blocks of at most MaxPoints points.
func portable(points int) *kernel {
	run := func(code []uint32, constants, slots []float64, gates []uint64, mode int) {
		runPortable(points, code, constants, slots, gates, tape.Mode(mode))
	}
	return &kernel{name: "portable", points: points, run: run}
}

func runPortable(points int, code []uint32, constants, slots []float64, gates []uint64, mode tape.Mode) {
	p := portableState{points: points, slots: slots, gates: gates, mode: mode}
	for len(code) > 0 {
		if code[0]&(tape.Hold|tape.Release) != 0 {
			p.held, code = code[1], code[2:]
		} else {
			code, constants = p.step(code, constants)
		}
	}
}

type portableState struct {
	points int
	slots  []float64
	gates  []uint64
	mode   tape.Mode
	held   uint32
	sums   [tape.TileRows][MaxPoints]float64
	last   [MaxPoints]float64 // the result of the step before
}

func (p *portableState) slot(i uint32) []float64 { return p.slots[int(i)*p.points:][:p.points] }

// step runs the first step of a tape, and returns the rest.
func (p *portableState) step(code []uint32, constants []float64) ([]uint32, []float64) {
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
		if header&tape.Feed != 0 {
			addScaled(p.slot(p.held), constants[0], p.sums[r][:])
			constants = constants[1:]
		}
		if header&tape.Discard == 0 {
			copy(p.slot(targets[2*r]), p.sums[r][:])
		}
	}
	return code[1+2*rows+len(sources):], constants
}

func fill(values []float64, v float64) {
	for i := range values {
		values[i] = v
	}
}

func addScaled(sum []float64, weight float64, values []float64) {
	for i, v := range values[:len(sum)] {
		sum[i] = math.FMA(weight, v, sum[i])
	}
}

// activate works on bits, as a branch on the sign would be mispredicted half the time.
func activate(values []float64, gates []uint64, gate uint32, mode tape.Mode) {
	if mode == tape.Replay {
		for i, v := range values {
			values[i] = math.Float64frombits(math.Float64bits(v) & -(gates[gate] >> i & 1))
		}
		return
	}
	var on uint64
	for i, v := range values {
		on |= bit(v > 0) << i
		values[i] = math.Float64frombits(math.Float64bits(v) & (bit(v < 0) - 1))
	}
	if mode == tape.Record {
		gates[gate] = on
	}
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
