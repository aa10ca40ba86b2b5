package table

import (
	"bytes"
	"fmt"
)

// decimalMarks notes how numbers are written, because one cell cannot tell
// whether 1,234 or 1.234 is a little over one or over a thousand.
type decimalMarks struct {
	point, comma *sighting // the first of each
	sureComma    bool      // some comma cannot be a thousands separator
}

type sighting struct {
	row, column int
	text        string
}

func (m *decimalMarks) note(cell []byte, row, column int) {
	if m.point == nil && bytes.IndexByte(cell, '.') >= 0 {
		m.point = &sighting{row, column, excerpt(cell)}
	}
	if m.sureComma {
		return
	}
	if comma := bytes.IndexByte(cell, ','); comma >= 0 {
		if m.comma == nil {
			m.comma = &sighting{row, column, excerpt(cell)}
		}
		whole := bytes.TrimLeft(cell[:comma], "+-−")
		m.sureComma = len(whole) == 0 || len(whole) > 3 || whole[0] == '0' || len(cell)-comma != 4
	}
}

// merge adds the marks of the next block, and reports the first number that they leave in doubt.
// Between semicolons a comma is a decimal mark by convention.
func (m *decimalMarks) merge(next decimalMarks, separator byte) error {
	var latest *sighting
	if m.point == nil && next.point != nil {
		m.point, latest = next.point, next.point
	}
	if m.comma == nil && next.comma != nil {
		m.comma = next.comma
		if latest == nil || latest.row <= next.comma.row {
			latest = next.comma
		}
	}
	m.sureComma = m.sureComma || next.sureComma
	switch {
	case latest == nil || m.comma == nil:
		return nil
	case m.point != nil:
		return &rowError{latest.row, latest.column, fmt.Errorf(
			"%s and %s disagree on the decimal mark; use one mark, and no thousands separators", m.point.text, m.comma.text)}
	case !m.sureComma && separator != ';':
		return &rowError{latest.row, latest.column, fmt.Errorf(
			"the comma in %s may mark decimals or thousands; write decimal points, and no thousands separators", m.comma.text)}
	}
	return nil
}
