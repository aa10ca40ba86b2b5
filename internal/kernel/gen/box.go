package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// The predicates that also hold for NaN.
const (
	notLessOrEqual    = operand.U8(0x16)
	notGreaterOrEqual = operand.U8(0x19)
)

func generateBox() {
	build.TEXT("anyOutsideAVX2", attr.NOSPLIT, "func(x, lo, hi []float64) bool")
	build.Pragma("noescape")
	build.Doc("anyOutsideAVX2 takes an x whose length is a positive multiple of 8.")
	x, lo, hi := base("x"), base("lo"), base("hi")
	index, outside := build.Load(build.Param("x").Len(), build.GP64()), build.YMM()
	build.VXORPS(outside, outside, outside)
	build.Label("next")
	for _, back := range []int{-64, -32} {
		v, below := load(operand.Mem{Base: x, Index: index, Scale: 8, Disp: back}), build.YMM()
		build.VCMPPD(notGreaterOrEqual, operand.Mem{Base: lo, Index: index, Scale: 8, Disp: back}, v, below)
		build.VCMPPD(notLessOrEqual, operand.Mem{Base: hi, Index: index, Scale: 8, Disp: back}, v, v)
		build.VORPD(below, v, v)
		build.VORPD(v, outside, outside)
	}
	build.SUBQ(operand.U8(8), index)
	build.JNE(operand.LabelRef("next"))
	found := build.GP8()
	build.VTESTPD(outside, outside)
	build.SETNE(found)
	build.Store(found, build.ReturnIndex(0))
	build.VZEROUPPER()
	build.RET()
}
