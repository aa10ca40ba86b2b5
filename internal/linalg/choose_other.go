//go:build !amd64 || noasm

package linalg

func addOuter(matrix []float64, stride int, x, y []float64) { addOuterPortable(matrix, stride, x, y) }

func addTile(c []float64, stride int, a, b []float64, depth int) {
	addTilePortable(c, stride, a, b, depth)
}
