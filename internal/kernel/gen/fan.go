package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"

	"github.com/sobolev/sobolev/internal/kernel/tape"
)

// fans takes the tiles of hinges on one source, which are either stored or fed.
// They are most of a spline, and as general tiles they would be mostly overhead.
func (k *interpreter) fans() {
	const stored = 1<<tape.TermsShift | tape.Tile | tape.Activate
	general := k.newLabel("general")
	build.CMPQ(k.mode, operand.U8(tape.Replay))
	build.JEQ(operand.LabelRef(general))
	for _, header := range []int{stored, stored | tape.Feed | tape.Discard} {
		other, record := k.newLabel("other"), k.newLabel("record")
		build.CMPL(k.header.As32(), operand.U32(header))
		build.JNE(operand.LabelRef(other))
		source := k.slot(k.word(1 + 2*tape.TileRows))
		for i, v := range registers(k, 0, k.width) {
			build.VMOVUPS(k.vector(source, i), v)
		}
		build.CMPQ(k.mode, operand.U8(tape.Record))
		build.JEQ(operand.LabelRef(record))
		k.fan(header != stored, false)
		build.Label(record)
		k.fan(header != stored, true)
		build.Label(other)
	}
	build.Label(general)
}

// fan runs the rows of a tile whose source is in the first registers.
func (k *interpreter) fan(feed, record bool) {
	free := registers(k, k.width, 4)
	bias, weight, factor, hinge := free[0], free[1], free[2], free[3]
	constants := 2 * tape.TileRows
	for r := range tape.TileRows {
		k.broadcast(k.constant(r), bias)
		k.broadcast(k.constant(tape.TileRows+r), weight)
		var target, gate operand.Mem
		if feed {
			k.broadcast(k.constant(constants), factor)
			constants++
		} else {
			target = k.slot(k.word(1 + 2*r))
		}
		if record {
			gate = k.gateOfRow(r)
		}
		for i, source := range registers(k, 0, k.width) {
			build.VMOVAPS(bias, hinge)
			k.addProduct(source, weight, hinge)
			if record {
				k.record(i, hinge, k.zero(), k.spare(), gate)
			}
			k.rectify(hinge, k.zero())
			switch home := k.vector(operand.Mem{Base: k.held}, i); {
			case !feed:
				build.VMOVUPS(hinge, k.vector(target, i))
			case k.sumRegister != 0:
				k.addProduct(hinge, factor, k.register(k.sumRegister+i))
			default:
				k.scaleAndAdd(home, factor, hinge)
				build.VMOVUPS(hinge, home)
			}
		}
	}
	build.ADDQ(operand.U8(constants*k.numberBytes()), k.constants)
	build.ADDQ(operand.U8((2+2*tape.TileRows)*wordBytes), k.code)
	k.nextStep()
}
