// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// maxLinks is how many symbolic links are followed, as on Linux.
const maxLinks = 40

// File is an output in the making. Its bytes go to a temporary file beside the
// target, or straight to the target if that is a device, a pipe or a standard stream.
type File struct {
	ctx    context.Context
	file   *os.File
	path   string // as the user gave it
	target string // what the temporary file will replace; empty if there is none
}

// Create starts the file at path. Writes fail once ctx is done.
// The caller must call Discard in the end, even after Commit.
func Create(ctx context.Context, path string) (*File, error) {
	if path == "" {
		return nil, errors.New("the name of the output file is empty")
	}
	f := &File{ctx: ctx, path: path}
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = f.stage(nil)
	case err != nil:
	case standardStream(old) != nil:
		f.file, err = standardStream(old), nil
	case old.Mode().IsRegular():
		err = f.stage(old)
	default:
		f.file, err = os.OpenFile(path, os.O_WRONLY, 0)
	}
	if err != nil {
		f.Discard()
		return nil, f.Explain(err)
	}
	return f, nil
}

// Check reports why path could not be written, and changes nothing.
func Check(ctx context.Context, path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return nil // closing a pipe would send its reader away
	}
	f, err := Create(ctx, path)
	if err == nil {
		f.Discard()
	}
	return err
}

// standardStream finds /dev/stdout and its kin. They may lead to a regular
// file, which the shell holds open and which must therefore not be replaced.
func standardStream(info fs.FileInfo) *os.File {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if open, err := stream.Stat(); err == nil && os.SameFile(open, info) {
			return stream
		}
	}
	return nil
}

// stage opens the temporary file, with the mode of the old one or else the umask's.
func (f *File) stage(old fs.FileInfo) error {
	target, err := followLinks(f.path)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
		// A rename would get past the protection of a read-only file.
		probe, err := os.OpenFile(target, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		_ = probe.Close()
	}
	if f.file, err = os.OpenFile(nameBeside(target), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
		return err
	}
	f.target = target
	if old != nil {
		_ = f.file.Chmod(mode) // undoes the umask, where the file system has modes
	}
	return nil
}

// followLinks finds the file that a write to path reaches, which need not exist.
func followLinks(path string) (string, error) {
	for range maxLinks {
		link, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // not a link
		}
		if !filepath.IsAbs(link) {
			folder, _ := filepath.Split(path)
			link = folder + link // cleaning ".." would be wrong below a linked folder
		}
		path = link
	}
	return "", errors.New("too many levels of symbolic links")
}

func nameBeside(path string) string {
	folder, _ := filepath.Split(path)
	return folder + ".sobolev-" + rand.Text()[:12] + ".tmp"
}

// Staged reports whether the bytes go to a temporary file, which allows WriteAt.
func (f *File) Staged() bool { return f.target != "" }

// Write implements io.Writer.
func (f *File) Write(p []byte) (int, error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := f.file.Write(p)
	return n, f.Explain(err)
}

// WriteAt implements io.WriterAt, for a staged file.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.file.WriteAt(p, offset)
	return n, f.Explain(err)
}

// Sync waits until the bytes are on the disk, so that they outlast a power cut.
func (f *File) Sync() error {
	if !f.Staged() {
		return nil
	}
	return f.Explain(f.file.Sync())
}

// Discard drops what has not been committed.
func (f *File) Discard() {
	if f.file == nil {
		return
	}
	_ = f.close()
	if f.Staged() {
		_ = os.Remove(f.file.Name())
	}
}

func (f *File) close() error {
	if f.file == os.Stdout || f.file == os.Stderr {
		return nil
	}
	return f.Explain(f.file.Close())
}

// writeError is a failure to write the file that the user named.
type writeError struct {
	path  string
	cause error
}

func (e *writeError) Unwrap() error { return e.cause }

func (e *writeError) Error() string {
	if errors.Is(e.cause, fs.ErrNotExist) {
		return fmt.Sprintf("cannot write %s: %v; create its folder first", e.path, e.cause)
	}
	return fmt.Sprintf("cannot write %s: %v", e.path, e.cause)
}

// Explain names the user's path in err once, in place of the temporary one.
func (f *File) Explain(err error) error {
	if _, explained := errors.AsType[*writeError](err); explained || err == nil {
		return err
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	} else if e, ok := errors.AsType[*os.LinkError](err); ok {
		err = e.Err
	}
	return &writeError{f.path, err}
}

// Commit puts every file in its place, or leaves all their targets as they were.
func Commit(files ...*File) error {
	for _, f := range files {
		if err := errors.Join(f.ctx.Err(), f.close()); err != nil {
			return err
		}
	}
	return replace(slices.DeleteFunc(slices.Clone(files), func(f *File) bool { return !f.Staged() }))
}

// replace moves the first file into place, and takes that back if the rest fail.
func replace(files []*File) error {
	if len(files) == 0 {
		return nil
	}
	f := files[0]
	if len(files) == 1 {
		return f.Explain(os.Rename(f.file.Name(), f.target))
	}
	backup := nameBeside(f.target)
	err := os.Link(f.target, backup)
	if err != nil {
		err = os.Rename(f.target, backup) // some file systems have no hard links
	}
	existed := err == nil
	if !existed && !errors.Is(err, fs.ErrNotExist) {
		return f.Explain(err)
	}
	if err = replace(files[:1]); err == nil {
		err = replace(files[1:])
	}
	switch {
	case err != nil && !existed:
		_ = os.Remove(f.target)
	case err != nil && os.Rename(backup, f.target) != nil:
		return fmt.Errorf("%w; the earlier %s is kept as %s", err, f.path, backup)
	}
	_ = os.Remove(backup)
	return err
}
