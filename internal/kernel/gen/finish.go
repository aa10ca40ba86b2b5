package main

import (
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/sobolev/sobolev/internal/kernel/tape"
)

// finish activates, feeds and stores a patch, as far as the header asks.
// It moves weights past any that it uses.
func (k *interpreter) finish(p patch, weights reg.Register) {
	activated := k.newLabel("activated")
	k.jumpUnless(tape.Activate, activated)
	k.activate(p, activated)
	build.Label(activated)
	k.deliver(p, weights)
}

// deliver is finish after the activation.
func (k *interpreter) deliver(p patch, weights reg.Register) {
	fed, stored := k.newLabel("fed"), k.newLabel("stored")
	k.jumpUnless(tape.Feed, fed)
	k.feed(p, weights)
	build.Label(fed)
	k.jumpIf(tape.Discard, stored)
	for r, sums := range p.sums {
		target := k.slot(k.word(1 + 2*r))
		for i, sum := range sums {
			build.VMOVUPS(sum, k.vector(target, p.first+i))
		}
	}
	build.Label(stored)
}

func (k *interpreter) activate(p patch, done string) {
	record, rectify := k.newLabel("record"), k.newLabel("rectify")
	build.CMPQ(k.mode, operand.U8(tape.Record))
	build.JCS(operand.LabelRef(rectify))
	build.JEQ(operand.LabelRef(record))
	for r, sums := range p.sums {
		gate := k.recall(k.gateOfRow(r))
		for i, sum := range sums {
			gate.replay(p.first+i, sum, sum)
		}
	}
	build.JMP(operand.LabelRef(done))
	build.Label(record)
	for r, sums := range p.sums {
		gate := k.gateOfRow(r)
		for i, sum := range sums {
			k.record(p.first+i, sum, k.zero(), k.spare(), gate)
		}
	}
	build.Label(rectify)
	for _, sum := range slices.Concat(p.sums...) {
		k.rectify(sum, k.zero())
	}
}

func (k *interpreter) gateOfRow(r int) operand.Mem {
	gate := build.GP64()
	build.MOVL(k.word(2+2*r), gate.As32())
	return k.findGate(gate)
}

// findGate turns the number of a gate into its address.
func (k *interpreter) findGate(gate reg.Register) operand.Mem {
	if maskBytes(k) == 2 {
		build.ADDQ(gate, gate)
	}
	build.LEAQ(operand.Mem{Base: k.gates, Index: gate, Scale: gateMasks}, gate)
	return operand.Mem{Base: gate}
}

func (k *interpreter) feed(p patch, weights reg.Register) {
	rows, width := len(p.sums), len(p.sums[0])
	factor := registers(k, rows*width, 1)[0]
	for i := range width {
		total, home := k.register(k.sumRegister+p.first+i), k.vector(operand.Mem{Base: k.held}, p.first+i)
		if k.sumRegister == 0 {
			total = k.spare()
			build.VMOVUPS(home, total)
		}
		for r := range rows {
			if i == 0 || rows > 1 {
				k.broadcast(operand.Mem{Base: weights, Disp: r * k.numberBytes()}, factor)
			}
			k.addProduct(p.sums[r][i], factor, total)
		}
		if k.sumRegister == 0 {
			build.VMOVUPS(total, home)
		}
	}
	build.ADDQ(operand.U8(rows*k.numberBytes()), weights)
}

// holdOrRelease moves the running sum between its slot and its registers, if it has any.
func (k *interpreter) holdOrRelease() {
	home := k.slot(k.word(1))
	build.ADDQ(operand.U8(2*wordBytes), k.code)
	if k.sumRegister == 0 {
		build.MOVQ(home.Base, k.held)
		k.nextStep()
		return
	}
	k.jumpIf(tape.Release, "release")
	for i := range k.width {
		build.VMOVUPS(k.vector(home, i), k.register(k.sumRegister+i))
	}
	k.nextStep()
	build.Label("release")
	for i := range k.width {
		build.VMOVUPS(k.register(k.sumRegister+i), k.vector(home, i))
	}
	k.nextStep()
}
