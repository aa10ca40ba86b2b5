package table

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// blanks is the separator that stands for any run of spaces and tabs.
const blanks = ' '

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func trim(text []byte) []byte {
	for len(text) > 0 && isBlank(text[0]) {
		text = text[1:]
	}
	for len(text) > 0 && isBlank(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

// split cuts a record into cells without blanks or quotes around them, reusing cells.
func split(cells [][]byte, record []byte, separator byte) [][]byte {
	cells = cells[:0]
	for {
		for len(record) > 0 && isBlank(record[0]) && (separator == blanks || record[0] != separator) {
			record = record[1:]
		}
		quoted := 0
		if len(record) > 0 && record[0] == '"' {
			quoted = quotedLength(record)
		}
		end := quoted + cellLength(record[quoted:], separator)
		cell := trim(record[:end])
		if quoted > 0 && quoted == len(cell) {
			cell = trim(cell[1 : quoted-1])
		}
		cells = append(cells, cell)
		if end == len(record) {
			return cells
		}
		record = record[end+1:]
	}
}

func cellLength(text []byte, separator byte) int {
	if end := bytes.IndexByte(text, separator); end >= 0 {
		text = text[:end]
	}
	if separator == blanks {
		if end := bytes.IndexByte(text, '\t'); end >= 0 {
			return end
		}
	}
	return len(text)
}

// filled counts the cells up to the last that is not empty.
func filled(cells [][]byte) int {
	n := len(cells)
	for n > 0 && len(cells[n-1]) == 0 {
		n--
	}
	return n
}

// beforeRemark cuts a "# remark" from the end of a row.
func beforeRemark(record []byte) []byte {
	if i := bytes.IndexByte(record, '#'); i > 0 && isBlank(record[i-1]) && isComment(record[i:]) {
		return record[:i]
	}
	return record
}

// respell turns a decimal comma, a typographic minus and Fortran's exponent into what Go reads.
var respell = strings.NewReplacer(",", ".", "−", "-", "D", "e", "d", "e")

// parseNumber reads a cell. A number too large for a float64 is infinite.
func parseNumber(cell []byte) (v float64, ok bool) {
	if v, n := plainNumber(cell); n > 0 && n == len(cell) {
		return v, true
	}
	var local [32]byte
	if comma := bytes.IndexByte(cell, ','); comma >= 0 { // common enough to do without allocating
		cell = append(local[:0], cell...)
		cell[comma] = '.'
	}
	v, err := strconv.ParseFloat(string(cell), 64)
	if err != nil {
		v, err = strconv.ParseFloat(respell.Replace(string(bytes.TrimSpace(cell))), 64)
	}
	return v, err == nil || errors.Is(err, strconv.ErrRange)
}

func isNumber(cell []byte) bool {
	_, ok := parseNumber(cell)
	return ok
}

func notNumber(cell []byte) error {
	if len(cell) == 0 {
		return errors.New("the cell is empty; fill it in or delete the row")
	}
	advice := "correct it, or start the line with # to skip it"
	if strings.Trim(string(cell), "0123456789+-.,'’ \u00a0\u202f") == "" && isNumber(cell[len(cell)-1:]) {
		advice = "write numbers without thousands separators, and use one column separator throughout"
	}
	return fmt.Errorf("%s is not a number; %s", excerpt(cell), advice)
}
