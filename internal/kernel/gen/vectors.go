package main

import (
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// vectors is an instruction set on one type of number: all that an interpreter needs to know of either.
type vectors interface {
	arithmetic
	register(i int) reg.VecPhysical
	// prepare sets up, once for each function, whatever record and replay need.
	prepare()
	// record stores in one byte which lanes of v are above zero.
	record(v, zero, spare reg.VecPhysical, gate operand.Mem)
	// replay clears the lanes of v that were not.
	replay(v reg.VecPhysical, gate operand.Mem)
}

type arithmetic interface {
	numberType() string
	numberBytes() int
	broadcast(from operand.Mem, to reg.VecPhysical)
	// addProduct sets sum to weight·source + sum.
	addProduct(source operand.Op, weight, sum reg.VecPhysical)
	// scaleAndAdd sets v to weight·v + addend.
	scaleAndAdd(addend, weight, v reg.VecPhysical)
	rectify(v, zero reg.VecPhysical)
}

type doubles struct{}

func (doubles) numberType() string { return "float64" }
func (doubles) numberBytes() int   { return 8 }

func (doubles) broadcast(from operand.Mem, to reg.VecPhysical) { build.VBROADCASTSD(from, to) }

func (doubles) addProduct(source operand.Op, weight, sum reg.VecPhysical) {
	build.VFMADD231PD(source, weight, sum)
}

func (doubles) scaleAndAdd(addend, weight, v reg.VecPhysical) { build.VFMADD213PD(addend, weight, v) }

// In this order of operands, a NaN in v is kept.
func (doubles) rectify(v, zero reg.VecPhysical) { build.VMAXPD(v, zero, v) }

// greater is the predicate of an ordered, quiet comparison.
const greater = operand.U8(0x1e)

func vectorRegister(i int, size reg.Spec) reg.VecPhysical {
	r, _ := reg.Vector.Lookup(reg.Index(i), size).(reg.VecPhysical)
	return r
}

type avx512 struct{ doubles }

func (avx512) register(i int) reg.VecPhysical { return vectorRegister(i, reg.S512) }
func (avx512) prepare()                       {}

func (avx512) record(v, zero, _ reg.VecPhysical, gate operand.Mem) {
	build.VCMPPD(greater, zero, v, reg.K1)
	build.KMOVB(reg.K1, gate)
}

func (avx512) replay(v reg.VecPhysical, gate operand.Mem) {
	build.KMOVB(gate, reg.K1)
	build.VMOVAPD_Z(v, reg.K1, v)
}

// avx2 has no mask registers, so it looks up the lane mask for four bits in a table.
type avx2 struct {
	doubles
	masks operand.Mem
	table reg.Register
}

func newAVX2() *avx2 {
	masks := build.GLOBL("laneMasks", attr.RODATA|attr.NOPTR)
	for bits := range 16 {
		for lane := range 4 {
			build.DATA(32*bits+8*lane, operand.U64(math.MaxUint64*uint64(bits>>lane&1)))
		}
	}
	return &avx2{masks: masks}
}

func (*avx2) register(i int) reg.VecPhysical { return vectorRegister(i, reg.S256) }

func (a *avx2) prepare() {
	a.table = build.GP64()
	build.LEAQ(a.masks, a.table)
}

func (*avx2) record(v, zero, spare reg.VecPhysical, gate operand.Mem) {
	bits := build.GP32()
	build.VCMPPD(greater, zero, v, spare)
	build.VMOVMSKPD(spare, bits)
	build.MOVB(bits.As8(), gate)
}

func (a *avx2) replay(v reg.VecPhysical, gate operand.Mem) {
	bits := build.GP64()
	build.MOVBQZX(gate, bits)
	build.SHLQ(operand.U8(5), bits)
	build.VANDPD(operand.Mem{Base: a.table, Index: bits, Scale: 1}, v, v)
}
