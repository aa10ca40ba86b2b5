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

	h, w, v, a    reg.VecPhysical
	minusTwo, sum reg.VecPhysical // sum holds a vector of s while it is away from the stack
	gate          operand.Mem
}

// chainRegisters is how many registers a chain needs beside u and s.
const chainRegisters = 6

func (k *interpreter) newChain() *chain {
	r := registers(k, k.width, chainRegisters)
	c := &chain{interpreter: k, u: registers(k, 0, k.width), h: r[0], w: r[1], v: r[2], a: r[3], minusTwo: r[4], sum: r[5]}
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
	k.broadcast(k.literals(), c.minusTwo)
	k.jumpIf(tape.Unfold, "unfold")
	for _, s := range c.s {
		build.VMOVAPS(k.zero(), s)
	}
	build.CMPQ(k.mode, operand.U8(tape.Record))
	build.JEQ(operand.LabelRef("foldRecord"))
	build.JHI(operand.LabelRef("foldReplay"))
	c.forward(false, func(kind int) { c.value(kind, false) })
	build.Label("foldRecord")
	c.forward(true, func(kind int) { c.value(kind, true) })
	build.Label("foldReplay")
	k.broadcast(k.literals().Offset(k.numberBytes()), c.minusZero())
	c.forward(true, c.tangent)
	build.Label("unfold")
	k.broadcast(k.literals().Offset(k.numberBytes()), c.minusZero())
	c.backward()

	build.Label("folded") // the code is at the final link, so the target is where a row has it
	k.deliver(k.patch(1, k.width, 0), k.constants)
	build.ADDQ(operand.U8(2*wordBytes), k.code)
	k.nextStep()
}

func (c *chain) forward(gated bool, emit func(kind int)) {
	next := c.newLabel("link")
	build.Label(next)
	c.enterLink(gated)
	c.dispatch([]int{tape.Pair, tape.Keep, tape.Full, tape.Final, tape.Silent, 0}, func(kind int) {
		emit(kind)
		c.leaveLink()
		if kind == tape.Final {
			build.JMP(operand.LabelRef("folded"))
		} else {
			build.JMP(operand.LabelRef(next))
		}
	})
}

func (c *chain) backward() {
	c.enterLink(true)
	first := c.recall(c.gate)
	for i, u := range c.u {
		build.VMOVAPS(u, c.s[i])
		c.multiply(u, c.w, u)
		first.replay(i, u, u)
	}
	c.leaveLink()
	next := c.newLabel("link")
	build.Label(next)
	c.enterLink(true)
	c.dispatch([]int{tape.Pair, tape.Keep, tape.Full, tape.Silent, 0}, func(kind int) {
		c.adjoint(kind)
		c.leaveLink()
		build.TESTB(operand.U8(tape.Final), c.word(0))
		build.JEQ(operand.LabelRef(next))
		build.JMP(operand.LabelRef("folded"))
	})
}

// enterLink moves the code to the next link, and loads what most kinds need.
func (c *chain) enterLink(gated bool) {
	build.ADDQ(operand.U8(wordBytes), c.code)
	if gated {
		gate := build.GP64()
		build.MOVL(c.word(0), gate.As32())
		build.SHRQ(operand.U8(tape.GateShift), gate)
		c.gate = c.findGate(gate)
	}
	c.broadcast(c.constant(tape.W), c.w)
	c.broadcast(c.constant(tape.V), c.v)
}

func (c *chain) leaveLink() { build.ADDQ(operand.U8(tape.LinkConstants*c.numberBytes()), c.constants) }

// dispatch branches to the code for the first of some flags that a link has. The last is 0, for none.
func (c *chain) dispatch(kinds []int, emit func(kind int)) {
	for _, kind := range kinds[:len(kinds)-1] {
		other := c.newLabel("other")
		build.TESTB(operand.U8(kind), c.word(0))
		build.JEQ(operand.LabelRef(other))
		emit(kind)
		build.Label(other)
	}
	emit(0)
}

func (c *chain) secondGate() operand.Mem { return c.gate.Offset(gateMasks * maskBytes(c)) }

// recallGates returns a link's gate, and for a pair the next one too.
func (c *chain) recallGates(kind int) (first, second masks) {
	if kind == tape.Pair {
		second = c.recall(c.secondGate())
	}
	return c.recall(c.gate), second
}

// minusZero shares a register with h, which derivatives do not need.
func (c *chain) minusZero() reg.VecPhysical { return c.h }

// reluOf is where a link's ReLU leaves its result.
func (c *chain) reluOf(kind, i int) reg.VecPhysical {
	if kind == tape.Keep || kind == tape.Final {
		return c.u[i]
	}
	return c.a
}

func (c *chain) value(kind int, record bool) {
	c.broadcast(c.constant(tape.H), c.h)
	for i, u := range c.u {
		if record {
			c.record(i, u, c.h, c.spare(), c.gate)
		}
		if kind == tape.Pair {
			c.minimum(u, c.h, c.spare())
			c.subtract(u, c.spare(), c.a)
			c.addToSum(kind, i, u)
			c.subtract(c.spare(), c.a, u)
		} else {
			c.subtract(u, c.h, c.reluOf(kind, i))
			c.rectify(c.reluOf(kind, i), c.zero())
			c.take(kind, i)
		}
	}
	if kind == tape.Pair {
		c.secondHalf(record)
	}
}

func (c *chain) secondHalf(record bool) {
	k, twice := c.h, c.a
	c.broadcast(c.constant(tape.K), k)
	c.add(k, k, twice)
	for i, u := range c.u {
		if record {
			c.record(i, u, k, c.spare(), c.secondGate())
		}
		c.subtract(twice, u, c.spare())
		c.minimum(u, c.spare(), u)
	}
}

func (c *chain) tangent(kind int) {
	first, second := c.recallGates(kind)
	for i, u := range c.u {
		first.replay(i, u, c.reluOf(kind, i))
		if c.take(kind, i); kind == tape.Pair {
			second.flip(i, u, c.minusZero())
		}
	}
}

// take ends a link for one vector, after its ReLU.
func (c *chain) take(kind, i int) {
	switch kind {
	case tape.Keep:
	case tape.Final:
		c.scaleAndAdd(c.s[i], c.w, c.u[i])
	default:
		if kind != tape.Silent {
			c.addToSum(kind, i, c.sum)
		}
		c.addProduct(c.a, c.minusTwo, c.u[i])
	}
}

// addToSum adds w·a to one vector of s, after v·u unless the kind is 0. It may overwrite sum.
func (c *chain) addToSum(kind, i int, sum reg.VecPhysical) {
	home, inRegister := c.s[i].(reg.VecPhysical)
	switch {
	case inRegister:
		sum = home
	case kind != 0 && sum == c.u[i]:
		c.scaleAndAdd(c.s[i], c.v, sum)
	default:
		build.VMOVAPS(c.s[i], sum)
	}
	if kind != 0 && sum != c.u[i] {
		c.addProduct(c.u[i], c.v, sum)
	}
	c.addProduct(c.a, c.w, sum)
	if !inRegister {
		build.VMOVAPS(sum, c.s[i])
	}
}

func (c *chain) adjoint(kind int) {
	first, second := c.recallGates(kind)
	for i, u := range c.u {
		switch kind {
		case tape.Keep:
			first.replay(i, u, u)
			continue
		case tape.Silent:
			first.flip(i, u, c.minusZero())
			continue
		case tape.Pair:
			second.flip(i, u, c.minusZero())
		}
		c.multiply(c.s[i], c.w, c.a)
		c.addProduct(u, c.minusTwo, c.a)
		first.replay(i, c.a, c.a)
		if kind != 0 {
			c.addProduct(c.s[i], c.v, u)
		}
		c.add(u, c.a, u)
	}
}
