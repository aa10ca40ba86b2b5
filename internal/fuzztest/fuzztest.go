// Package fuzztest holds what the fuzz targets of all readers check. Go's fuzzer
// itself catches a panic, and an input that takes ten seconds.
package fuzztest

import (
	"runtime/metrics"
	"testing"
)

// Frugal fails the test if read allocates more than so many bytes.
func Frugal(t *testing.T, limit int, read func()) {
	t.Helper()
	before := allocated()
	read()
	if spent := allocated() - before; spent > uint64(limit) {
		t.Fatalf("reading allocated %d bytes, past the %d allowed", spent, limit)
	}
}

// Allowance is the memory for reading a file that is not compressed: buffers, and a multiple of its size.
func Allowance(size int) int { return 32<<20 + 4096*size }

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
