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
	var sums [tape.TileRows][MaxPoints]float64
	slot := func(i uint32) []float64 { return slots[int(i)*points:][:points] }
	for len(code) > 0 {
		header, rows := code[0], 1
		if header&tape.Tile != 0 {
			rows = tape.TileRows
		}
		targets, sources := code[1:], code[1+2*rows:][:header>>tape.TermsShift]
		for r := range rows {
			sum := sums[r][:points]
			if header&tape.Resume != 0 {
				copy(sum, slot(targets[2*r]))
			} else {
				fill(sum, constants[r])
			}
			for k, source := range sources {
				addScaled(sum, constants[(k+1)*rows+r], slot(source))
			}
			if header&tape.Activate != 0 {
				activate(sum, gates, targets[2*r+1], mode)
			}
		}
		for r := range rows {
			copy(slot(targets[2*r]), sums[r][:])
		}
		code, constants = code[1+2*rows+len(sources):], constants[rows*(1+len(sources)):]
	}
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
