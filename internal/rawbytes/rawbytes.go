//go:build !(mips || mips64 || ppc64 || s390x)

// Package rawbytes lets arrays of numbers be read and written without a copy.
//
// Every file format here is little-endian, so the package does not build for
// big-endian processors, where it would swap the bytes of each number.
package rawbytes

import "unsafe"

// Element is a type that files store as it lies in memory.
type Element interface {
	uint8 | int32 | int64 | float64 | ~struct{ Lo, Hi float64 }
}

// Of returns the memory of values as little-endian bytes. The two slices share it.
func Of[T Element](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}
