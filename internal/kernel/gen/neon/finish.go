package main

import "github.com/sobolev/sobolev/internal/kernel/tape"

// finish activates, feeds and stores a patch, as far as the header asks.
func (k *interpreter) finish(p patch) {
	activated, fed, stored := k.newLabel("activated"), k.newLabel("fed"), k.newLabel("stored")
	k.jumpUnless(tape.Activate, activated)
	k.activate(p, activated)
	k.label(activated)
	k.jumpUnless(tape.Feed, fed)
	for r := range p.rows {
		k.nextConstant(factor)
		for i := range p.width {
			k.addProduct(p.sum(r, i), factor, runningSum+p.first+i)
		}
	}
	k.label(fed)
	k.jumpIf(tape.Discard, stored)
	for r := range p.rows {
		k.findTarget(r)
		k.store(address, p.first, p.sum(r, 0), p.width)
	}
	k.label(stored)
}

func (k *interpreter) activate(p patch, done string) {
	record, rectify := k.newLabel("record"), k.newLabel("rectify")
	k.emit("CMP $%d, %s", tape.Record, mode)
	k.emit("BLO %s", rectify)
	k.emit("BEQ %s", record)
	k.eachGroup(p, k.replay)
	k.emit("B %s", done)
	k.label(record)
	k.eachGroup(p, k.record)
	k.label(rectify)
	for v := sums; v < p.sum(p.rows, 0); v++ {
		// FMAX would turn −0 into 0, which the other kernels do not.
		k.encode("FCMGT", k.numberBytes, spare, zero, v)
		k.emit("VBIT V%d.B16, V%d.B16, V%d.B16", spare, zero, v)
	}
}

// eachGroup visits the groups of a patch, each with the offset from address of
// its four bytes of a gate. Bit i of byte j stands for quarter j of vector i.
func (k *interpreter) eachGroup(p patch, emit func(first, count, offset int)) {
	for r := range p.rows {
		k.emit("MOVWU %d(%s), %s", (2+2*r)*wordBytes, code, address)
		k.emit("ADD %s<<3, %s, %[1]s", address, gates)
		for i := 0; i < p.width; i += group {
			emit(p.sum(r, i), min(p.width, group), p.first+i)
		}
	}
}

func (k *interpreter) record(first, count, offset int) {
	k.encode("FCMGT", k.numberBytes, operands, first, zero)
	for i := 1; i < count; i++ {
		k.encode("FCMGT", k.numberBytes, spare, first+i, zero)
		k.emit("VSLI $%d, V%d.S4, V%d.S4", i, spare, operands)
	}
	k.emit("VUZP1 V%d.H8, V%[1]d.H8, V%[1]d.H8", operands)
	k.emit("VUZP1 V%d.B16, V%[1]d.B16, V%[1]d.B16", operands)
	k.emit("FMOVS F%d, %d(%s)", operands, offset, address)
}

func (k *interpreter) replay(first, count, offset int) {
	k.emit("FMOVS %d(%s), F%d", offset, address, operands)
	k.emit("VUXTL V%d.B8, V%[1]d.H8", operands)
	k.emit("VUXTL V%d.H4, V%[1]d.S4", operands)
	for i := range count {
		if i > 0 {
			k.emit("VUSHR $1, V%d.S4, V%[1]d.S4", operands)
		}
		k.emit("VCMTST V%d.S4, V%d.S4, V%d.S4", one, operands, spare)
		k.emit("VAND V%d.B16, V%d.B16, V%[2]d.B16", spare, first+i)
	}
}
