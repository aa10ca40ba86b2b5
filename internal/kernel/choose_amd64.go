//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

// assembly returns the kernels that this processor can run, the fastest first.
func assembly() []instructionSet {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA || !cpu.X86.HasBMI2 {
		return nil
	}
	avx2 := instructionSet{
		doubles:    kernelPair[float64]{&kernel[float64]{"avx2", 32, runAVX2, transposeAVX2}, &kernel[float64]{"avx2 narrow", 4, runAVX2Narrow, transposeAVX2}},
		singles:    kernelPair[float32]{&kernel[float32]{"avx2", 64, runAVX2Single, nil}, &kernel[float32]{"avx2 narrow", 8, runAVX2NarrowSingle, nil}},
		dense:      denseKernels{[]panel{{16, multiplyAVX2}}, gateAVX2, addGatedAVX2, addNearZeroAVX2},
		anyOutside: anyOutsideAVX2,
	}
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ {
		return []instructionSet{avx2}
	}
	avx512 := avx2
	avx512.doubles.wide = &kernel[float64]{"avx512", 64, runAVX512, transposeAVX2}
	avx512.singles.wide = &kernel[float32]{"avx512", 128, runAVX512Single, nil}
	avx512.dense.panels = []panel{{64, multiplyAVX512}, {32, multiplyAVX512Narrow}, {16, multiplyAVX2}}
	return []instructionSet{avx512, avx2}
}
