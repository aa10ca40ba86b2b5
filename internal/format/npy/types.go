package npy

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Type is the type of an array's elements.
type Type struct {
	Size      int  // in bytes
	Native    bool // little-endian float64, which needs no decoding
	bigEndian bool
	decode    func(dst []float64, stride int, src []byte)
}

func parseType(descr string) (Type, error) {
	code := strings.TrimLeft(descr, "<>|=")
	t := Type{bigEndian: strings.HasPrefix(descr, ">"), decode: decoder(code)}
	if t.decode == nil {
		return t, fmt.Errorf("the array's type, %q, is not float64, float32 or an integer; convert it with astype(float)", descr)
	}
	t.Size = int(code[1] - '0')
	t.Native = code == "f8" && !t.bigEndian
	return t, nil
}

// Decode converts element i of src into dst[i*stride]. It may overwrite src.
func (t Type) Decode(dst []float64, stride int, src []byte) {
	if t.bigEndian {
		for element := range slices.Chunk(src, t.Size) {
			slices.Reverse(element)
		}
	}
	t.decode(dst, stride, src)
}

func decoder(code string) func(dst []float64, stride int, src []byte) {
	little := binary.LittleEndian
	switch code {
	case "f8":
		return decodeFloat64
	case "f4":
		return decodeFloat32
	case "i8":
		return each(8, func(b []byte) float64 { return float64(int64(little.Uint64(b))) })
	case "i4":
		return each(4, func(b []byte) float64 { return float64(int32(little.Uint32(b))) })
	case "i2":
		return each(2, func(b []byte) float64 { return float64(int16(little.Uint16(b))) })
	case "i1":
		return each(1, func(b []byte) float64 { return float64(int8(b[0])) })
	case "u8":
		return each(8, func(b []byte) float64 { return float64(little.Uint64(b)) })
	case "u4":
		return each(4, func(b []byte) float64 { return float64(little.Uint32(b)) })
	case "u2":
		return each(2, func(b []byte) float64 { return float64(little.Uint16(b)) })
	case "u1":
		return each(1, func(b []byte) float64 { return float64(b[0]) })
	}
	return nil
}

// The floats have loops of their own, as a call for each element would cost
// as much as evaluating a small network.

func decodeFloat64(dst []float64, stride int, src []byte) {
	for i := 0; len(src) >= 8; i, src = i+stride, src[8:] {
		dst[i] = math.Float64frombits(binary.LittleEndian.Uint64(src))
	}
}

func decodeFloat32(dst []float64, stride int, src []byte) {
	for i := 0; len(src) >= 4; i, src = i+stride, src[4:] {
		dst[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(src)))
	}
}

func each(size int, element func([]byte) float64) func(dst []float64, stride int, src []byte) {
	return func(dst []float64, stride int, src []byte) {
		for i := 0; len(src) >= size; i, src = i+stride, src[size:] {
			dst[i] = element(src)
		}
	}
}
