// Package linalg holds the float64 matrix loops that fits and certificates spend their time in.
// Gonum's use neither wide vectors nor register tiles, and take several times as long.
//
// A product and its sum may be fused, so the last bits depend on the kind of processor.
package linalg

import "gonum.org/v1/gonum/floats"

//go:generate go -C ../kernel/gen run ./linalg -out ../../linalg/loops_amd64.s -stubs ../../linalg/loops_amd64.go -pkg linalg

// The part of a product that stays in registers.
const tileRows, tileColumns = 6, 8

// AddOuter adds x·yᵀ to the matrix whose rows start every stride ≥ 0 entries.
// It skips the rows where x is zero, and rounds each other entry at most twice.
func AddOuter(matrix []float64, stride int, x, y []float64) {
	if len(x) > 0 {
		addOuter(matrix[:(len(x)-1)*stride+len(y):len(matrix)], stride, x, y) // assembly checks no bounds
	}
}

func addOuterPortable(matrix []float64, stride int, x, y []float64) {
	const shortRow = 4 // below this, a loop beats a call
	for i, c := range x {
		switch row := matrix[i*stride:][:len(y)]; {
		case c == 0:
		case len(y) >= shortRow:
			floats.AddScaled(row, c, y)
		default:
			for j, v := range y {
				row[j] += c * v
			}
		}
	}
}

// addTilePortable adds a product to a tile of c. For each of depth > 0 steps, a holds a column and b a row.
func addTilePortable(c []float64, stride int, a, b []float64, depth int) {
	for i := range tileRows {
		var s0, s1, s2, s3, s4, s5, s6, s7 float64
		for k := range depth {
			v, row := a[k*tileRows+i], (*[tileColumns]float64)(b[k*tileColumns:])
			s0, s1, s2, s3 = s0+v*row[0], s1+v*row[1], s2+v*row[2], s3+v*row[3]
			s4, s5, s6, s7 = s4+v*row[4], s5+v*row[5], s6+v*row[6], s7+v*row[7]
		}
		for j, sum := range [...]float64{s0, s1, s2, s3, s4, s5, s6, s7} {
			c[i*stride+j] += sum
		}
	}
}
