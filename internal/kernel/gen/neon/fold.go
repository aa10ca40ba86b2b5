package main

import (
	"math/bits"

	"github.com/sobolev/sobolev/internal/kernel/tape"
)

// The registers of a fold or unfold step, with the names of package tape. A link's word is in left.
const (
	chainU, chainS         = sums, previous
	chainW, chainV, chainA = operands + 1, operands + 2, operands + 3
	chainH                 = factor
)

func (k *interpreter) block() patch { return patch{1, k.width, 0} }

func (k *interpreter) fold() {
	for i := range k.width {
		k.move(zero, chainS+i)
	}
	k.emit("CMP $%d, %s", tape.Record, mode)
	k.emit("BEQ foldRecord")
	k.emit("BHI foldReplay")
	k.forward(false, func(kind int) { k.value(kind, false) })
	k.label("foldRecord")
	k.forward(true, func(kind int) { k.value(kind, true) })
	k.label("foldReplay")
	k.loadMinusTwo(chainH)
	k.forward(true, k.tangent)
	k.label("summed")
	for i := range k.width {
		k.move(chainS+i, chainU+i)
	}
	k.label("folded") // the code is at the final link, so the target is where a row has it
	k.emit("MOVD %s, %s", constants, weights)
	k.deliver(k.block())
	k.emit("ADD $%d, %s, %s", 2*wordBytes, code, sources)
	k.endStep()
}

func (k *interpreter) forward(gated bool, emit func(kind int)) {
	next := k.newLabel("link")
	k.label(next)
	k.enterLink(gated)
	k.dispatch(emit, next, "summed")
}

func (k *interpreter) unfold() {
	k.loadMinusTwo(chainH)
	k.enterLink(true)
	k.replayBlock(func(u int) {
		k.move(u, sumOf(u))
		k.operate("FMUL", u, u, chainW)
		k.mask(u, u)
	})
	k.leaveLink()
	next := k.newLabel("link")
	k.label(next)
	k.enterLink(true)
	k.dispatch(k.adjoint, next, "folded")
}

// enterLink moves the code to the next link, loads its weights and finds its gate.
func (k *interpreter) enterLink(gated bool) {
	k.emit("MOVWU.W %d(%s), %s", wordBytes, code, left)
	k.loadConstant(tape.W, chainW)
	k.loadConstant(tape.V, chainV)
	if gated {
		k.emit("LSR $%d, %s, %s", tape.GateShift, left, address)
		k.findGate()
	}
}

func (k *interpreter) leaveLink() {
	k.emit("ADD $%d, %s", tape.LinkConstants*k.numberBytes, constants)
}

func (k *interpreter) loadConstant(place, to int) {
	k.emit("ADD $%d, %s, %s", place*k.numberBytes, constants, weights)
	k.nextConstant(to)
}

func (k *interpreter) loadMinusTwo(to int) {
	size := k.lanes()[:1]
	k.emit("FMOV%s $(-2.0), F%d", size, to)
	k.emit("VDUP V%d.%s[0], V%[1]d.%[3]s", to, size, k.lanes())
}

// dispatch branches to the code for a link's kind, and from there to next, or after the final link to done.
func (k *interpreter) dispatch(emit func(kind int), next, done string) {
	for _, kind := range []int{tape.Pair, tape.Keep, tape.Full, tape.Silent, 0} {
		other := k.newLabel("other")
		if kind != 0 {
			k.emit("TBZ $%d, %s, %s", bits.TrailingZeros(uint(kind)), left, other)
		}
		emit(kind)
		k.leaveLink()
		k.emit("TBZ $%d, %s, %s", bits.TrailingZeros(tape.Final), left, next)
		k.emit("B %s", done)
		if kind != 0 {
			k.label(other)
		}
	}
}

func (k *interpreter) operate(operation string, to, a, b int) {
	k.encode(operation, k.numberBytes, to, a, b)
}

// sumOf is the register of s for the same points as one of u.
func sumOf(u int) int { return u - chainU + chainS }

// reluOf is where a link's ReLU leaves its result.
func reluOf(kind, u int) int {
	if kind == tape.Keep {
		return u
	}
	return chainA
}

// moveGate moves address by so many gates.
func (k *interpreter) moveGate(gates int) { k.emit("ADD $%d, %s", 8*gates, address) }

func (k *interpreter) value(kind int, record bool) {
	if k.loadConstant(tape.H, chainH); record {
		k.record(chainU, k.block(), chainH)
	}
	if kind == tape.Pair {
		k.pair(record)
		return
	}
	const minusTwo = operands // which record no longer needs
	k.loadMinusTwo(minusTwo)
	for u := chainU; u < chainU+k.width; u++ {
		k.operate("FSUB", reluOf(kind, u), u, chainH)
		k.rectify(reluOf(kind, u))
		k.take(kind, u, minusTwo)
	}
}

func (k *interpreter) pair(record bool) {
	for u := chainU; u < chainU+k.width; u++ {
		k.addProduct(u, chainV, sumOf(u))
		k.operate("FMIN", spare, u, chainH)
		k.operate("FSUB", chainA, u, spare)
		k.operate("FSUB", u, spare, chainA)
		k.addProduct(chainA, chainW, sumOf(u))
	}
	if k.loadConstant(tape.K, chainH); record {
		k.moveGate(1)
		k.record(chainU, k.block(), chainH)
	}
	k.operate("FADD", chainH, chainH, chainH)
	for u := chainU; u < chainU+k.width; u++ {
		k.operate("FSUB", spare, chainH, u)
		k.operate("FMIN", u, u, spare)
	}
}

// take ends a link for one vector, after its ReLU.
func (k *interpreter) take(kind, u, minusTwo int) {
	if kind == tape.Keep {
		return
	}
	if kind == tape.Pair || kind == tape.Full {
		k.addProduct(u, chainV, sumOf(u))
	}
	if kind != tape.Silent {
		k.addProduct(chainA, chainW, sumOf(u))
	}
	k.addProduct(chainA, minusTwo, u)
}

func (k *interpreter) replayBlock(emit func(u int)) { k.replay(chainU, k.block(), emit) }

// flip changes the sign of the lanes of v that are set in spare.
func (k *interpreter) flip(v int) {
	k.emit("VSHL $%d, V%d.%s, V%[2]d.%[3]s", 8*k.numberBytes-1, spare, k.lanes())
	k.emit("VEOR V%d.B16, V%d.B16, V%[2]d.B16", spare, v)
}

func (k *interpreter) flipBySecondGate() {
	k.moveGate(1)
	k.replayBlock(k.flip)
	k.moveGate(-1)
}

// tangent and adjoint find −2 in the register of h.
func (k *interpreter) tangent(kind int) {
	k.replayBlock(func(u int) {
		k.mask(u, reluOf(kind, u))
		k.take(kind, u, chainH)
	})
	if kind == tape.Pair {
		k.flipBySecondGate()
	}
}

func (k *interpreter) adjoint(kind int) {
	if kind == tape.Pair {
		k.flipBySecondGate()
	}
	k.replayBlock(func(u int) {
		switch kind {
		case tape.Keep:
			k.mask(u, u)
		case tape.Silent:
			k.flip(u)
		default:
			k.operate("FMUL", chainA, sumOf(u), chainW)
			k.addProduct(u, chainH, chainA)
			k.mask(chainA, chainA)
			if kind != 0 {
				k.addProduct(sumOf(u), chainV, u)
			}
			k.operate("FADD", u, u, chainA)
		}
	})
}
