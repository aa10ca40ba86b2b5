package main

import (
	"strings"

	"github.com/sobolev/sobolev/internal/kernel/tape"
)

const sliceBytes = 24

// The general registers of a product: its arguments in order, the last four in bytes, and three cursors.
const (
	result, start, factorA, factorB, rowsLeft, depth = "R0", "R1", "R2", "R3", "R4", "R5"
	stride, startStride, aRow, aColumn               = "R6", "R7", "R8", "R11"
	inA, inB                                         = "R12", "R13"
)

// loadSlices puts the addresses of the first arguments in R0, R1 and so on.
func (f *file) loadSlices(names ...string) {
	for i, name := range names {
		f.emit("MOVD %s_base+%d(FP), R%d", name, i*sliceBytes, i)
	}
}

// generateProduct writes the kernel that sets 16 columns of c to start + a·b.
func (f *file) generateProduct() {
	f.function("multiplyNEON", "(c, start, a, b []float32, rows, depth, stride, startStride, aRow, aColumn int)", 4*sliceBytes+6*8)
	f.loadSlices("c", "start", "a", "b")
	registers := []string{rowsLeft, depth, stride, startStride, aRow, aColumn}
	for i, name := range []string{"rows", "depth", "stride", "startStride", "aRow", "aColumn"} {
		f.emit("MOVD %s+%d(FP), %s", name, 4*sliceBytes+8*i, registers[i])
	}
	for _, count := range registers[2:] {
		f.emit("LSL $2, %s", count)
	}
	for _, rows := range []int{tape.TileRows, 1} {
		again, done := f.newLabel("rows"), f.newLabel("done")
		f.label(again)
		f.emit("CMP $%d, %s", rows, rowsLeft)
		f.emit("BLT %s", done)
		f.productTile(patch{rows: rows, width: group})
		f.emit("SUB $%d, %s", rows, rowsLeft)
		f.emit("B %s", again)
		f.label(done)
	}
	f.emit("RET")
}

// productTile computes some rows, and moves the three matrices with such rows past them.
func (f *file) productTile(p patch) {
	for r := range p.rows {
		f.load(start, 0, p.sum(r, 0), group)
		f.emit("ADD %s, %s", startStride, start)
	}
	f.emit("MOVD %s, %s", factorA, inA)
	f.emit("MOVD %s, %s", factorB, inB)
	f.emit("MOVD %s, %s", depth, left)
	term := f.newLabel("term")
	f.label(term)
	f.load(inB, 0, operands, group)
	f.emit("MOVD %s, %s", inA, address)
	for r := range p.rows {
		f.emit("VLD1R.P (%s)(%s), [V%d.S4]", address, aRow, factor)
		for i := range group {
			f.emit("VFMLA V%d.S4, V%d.S4, V%d.S4", operands+i, factor, p.sum(r, i))
		}
	}
	f.emit("ADD %s, %s", aColumn, inA)
	f.emit("ADD %s, %s", stride, inB)
	f.emit("SUB $1, %s", left)
	f.emit("CBNZ %s, %s", left, term)
	for r := range p.rows {
		f.store(result, 0, p.sum(r, 0), group)
		f.emit("ADD %s, %s", stride, result)
		f.emit("ADD %s, %s", aRow, factorA)
	}
}

// entrywise writes a loop over float32 slices of one length, a positive multiple of 4.
// The body finds a vector of each in V1, V2 and so on, and leaves the new one of the first in V1.
func (f *file) entrywise(name string, slices []string, body func()) {
	f.function(name, "("+strings.Join(slices, ", ")+" []float32)", len(slices)*sliceBytes)
	f.loadSlices(slices...)
	f.emit("MOVD %s_len+8(FP), %s", slices[0], left)
	f.emit("VMOVI $0, V%d.B16", zero)
	f.label("next")
	f.load("R0", 0, 1, 1)
	for i := 1; i < len(slices); i++ {
		f.emit("VLD1.P 16(R%d), [V%d.S4]", i, 1+i)
	}
	body()
	f.emit("VST1.P [V1.S4], 16(R0)")
	f.emit("SUB $4, %s", left)
	f.emit("CBNZ %s, next", left)
	f.emit("RET")
}

func (f *file) generateEntrywise() {
	gate := func(to int) {
		const from, z = 2, 3
		f.encode("FCMGT", 4, z, z, zero)
		f.emit("VAND V%d.B16, V%d.B16, V%d.B16", from, z, to)
	}
	f.entrywise("gateNEON", []string{"to", "from", "z"}, func() { gate(1) })
	f.entrywise("addGatedNEON", []string{"to", "from", "z"}, func() {
		gate(2)
		f.encode("FADD", 4, 1, 1, 2)
	})
	f.entrywise("addNearZeroNEON", []string{"to", "a", "b", "z", "height"}, func() {
		const to, a, b, z, hat = 1, 2, 3, 4, 5 // hat starts as the height
		f.encode("FABD", 4, z, z, zero)
		f.encode("FMUL", 4, z, z, hat)
		f.emit("VFMLS V%d.S4, V%d.S4, V%[2]d.S4", z, hat)
		f.encode("FMAX", 4, hat, hat, zero)
		f.encode("FMUL", 4, a, a, b)
		f.emit("VFMLA V%d.S4, V%d.S4, V%d.S4", a, hat, to)
	})
}
