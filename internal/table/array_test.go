package table

import (
	"encoding/binary"
	"fmt"
	"testing"

	"github.com/sobolev/sobolev/internal/format/npy"
)

// array makes a .npy file from values in the order of storage.
func array[T int16 | float32 | float64](descr string, fortran bool, shape string, values []T) string {
	order := map[bool]string{false: "False", true: "True"}[fortran]
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", descr, order, shape)
	file := append(binary.LittleEndian.AppendUint16([]byte(npy.Magic+"\x01\x00"), uint16(len(text))), text...)
	file, _ = binary.Append(file, binary.LittleEndian, values)
	return string(file)
}

func TestArrays(t *testing.T) {
	const rows = 50
	var byRow, byColumn [2 * rows]float64
	var narrow [2 * rows]float32
	var wide [3 * rows]int16
	want := ""
	for i := range rows {
		x, y := float64(i), float64(-i-1)
		byRow[2*i], byRow[2*i+1], byColumn[i], byColumn[rows+i] = x, y, x, y
		narrow[2*i], narrow[2*i+1], wide[3*i+2], wide[3*i] = float32(x), float32(y), int16(x), int16(y)
		want += fmt.Sprintf("%v,%v\n", x, y)
	}
	expectRows(t, array("<f8", false, "(50, 2)", byRow[:]), xy, want)
	expectRows(t, array("<f8", true, "(50, 2)", byColumn[:]), xy, want)
	expectRows(t, array("<f4", false, "(50, 2)", narrow[:]), xy, want)
	expectRows(t, array("<i2", false, "(50, 3)", wide[:]), Selection{Names: xy.Names, Columns: []string{"3", "1"}}, want)
	expectRows(t, array("<f8", false, "(0, 2)", []float64{}), xy, "")
	expectRows(t, array("<f8", false, "(2,)", []float64{1, 2}), xy, "1,2\n")
	expectRows(t, array("<f8", false, "(2,)", []float64{1, 2}), Selection{Names: []string{"x"}}, "1\n2\n")
}

func TestBadArrays(t *testing.T) {
	six := []float64{1, 2, 3, 99, 5, 6}
	good := array("<f8", false, "(1, 2)", six[:2])
	for content, want := range map[string]string{
		good[:len(good)-1]: "cut short",
		good[:20]:          "cut short",
		good + good:        "more bytes follow",
		array("<f8", false, "(999999999999, 2)", six): "cut short",
		array("<f8", false, "(1, 999999999999)", six): "past the limit",
		array("<f8", false, "(2, 3)", six):            "transpose",
		array("<f8", false, "(3, 1, 2)", six):         "reshape(-1, 2)",
		array("<f8", false, "(3, 2)", six):            "t, row 2, column 2: refused",
	} {
		expectError(t, content, xy, want)
	}
}
