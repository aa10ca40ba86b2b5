package main

import (
	"fmt"
	"math/bits"

	"github.com/sobolev/sobolev/internal/kernel/tape"
)

// The general registers.
const (
	code, end, constants, slots, gates, mode = "R0", "R1", "R2", "R3", "R4", "R5"
	header, sources, weights, left, address  = "R6", "R7", "R8", "R9", "R10"
)

// The vector registers, or the first of a range of them.
const (
	zero, spare = 0, 1
	sums        = 2  // sixteen for a tile, eight for a row
	previous    = 10 // eight: the row before, in a step that follows it
	operands    = 18 // four
	factor, one = 22, 23
	runningSum  = 24 // eight
)

// group is the most vectors that are loaded at once, and the number that share half a gate.
const group = 4

const wordBytes = 4 // of a code word

// interpreter generates one kernel.
type interpreter struct {
	*file
	name        string
	numberBytes int
	width       int // vectors in a block
}

// A patch is the part of a step that is in registers: for each row, width vectors from first on.
type patch struct{ rows, width, first int }

func (p patch) sum(row, i int) int { return sums + row*p.width + i }

func (k *interpreter) generate() {
	k.function(k.name, fmt.Sprintf("(code []uint32, constants, slots []float%d, gates []uint64, mode int)", 8*k.numberBytes), 104)
	k.emit("MOVD code_base+0(FP), %s", code)
	k.emit("MOVD code_len+8(FP), %s", end)
	k.emit("MOVD constants_base+24(FP), %s", constants)
	k.emit("MOVD slots_base+48(FP), %s", slots)
	k.emit("MOVD gates_base+72(FP), %s", gates)
	k.emit("MOVD mode+96(FP), %s", mode)
	k.emit("ADD %s<<2, %s, %[1]s", end, code)
	k.emit("VMOVI $0, V%d.B16", zero)
	k.emit("VMOVI $1, V%d.B16", one)

	k.label("step")
	k.emit("MOVWU (%s), %s", code, header)
	k.jumpIf(tape.Fold, "fold")
	k.jumpIf(tape.Unfold, "unfold")
	k.jumpIf(tape.Tile, "tile")
	k.jumpIf(tape.Hold, "hold")
	k.jumpIf(tape.Release, "release")
	k.jumpIf(tape.Follow, "follow")
	k.general(1, k.width)
	k.label("tile")
	k.general(tape.TileRows, min(k.width, group))
	k.label("follow")
	k.follow()
	k.label("fold")
	k.fold()
	k.label("unfold")
	k.unfold()
	k.label("hold")
	k.moveRunningSum(k.load)
	k.label("release")
	k.moveRunningSum(k.store)
}

func (k *interpreter) jumpIf(flag uint, label string) {
	k.emit("TBNZ $%d, %s, %s", bits.TrailingZeros(flag), header, label)
}

func (k *interpreter) jumpUnless(flag uint, label string) {
	k.emit("TBZ $%d, %s, %s", bits.TrailingZeros(flag), header, label)
}

func (k *interpreter) nextStep() {
	k.emit("CMP %s, %s", end, code)
	k.emit("BLO step")
	k.emit("RET")
}

func (k *interpreter) lanes() string {
	return map[int]string{4: "S4", 8: "D2"}[k.numberBytes]
}

// nextConstant spreads the number at weights over a register, and moves past it.
func (k *interpreter) nextConstant(to int) {
	k.emit("VLD1R.P %d(%s), [V%d.%s]", k.numberBytes, weights, to, k.lanes())
}

func (k *interpreter) addProduct(source, weight, sum int) {
	k.emit("VFMLA V%[2]d.%[1]s, V%[3]d.%[1]s, V%[4]d.%[1]s", k.lanes(), source, weight, sum)
}

// findSlot turns the number in address into the address of that slot.
func (k *interpreter) findSlot() {
	k.emit("ADD %s<<%d, %s, %[1]s", address, bits.TrailingZeros(uint(k.width*vectorBytes)), slots)
}

func (k *interpreter) findTarget(row int) {
	k.emit("MOVWU %d(%s), %s", (1+2*row)*wordBytes, code, address)
	k.findSlot()
}

func (k *interpreter) moveRunningSum(transfer func(address string, at, first, count int)) {
	k.findTarget(0)
	transfer(address, 0, runningSum, k.width)
	k.emit("ADD $%d, %s", 2*wordBytes, code)
	k.nextStep()
}

// general runs a step, width vectors at a time.
func (k *interpreter) general(rows, width int) {
	for first := 0; first < k.width; first += width {
		p := patch{rows, width, first}
		k.start(p)
		k.addTerms(p)
		k.finish(p)
	}
	k.endStep()
}

// follow runs a row whose last source is in the sum registers.
func (k *interpreter) follow() {
	p := patch{1, k.width, 0}
	for i := range k.width {
		k.move(p.sum(0, i), previous+i)
	}
	k.start(p)
	k.emit("SUB $1, %s", left)
	k.addTerms(p)
	k.nextConstant(factor)
	for i := range k.width {
		k.addProduct(previous+i, factor, p.sum(0, i))
	}
	k.emit("ADD $%d, %s", wordBytes, sources)
	k.finish(p)
	k.endStep()
}

func (k *interpreter) endStep() {
	k.emit("MOVD %s, %s", sources, code)
	k.emit("MOVD %s, %s", weights, constants)
	k.nextStep()
}

// start sets the sums, points sources and weights at the terms, and counts those in left.
func (k *interpreter) start(p patch) {
	resume, started := k.newLabel("resume"), k.newLabel("started")
	k.emit("LSR $%d, %s, %s", tape.TermsShift, header, left)
	k.emit("ADD $%d, %s, %s", (1+2*p.rows)*wordBytes, code, sources)
	k.jumpIf(tape.Resume, resume)
	k.emit("MOVD %s, %s", constants, weights)
	for r := range p.rows {
		k.nextConstant(p.sum(r, 0))
		for i := 1; i < p.width; i++ {
			k.move(p.sum(r, 0), p.sum(r, i))
		}
	}
	k.emit("B %s", started)
	k.label(resume)
	k.emit("ADD $%d, %s, %s", p.rows*k.numberBytes, constants, weights)
	for r := range p.rows {
		k.findTarget(r)
		k.load(address, p.first, p.sum(r, 0), p.width)
	}
	k.label(started)
}

func (k *interpreter) addTerms(p patch) {
	term, summed := k.newLabel("term"), k.newLabel("summed")
	k.emit("CBZ %s, %s", left, summed)
	k.label(term)
	k.emit("MOVWU.P %d(%s), %s", wordBytes, sources, address)
	k.findSlot()
	for from, count := 0, min(p.width, group); from < p.width; from += count {
		k.load(address, p.first+from, operands, count)
		for r := range p.rows {
			if from == 0 { // only a single row is wider than a group, so its factor lasts
				k.nextConstant(factor)
			}
			for i := range count {
				k.addProduct(operands+i, factor, p.sum(r, from+i))
			}
		}
	}
	k.emit("SUB $1, %s", left)
	k.emit("CBNZ %s, %s", left, term)
	k.label(summed)
}
