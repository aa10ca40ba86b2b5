package table

import (
	"bytes"
	"fmt"
	"regexp"
	"sync"
)

// A doubt is a way in which a table may be misread, and which any later row may rule out. It is
// judged at the table's end, so that a program which sends one row at a time is never kept waiting.
type doubt interface {
	// weigh takes in a row, and reports whether that settles the doubt.
	weigh(cells [][]byte, line int64) (settled bool)
	// verdict is the error, if any, for a table that has ended without settling it.
	verdict() error
}

// doubtsAbout lists what the start of a table leaves open.
func doubtsAbout(l *layout) (doubts []doubt) {
	if l.separator == ';' {
		doubts = append(doubts, &groupingPoint{columns: l.columns})
	}
	if l.bare && (l.separator != blanks || l.width == 1) {
		doubts = append(doubts, &countingLine{})
	}
	return doubts
}

var grouped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[+\-−]?[1-9][0-9]{0,2}\.[0-9]{3}$`) })

// groupingPoint doubts 1.250 between semicolons, as countries that use those write 1250 so.
type groupingPoint struct {
	columns []int
	first   error
}

// weigh is settled by any other mark. If that is a comma, it is refused for disagreeing with the point.
func (d *groupingPoint) weigh(cells [][]byte, line int64) bool {
	for _, column := range d.columns {
		cell := bytes.TrimSpace(cells[column])
		switch {
		case !bytes.ContainsAny(cell, ".,"):
		case !grouped().Match(cell):
			return true
		case d.first == nil:
			d.first = fmt.Errorf("line %d: between semicolons the point in %q may group thousands, and no other number tells; write %s if it does, and %[2]s0 if it marks decimals",
				line, cell, bytes.ReplaceAll(cell, []byte("."), nil))
		}
	}
	return false
}

func (d *groupingPoint) verdict() error { return d.first }

// countingLine doubts a first row 0,1,…, which is also the header that pandas writes above columns without names.
type countingLine struct {
	line  int64
	text  []byte
	whole []bool // by column, in the second row
}

// weigh is settled by a column that has numbers with and without a point, since pandas writes 2.0 for a float.
// In a lone column any whole number will do, so that the output of seq is taken as it is.
func (d *countingLine) weigh(cells [][]byte, line int64) bool {
	cells = cells[:filled(cells)]
	if d.text == nil {
		d.line, d.text = line, bytes.Join(cells, []byte{','})
		return !countsFromZero(cells)
	}
	for column, cell := range cells {
		whole := len(bytes.Trim(cell, "-0123456789")) == 0
		if column == len(d.whole) {
			d.whole = append(d.whole, whole)
		}
		if whole != d.whole[column] || whole && len(d.text) == 1 {
			return true
		}
	}
	return false
}

func (d *countingLine) verdict() error {
	if d.whole == nil {
		return nil
	}
	return errCountingLine(d.line, d.text)
}

func errCountingLine(line int64, text []byte) error {
	return fmt.Errorf("line %d, %s, may be a row or the header that pandas writes; start it with # if it is a header, or write its 0 as +0 if it is a row",
		line, excerpt(text))
}
