//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

//go:generate go -C gen run . -out ../run_amd64.s -stubs ../run_amd64.go -pkg kernel

// assembly returns the kernels that this processor can run, the fastest first.
func assembly() (pairs []kernelPair) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	narrow := &kernel{"avx2 narrow", 4, runAVX2Narrow}
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ {
		pairs = append(pairs, kernelPair{&kernel{"avx512", 64, runAVX512}, narrow})
	}
	return append(pairs, kernelPair{&kernel{"avx2", 32, runAVX2}, narrow})
}
