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
	numberBytes() int
	broadcast(from operand.Mem, to reg.VecPhysical)
	// addProduct sets sum to weight·source + sum.
	addProduct(source operand.Op, weight, sum reg.VecPhysical)
	// scaleAndAdd sets v to weight·v + addend.
	scaleAndAdd(addend, weight, v reg.VecPhysical)
	rectify(v, zero reg.VecPhysical)
	register(i int) reg.VecPhysical
	// prepare sets up, once for each function, whatever record and replay need.
	prepare()
	// record stores in one or two bytes which lanes of v are above zero.
	record(v, zero, spare reg.VecPhysical, gate operand.Mem)
	// replay clears the lanes of v that were not.
	replay(v reg.VecPhysical, gate operand.Mem)
}

func lanes(v vectors) int { return int(v.register(0).Size()) / v.numberBytes() }

// arithmetic is the instructions for one type of number.
type arithmetic struct {
	suffix              string // of the names of its functions
	bytes               int
	fma231, fma213, max func(...operand.Op)
	spread, compare     func(...operand.Op)
	moveZeroing         func(from, mask, to operand.Op)
	signs               func(from, to operand.Op)
}

var (
	doubles = arithmetic{
		bytes: 8, fma231: build.VFMADD231PD, fma213: build.VFMADD213PD, max: build.VMAXPD,
		spread: build.VBROADCASTSD, compare: build.VCMPPD, moveZeroing: build.VMOVAPD_Z, signs: build.VMOVMSKPD,
	}
	singles = arithmetic{
		suffix: "Single", bytes: 4, fma231: build.VFMADD231PS, fma213: build.VFMADD213PS, max: build.VMAXPS,
		spread: build.VBROADCASTSS, compare: build.VCMPPS, moveZeroing: build.VMOVAPS_Z, signs: build.VMOVMSKPS,
	}
)

func (a arithmetic) numberBytes() int { return a.bytes }

func (a arithmetic) broadcast(from operand.Mem, to reg.VecPhysical) { a.spread(from, to) }

func (a arithmetic) addProduct(source operand.Op, weight, sum reg.VecPhysical) {
	a.fma231(source, weight, sum)
}

func (a arithmetic) scaleAndAdd(addend, weight, v reg.VecPhysical) { a.fma213(addend, weight, v) }

// In this order of operands, a NaN in v is kept.
func (a arithmetic) rectify(v, zero reg.VecPhysical) { a.max(v, zero, v) }

// greater is the predicate of an ordered, quiet comparison.
const greater = operand.U8(0x1e)

func vectorRegister(i int, size reg.Spec) reg.VecPhysical {
	r, _ := reg.Vector.Lookup(reg.Index(i), size).(reg.VecPhysical)
	return r
}

type avx512 struct{ arithmetic }

func (avx512) register(i int) reg.VecPhysical { return vectorRegister(i, reg.S512) }
func (avx512) prepare()                       {}

func (a avx512) moveMask(from, to operand.Op) {
	if lanes(a) == 8 {
		build.KMOVB(from, to)
	} else {
		build.KMOVW(from, to)
	}
}

func (a avx512) record(v, zero, _ reg.VecPhysical, gate operand.Mem) {
	a.compare(greater, zero, v, reg.K1)
	a.moveMask(reg.K1, gate)
}

func (a avx512) replay(v reg.VecPhysical, gate operand.Mem) {
	a.moveMask(gate, reg.K1)
	a.moveZeroing(v, reg.K1, v)
}

// avx2 has no mask registers, so it looks up the lane mask for a byte in a table.
type avx2 struct {
	arithmetic
	masks operand.Mem
	table reg.Register
}

func newAVX2(numbers arithmetic) *avx2 {
	a := &avx2{arithmetic: numbers, masks: build.GLOBL("laneMasks"+numbers.suffix, attr.RODATA|attr.NOPTR)}
	for bits := range 1 << lanes(a) {
		for at := 0; at < 32; at += 8 {
			half := func(offset int) uint64 { return math.MaxUint32 * uint64(bits>>(offset/a.bytes)&1) }
			build.DATA(32*bits+at, operand.U64(half(at)|half(at+4)<<32))
		}
	}
	return a
}

func (*avx2) register(i int) reg.VecPhysical { return vectorRegister(i, reg.S256) }

func (a *avx2) prepare() {
	a.table = build.GP64()
	build.LEAQ(a.masks, a.table)
}

func (a *avx2) record(v, zero, spare reg.VecPhysical, gate operand.Mem) {
	bits := build.GP32()
	a.compare(greater, zero, v, spare)
	a.signs(spare, bits)
	build.MOVB(bits.As8(), gate)
}

func (a *avx2) replay(v reg.VecPhysical, gate operand.Mem) {
	bits := build.GP64()
	build.MOVBQZX(gate, bits)
	build.SHLQ(operand.U8(5), bits)
	build.VANDPS(operand.Mem{Base: a.table, Index: bits, Scale: 1}, v, v)
}
