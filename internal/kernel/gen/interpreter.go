package main

import (
	"fmt"
	"math/bits"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/sobolev/sobolev/internal/kernel/tape"
)

const wordBytes = 4 // of a code word

// interpreter generates one kernel. Its vector registers are, in order: zero, a
// spare, and then the sums and operands of the step in hand.
type interpreter struct {
	vectors
	name      string
	width     int // vectors in a block
	tileWidth int // vectors of each row that a tile computes at once
	// sumRegister is the first register of the running sum, or 0 if it has to stay in memory.
	sumRegister int

	code, end, constants, slots, gates, mode reg.Register
	held                                     reg.Register // the address of the running sum
	header                                   reg.GPVirtual
	labels                                   int
}

func (k *interpreter) zero() reg.VecPhysical  { return k.register(0) }
func (k *interpreter) spare() reg.VecPhysical { return k.register(1) }

// registers returns count working registers, after the first skip of them.
func registers(k vectors, skip, count int) []reg.VecPhysical {
	list := make([]reg.VecPhysical, count)
	for i := range list {
		list[i] = k.register(2 + skip + i)
	}
	return list
}

func (k *interpreter) newLabel(name string) string {
	k.labels++
	return fmt.Sprint(name, k.labels)
}

func (k *interpreter) generate() {
	build.TEXT(k.name, attr.NOSPLIT, fmt.Sprintf("func(code []uint32, constants, slots []float%d, gates []uint64, mode int)", 8*k.numberBytes()))
	build.Pragma("noescape")
	build.Doc(fmt.Sprintf("%s runs a tape of one step or more on blocks of %d points.", k.name, k.blockBytes()/k.numberBytes()))
	k.code = build.Load(build.Param("code").Base(), build.GP64())
	k.end = build.Load(build.Param("code").Len(), build.GP64())
	k.constants = build.Load(build.Param("constants").Base(), build.GP64())
	k.slots = build.Load(build.Param("slots").Base(), build.GP64())
	k.gates = build.Load(build.Param("gates").Base(), build.GP64())
	k.mode = build.Load(build.Param("mode"), build.GP64())
	k.header, k.held = build.GP64(), build.GP64()
	build.MOVQ(k.slots, k.held)
	build.LEAQ(operand.Mem{Base: k.code, Index: k.end, Scale: wordBytes}, k.end)
	build.VXORPS(k.zero(), k.zero(), k.zero())
	k.prepare()

	build.Label("step")
	build.MOVL(k.word(0), k.header.As32())
	k.jumpIf(tape.Fold|tape.Unfold, "fold")
	k.jumpIf(tape.Follow, "follow")
	k.jumpIf(tape.Tile, "tile")
	k.jumpIf(tape.Hold|tape.Release, "sum")
	k.general(1, k.width)
	build.Label("tile")
	k.fans()
	k.general(tape.TileRows, k.tileWidth)
	build.Label("follow")
	k.follow()
	build.Label("fold")
	k.fold()
	build.Label("sum")
	k.holdOrRelease()

	build.Label("done")
	build.VZEROUPPER()
	build.RET()
}

func (k *interpreter) jumpIf(flag int, label string) {
	build.TESTL(operand.U32(flag), k.header.As32())
	build.JNE(operand.LabelRef(label))
}

func (k *interpreter) jumpUnless(flag int, label string) {
	build.TESTL(operand.U32(flag), k.header.As32())
	build.JEQ(operand.LabelRef(label))
}

func (k *interpreter) word(i int) operand.Mem {
	return operand.Mem{Base: k.code, Disp: i * wordBytes}
}

func (k *interpreter) constant(i int) operand.Mem {
	return operand.Mem{Base: k.constants, Disp: i * k.numberBytes()}
}

func (k *interpreter) blockBytes() int { return k.width * int(k.zero().Size()) }

// slot returns the address of the slot that a code word names.
func (k *interpreter) slot(word operand.Mem) operand.Mem {
	address := build.GP64()
	build.MOVL(word, address.As32())
	build.SHLQ(operand.U8(bits.TrailingZeros(uint(k.blockBytes()))), address)
	build.ADDQ(k.slots, address)
	return operand.Mem{Base: address}
}

func (k *interpreter) vector(slot operand.Mem, i int) operand.Mem {
	return slot.Offset(i * int(k.zero().Size()))
}

func (k *interpreter) nextStep() {
	build.CMPQ(k.code, k.end)
	build.JCS(operand.LabelRef("step"))
	build.JMP(operand.LabelRef("done"))
}
