package table

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

// line is a record that is not empty.
type line struct {
	text   []byte
	number int64
}

// eachLine calls visit on each record that has a cell, until that returns false.
func (f *file) eachLine(visit func(line) bool) error {
	if isBinary(f.content) && f.content[0] < 0xfe { // which would start UTF-16
		return errBinary
	}
	for records := f.records(); ; {
		record, err := records.peek(0, separators)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		bare := bytes.Trim(record, separators+" \n")
		if len(bare) > 0 && string(bare) != "sep=" && !visit(line{record[:len(record)-1], records.line}) {
			return nil
		}
		records.skip(len(record))
	}
}

// shape is how a line is cut into cells, and how many of them are numbers.
type shape struct {
	separator      byte
	width, numbers int
}

// shapeOf cuts a record at the first separator that yields a number.
func shapeOf(record []byte) shape {
	record = beforeRemark(record)
	candidates := separatorsIn(record, blanks)
	for _, separator := range candidates {
		cells := split(nil, record, separator)
		s := shape{separator: separator, width: filled(cells)}
		for _, cell := range cells {
			if isNumber(cell) {
				s.numbers++
			}
		}
		// In "0,5 1,5" the commas yield numbers too, but not only numbers.
		if s.numbers > 0 && (separator != ',' || s.numbers == s.width || !allNumbers(split(nil, record, blanks))) {
			return s
		}
	}
	return shape{separator: candidates[0]}
}

func allNumbers(cells [][]byte) bool {
	return !slices.ContainsFunc(cells[:filled(cells)], func(cell []byte) bool { return !isNumber(cell) })
}

// findHeader counts the columns and finds their headings. Of several lines that
// could be the header, it takes the first with the most of the given names.
func (f *file) findHeader(names []string) error {
	if f.isArray() {
		width, err := f.arrayWidth()
		f.header, f.text = make([]string, width), make([]bool, width)
		return err
	}
	lines, first, row, err := f.top()
	if err != nil {
		return err
	}
	if f.header = bestHeader(lines[:first], row, names); f.header == nil {
		f.header = make([]string, row.width)
	}
	f.text = labelColumns(lines[first:], row.separator, len(f.header))
	if first > 0 && numberedLayout(lines[first-1], Selection{Columns: []string{"1"}}) != nil {
		f.text[0] = true // an index
	}
	return nil
}

// bestHeader returns nil if no line can be the header of such rows.
func bestHeader(above [][]byte, row shape, names []string) (best []string) {
	most := -1
	for _, text := range above {
		header := headings(text, row)
		_, missing, _ := Selection{Names: names}.byName(header)
		found := len(names) - len(missing)
		// Any remark of the right number of words would pass for a header.
		remark := isComment(text) && row.separator == blanks && len(above) > 1
		numeric := slices.ContainsFunc(header, func(h string) bool { return isNumber([]byte(h)) })
		if header == nil || found == 0 && (remark || numeric) {
			continue
		}
		score := 4 * found
		if !isComment(text) {
			score += 2
		}
		if !slices.Contains(header[1:], "") && !isUnits(header) || best == nil && isUnits(header) { // gaps mark a line that groups columns
			score++
		}
		if score > most {
			best, most = header, score
		}
	}
	return best
}

// labelColumns finds the columns that have text in the first row, and a number in none.
func labelColumns(rows [][]byte, separator byte, width int) []bool {
	labels := make([]bool, width)
	for i, text := range rows {
		cells := split(nil, beforeRemark(text), separator)
		for column := 0; column < min(width, len(cells)) && !isComment(text); column++ {
			labels[column] = (labels[column] || i == 0 && len(cells[column]) > 0) && !isQuantity(cells[column])
		}
	}
	return labels
}

// top returns the first lines, their usual shape, and the place of the first of that shape.
func (f *file) top() (lines [][]byte, first int, usual shape, err error) {
	var shapes []shape
	votes, seen := map[shape]int{}, 0
	err = f.eachLine(func(l line) bool {
		var s shape
		if !isComment(l.text) {
			s = shapeOf(l.text)
			seen++
		}
		if s.numbers > 0 {
			if votes[s]++; votes[s] > votes[usual] || votes[s] == votes[usual] && s.numbers > usual.numbers {
				usual = s
			}
		}
		lines, shapes = append(lines, slices.Clone(l.text)), append(shapes, s)
		return seen < 3*maxTitles
	})
	if err == nil && usual.numbers == 0 {
		err = errNoRows
	}
	return lines, slices.Index(shapes, usual), usual, err
}

// headings reads a line as the header of such rows, or returns nil.
func headings(text []byte, row shape) []string {
	if isComment(text) {
		text = bytes.TrimLeft(trim(text), "#")
		text = text[bytes.LastIndexAny(text, ":=")+1:]
	}
	header := splitHeader(text, row.separator)
	for len(header) > 0 && header[len(header)-1] == "" {
		header = header[:len(header)-1]
	}
	if len(header) == row.width-1 && bytes.HasPrefix(text, []byte(`"`)) && row.separator == blanks { // as R writes
		header = append([]string{""}, header...)
	}
	// A header is wider than the rows where the last columns are mostly empty.
	fits := len(header) == row.width || len(header) > row.width && row.separator != blanks
	if !fits {
		return nil
	}
	return header
}
