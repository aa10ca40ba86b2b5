package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
)

// cellSize is a low guess at the bytes of a cell, to turn a count of rows into a length of text.
const cellSize = 8

// textSource reads separated text. Cutting it into blocks is serial, and parsing them is not.
type textSource struct {
	layout
	records    *recordReader
	separators string
	doubts     []doubt // that no row has settled yet
	labels     []label // set from the first row
}

// label is a column that is not selected.
type label struct {
	column int
	named  bool // it has a name for the first row
}

func (r *Reader) openText(src io.Reader, want Selection) (err error) {
	records := &recordReader{src: src, line: 1}
	if r.layout, err = findLayout(records, want); err != nil {
		return err
	}
	records.skip(r.layout.start)
	s := &textSource{layout: r.layout, records: records, separators: string(r.layout.separator), doubts: doubtsAbout(&r.layout)}
	if s.separator == blanks {
		s.separators = " \t"
	}
	s.findLabels()
	r.source = s
	return nil
}

// findLabels looks at the first row, which finding the layout has left at hand.
func (s *textSource) findLabels() {
	pending, selected := s.records.pending(), make([]bool, s.span)
	for _, column := range s.columns {
		selected[column] = true
	}
	for _, cells := range s.rows(pending, 0) {
		for column := range s.span {
			if !selected[column] {
				named := column < len(cells) && len(cells[column]) > 0 && !isNumber(cells[column])
				s.labels = append(s.labels, label{column, named})
			}
		}
		return
	}
}

func (s *textSource) claim(b *block, rows int) error {
	text, err := s.records.peekRun(rows*cellSize*len(s.columns), s.separators)
	b.raw, b.firstLine = append(b.raw[:0], text...), s.records.line
	s.records.skip(len(text))
	s.weighDoubts(b)
	for _, d := range s.doubts {
		if errors.Is(err, io.EOF) {
			err = cmp.Or(d.verdict(), err)
		}
	}
	return err
}

func (s *textSource) weighDoubts(b *block) {
	if len(s.doubts) == 0 {
		return
	}
	for line, cells := range s.rows(b.raw, b.firstLine) {
		s.doubts = slices.DeleteFunc(s.doubts, func(d doubt) bool { return s.spans(cells) && d.weigh(cells, line) })
		if len(s.doubts) == 0 {
			return
		}
	}
}

// rows yields the line and the cells of each whole record that is neither empty nor a comment. It reuses the cells.
func (s *textSource) rows(text []byte, firstLine int64) iter.Seq2[int64, [][]byte] {
	return func(yield func(int64, [][]byte) bool) {
		var cells [][]byte
		// Most blocks have neither quotes nor comments, and are spared the search for them.
		plain := bytes.IndexByte(text, '"') < 0 && bytes.IndexByte(text, '#') < 0
		for text, next := text, firstLine; ; {
			line, end := next, bytes.IndexByte(text, '\n')
			if next++; !plain {
				end = recordLength(text, s.separators) - 1
				next += int64(bytes.Count(text[:max(end, 0)], []byte{'\n'}))
			}
			if end < 0 {
				return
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
			if (filled(cells) > 0 || string(record) == `""`) && !yield(line, cells) {
				return
			}
		}
	}
}

func (s *textSource) decode(b *block) error {
	if s.decodePlain(b) {
		return nil
	}
	b.rows, b.values, b.lines, b.marks = 0, b.values[:0], b.lines[:0], decimalMarks{}
	for line, cells := range s.rows(b.raw, b.firstLine) {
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
	for _, l := range s.labels {
		if l.column < len(cells) && isSummary(cells[l.column], l.named) {
			return &rowError{b.rows, l.column, errSummary(cells[l.column])}
		}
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
