// Package format loads and saves models, in the format that a file's extension names.
package format

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/sobolev/sobolev/internal/atomicfile"
	"github.com/sobolev/sobolev/internal/format/onnx"
	"github.com/sobolev/sobolev/internal/format/relufile"
	"github.com/sobolev/sobolev/internal/model"
)

type format struct {
	extension string
	read      func(r io.Reader, size int64) (*model.Model, error) // nil if it is only written
	write     func(w io.Writer, m *model.Model) error
}

var formats = []format{
	{".relu", relufile.Read, relufile.Write},
	{".onnx", nil, onnx.Write},
}

// ErrExtension is the error for a file name that picks no format.
var ErrExtension = errors.New("the extension picks the format")

func find(verb, path string) (format, error) {
	var known []string
	for _, f := range formats {
		if verb == "read" && f.read == nil {
			continue
		}
		if strings.EqualFold(filepath.Ext(path), f.extension) {
			return f, nil
		}
		known = append(known, f.extension)
	}
	return format{}, fmt.Errorf("cannot %s %s as a network: %w, and must be %s", verb, path, ErrExtension, strings.Join(known, " or "))
}

// Load reads and validates the model at path.
func Load(path string) (*model.Model, error) {
	f, err := find("read", path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot read %s: it is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	m, err := f.read(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// CheckOutputs reports the first path that Save could not write, and changes nothing.
func CheckOutputs(ctx context.Context, paths []string) error {
	for _, path := range paths {
		if _, err := find("write", path); err != nil {
			return err
		}
		if err := atomicfile.Check(ctx, path); err != nil {
			return err
		}
	}
	return nil
}

// Save writes m to every path, or changes none of them.
func Save(ctx context.Context, m *model.Model, paths []string) error {
	var files []*atomicfile.File
	for _, path := range paths {
		f, err := find("write", path)
		if err != nil {
			return err
		}
		file, err := atomicfile.Create(ctx, path)
		if err != nil {
			return err
		}
		defer file.Discard()
		if err := f.write(file, m); err != nil {
			return file.Explain(err)
		}
		if err := file.Sync(); err != nil {
			return err
		}
		files = append(files, file)
	}
	return atomicfile.Commit(files...)
}
