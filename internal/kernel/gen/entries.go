package main

import (
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// entrywise generates an AVX2 loop over float32 slices of one length, a positive
// multiple of 8. The body gets a vector of each, and returns the new one of the first.
func entrywise(name string, slices []string, body func(zero reg.Register, at []operand.Mem) reg.Register) {
	build.TEXT(name, attr.NOSPLIT, "func("+strings.Join(slices, ", ")+" []float32)")
	build.Pragma("noescape")
	index, zero, at := build.GP64(), build.YMM(), make([]operand.Mem, len(slices))
	for i, slice := range slices {
		at[i] = operand.Mem{Base: base(slice), Index: index, Scale: 4}
	}
	length := build.Load(build.Param(slices[0]).Len(), build.GP64())
	build.XORQ(index, index)
	build.VXORPS(zero, zero, zero)
	build.Label("next")
	build.VMOVUPS(body(zero, at), at[0])
	build.ADDQ(operand.U8(8), index)
	build.CMPQ(index, length)
	build.JLT(operand.LabelRef("next"))
	build.VZEROUPPER()
	build.RET()
}

func load(from operand.Mem) reg.Register {
	v := build.YMM()
	build.VMOVUPS(from, v)
	return v
}

func gated(zero reg.Register, at []operand.Mem) reg.Register {
	v := load(at[2])
	build.VCMPPS(greater, zero, v, v)
	build.VANDPS(at[1], v, v)
	return v
}

func generateEntrywise() {
	entrywise("gateAVX2", []string{"to", "from", "z"}, gated)
	entrywise("addGatedAVX2", []string{"to", "from", "z"}, func(zero reg.Register, at []operand.Mem) reg.Register {
		v := gated(zero, at)
		build.VADDPS(at[0], v, v)
		return v
	})
	entrywise("addNearZeroAVX2", []string{"to", "a", "b", "z", "height"}, func(zero reg.Register, at []operand.Mem) reg.Register {
		sum, weight, height, hat := load(at[0]), load(at[1]), load(at[4]), build.YMM()
		build.VSUBPS(at[3], zero, hat)
		build.VMAXPS(at[3], hat, hat)
		build.VMULPS(height, hat, hat)
		build.VFNMADD213PS(height, height, hat)
		build.VMAXPS(hat, zero, hat)
		build.VMULPS(at[2], weight, weight)
		build.VFMADD231PS(weight, hat, sum)
		return sum
	})
}
