package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func generateTranspose() {
	build.TEXT("transposeAVX2", attr.NOSPLIT, "func(to, from []float64, rows, columns int)")
	build.Pragma("noescape")
	build.Doc("transposeAVX2 takes a positive multiple of 4 rows, and 2 columns or more.")
	to, from, rows, columns := base("to"), base("from"), integer("rows"), integer("columns")
	rowBytes, threeRows, source, target, left := build.GP64(), build.GP64(), build.GP64(), build.GP64(), build.GP64()
	build.IMUL3Q(operand.U8(8), columns, rowBytes)
	build.IMUL3Q(operand.U8(3), rowBytes, threeRows)

	// Columns are taken two at a time from the right. An odd first one overlaps the second.
	build.Label("columns")
	build.SUBQ(operand.U8(2), columns)
	build.ADCQ(operand.U8(0), columns)
	build.LEAQ(operand.Mem{Base: from, Index: columns, Scale: 8}, source)
	build.MOVQ(columns, target)
	build.IMULQ(rows, target)
	build.LEAQ(operand.Mem{Base: to, Index: target, Scale: 8}, target)
	build.MOVQ(rows, left)
	build.Label("rows")
	twoRows := func(low, high operand.Mem) reg.Register {
		v := build.YMM()
		build.VMOVUPD(low, v.AsX())
		build.VINSERTF128(operand.U8(1), high, v, v)
		return v
	}
	even := twoRows(operand.Mem{Base: source}, operand.Mem{Base: source, Index: rowBytes, Scale: 2})
	odd := twoRows(operand.Mem{Base: source, Index: rowBytes, Scale: 1}, operand.Mem{Base: source, Index: threeRows, Scale: 1})
	first := build.YMM()
	build.VUNPCKLPD(odd, even, first)
	build.VUNPCKHPD(odd, even, even)
	build.VMOVUPD(first, operand.Mem{Base: target})
	build.VMOVUPD(even, operand.Mem{Base: target, Index: rows, Scale: 8})
	build.LEAQ(operand.Mem{Base: source, Index: rowBytes, Scale: 4}, source)
	build.ADDQ(operand.U8(32), target)
	build.SUBQ(operand.U8(4), left)
	build.JNE(operand.LabelRef("rows"))
	build.TESTQ(columns, columns)
	build.JNE(operand.LabelRef("columns"))
	build.VZEROUPPER()
	build.RET()
}
