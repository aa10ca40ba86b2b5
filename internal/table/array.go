package table

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/sobolev/sobolev/internal/format/npy"
	"github.com/sobolev/sobolev/internal/rawbytes"
)

// maxArrayColumns keeps a damaged header from asking for a huge row.
const maxArrayColumns = 1 << 20

var (
	errArrayCut  = errors.New("the .npy file is cut short; save or copy it again")
	errArrayLong = errors.New("more bytes follow the .npy array; save one array to a file")
)

// arraySource reads a .npy array, from a file in parallel or from a stream in order.
type arraySource struct {
	header     npy.Header
	rows, next int64
	width      int
	columns    []int
	whole      bool        // every column is selected, in order
	file       io.ReaderAt // the data after the header; nil for a stream
	stream     io.Reader
}

func (r *Reader) openArray(stream io.Reader, file *io.SectionReader, want Selection) error {
	header, err := npy.ReadHeader(stream)
	if err != nil {
		return err
	}
	s := &arraySource{header: header, stream: stream}
	if s.rows, s.width, err = matrixShape(header.Shape, want); err != nil {
		return err
	}
	if s.columns, err = want.byPosition(s.width); err != nil {
		if s.rows == int64(len(want.Names)) {
			err = fmt.Errorf("%w; if each column is a point, save the transpose", err)
		}
		return err
	}
	s.whole = slices.Equal(s.columns, firstColumns(s.width))
	s.header.Fortran = header.Fortran && s.width > 1
	r.source, r.rows, r.layout = s, s.rows, layout{columns: s.columns}
	switch {
	case file != nil:
		return s.useFile(io.NewSectionReader(file, header.Size, file.Size()-header.Size))
	case s.header.Fortran:
		return r.spoolArray(s)
	}
	r.rowsUnchecked = true
	return nil
}

// matrixShape reads a vector as one column, or else as one row.
func matrixShape(shape []int64, want Selection) (rows int64, width int, err error) {
	switch {
	case len(shape) == 0:
		return 1, 1, nil
	case len(shape) == 1 && len(want.Names) > 1 && shape[0] == int64(len(want.Names)):
		return 1, len(want.Names), nil
	case len(shape) == 1:
		return shape[0], 1, nil
	case len(shape) > 2:
		return 0, 0, fmt.Errorf("the array has the shape %v; save it with one row for each point, as reshape(-1, %d) does", shape, len(want.Names))
	case shape[1] > maxArrayColumns:
		return 0, 0, fmt.Errorf("%d columns are past the limit of %d; if each column is a point, save the transpose", shape[1], maxArrayColumns)
	}
	return shape[0], int(shape[1]), nil
}

// spoolArray copies a stream to a file, as its first row is not complete until its last column.
func (r *Reader) spoolArray(s *arraySource) error {
	file, err := newSpool()
	if err != nil {
		return err
	}
	r.spool = file
	size, err := io.Copy(file, s.stream)
	if err != nil {
		return err
	}
	return s.useFile(io.NewSectionReader(file, 0, size))
}

func (s *arraySource) useFile(data *io.SectionReader) error {
	s.file = data
	switch needed := s.rows * int64(s.rowBytes()); {
	case data.Size() < needed:
		return fmt.Errorf("%d rows need %d bytes and have %d: %w", s.rows, needed, data.Size(), errArrayCut)
	case data.Size() > needed:
		return errArrayLong
	}
	return nil
}

func (s *arraySource) rowBytes() int { return s.width * s.header.Type.Size }

func (s *arraySource) claim(b *block, rows int) error {
	if s.next == s.rows {
		return s.end()
	}
	rows = max(1, rows*len(s.columns)/max(s.width, len(s.columns))) // unselected columns take room too
	b.firstRow, b.rows = s.next, int(min(int64(rows), s.rows-s.next))
	s.next += int64(b.rows)
	if s.file != nil {
		return nil
	}
	_, err := io.ReadFull(s.stream, s.rowBuffer(b))
	return cutIfEOF(err)
}

func (s *arraySource) end() error {
	if s.file != nil {
		return io.EOF
	}
	if _, err := io.ReadFull(s.stream, make([]byte, 1)); err != nil {
		return err
	}
	return errArrayLong
}

// rowBuffer returns the place for b's rows as they are stored: its values, if they need no decoding.
func (s *arraySource) rowBuffer(b *block) []byte {
	b.values = resize(b.values, b.rows*s.width)
	if s.header.Type.Native {
		return rawbytes.Of(b.values)
	}
	b.raw = resize(b.raw, b.rows*s.rowBytes())
	return b.raw
}

func (s *arraySource) decode(b *block) error {
	read := s.readRows
	if s.header.Fortran {
		read = s.readColumns
	}
	err := read(b)
	if err != nil {
		b.rows, b.values = 0, b.values[:0]
	}
	return cutIfEOF(err)
}

func (s *arraySource) readRows(b *block) error {
	if s.file != nil {
		if _, err := s.file.ReadAt(s.rowBuffer(b), b.firstRow*int64(s.rowBytes())); err != nil {
			return err
		}
	}
	if !s.header.Type.Native {
		s.header.Type.Decode(b.values, 1, b.raw)
	}
	if !s.whole {
		s.pickColumns(b)
	}
	return nil
}

// pickColumns gathers the selected columns behind the full rows, then moves them to the front.
func (s *arraySource) pickColumns(b *block) {
	full := len(b.values)
	for start := 0; start < full; start += s.width {
		for _, column := range s.columns {
			b.values = append(b.values, b.values[start+column])
		}
	}
	b.values = b.values[:copy(b.values, b.values[full:])]
}

func (s *arraySource) readColumns(b *block) error {
	size := s.header.Type.Size
	b.values, b.raw = resize(b.values, b.rows*len(s.columns)), resize(b.raw, b.rows*size)
	for i, column := range s.columns {
		if _, err := s.file.ReadAt(b.raw, (int64(column)*s.rows+b.firstRow)*int64(size)); err != nil {
			return err
		}
		s.header.Type.Decode(b.values[i:], len(s.columns), b.raw)
	}
	return nil
}

func cutIfEOF(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errArrayCut
	}
	return err
}
