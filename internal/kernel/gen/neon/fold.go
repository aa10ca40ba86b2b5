package main

import (
	"math/bits"

	"github.com/sobolev/sobolev/internal/kernel/tape"
)

// The registers of a fold or unfold step, with the names of package tape. A link's word is in left.
const (
	chainU, chainS         = sums, previous
	chainH, chainW, chainA = operands + 1, operands + 2, operands + 3
	minusTwo               = factor
)

func (k *interpreter) block() patch { return patch{1, k.width, 0} }

func (k *interpreter) fold() {
	for i := range k.width {
		k.move(zero, chainS+i)
	}
	k.startChain()
	k.emit("CMP $%d, %s", tape.Record, mode)
	k.emit("BEQ foldRecord")
	k.emit("BHI foldReplay")
	k.eachLink("summed", func(link int) { k.value(link, false) })
	k.label("foldRecord")
	k.eachLink("summed", func(link int) { k.value(link, true) })
	k.label("foldReplay")
	k.eachLink("summed", k.tangent)
	k.label("summed")
	for i := range k.width {
		k.move(chainS+i, chainU+i)
	}
	k.label("folded") // the code is at the last link, so the target is where a row has it
	k.emit("MOVD %s, %s", constants, weights)
	k.deliver(k.block())
	k.emit("ADD $%d, %s, %s", 2*wordBytes, code, sources)
	k.endStep()
}

func (k *interpreter) unfold() {
	for i := range k.width {
		k.move(chainU+i, chainS+i)
		k.move(zero, chainU+i)
	}
	k.startChain()
	k.eachLink("folded", k.adjoint)
}

func (k *interpreter) startChain() {
	size := k.lanes()[:1]
	k.emit("FMOV%s $(-2.0), F%d", size, minusTwo)
	k.emit("VDUP V%d.%s[0], V%[1]d.%[3]s", minusTwo, size, k.lanes())
}

// eachLink generates a loop over the links, with code for each kind of them.
func (k *interpreter) eachLink(done string, emit func(link int)) {
	next := k.newLabel("link")
	k.label(next)
	k.emit("MOVWU.W %d(%s), %s", wordBytes, code, left)
	for _, link := range []int{tape.Pair, tape.Keep, tape.Silent, 0} {
		other, levels := k.newLabel("other"), 1
		if link != 0 {
			k.emit("TBZ $%d, %s, %s", bits.TrailingZeros(uint(link)), left, other)
		}
		if link == tape.Pair {
			levels = 2
		}
		emit(link)
		k.emit("ADD $%d, %s", 2*levels*k.numberBytes, constants)
		k.emit("TBZ $%d, %s, %s", bits.TrailingZeros(tape.Last), left, next)
		k.emit("B %s", done)
		if link != 0 {
			k.label(other)
		}
	}
}

// enterLevel loads h and w of a link's first or second level, and finds its gate.
func (k *interpreter) enterLevel(level int, gated bool) {
	k.emit("ADD $%d, %s, %s", 2*level*k.numberBytes, constants, weights)
	k.nextConstant(chainH)
	k.nextConstant(chainW)
	if gated {
		k.emit("LSR $%d, %s, %s", tape.GateShift, left, address)
		k.emit("ADD $%d, %s", level, address)
		k.findGate()
	}
}

func (k *interpreter) operate(operation string, to, a, b int) {
	k.encode(operation, k.numberBytes, to, a, b)
}

// sumOf is the register of s for the same points as one of u.
func sumOf(u int) int { return u - chainU + chainS }

func (k *interpreter) value(link int, record bool) {
	enter := func(level int) {
		if k.enterLevel(level, record); record {
			k.record(chainU, k.block(), chainH)
		}
	}
	enter(0)
	for u := chainU; u < chainU+k.width; u++ {
		switch link {
		case tape.Pair:
			k.operate("FMIN", spare, u, chainH)
			k.operate("FSUB", chainA, u, spare)
			k.operate("FSUB", u, spare, chainA)
			k.addProduct(chainA, chainW, sumOf(u))
		case tape.Keep:
			k.operate("FSUB", u, u, chainH)
			k.rectify(u)
			k.addProduct(u, chainW, sumOf(u))
		default:
			k.operate("FSUB", chainA, u, chainH)
			k.rectify(chainA)
			k.takeHinge(link, u)
		}
	}
	if link != tape.Pair {
		return
	}
	enter(1)
	k.operate("FADD", chainH, chainH, chainH)
	for u := chainU; u < chainU+k.width; u++ {
		k.operate("FSUB", spare, chainH, u)
		k.operate("FMIN", u, u, spare)
		k.addProduct(u, chainW, sumOf(u))
	}
}

func (k *interpreter) takeHinge(link, u int) {
	k.addProduct(chainA, minusTwo, u)
	if link != tape.Silent {
		k.addProduct(chainA, chainW, sumOf(u))
	}
}

// flip changes the sign of the lanes of v that are set in spare.
func (k *interpreter) flip(v int) {
	k.emit("VSHL $%d, V%d.%s, V%[2]d.%[3]s", 8*k.numberBytes-1, spare, k.lanes())
	k.emit("VEOR V%d.B16, V%d.B16, V%[2]d.B16", spare, v)
}

func (k *interpreter) replayLevel(level int, emit func(u int)) {
	k.enterLevel(level, true)
	k.replay(chainU, k.block(), emit)
}

func (k *interpreter) tangent(link int) {
	k.replayLevel(0, func(u int) {
		if link == tape.Keep {
			k.mask(u, u)
			k.addProduct(u, chainW, sumOf(u))
		} else {
			k.mask(u, chainA)
			k.takeHinge(link, u)
		}
	})
	if link == tape.Pair {
		k.replayLevel(1, func(u int) {
			k.flip(u)
			k.addProduct(u, chainW, sumOf(u))
		})
	}
}

func (k *interpreter) adjoint(link int) {
	if link == tape.Pair {
		k.replayLevel(1, func(u int) {
			k.addProduct(sumOf(u), chainW, u)
			k.flip(u)
		})
	}
	k.replayLevel(0, func(u int) {
		switch link {
		case tape.Keep:
			k.addProduct(sumOf(u), chainW, u)
			k.mask(u, u)
		case tape.Silent:
			k.flip(u)
		default:
			k.operate("FMUL", chainA, sumOf(u), chainW)
			k.addProduct(u, minusTwo, chainA)
			k.mask(chainA, chainA)
			k.operate("FADD", u, u, chainA)
		}
	})
}
