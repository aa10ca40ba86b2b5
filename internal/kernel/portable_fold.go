package kernel

import "github.com/sobolev/sobolev/internal/kernel/tape"

// portableChain is the state of a fold or unfold step. The names are those of package tape.
type portableChain[T Float] struct {
	u, s, a []T
	gates   []uint64 // from the link's own on
}

// fold runs the first step of a tape, which is a fold or an unfold, and returns the rest.
func (p *portableState[T]) fold(code []uint32, constants []T) ([]uint32, []T) {
	header, row, other := code[0], p.sums[0][:p.points], p.sums[1][:p.points]
	clear(other)
	c := portableChain[T]{u: row, s: other, a: p.sums[2][:p.points]}
	if header&tape.Unfold != 0 {
		c.u, c.s = other, row
	}
	for first, final := true, false; !final; first = false {
		code = code[1:]
		kind := code[0] & (tape.Final - 1)
		if final = code[0]&tape.Final != 0; header&tape.Unfold != 0 || p.mode != tape.Rectify {
			c.gates = p.gates[int(code[0]>>tape.GateShift)*gateWords(p.points):]
		}
		switch {
		case header&tape.Unfold == 0 && p.mode == tape.Replay:
			c.tangent(kind, constants)
		case header&tape.Unfold == 0:
			c.value(kind, constants)
		case first:
			c.gatedMultiple(c.u, constants[tape.W], nil)
		default:
			c.adjoint(kind, constants)
		}
		constants = constants[tape.LinkConstants:]
	}
	copy(row, other)
	return code[2:], p.deliver(header, code[1], row, constants)
}

func (c *portableChain[T]) value(kind uint32, constants []T) {
	h, k := constants[tape.H], constants[tape.K]
	c.record(0, h)
	if kind != tape.Pair {
		for i, u := range c.u {
			c.a[i] = keep(u-h, 1-bit(u < h))
		}
		c.take(kind, constants)
		return
	}
	addScaled(c.s, constants[tape.V], c.u)
	for i, u := range c.u {
		m := min(u, h)
		c.a[i] = u - m
		c.u[i] = m - c.a[i]
	}
	addScaled(c.s, constants[tape.W], c.a)
	c.record(1, k)
	for i, u := range c.u {
		c.u[i] = min(u, (k+k)-u)
	}
}

// take ends a hinge or a keep, whose ReLU has given a.
func (c *portableChain[T]) take(kind uint32, constants []T) {
	switch kind {
	case tape.Keep:
		copy(c.u, c.a)
		return
	case tape.Pair, tape.Full:
		addScaled(c.s, constants[tape.V], c.u)
	}
	if kind != tape.Silent {
		addScaled(c.s, constants[tape.W], c.a)
	}
	addScaled(c.u, -2, c.a)
}

func (c *portableChain[T]) tangent(kind uint32, constants []T) {
	copy(c.a, c.u)
	activate(c.a, c.gates, 0, tape.Replay)
	if c.take(kind, constants); kind == tape.Pair {
		c.flip(1)
	}
}

func (c *portableChain[T]) adjoint(kind uint32, constants []T) {
	switch kind {
	case tape.Keep:
		activate(c.u, c.gates, 0, tape.Replay)
		return
	case tape.Silent:
		c.flip(0)
		return
	case tape.Pair:
		c.flip(1)
	}
	c.gatedMultiple(c.a, constants[tape.W], c.u)
	if kind != 0 {
		addScaled(c.u, constants[tape.V], c.s)
	}
	addScaled(c.u, 1, c.a)
}

// gatedMultiple gives w·s, less 2u unless that is nil, where the link's gate is on.
func (c *portableChain[T]) gatedMultiple(to []T, w T, u []T) {
	for i, s := range c.s {
		to[i] = w * s
	}
	if u != nil {
		addScaled(to, -2, u)
	}
	activate(to, c.gates, 0, tape.Replay)
}

// record notes where u is above h in the link's first or second gate, if gates are in use.
func (c *portableChain[T]) record(gate int, h T) {
	if c.gates == nil {
		return
	}
	words := c.gates[gate*gateWords(len(c.u)):][:gateWords(len(c.u))]
	clear(words)
	for i, u := range c.u {
		words[i/64] |= bit(u > h) << (i % 64)
	}
}

// flip changes the sign of u where the link's first or second gate is on.
func (c *portableChain[T]) flip(gate int) {
	words := c.gates[gate*gateWords(len(c.u)):]
	for i := range c.u {
		c.u[i] *= 1 - 2*T(words[i/64]>>(i%64)&1)
	}
}
