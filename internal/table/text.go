package table

import (
	"bytes"
	"fmt"
	"io"
)

// cellSize is a low guess at the bytes of a cell, to turn a count of rows into a length of text.
const cellSize = 8

// textSource reads separated text. Cutting it into blocks is serial, and parsing them is not.
type textSource struct {
	layout
	records    *recordReader
	separators string
}

func (r *Reader) openText(src io.Reader, want Selection) (err error) {
	records := &recordReader{src: src, line: 1}
	if r.layout, err = findLayout(records, want); err != nil {
		return err
	}
	records.skip(r.layout.start)
	s := &textSource{r.layout, records, string(r.layout.separator)}
	if s.separator == blanks {
		s.separators = " \t"
	}
	r.source = s
	return nil
}

func (s *textSource) claim(b *block, rows int) error {
	text, err := s.records.peekRun(rows*cellSize*len(s.columns), s.separators)
	b.raw, b.firstLine = append(b.raw[:0], text...), s.records.line
	s.records.skip(len(text))
	return err
}

func (s *textSource) decode(b *block) error {
	b.rows, b.values, b.lines, b.marks = 0, b.values[:0], b.lines[:0], decimalMarks{}
	var cells [][]byte
	// Most blocks have neither quotes nor comments, and are spared the search for them.
	plain := bytes.IndexByte(b.raw, '"') < 0 && bytes.IndexByte(b.raw, '#') < 0
	next := b.firstLine
	for text := b.raw; len(text) > 0; {
		line, end := next, bytes.IndexByte(text, '\n')
		if next++; !plain {
			end = recordLength(text, s.separators) - 1
			next += int64(bytes.Count(text[:end], []byte{'\n'}))
		}
		record := text[:end]
		text = text[end+1:]
		switch {
		case plain:
			cells = split(cells, record, s.separator)
		case isComment(record):
			continue
		default:
			cells = s.cells(cells, record)
		}
		// Pandas writes a missing value in a lone column as "".
		if filled(cells) == 0 && string(record) != `""` {
			continue
		}
		b.lines = append(b.lines, line)
		if err := s.decodeRow(b, cells); err != nil {
			b.values = b.values[:b.rows*len(s.columns)]
			return err
		}
		b.rows++
	}
	return nil
}

func (s *textSource) decodeRow(b *block, cells [][]byte) error {
	if !s.spans(cells) {
		return &rowError{b.rows, wholeRow, s.wrongWidth(cells)}
	}
	for _, column := range s.columns {
		v, ok := parseNumber(cells[column])
		if !ok {
			return &rowError{b.rows, column, notNumber(cells[column])}
		}
		b.marks.note(cells[column], b.rows, column)
		b.values = append(b.values, v)
	}
	return nil
}

func (s *textSource) wrongWidth(cells [][]byte) error {
	found, advice := len(cells), "check for a missing value or another separator"
	if found > s.width {
		found, advice = filled(cells), "check for a stray separator"
		if s.separator == ',' {
			advice = "if the numbers have commas in them, separate the columns by semicolons"
		}
	}
	return fmt.Errorf("the row has %s where the table has %d; %s", count(found, "cell"), s.width, advice)
}
