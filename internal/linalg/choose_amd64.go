//go:build !noasm

package linalg

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

func addOuter(matrix []float64, stride int, x, y []float64) {
	if hasAVX2 {
		addOuterAVX2(matrix, stride, x, y)
	} else {
		addOuterPortable(matrix, stride, x, y)
	}
}

func addTile(c []float64, stride int, a, b []float64, depth int) {
	if hasAVX2 {
		addTileAVX2(c, stride, a, b, depth)
	} else {
		addTilePortable(c, stride, a, b, depth)
	}
}
