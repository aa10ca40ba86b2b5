package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/sobolev/sobolev/internal/kernel/tape"
)

// chain generates fold and unfold steps. The names are those of package tape.
type chain struct {
	*interpreter
	u []reg.VecPhysical
	s []operand.Op // in registers if there are enough, or else on the stack

	h, w, h2, w2, a reg.VecPhysical
	twice           reg.VecPhysical // 2·h2 in a pair's values, and otherwise −2
	gate            operand.Mem
}

// chainRegisters is how many registers a chain needs beside u and s.
const chainRegisters = 6

func (k *interpreter) newChain() *chain {
	r := registers(k, k.width, chainRegisters)
	c := &chain{interpreter: k, u: registers(k, 0, k.width), h: r[0], w: r[1], h2: r[2], w2: r[3], a: r[4], twice: r[5]}
	if k.sumRegister != 0 {
		for _, s := range registers(k, k.width+chainRegisters, k.width) {
			c.s = append(c.s, s)
		}
		return c
	}
	const line = 64
	home := build.GP64()
	build.LEAQ(build.AllocLocal(k.blockBytes()+line).Offset(line-1), home)
	build.ANDQ(operand.I8(-line), home)
	for i := range k.width {
		c.s = append(c.s, k.vector(operand.Mem{Base: home}, i))
	}
	return c
}

func (k *interpreter) fold() {
	c := k.newChain()
	k.jumpIf(tape.Unfold, "unfold")
	for _, s := range c.s {
		build.VMOVAPS(k.zero(), s)
	}
	build.CMPQ(k.mode, operand.U8(tape.Record))
	build.JEQ(operand.LabelRef("foldRecord"))
	build.JHI(operand.LabelRef("foldReplay"))
	c.eachLink("summed", false, func(link int) { c.value(link, false) })
	build.Label("foldRecord")
	c.eachLink("summed", true, func(link int) { c.value(link, true) })
	build.Label("foldReplay")
	c.eachLink("summed", true, c.tangent)

	build.Label("unfold")
	for i, u := range c.u {
		build.VMOVAPS(u, c.s[i])
		build.VMOVAPS(k.zero(), u)
	}
	c.eachLink("folded", true, c.adjoint)

	build.Label("summed")
	for i, u := range c.u {
		build.VMOVAPS(c.s[i], u)
	}
	build.Label("folded") // the code is at the last link, so the target is where a row has it
	k.deliver(k.patch(1, k.width, 0), k.constants)
	build.ADDQ(operand.U8(2*wordBytes), k.code)
	k.nextStep()
}

// eachLink generates a loop over the links, with code for each kind of them.
func (c *chain) eachLink(done string, gated bool, emit func(link int)) {
	next := c.newLabel("link")
	build.Label(next)
	build.ADDQ(operand.U8(wordBytes), c.code)
	if gated {
		gate := build.GP64()
		build.MOVL(c.word(0), gate.As32())
		build.SHRQ(operand.U8(tape.GateShift), gate)
		c.gate = c.findGate(gate)
	}
	c.broadcast(c.constant(1), c.w)
	for _, link := range []int{tape.Pair, tape.Keep, tape.Silent, 0} {
		other, constants := c.newLabel("other"), 2
		if link != 0 {
			build.TESTB(operand.U8(link), c.word(0))
			build.JEQ(operand.LabelRef(other))
		}
		if link == tape.Pair {
			c.broadcast(c.constant(3), c.w2)
			constants = 4
		}
		emit(link)
		build.ADDQ(operand.U8(constants*c.numberBytes()), c.constants)
		build.TESTB(operand.U8(tape.Last), c.word(0))
		build.JEQ(operand.LabelRef(next))
		build.JMP(operand.LabelRef(done))
		if link != 0 {
			build.Label(other)
		}
	}
}

// first and second are the masks of a vector in a link's gates.
func (c *chain) first(i int) operand.Mem  { return c.maskOf(c.gate, i) }
func (c *chain) second(i int) operand.Mem { return c.maskOf(c.gate, gateMasks+i) }

// minusZero shares a register with a threshold, which derivatives do not need.
func (c *chain) minusZero() reg.VecPhysical { return c.h }

func (c *chain) loadLiterals(link int) {
	if link != tape.Keep {
		c.broadcast(c.literals(), c.twice)
		c.broadcast(c.literals().Offset(c.numberBytes()), c.minusZero())
	}
}

func (c *chain) value(link int, record bool) {
	c.broadcast(c.constant(0), c.h)
	switch link {
	case tape.Pair:
		c.broadcast(c.constant(2), c.h2)
		c.add(c.h2, c.h2, c.twice)
	case tape.Silent, 0:
		c.broadcast(c.literals(), c.twice)
	}
	for i, u := range c.u {
		if record {
			c.record(u, c.h, c.spare(), c.first(i))
		}
		switch link {
		case tape.Pair:
			c.minimum(u, c.h, c.spare())
			c.subtract(u, c.spare(), c.a)
			c.subtract(c.spare(), c.a, u)
			if record {
				c.record(u, c.h2, c.spare(), c.second(i))
			}
			c.subtract(c.twice, u, c.spare())
			c.minimum(u, c.spare(), u)
		case tape.Keep:
			c.subtract(u, c.h, u)
			c.rectify(u, c.zero())
		default:
			c.subtract(u, c.h, c.a)
			c.rectify(c.a, c.zero())
			c.addProduct(c.a, c.twice, u)
		}
		c.accumulate(link, i)
	}
}

func (c *chain) tangent(link int) {
	c.loadLiterals(link)
	for i, u := range c.u {
		if link == tape.Keep {
			c.replay(u, u, c.first(i))
		} else {
			c.replay(u, c.a, c.first(i))
			c.addProduct(c.a, c.twice, u)
		}
		if link == tape.Pair {
			c.flip(u, c.minusZero(), c.second(i))
		}
		c.accumulate(link, i)
	}
}

// accumulate adds a link's terms to one vector of s. It uses up a.
func (c *chain) accumulate(link, i int) {
	if link == tape.Silent {
		return
	}
	term := c.a
	if link == tape.Keep {
		term = c.u[i]
	}
	sum, inRegister := c.s[i].(reg.VecPhysical)
	switch {
	case inRegister:
		c.addProduct(term, c.w, sum)
	case link == tape.Keep:
		sum = c.a
		build.VMOVAPS(c.s[i], sum)
		c.addProduct(term, c.w, sum)
	default:
		sum = c.a
		c.scaleAndAdd(c.s[i], c.w, sum)
	}
	if link == tape.Pair {
		c.addProduct(c.u[i], c.w2, sum)
	}
	if !inRegister {
		build.VMOVAPS(sum, c.s[i])
	}
}

func (c *chain) adjoint(link int) {
	c.loadLiterals(link)
	for i, u := range c.u {
		switch link {
		case tape.Keep:
			c.addProduct(c.s[i], c.w, u)
			c.replay(u, u, c.first(i))
			continue
		case tape.Silent:
			c.flip(u, c.minusZero(), c.first(i))
			continue
		case tape.Pair:
			c.addProduct(c.s[i], c.w2, u)
			c.flip(u, c.minusZero(), c.second(i))
		}
		c.multiply(c.s[i], c.w, c.a)
		c.addProduct(u, c.twice, c.a)
		c.replay(c.a, c.a, c.first(i))
		c.add(u, c.a, u)
	}
}
