//go:build !noasm

package kernel

// assembly returns the NEON kernels, which every arm64 processor can run.
func assembly() []instructionSet {
	return []instructionSet{{
		doubles:    kernelPair[float64]{&kernel[float64]{"neon", 16, runNEON, nil}, &kernel[float64]{"neon narrow", 2, runNEONNarrow, nil}},
		singles:    kernelPair[float32]{&kernel[float32]{"neon", 32, runNEONSingle, nil}, &kernel[float32]{"neon narrow", 4, runNEONNarrowSingle, nil}},
		dense:      denseKernels{[]panel{{16, multiplyNEON}}, gateNEON, addGatedNEON, addNearZeroNEON},
		anyOutside: anyOutsideNEON,
	}}
}
