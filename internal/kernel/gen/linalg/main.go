// Command linalg writes the assembly of package linalg. Run it with go generate there.
package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const tileRows, tileVectors = 6, 2

func main() {
	build.ConstraintExpr("!noasm")
	tile()
	outer()
	build.Generate()
}

func base(name string) reg.Register   { return build.Load(build.Param(name).Base(), build.GP64()) }
func length(name string) reg.Register { return build.Load(build.Param(name).Len(), build.GP64()) }

// bytesOf loads a count of float64 numbers, as bytes.
func bytesOf(name string) reg.Register {
	count := build.Load(build.Param(name), build.GP64())
	build.SHLQ(operand.U8(3), count)
	return count
}

func at(pointer reg.Register, offset int) operand.Mem {
	return operand.Mem{Base: pointer, Disp: offset}
}

func tile() {
	build.TEXT("addTileAVX2", build.NOSPLIT, "func(c []float64, stride int, a, b []float64, depth int)")
	build.Pragma("noescape")
	c, stride, a, b := base("c"), bytesOf("stride"), base("a"), base("b")
	depth := build.Load(build.Param("depth"), build.GP64())
	var sums [tileRows * tileVectors]reg.VecVirtual
	for i := range sums {
		sums[i] = build.YMM()
		build.VXORPD(sums[i], sums[i], sums[i])
	}
	build.Label("step")
	var right [tileVectors]reg.VecVirtual
	for v := range right {
		right[v] = build.YMM()
		build.VMOVUPD(at(b, 32*v), right[v])
	}
	for row := range tileRows {
		left := build.YMM()
		build.VBROADCASTSD(at(a, 8*row), left)
		for v := range right {
			build.VFMADD231PD(left, right[v], sums[row*tileVectors+v])
		}
	}
	build.ADDQ(operand.U8(8*tileRows), a)
	build.ADDQ(operand.U8(32*tileVectors), b)
	build.DECQ(depth)
	build.JNZ(operand.LabelRef("step"))
	for i, sum := range sums {
		place := at(c, 32*(i%tileVectors))
		build.VADDPD(place, sum, sum)
		build.VMOVUPD(sum, place)
		if i%tileVectors == tileVectors-1 {
			build.ADDQ(stride, c)
		}
	}
	build.VZEROUPPER()
	build.RET()
}

// strip is a part of y that stays in registers while all rows pass.
type strip struct {
	vectors, lanes int
	register       func() reg.VecVirtual
	move, spread   func(...operand.Op)
	multiplyAdd    func(...operand.Op)
}

func outer() {
	build.TEXT("addOuterAVX2", build.NOSPLIT, "func(matrix []float64, stride int, x, y []float64)")
	build.Pragma("noescape")
	matrix, stride, x, y := base("matrix"), bytesOf("stride"), base("x"), base("y")
	rows, left := length("x"), length("y")
	for _, s := range []strip{
		{8, 4, build.YMM, build.VMOVUPD, build.VBROADCASTSD, build.VFMADD231PD},
		{4, 4, build.YMM, build.VMOVUPD, build.VBROADCASTSD, build.VFMADD231PD},
		{1, 4, build.YMM, build.VMOVUPD, build.VBROADCASTSD, build.VFMADD231PD},
		{1, 2, build.XMM, build.VMOVUPD, build.VMOVDDUP, build.VFMADD231PD},
		{1, 1, build.XMM, build.VMOVSD, build.VMOVSD, build.VFMADD231SD},
	} {
		columns := s.vectors * s.lanes
		again, done := fmt.Sprint("columns", columns), fmt.Sprint("done", columns)
		build.Label(again)
		build.CMPQ(left, operand.U8(columns))
		build.JLT(operand.LabelRef(done))
		s.addToRows(matrix, stride, x, y, rows)
		build.ADDQ(operand.U32(8*columns), matrix)
		build.ADDQ(operand.U32(8*columns), y)
		build.SUBQ(operand.U8(columns), left)
		build.JMP(operand.LabelRef(again))
		build.Label(done)
	}
	build.VZEROUPPER()
	build.RET()
}

func (s strip) addToRows(matrix, stride, x, y, rows reg.Register) {
	held := make([]reg.VecVirtual, s.vectors)
	for v := range held {
		held[v] = s.register()
		s.move(at(y, 32*v), held[v])
	}
	row, i, bits, factor := build.GP64(), build.GP64(), build.GP64(), s.register()
	each, next := fmt.Sprint("row", s.vectors*s.lanes), fmt.Sprint("next", s.vectors*s.lanes)
	entry := operand.Mem{Base: x, Index: i, Scale: 8}
	build.MOVQ(matrix, row)
	build.XORQ(i, i)
	build.Label(each)
	build.MOVQ(entry, bits)
	build.ADDQ(bits, bits) // drops the sign
	build.JZ(operand.LabelRef(next))
	s.spread(entry, factor)
	for v := range held {
		sum := s.register()
		s.move(at(row, 32*v), sum)
		s.multiplyAdd(factor, held[v], sum)
		s.move(sum, at(row, 32*v))
	}
	build.Label(next)
	build.ADDQ(stride, row)
	build.INCQ(i)
	build.CMPQ(i, rows)
	build.JLT(operand.LabelRef(each))
}
