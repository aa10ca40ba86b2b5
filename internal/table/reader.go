// Package table reads tables of numbers as people save them, as text, .npy or .xlsx,
// and writes tables of results. It works in blocks of rows, on all cores.
package table

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/sobolev/sobolev/internal/format/npy"
)

// Selection says which columns to read, and in which order.
type Selection struct {
	// Names are looked up in the header. A table without one must have exactly these columns.
	Names []string
	// Columns, if given, replaces each name by another or by a column number from 1.
	Columns []string
}

// Reader is an open table.
type Reader struct {
	name          string
	source        source
	layout        layout
	rows          int64  // or -1, if only the end of the table tells
	rowsUnchecked bool   // rows is only what a stream's header says
	stop          func() // ends a wait for input
	spool         *spool // or nil
}

// source delivers the selected columns in blocks.
type source interface {
	// claim assigns about the next so many rows to b, or returns io.EOF. Calls do not overlap.
	claim(b *block, rows int) error
	// decode fills in b's values. After an error, b holds the rows before it. Calls may overlap.
	decode(b *block) error
}

// block is a run of rows. A worker reuses one, with its buffers.
type block struct {
	firstRow  int64 // the count of rows before it
	firstLine int64
	rows      int
	raw       []byte
	values    []float64 // row by row
	lines     []int64   // the line of each row, for text
	marks     decimalMarks
}

// Open reads the start of a table, and finds the selected columns. The name is for messages.
// If src is not a regular file, one call of its Read may outlast ctx and the Reader.
func Open(ctx context.Context, src io.Reader, name string, want Selection) (*Reader, error) {
	if len(want.Columns) > 0 && len(want.Columns) != len(want.Names) {
		return nil, fmt.Errorf("--columns must name one column for each of %s", list(want.Names))
	}
	r := &Reader{name: name, rows: -1, stop: func() {}}
	file := regularFile(src)
	if file == nil {
		src, r.stop = interruptible(ctx, src)
	}
	buffered := bufio.NewReader(src)
	first, err := buffered.Peek(1)
	switch {
	case errors.Is(err, io.EOF):
		err = errNoRows
	case err != nil:
	case first[0] == npy.Magic[0]:
		err = r.openArray(buffered, file, want)
	case isWorkbook(buffered, first[0]):
		err = r.openWorkbook(ctx, buffered, want)
	default:
		err = r.openText(decoded(buffered, first[0]), want)
	}
	if err != nil {
		r.Close()
		return nil, r.explain(err, nil)
	}
	return r, nil
}

// Close releases what the Reader holds. It does not close the source.
func (r *Reader) Close() {
	r.stop()
	if r.spool != nil {
		r.spool.discard()
	}
}

// regularFile returns the unread part of src, if that can be read at any offset.
func regularFile(src io.Reader) *io.SectionReader {
	f, ok := src.(*os.File)
	if !ok {
		return nil
	}
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	offset, err := f.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	return io.NewSectionReader(f, offset, info.Size()-offset)
}

// interruptible returns a reader that stops waiting for src when ctx is done or stop is called.
func interruptible(ctx context.Context, src io.Reader) (_ io.Reader, stop func()) {
	out, in := io.Pipe()
	forget := context.AfterFunc(ctx, func() { in.CloseWithError(ctx.Err()) })
	go func() {
		// Hiding src's WriteTo keeps the larger buffer in use.
		_, err := io.CopyBuffer(in, struct{ io.Reader }{src}, make([]byte, readSize))
		in.CloseWithError(err)
	}()
	return out, func() {
		forget()
		in.CloseWithError(os.ErrClosed)
	}
}

var errNoRows = errors.New("there are no rows of numbers")

// rowError is a fault in one row of a block.
type rowError struct {
	row    int // within the block
	column int // within the table, or wholeRow
	cause  error
}

const wholeRow = -1

func (e *rowError) Error() string { return e.cause.Error() }

// explain puts the table's name before err, and the place in b if it has one.
func (r *Reader) explain(err error, b *block) error {
	fault, ok := errors.AsType[*rowError](err)
	if !ok {
		return fmt.Errorf("%s: %w", r.name, err)
	}
	row := b.firstRow + int64(fault.row) + 1
	place := fmt.Sprintf("%s, row %d", r.name, row)
	if fault.row < len(b.lines) && b.lines[fault.row] != row {
		place += fmt.Sprintf(" (line %d)", b.lines[fault.row])
	}
	if fault.column != wholeRow {
		place += ", column " + r.layout.label(fault.column)
	}
	return fmt.Errorf("%s: %w", place, fault.cause)
}

// resize returns a slice of length n, in the memory of s if that is large enough.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// spool is a temporary file, for data that must be visited out of order.
type spool struct{ *os.File }

func newSpool() (*spool, error) {
	f, err := os.CreateTemp("", "sobolev-*.npy")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(f.Name()) // where an open file can be unlinked, not even a kill leaves it behind
	return &spool{f}, nil
}

func (s *spool) discard() {
	_ = s.Close()
	_ = os.Remove(s.Name())
}
