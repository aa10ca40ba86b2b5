package cli

import (
	"bufio"
	"context"
	"io"

	"github.com/sobolev/sobolev/internal/atomicfile"
)

// checkWritable finds a path that cannot be written before the work starts.
func checkWritable(ctx context.Context, paths []string) error {
	for _, path := range paths {
		if err := atomicfile.Check(ctx, path); err != nil {
			return err
		}
	}
	return nil
}

// writeAll writes every file, or none.
func writeAll(ctx context.Context, paths []string, write func(w io.Writer, path string) error) error {
	var files []*atomicfile.File
	for _, path := range paths {
		file, err := atomicfile.Create(ctx, path)
		if err != nil {
			return err
		}
		defer file.Discard()
		buffered := bufio.NewWriter(file)
		if err := write(buffered, path); err != nil {
			return err
		}
		if err := buffered.Flush(); err != nil {
			return err
		}
		files = append(files, file)
	}
	return atomicfile.Commit(files...)
}
