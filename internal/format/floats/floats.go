// Package floats converts between float64 and the little-endian floating-point
// types in which files store weights.
package floats

import (
	"encoding/binary"
	"math"

	"github.com/x448/float16"

	"github.com/sobolev/sobolev/internal/rawbytes"
)

// Type is a way to store a number.
type Type struct {
	Size  int                       // in bytes
	Value func(data []byte) float64 // of the number at the start of data
}

// The floating-point types. Every number of each is a float64 too.
var (
	Float64  = Type{8, func(b []byte) float64 { return math.Float64frombits(le.Uint64(b)) }}
	Float32  = Type{4, func(b []byte) float64 { return float64(math.Float32frombits(le.Uint32(b))) }}
	Float16  = Type{2, func(b []byte) float64 { return float64(float16.Frombits(le.Uint16(b)).Float32()) }}
	BFloat16 = Type{2, func(b []byte) float64 { return float64(math.Float32frombits(uint32(le.Uint16(b)) << 16)) }}
)

var le = binary.LittleEndian

// Decode returns the numbers in data.
func (t Type) Decode(data []byte) []float64 {
	values := make([]float64, len(data)/t.Size)
	for i := range values {
		values[i] = t.Value(data[i*t.Size:])
	}
	return values
}

// Encode returns values in 8 or in 4 bytes each. The result may share their memory.
func Encode(values []float64, size int) []byte {
	if size == Float64.Size {
		return rawbytes.Of(values)
	}
	data := make([]byte, 0, size*len(values))
	for _, v := range values {
		data = le.AppendUint32(data, math.Float32bits(float32(v)))
	}
	return data
}
