package main

// generateBox writes the check of an x whose length is a positive multiple of 4.
func (f *file) generateBox() {
	const inside, x, lo, hi = 0, 1, 3, 5
	f.function("anyOutsideNEON", "(x, lo, hi []float64) (found bool)", 3*sliceBytes+1)
	f.loadSlices("x", "lo", "hi")
	f.emit("MOVD x_len+8(FP), %s", left)
	f.emit("VMOVI $255, V%d.B16", inside)
	f.label("next")
	for i, to := range []int{x, lo, hi} {
		f.emit("VLD1.P 32(R%d), [V%d.D2, V%d.D2]", i, to, to+1)
	}
	for i := range 2 {
		f.encode("FCMGE", 8, lo+i, x+i, lo+i)
		f.encode("FCMGE", 8, hi+i, hi+i, x+i)
		f.emit("VAND V%d.B16, V%d.B16, V%[2]d.B16", lo+i, hi+i)
		f.emit("VAND V%d.B16, V%d.B16, V%[2]d.B16", hi+i, inside)
	}
	f.emit("SUB $4, %s", left)
	f.emit("CBNZ %s, next", left)
	f.emit("VMOV V%d.D[0], R0", inside)
	f.emit("VMOV V%d.D[1], R1", inside)
	f.emit("TST R0, R1")
	f.emit("CSET EQ, R0")
	f.emit("MOVB R0, found+%d(FP)", 3*sliceBytes)
	f.emit("RET")
}
