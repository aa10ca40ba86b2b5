package atomicfile

import "golang.org/x/sys/unix"

// Reserve hints that a staged file will grow to size bytes. With its blocks set
// aside, ext4 takes writes faster, and does not hold up the rename to flush them.
func (f *File) Reserve(size int64) {
	_ = unix.Fallocate(int(f.file.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, size)
}
