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
	scaleAndAdd(addend operand.Op, weight, v reg.VecPhysical)
	multiply(source operand.Op, weight, to reg.VecPhysical)
	add(a, b, to reg.VecPhysical)
	// subtract sets to to a − b.
	subtract(a, b, to reg.VecPhysical)
	minimum(a, b, to reg.VecPhysical)
	// literals is the address of the numbers −2 and −0.
	literals() operand.Mem
	rectify(v, zero reg.VecPhysical)
	register(i int) reg.VecPhysical
	registerCount() int
	// prepare sets up, once for each function, whatever record and replay need.
	prepare()
	// record stores in a gate which lanes of v, vector i of a block, are above a threshold.
	record(i int, v, threshold, spare reg.VecPhysical, gate operand.Mem)
	// recall prepares to use what was recorded in a gate.
	recall(gate operand.Mem) masks
}

// masks is a gate in use: for each vector i of a block, the lanes that were above their threshold.
type masks interface {
	// replay copies those lanes of v, and clears the others.
	replay(i int, v, to reg.VecPhysical)
	// flip changes the sign of those lanes of v.
	flip(i int, v, minusZero reg.VecPhysical)
}

func lanes(v vectors) int { return int(v.register(0).Size()) / v.numberBytes() }

// gateMasks is the number of vectors for whose masks a gate has room.
const gateMasks = 8

func maskBytes(v vectors) int { return (lanes(v) + 7) / 8 }

// arithmetic is the instructions for one type of number.
type arithmetic struct {
	suffix                   string // of the names of its functions
	bytes                    int
	data                     operand.Mem
	fma231, fma213, max, min func(...operand.Op)
	plus, minus, times, xor  func(...operand.Op)
	spread, compare          func(...operand.Op)
	moveZeroing              func(from, mask, to operand.Op)
	signs                    func(from, to operand.Op)
}

func newDoubles() arithmetic {
	data := build.GLOBL("literals", attr.RODATA|attr.NOPTR)
	build.DATA(0, operand.U64(math.Float64bits(-2)))
	build.DATA(8, operand.U64(1<<63))
	return arithmetic{
		bytes: 8, data: data, fma231: build.VFMADD231PD, fma213: build.VFMADD213PD, max: build.VMAXPD, min: build.VMINPD,
		plus: build.VADDPD, minus: build.VSUBPD, times: build.VMULPD, xor: build.VXORPD,
		spread: build.VBROADCASTSD, compare: build.VCMPPD, moveZeroing: build.VMOVAPD_Z, signs: build.VMOVMSKPD,
	}
}

func newSingles() arithmetic {
	data := build.GLOBL("literalsSingle", attr.RODATA|attr.NOPTR)
	build.DATA(0, operand.U32(math.Float32bits(-2)))
	build.DATA(4, operand.U32(1<<31))
	return arithmetic{
		suffix: "Single", bytes: 4, data: data, fma231: build.VFMADD231PS, fma213: build.VFMADD213PS, max: build.VMAXPS, min: build.VMINPS,
		plus: build.VADDPS, minus: build.VSUBPS, times: build.VMULPS, xor: build.VXORPS,
		spread: build.VBROADCASTSS, compare: build.VCMPPS, moveZeroing: build.VMOVAPS_Z, signs: build.VMOVMSKPS,
	}
}

func (a arithmetic) literals() operand.Mem { return a.data }

func (a arithmetic) numberBytes() int { return a.bytes }

func (a arithmetic) broadcast(from operand.Mem, to reg.VecPhysical) { a.spread(from, to) }

func (a arithmetic) addProduct(source operand.Op, weight, sum reg.VecPhysical) {
	a.fma231(source, weight, sum)
}

func (a arithmetic) scaleAndAdd(addend operand.Op, weight, v reg.VecPhysical) {
	a.fma213(addend, weight, v)
}

func (a arithmetic) multiply(source operand.Op, weight, to reg.VecPhysical) {
	a.times(source, weight, to)
}

func (a arithmetic) add(x, y, to reg.VecPhysical)      { a.plus(y, x, to) }
func (a arithmetic) subtract(x, y, to reg.VecPhysical) { a.minus(y, x, to) }
func (a arithmetic) minimum(x, y, to reg.VecPhysical)  { a.min(y, x, to) }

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
func (avx512) registerCount() int             { return 32 }
func (avx512) prepare()                       {}

func (a avx512) moveMask(from, to operand.Op) {
	if lanes(a) == 8 {
		build.KMOVB(from, to)
	} else {
		build.KMOVW(from, to)
	}
}

func (a avx512) record(i int, v, threshold, _ reg.VecPhysical, gate operand.Mem) {
	a.compare(greater, threshold, v, reg.K1)
	a.moveMask(reg.K1, gate.Offset(i*maskBytes(a)))
}

func (a avx512) recall(gate operand.Mem) masks { return avx512Masks{a, gate} }

type avx512Masks struct {
	avx512
	gate operand.Mem
}

func (m avx512Masks) load(i int) reg.Register {
	m.moveMask(m.gate.Offset(i*maskBytes(m)), reg.K1)
	return reg.K1
}

func (m avx512Masks) replay(i int, v, to reg.VecPhysical)      { m.moveZeroing(v, m.load(i), to) }
func (m avx512Masks) flip(i int, v, minusZero reg.VecPhysical) { m.xor(minusZero, v, m.load(i), v) }

// avx2 has no mask registers, so it looks up the lane mask for a byte in a table.
// The second half of the table has only the sign bits.
type avx2 struct {
	arithmetic
	masks operand.Mem
	table reg.Register
}

func newAVX2(numbers arithmetic) *avx2 {
	a := &avx2{arithmetic: numbers, masks: build.GLOBL("laneMasks"+numbers.suffix, attr.RODATA|attr.NOPTR)}
	for part, lane := range []uint64{math.MaxUint64 >> (64 - 8*a.bytes), 1 << (8*a.bytes - 1)} {
		for bits := range 1 << lanes(a) {
			for at := 0; at < 32; at += 8 {
				var word uint64
				for offset := 0; offset < 8; offset += a.bytes {
					word |= lane * uint64(bits>>((at+offset)/a.bytes)&1) << (8 * offset)
				}
				build.DATA(part*a.masksBytes()+32*bits+at, operand.U64(word))
			}
		}
	}
	return a
}

func (*avx2) register(i int) reg.VecPhysical { return vectorRegister(i, reg.S256) }
func (*avx2) registerCount() int             { return 16 }

func (a *avx2) prepare() {
	a.table = build.GP64()
	build.LEAQ(a.masks, a.table)
}

func (a *avx2) record(i int, v, threshold, spare reg.VecPhysical, gate operand.Mem) {
	bits := build.GP32()
	a.compare(greater, threshold, v, spare)
	a.signs(spare, bits)
	build.MOVB(bits.As8(), gate.Offset(i))
}

func (a *avx2) masksBytes() int { return 32 << lanes(a) }

func (a *avx2) recall(gate operand.Mem) masks {
	bits := build.GP64()
	build.MOVQ(gate, bits)
	return avx2Masks{a, bits}
}

// avx2Masks holds a whole gate in a register, as loads are scarcer than rotations.
type avx2Masks struct {
	*avx2
	bits reg.Register
}

func (m avx2Masks) entry(i int) operand.Mem {
	const scale = 5 // an entry has 2⁵ bytes
	offset := build.GP64()
	build.RORXQ(operand.U8((8*i-scale)&63), m.bits, offset)
	build.ANDL(operand.U32(0xff<<scale), offset.As32())
	return operand.Mem{Base: m.table, Index: offset, Scale: 1}
}

func (m avx2Masks) replay(i int, v, to reg.VecPhysical) { build.VANDPS(m.entry(i), v, to) }
func (m avx2Masks) flip(i int, v, _ reg.VecPhysical)    { m.xor(m.entry(i).Offset(m.masksBytes()), v, v) }
