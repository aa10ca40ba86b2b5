package table

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// separators lists what may stand between cells, apart from blanks. The comma
// comes after the others because numbers may have one in them.
const separators = "\t;|,"

// layout says where a table's numbers are.
type layout struct {
	separator byte
	header    []string // nil if there is none
	width     int      // the cells that every row has
	span      int      // the cells past these are empty
	columns   []int    // the selected ones
	start     int      // the offset of the first row in the text
	bare      bool     // only comments come before that row
}

// label names a column in a message.
func (l *layout) label(column int) string {
	if column < len(l.header) && l.header[column] != "" {
		return strings.Trim(excerpt([]byte(l.header[column])), `"`)
	}
	return strconv.Itoa(column + 1)
}

// spans reports whether a row has the table's number of cells.
func (l *layout) spans(cells [][]byte) bool {
	return len(cells) >= l.width && (len(cells) <= l.span || filled(cells) <= l.span)
}

// cells splits a row. A # starts a remark only after the row's last cell.
func (l *layout) cells(cells [][]byte, record []byte) [][]byte {
	if short := beforeRemark(record); len(short) < len(record) {
		if cells = split(cells, short, l.separator); l.spans(cells) {
			return cells
		}
	}
	return split(cells, record, l.separator)
}

// fits reports whether record is a good row.
func (l *layout) fits(record []byte) bool {
	cells := l.cells(nil, record)
	return l.spans(cells) && !slices.ContainsFunc(l.columns, func(c int) bool { return !isNumber(cells[c]) })
}

// withRowNames returns the layout for rows that start with a cell which the header leaves out.
func (l *layout) withRowNames() *layout {
	shifted := *l
	shifted.header = append([]string{""}, l.header...)
	shifted.width, shifted.span, shifted.columns = l.width+1, l.span+1, nil
	for _, column := range l.columns {
		shifted.columns = append(shifted.columns, column+1)
	}
	return &shifted
}

// separatorsIn lists the separators that occur in record, likeliest first, and then the given ones.
func separatorsIn(record []byte, last ...byte) []byte {
	absent := func(c byte) bool { return bytes.IndexByte(record, c) < 0 }
	return append(slices.DeleteFunc([]byte(separators), absent), last...)
}

// splitHeader cuts a record into headings, keeping a unit in brackets with its name.
func splitHeader(record []byte, separator byte) []string {
	var header []string
	open := 0 // brackets
	for _, cell := range split(nil, record, separator) {
		heading := strings.ReplaceAll(string(cell), `""`, `"`)
		unit := separator == blanks && strings.IndexAny(heading, "([") == 0
		if last := len(header) - 1; last >= 0 && (open > 0 || unit) && len(header[last]) < maxHeading {
			header[last] += string(separator) + heading
		} else {
			header, open = append(header, heading), 0
		}
		open += strings.Count(heading, "(") + strings.Count(heading, "[") - strings.Count(heading, ")") - strings.Count(heading, "]")
	}
	return header
}

// maxHeading stops a bracket that is never closed from gathering a long line.
const maxHeading = 1000

// headerLayout reads record as a header. It returns nil if a selected column is not in it.
func headerLayout(record []byte, want Selection) (*layout, error) {
	// Splitting at a tab that is not there reads the record as one heading.
	for _, separator := range separatorsIn(record, '\t', blanks) {
		header := splitHeader(record, separator)
		columns, missing, err := want.byName(header)
		if missing != nil {
			continue
		}
		width := len(header)
		for width > slices.Max(columns)+1 && header[width-1] == "" {
			width--
		}
		return &layout{separator: separator, header: header, width: width, span: len(header), columns: columns}, err
	}
	return nil, nil //nolint:nilnil // most records are not the header
}

// numberedLayout reads the header ",0,1" that pandas writes above an index and columns without names.
func numberedLayout(record []byte, want Selection) *layout {
	separator := separatorsIn(record, blanks)[0]
	cells := split(nil, record, separator)
	if len(cells[0]) > 0 || !countsFromZero(cells[1:]) {
		return nil
	}
	l := &layout{separator: separator, width: len(cells), span: len(cells)}
	var err error
	if len(want.Columns) == 0 && len(cells) == 1+len(want.Names) {
		l.columns = firstColumns(len(cells))[1:]
	} else if l.columns, err = want.byPosition(len(cells)); err != nil || len(want.Columns) == 0 {
		return nil
	}
	return l
}

// rowLayout reads record as a row of numbers, and returns nil if it is not one.
// Of columns that are chosen by number, only those need be numbers.
func rowLayout(record []byte, want Selection) *layout {
	record = beforeRemark(record)
	for _, separator := range separatorsIn(record, blanks) {
		cells := split(nil, record, separator)
		l := &layout{separator: separator, width: filled(cells), span: len(cells), columns: want.numbers()}
		if l.columns == nil || slices.Min(l.columns) < 0 || slices.Max(l.columns) >= l.width {
			l.columns, l.span = firstColumns(l.width), l.width
		}
		if l.width > 0 && l.fits(record) {
			return l
		}
	}
	return nil
}
