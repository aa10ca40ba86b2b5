package table

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/sobolev/sobolev/internal/format/npy"
)

// Limits on a table that is read whole.
const (
	maxFileSize = 1 << 30
	maxValues   = 50_000_000
)

var errTooLarge = errors.New("the table is past the limit of 1 GiB or 50 million numbers; keep a part of its rows")

// file is a table in memory, as text or as a .npy array.
type file struct {
	name    string
	content []byte
	header  []string // one heading for each column, empty where there is none
	text    []bool   // which columns hold labels, and not numbers
}

// readFile reads a path, or standard input for "-".
func readFile(ctx context.Context, path, sheet string) (*file, error) {
	src, name := os.Stdin, "standard input"
	if path != "-" {
		opened, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer opened.Close() //nolint:errcheck // only read
		src, name = opened, path
	}
	content, err := readAll(ctx, src)
	switch {
	case err != nil:
	case bytes.HasPrefix(content, []byte(zipMagic)):
		content, err = sheetText(content, sheet)
	case sheet != "":
		err = errors.New("--sheet is for .xlsx workbooks, and this is not one")
	}
	if err == nil && len(content) == 0 {
		err = errNoRows
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &file{name: name, content: content}, nil
}

func readAll(ctx context.Context, src io.Reader) ([]byte, error) {
	var content bytes.Buffer
	if whole := regularFile(src); whole != nil {
		if whole.Size() > maxFileSize {
			return nil, errTooLarge
		}
		content.Grow(int(whole.Size()) + bytes.MinRead)
	}
	src, stop := interruptible(ctx, src)
	defer stop()
	if size, err := content.ReadFrom(io.LimitReader(src, maxFileSize+1)); size <= maxFileSize {
		return content.Bytes(), err
	}
	return nil, errTooLarge
}

func (f *file) isArray() bool { return f.content[0] == npy.Magic[0] }

func (f *file) records() *recordReader {
	return &recordReader{src: decoded(bytes.NewReader(f.content), f.content[0]), line: 1}
}

// arrayWidth returns the count of columns of a .npy array.
func (f *file) arrayWidth() (int, error) {
	header, err := npy.ReadHeader(bytes.NewReader(f.content))
	if err != nil {
		return 0, err
	}
	if len(header.Shape) > 2 {
		return 0, fmt.Errorf("the array has the shape %v; save it with one row for each point", header.Shape)
	}
	_, width, err := matrixShape(header.Shape, Selection{})
	return width, err
}

// columns reads the given columns, which must hold finite numbers.
func (f *file) columns(ctx context.Context, columns []int) ([][]float64, error) {
	var want Selection
	index := indexHeader(f.header)
	for _, column := range columns {
		// By its heading, a column is told from titles that have numbers in them.
		name := f.header[column]
		if name == "" || isNumber([]byte(name)) || len(index.find(name)) > 1 {
			name = strconv.Itoa(column + 1)
		}
		want.Columns = append(want.Columns, name)
	}
	want.Names = want.Columns
	r, err := Open(ctx, bytes.NewReader(f.content), f.name, want)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return r.collect(ctx)
}

// collect reads the selected columns to their end.
func (r *Reader) collect(ctx context.Context) ([][]float64, error) {
	gathered := &columnSink{columns: make([][]float64, len(r.layout.columns))}
	job := Job{
		Columns: make([]string, len(r.layout.columns)), MaxRows: blockValues, Admit: admitFinite,
		NewWorker: func() func(x, y []float64) { return func(x, y []float64) { copy(y, x) } },
	}
	rows, err := r.run(ctx, gathered, job, true)
	if err == nil && rows == 0 {
		err = r.explain(errNoRows, nil)
	}
	return gathered.columns, err
}

func admitFinite(values []float64) (int, error) {
	if i := slices.IndexFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }); i >= 0 {
		return i, fmt.Errorf("%v is not a finite number; correct it or delete the row", values[i])
	}
	return 0, nil
}

// columnSink keeps a table in memory.
type columnSink struct {
	float64s
	columns [][]float64
}

func (s *columnSink) write(firstRow int64, data []byte) error {
	if firstRow*int64(len(s.columns)) > maxValues {
		return errTooLarge
	}
	for i := 0; len(data) > 0; i, data = (i+1)%len(s.columns), data[8:] {
		s.columns[i] = append(s.columns[i], math.Float64frombits(binary.NativeEndian.Uint64(data)))
	}
	return nil
}

func (*columnSink) finish(int64) error { return nil }
