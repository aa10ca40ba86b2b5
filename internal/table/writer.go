package table

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/sobolev/sobolev/internal/format/npy"
	"github.com/sobolev/sobolev/internal/rawbytes"
)

// Format is a way to write a table.
type Format string

// The formats.
const (
	CSV  Format = "csv"
	TSV  Format = "tsv"
	NPY  Format = "npy"
	JSON Format = "json"
)

// ParseFormat finds a format by its name or its file extension, without the dot.
func ParseFormat(name string) (Format, error) {
	switch f := Format(strings.ToLower(name)); f {
	case CSV, TSV, NPY, JSON:
		return f, nil
	case "", "txt":
		return CSV, nil
	}
	return "", fmt.Errorf("%q is not a format for tables; use csv, tsv, npy or json", name)
}

// Output is where a table goes.
type Output struct {
	Format Format
	Writer io.Writer
	At     io.WriterAt // optional: the same new, empty file, which lets .npy be written in parallel
	// Reserve, if set, is told the size of that file where it is known from the start.
	Reserve func(size int64)
}

// sink writes the blocks of a table.
type sink interface {
	// encode turns rows into bytes, in scratch if it needs room. Calls may overlap.
	encode(values []float64, scratch *[]byte) []byte
	// write stores one or more encoded rows.
	write(firstRow int64, data []byte) error
	finish(rows int64) error
}

// newSink makes the sink for a table whose count of rows is known, or else -1.
func newSink(out Output, columns []string, rows int64) sink {
	switch out.Format {
	case NPY:
		if out.Reserve != nil && rows > 0 {
			out.Reserve(npy.HeaderSize + rows*int64(8*len(columns)))
		}
		if out.At != nil {
			return &arrayFile{file: out.At, width: len(columns)}
		}
		return &arrayStream{stream: stream{w: out.Writer, head: npy.Float64Header(rows, len(columns))}}
	case JSON:
		names, _ := json.Marshal(columns) // strings always marshal
		head := fmt.Appendf(nil, `{"columns":%s,"rows":[`, names)
		return &jsonSink{stream{w: out.Writer, head: head, tail: []byte("\n]}\n")}, len(columns)}
	case TSV:
		return newTextSink(out.Writer, columns, '\t')
	default:
		return newTextSink(out.Writer, columns, ',')
	}
}

// stream writes blocks in order. The head waits for the first of them, so that an early error prints nothing.
type stream struct {
	w          io.Writer
	head, tail []byte
}

func (s *stream) write(_ int64, data []byte) error {
	if s.head != nil {
		data, s.head = append(s.head, data...), nil
	}
	if len(data) == 0 {
		return nil
	}
	_, err := s.w.Write(data)
	return err
}

func (s *stream) finish(rows int64) error { return s.write(rows, s.tail) }

type textSink struct {
	stream
	width     int
	separator byte
}

func newTextSink(w io.Writer, columns []string, separator byte) *textSink {
	names := make([]string, len(columns))
	for i, name := range columns {
		if names[i] = name; strings.IndexAny(name, "=+-@") == 0 {
			names[i] = "'" + name // or a spreadsheet would run it
		}
	}
	var head bytes.Buffer
	header := csv.NewWriter(&head)
	header.Comma = rune(separator)
	_ = header.WriteAll([][]string{names}) // a buffer takes every write
	return &textSink{stream{w: w, head: head.Bytes()}, len(columns), separator}
}

func (s *textSink) encode(values []float64, scratch *[]byte) []byte {
	text := (*scratch)[:0]
	for ; len(values) > 0; values = values[s.width:] {
		for _, v := range values[:s.width] {
			text = append(strconv.AppendFloat(text, v, 'g', -1, 64), s.separator)
		}
		text[len(text)-1] = '\n'
	}
	*scratch = text
	return text
}

type jsonSink struct {
	stream
	width int
}

func (s *jsonSink) encode(values []float64, scratch *[]byte) []byte {
	text := (*scratch)[:0]
	for ; len(values) > 0; values = values[s.width:] {
		text = append(text, ",\n["...)
		for _, v := range values[:s.width] {
			if math.Abs(v) <= math.MaxFloat64 {
				text = append(strconv.AppendFloat(text, v, 'g', -1, 64), ',')
			} else {
				text = append(text, "null,"...)
			}
		}
		text[len(text)-1] = ']'
	}
	*scratch = text
	return text
}

func (s *jsonSink) write(firstRow int64, data []byte) error {
	if firstRow == 0 {
		data = data[len(","):]
	}
	return s.stream.write(firstRow, data)
}

// float64s encodes values as they lie in memory.
type float64s struct{}

func (float64s) encode(values []float64, _ *[]byte) []byte { return rawbytes.Of(values) }

type arrayStream struct {
	float64s
	stream
}

// arrayFile writes blocks in any order, and the header last.
type arrayFile struct {
	float64s
	file  io.WriterAt
	width int
}

func (s *arrayFile) write(firstRow int64, data []byte) error {
	_, err := s.file.WriteAt(data, npy.HeaderSize+firstRow*int64(8*s.width))
	return err
}

func (s *arrayFile) finish(rows int64) error {
	_, err := s.file.WriteAt(npy.Float64Header(rows, s.width), 0)
	return err
}
