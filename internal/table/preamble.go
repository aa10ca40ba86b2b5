package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode"
	"unicode/utf8"
)

// maxTitles is how many lines of text may come before the first row, comments apart.
const maxTitles = 100

// preamble is what has been seen before the first row. Reading stops at that
// row, so that a table can be typed in, and means the same from a pipe as from a file.
type preamble struct {
	want      Selection
	header    *layout // from the last line that names the selected columns
	commented *layout // likewise, from a comment
	titles    []title // the other lines
}

type title struct {
	text   []byte
	offset int
	line   int64
}

// findLayout looks at the start of the text, and leaves it unclaimed.
func findLayout(records *recordReader, want Selection) (layout, error) {
	p := preamble{want: want}
	for at := (title{line: records.line}); len(p.titles) <= maxTitles; {
		record, err := records.peek(at.offset, separators)
		if at.offset == 0 && isBinary(records.pending()) {
			return layout{}, errBinary
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return layout{}, err
		}
		at.text = record[:len(record)-1]
		if found, err := p.read(at); err != nil {
			return layout{}, err
		} else if found != nil {
			return *found, nil
		}
		at.offset += len(record)
		at.line += int64(bytes.Count(record, []byte{'\n'}))
	}
	return p.withoutRows()
}

var errBinary = errors.New("this is not a text table, a .npy array or an .xlsx workbook; save it as CSV in UTF-8")

// isBinary reports whether the first line has a zero byte.
func isBinary(start []byte) bool {
	line, _, _ := bytes.Cut(start, []byte{'\n'})
	return bytes.IndexByte(line, 0) >= 0
}

// read takes in the next record, and returns the layout once that is the first row.
func (p *preamble) read(at title) (found *layout, err error) {
	switch bare := bytes.Trim(at.text, separators+" "); {
	case len(bare) == 0 || string(bare) == "sep=": // a hint for Excel
		return nil, nil
	case isComment(at.text):
		p.readComment(at)
		return nil, nil
	}
	if l := p.headerOf(at.text); l != nil {
		return l, nil
	}
	if p.header != nil && p.header.start == at.offset && isUnits(splitHeader(at.text, p.header.separator)) {
		p.header.start += len(at.text) + 1
		return nil, nil
	}
	l := numberedLayout(at.text, p.want)
	if l == nil && p.want.numbers() == nil {
		if l, err = headerLayout(at.text, p.want); err != nil {
			return nil, fmt.Errorf("line %d: %w", at.line, err)
		}
	}
	if l != nil {
		l.start = at.offset + len(at.text) + 1
		p.header = l
		return nil, nil
	}
	if l = rowLayout(at.text, p.want); l == nil {
		at.text = slices.Clone(at.text)
		p.titles, p.commented = append(p.titles, at), nil
		return nil, nil
	}
	if p.header != nil {
		return p.header, nil // and decoding will say what is wrong with this row
	}
	l.start, l.bare = at.offset, len(p.titles) == 0
	return l, p.finishWithoutHeader(l)
}

// readComment looks for a header like "# x y" of numpy.savetxt, or "# columns: x, y".
func (p *preamble) readComment(at title) {
	if p.want.numbers() != nil {
		return
	}
	text := bytes.TrimLeft(trim(at.text), "#")
	for _, names := range [][]byte{text[bytes.LastIndexAny(text, ":=")+1:], text} {
		if l, err := headerLayout(names, p.want); l != nil && err == nil {
			l.start = at.offset
			p.commented = l
			return
		}
	}
}

// headerOf returns the header seen so far under which record is a good row, if any.
func (p *preamble) headerOf(record []byte) *layout {
	switch {
	case p.header == nil && p.commented != nil && p.commented.fits(record):
		return p.commented
	case p.header == nil:
		return nil
	case p.header.fits(record):
		return p.header
	case record[0] == '"' && p.header.withRowNames().fits(record): // as R writes
		return p.header.withRowNames()
	}
	return nil
}

// finishWithoutHeader selects columns by position, once the lines above the first
// row are seen to be neither a header with other names nor damaged rows.
func (p *preamble) finishWithoutHeader(l *layout) error {
	byNumber := p.want.numbers() != nil
	for _, t := range p.titles {
		cells := split(nil, t.text, l.separator)
		if slices.ContainsFunc(l.columns, func(c int) bool { return c < len(cells) && isNumber(cells[c]) }) {
			l.start = t.offset // decoding will name the bad cell
			break
		}
		if !byNumber && !isProse(t.text, l) {
			return p.missingColumns()
		}
	}
	var err error
	if l.columns, err = p.want.byPosition(l.width); err != nil && l.separator == ',' && l.width == 2*len(p.want.Names) {
		err = fmt.Errorf("%w; if these are decimal commas, add a header and put semicolons between columns", err)
	} else if err != nil && byNumber {
		err = fmt.Errorf("row 1 has %s, so %w", count(l.width, "cell"), err)
	}
	return err
}

// isProse reports whether text is a title of several words, which cannot be meant as the header of l.
func isProse(text []byte, l *layout) bool {
	first, _ := utf8.DecodeRune(bytes.TrimLeft(text, ` "%/`))
	cells, words := filled(split(nil, text, l.separator)), len(bytes.Fields(text))
	return unicode.IsLetter(first) && words > 1 && cells != l.width && (cells == 1 || l.separator == blanks)
}

// withoutRows settles a text in which no good row was found.
func (p *preamble) withoutRows() (layout, error) {
	switch {
	case p.header != nil:
		return *p.header, nil
	case len(p.titles) == 0:
		return layout{}, errNoRows
	}
	first := p.titles[0]
	separator := separatorsIn(first.text, blanks)[0]
	cells := split(nil, first.text, separator)
	if p.want.numbers() == nil && !slices.ContainsFunc(cells, isNumber) {
		return layout{}, p.missingColumns()
	}
	columns, err := p.want.byPosition(len(cells))
	return layout{separator: separator, width: len(cells), span: len(cells), columns: columns, start: first.offset}, err
}

// missingColumns blames the line that comes nearest to being the header.
func (p *preamble) missingColumns() error {
	var best title
	var lacking []string
	headings := 0
	for _, t := range p.titles {
		separator := separatorsIn(t.text, blanks)[0]
		header := splitHeader(t.text, separator)
		_, missing, _ := p.want.byName(header)
		wider := len(header) > headings && separator != blanks
		if lacking == nil || len(missing) < len(lacking) || len(missing) == len(lacking) && wider {
			best, lacking, headings = t, missing, 1
			if separator != blanks {
				headings = len(header)
			}
		}
	}
	return fmt.Errorf("the header on line %d, %s, has no column %s; rename the columns, or choose them with --columns (start a line with # to skip it)",
		best.line, excerpt(best.text), list(lacking))
}
