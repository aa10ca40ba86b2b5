package main

import (
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/sobolev/sobolev/internal/kernel/tape"
)

// A patch is the part of a step that is in registers: for each row, the vectors from first on.
type patch struct {
	sums  [][]reg.VecPhysical
	first int
}

func (k *interpreter) patch(rows, width, first int) patch {
	return patch{slices.Collect(slices.Chunk(registers(k, 0, rows*width), width)), first}
}

// general runs a step with any number of terms, width vectors at a time.
func (k *interpreter) general(rows, width int) {
	terms, sources, weights := build.GP64(), build.GP64(), build.GP64()
	build.MOVQ(k.header, terms)
	build.SHRQ(operand.U8(tape.TermsShift), terms)
	for first := 0; first < k.width; first += width {
		p := k.patch(rows, min(width, k.width-first), first)
		k.start(p)
		build.LEAQ(k.word(1+2*rows), sources)
		build.LEAQ(k.constant(rows), weights)
		k.addTerms(p, terms, sources, weights)
		k.finish(p, weights)
	}
	build.MOVQ(sources, k.code)
	build.MOVQ(weights, k.constants)
	k.nextStep()
}

func (k *interpreter) start(p patch) {
	resume, started := k.newLabel("resume"), k.newLabel("started")
	k.jumpIf(tape.Resume, resume)
	for r, sums := range p.sums {
		k.broadcast(k.constant(r), sums[0])
		for _, sum := range sums[1:] {
			build.VMOVAPS(sums[0], sum)
		}
	}
	build.JMP(operand.LabelRef(started))
	build.Label(resume)
	for r, sums := range p.sums {
		target := k.slot(k.word(1 + 2*r))
		for i, sum := range sums {
			build.VMOVUPS(k.vector(target, p.first+i), sum)
		}
	}
	build.Label(started)
}

// addTerms leaves sources and weights just past the terms.
func (k *interpreter) addTerms(p patch, terms, sources, weights reg.Register) {
	rows, width := len(p.sums), len(p.sums[0])
	term, summed := k.newLabel("term"), k.newLabel("summed")
	last := build.GP64()
	build.LEAQ(operand.Mem{Base: sources, Index: terms, Scale: wordBytes}, last)
	build.TESTQ(terms, terms)
	build.JEQ(operand.LabelRef(summed))
	build.Label(term)
	source := k.slot(operand.Mem{Base: sources})
	values := make([]operand.Op, width)
	for i := range values {
		values[i] = k.vector(source, p.first+i)
		if rows > 1 { // load once for all rows
			shared := k.operandRegister(rows*width + i)
			build.VMOVUPS(values[i], shared)
			values[i] = shared
		}
	}
	for r, sums := range p.sums {
		k.broadcast(operand.Mem{Base: weights, Disp: r * k.numberBytes()}, k.spare())
		for i, sum := range sums {
			k.addProduct(values[i], k.spare(), sum)
		}
	}
	build.ADDQ(operand.U8(rows*k.numberBytes()), weights)
	build.ADDQ(operand.U8(wordBytes), sources)
	build.CMPQ(sources, last)
	build.JCS(operand.LabelRef(term))
	if values[width-1] == k.zero() {
		build.VXORPS(k.zero(), k.zero(), k.zero())
	}
	build.Label(summed)
}

// operandRegister is a working register. AVX2 is one short for a tile that is wide
// enough to hide the latency of its sums, and borrows that of zero.
func (k *interpreter) operandRegister(i int) reg.VecPhysical {
	if 2+i == k.registerCount() {
		return k.zero()
	}
	return registers(k, i, 1)[0]
}

// follow runs a short row whose last source is in the sum registers. The other
// terms do not wait for that source, so a chain advances by one operation a row.
func (k *interpreter) follow() {
	for terms := 1; terms <= tape.FollowTerms; terms++ {
		longer := k.newLabel("longer")
		if terms < tape.FollowTerms {
			build.CMPL(k.header.As32(), operand.U32((terms+1)<<tape.TermsShift))
			build.JCC(operand.LabelRef(longer))
		}
		k.followWith(terms)
		if terms < tape.FollowTerms {
			build.Label(longer)
		}
	}
}

func (k *interpreter) followWith(terms int) {
	p, constants := k.patch(1, k.width, 0), registers(k, k.width, 1+terms)
	for i, to := range constants {
		k.broadcast(k.constant(i), to)
	}
	sources := make([]operand.Mem, terms-1)
	for t := range sources {
		sources[t] = k.slot(k.word(3 + t))
	}
	for i, sum := range p.sums[0] {
		rest := constants[0]
		if terms > 1 {
			rest = k.spare()
			build.VMOVAPS(constants[0], rest)
		}
		for t, source := range sources {
			k.addProduct(k.vector(source, i), constants[1+t], rest)
		}
		k.scaleAndAdd(rest, constants[terms], sum)
	}
	build.ADDQ(operand.U8((1+terms)*k.numberBytes()), k.constants)
	k.finish(p, k.constants)
	build.ADDQ(operand.U8((3+terms)*wordBytes), k.code)
	k.nextStep()
}
