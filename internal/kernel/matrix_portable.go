package kernel

// denseKernels are the loops behind the methods of Matrix.
type denseKernels struct {
	panels         []panel // the widest first, down to columnStep
	gate, addGated func(to, from, z []float32)
	addNearZero    func(to, a, b, z, height []float32)
}

// A panel computes so many columns of a product.
type panel struct {
	columns  int
	multiply func(c, start, a, b []float32, rows, depth, stride, startStride, aRow, aColumn int)
}

var portableDense = denseKernels{[]panel{{columnStep, multiplyPortable}}, gatePortable, addGatedPortable, addNearZeroPortable}

func multiplyPortable(c, start, a, b []float32, rows, depth, stride, startStride, aRow, aColumn int) {
	for i := range rows {
		sum := c[i*stride:][:columnStep]
		copy(sum, start[i*startStride:])
		for k := range depth {
			addScaled(sum, a[i*aRow+k*aColumn], b[k*stride:])
		}
	}
}

func gatePortable(to, from, z []float32) {
	for i := range to {
		to[i] = keep(from[i], bit(z[i] > 0))
	}
}

func addGatedPortable(to, from, z []float32) {
	for i := range to {
		to[i] += keep(from[i], bit(z[i] > 0))
	}
}

func addNearZeroPortable(to, a, b, z, height []float32) {
	for i, h := range height {
		hat := max(fma32(-h, h*max(z[i], -z[i]), h), 0)
		to[i] = fma32(a[i]*b[i], hat, to[i])
	}
}
