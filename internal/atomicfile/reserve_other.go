//go:build !linux

package atomicfile

// Reserve hints that a staged file will grow to size bytes. Only Linux makes use of it.
func (*File) Reserve(int64) {}
