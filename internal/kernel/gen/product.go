package main

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/sobolev/sobolev/internal/kernel/tape"
)

// product generates the kernel for one panel of columns of a float32 matrix product.
type product struct {
	vectors
	name  string
	width int // vectors in the panel

	c, start, a, b, rows, depth        reg.Register
	stride, startStride, aRow, aColumn reg.Register // in bytes
}

func (k *product) generate() {
	build.TEXT(k.name, attr.NOSPLIT, "func(c, start, a, b []float32, rows, depth, stride, startStride, aRow, aColumn int)")
	build.Pragma("noescape")
	build.Doc(fmt.Sprintf("%s sets %d columns of c to start + a·b. The depth is at least 1.", k.name, k.width*lanes(k)))
	k.c, k.start, k.a, k.b = base("c"), base("start"), base("a"), base("b")
	k.rows, k.depth = integer("rows"), integer("depth")
	k.stride, k.startStride, k.aRow, k.aColumn = inBytes("stride"), inBytes("startStride"), inBytes("aRow"), inBytes("aColumn")
	for _, rows := range []int{tape.TileRows, 1} {
		again, done := fmt.Sprint("rows", rows), fmt.Sprint("done", rows)
		build.Label(again)
		build.CMPQ(k.rows, operand.U8(rows))
		build.JLT(operand.LabelRef(done))
		k.tile(rows)
		build.SUBQ(operand.U8(rows), k.rows)
		build.JMP(operand.LabelRef(again))
		build.Label(done)
	}
	build.VZEROUPPER()
	build.RET()
}

func base(name string) reg.Register    { return build.Load(build.Param(name).Base(), build.GP64()) }
func integer(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func inBytes(name string) reg.Register {
	count := integer(name)
	build.SHLQ(operand.U8(2), count)
	return count
}

// tile computes some rows, and moves c, start and a past them.
func (k *product) tile(rows int) {
	sums := slices.Collect(slices.Chunk(registers(k, 0, rows*k.width), k.width))
	for _, row := range sums {
		for i, sum := range row {
			build.VMOVUPS(k.vector(k.start, i), sum)
		}
		build.ADDQ(k.startStride, k.start)
	}
	k.addTerms(sums)
	for _, row := range sums {
		for i, sum := range row {
			build.VMOVUPS(sum, k.vector(k.c, i))
		}
		build.ADDQ(k.stride, k.c)
		build.ADDQ(k.aRow, k.a)
	}
}

func (k *product) addTerms(sums [][]reg.VecPhysical) {
	a, b, left, lower := build.GP64(), build.GP64(), build.GP64(), build.GP64()
	build.MOVQ(k.a, a)
	build.MOVQ(k.b, b)
	build.MOVQ(k.depth, left)
	term := fmt.Sprint("term", len(sums))
	build.Label(term)
	values, weight := registers(k, len(sums)*k.width, k.width), k.register(1)
	for i, v := range values {
		build.VMOVUPS(k.vector(b, i), v)
	}
	weights := []operand.Mem{{Base: a}, {Base: a, Index: k.aRow, Scale: 1}, {Base: lower}, {Base: lower, Index: k.aRow, Scale: 1}}
	if len(sums) > 2 {
		build.LEAQ(operand.Mem{Base: a, Index: k.aRow, Scale: 2}, lower)
	}
	for r, row := range sums {
		k.broadcast(weights[r], weight)
		for i, sum := range row {
			k.addProduct(values[i], weight, sum)
		}
	}
	build.ADDQ(k.aColumn, a)
	build.ADDQ(k.stride, b)
	build.DECQ(left)
	build.JNE(operand.LabelRef(term))
}

func (k *product) vector(row reg.Register, i int) operand.Mem {
	return operand.Mem{Base: row, Disp: i * int(k.register(0).Size())}
}
