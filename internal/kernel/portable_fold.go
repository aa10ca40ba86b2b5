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
	for last := false; !last; last = code[0]&tape.Last != 0 {
		code = code[1:]
		link := code[0]
		if header&tape.Unfold != 0 || p.mode != tape.Rectify {
			c.gates = p.gates[int(link>>tape.GateShift)*gateWords(p.points):]
		}
		switch {
		case header&tape.Unfold != 0:
			c.adjoint(link, constants)
		case p.mode == tape.Replay:
			c.tangent(link, constants)
		default:
			c.value(link, constants)
		}
		constants = constants[2+2*bit(link&tape.Pair != 0):]
	}
	copy(row, other)
	return code[2:], p.deliver(header, code[1], row, constants)
}

func (c *portableChain[T]) value(link uint32, constants []T) {
	h, w := constants[0], constants[1]
	c.record(0, h)
	if link&tape.Pair != 0 {
		for i, u := range c.u {
			m := min(u, h)
			c.a[i] = u - m
			c.u[i] = m - c.a[i]
		}
		addScaled(c.s, w, c.a)
		h, w = constants[2], constants[3]
		c.record(1, h)
		for i, u := range c.u {
			c.u[i] = min(u, (h+h)-u)
		}
		addScaled(c.s, w, c.u)
		return
	}
	for i, u := range c.u {
		c.a[i] = keep(u-h, 1-bit(u < h))
	}
	c.take(link, w)
}

// take ends a hinge or a keep, whose ReLU has given a.
func (c *portableChain[T]) take(link uint32, w T) {
	if link&tape.Silent == 0 {
		addScaled(c.s, w, c.a)
	}
	if link&tape.Keep != 0 {
		copy(c.u, c.a)
	} else {
		addScaled(c.u, -2, c.a)
	}
}

func (c *portableChain[T]) tangent(link uint32, constants []T) {
	copy(c.a, c.u)
	activate(c.a, c.gates, 0, tape.Replay)
	c.take(link, constants[1])
	if link&tape.Pair != 0 {
		c.flip(1)
		addScaled(c.s, constants[3], c.u)
	}
}

func (c *portableChain[T]) adjoint(link uint32, constants []T) {
	switch {
	case link&tape.Keep != 0:
		addScaled(c.u, constants[1], c.s)
		activate(c.u, c.gates, 0, tape.Replay)
		return
	case link&tape.Silent != 0:
		c.flip(0)
		return
	case link&tape.Pair != 0:
		addScaled(c.u, constants[3], c.s)
		c.flip(1)
	}
	for i, s := range c.s {
		c.a[i] = constants[1] * s
	}
	addScaled(c.a, -2, c.u)
	activate(c.a, c.gates, 0, tape.Replay)
	addScaled(c.u, 1, c.a)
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
