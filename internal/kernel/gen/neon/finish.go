package main

import "github.com/sobolev/sobolev/internal/kernel/tape"

// finish activates, feeds and stores a patch, as far as the header asks.
func (k *interpreter) finish(p patch) {
	activated := k.newLabel("activated")
	k.jumpUnless(tape.Activate, activated)
	k.activate(p, activated)
	k.label(activated)
	k.deliver(p)
}

// deliver is finish after the activation.
func (k *interpreter) deliver(p patch) {
	fed, stored := k.newLabel("fed"), k.newLabel("stored")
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
	k.eachGate(p, func(first int) { k.replay(first, p, func(v int) { k.mask(v, v) }) })
	k.emit("B %s", done)
	k.label(record)
	k.eachGate(p, func(first int) { k.record(first, p, zero) })
	k.label(rectify)
	for v := sums; v < p.sum(p.rows, 0); v++ {
		k.rectify(v)
	}
}

// rectify avoids FMAX, which would turn −0 into 0 as the other kernels do not.
func (k *interpreter) rectify(v int) {
	k.encode("FCMGT", k.numberBytes, spare, zero, v)
	k.emit("VBIT V%d.B16, V%d.B16, V%d.B16", spare, zero, v)
}

// eachGate visits the first register of each row of a patch, with the row's gate at address.
func (k *interpreter) eachGate(p patch, emit func(first int)) {
	for r := range p.rows {
		k.emit("MOVWU %d(%s), %s", (2+2*r)*wordBytes, code, address)
		k.findGate()
		emit(p.sum(r, 0))
	}
}

// findGate turns the number in address into the address of that gate.
func (k *interpreter) findGate() { k.emit("ADD %s<<3, %s, %[1]s", address, gates) }

// record notes where the registers of a row are above a threshold. Each group has
// four bytes of the gate, and bit i of byte j stands for quarter j of vector i.
func (k *interpreter) record(first int, p patch, threshold int) {
	for from := 0; from < p.width; from += group {
		k.encode("FCMGT", k.numberBytes, operands, first+from, threshold)
		for i := 1; i < min(p.width, group); i++ {
			k.encode("FCMGT", k.numberBytes, spare, first+from+i, threshold)
			k.emit("VSLI $%d, V%d.S4, V%d.S4", i, spare, operands)
		}
		k.emit("VUZP1 V%d.H8, V%[1]d.H8, V%[1]d.H8", operands)
		k.emit("VUZP1 V%d.B16, V%[1]d.B16, V%[1]d.B16", operands)
		k.emit("FMOVS F%d, %d(%s)", operands, p.first+from, address)
	}
}

// replay visits the registers of a row, each with its recorded mask in spare.
func (k *interpreter) replay(first int, p patch, emit func(v int)) {
	for i := range p.width {
		if i%group == 0 {
			k.emit("FMOVS %d(%s), F%d", p.first+i, address, operands)
			k.emit("VUXTL V%d.B8, V%[1]d.H8", operands)
			k.emit("VUXTL V%d.H4, V%[1]d.S4", operands)
		} else {
			k.emit("VUSHR $1, V%d.S4, V%[1]d.S4", operands)
		}
		k.emit("VCMTST V%d.S4, V%d.S4, V%d.S4", one, operands, spare)
		emit(first + i)
	}
}

// mask copies the lanes of v that are set in spare, and clears the others.
func (k *interpreter) mask(v, to int) { k.emit("VAND V%d.B16, V%d.B16, V%d.B16", spare, v, to) }
