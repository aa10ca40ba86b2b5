package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// wanted returns the name or number of each selected column.
func (s Selection) wanted() []string {
	if len(s.Columns) > 0 {
		return s.Columns
	}
	return s.Names
}

// numbers returns the selected columns, from 0, if all are given by number.
func (s Selection) numbers() []int {
	var columns []int
	for _, text := range s.Columns {
		column, ok := columnNumber(text)
		if !ok {
			return nil
		}
		columns = append(columns, column)
	}
	return columns
}

func columnNumber(text string) (column int, ok bool) {
	n, err := strconv.Atoi(text)
	return n - 1, err == nil
}

// byPosition selects from a table that has no header.
func (s Selection) byPosition(width int) ([]int, error) {
	if len(s.Columns) == 0 {
		if width == len(s.Names) {
			return firstColumns(width), nil
		}
		advice := ""
		if width > len(s.Names) {
			advice = "; choose among them by number, with --columns"
		}
		return nil, fmt.Errorf("a row has %s without names, where %s needed (%s)%s",
			count(width, "column"), isOrAre(len(s.Names)), list(s.Names), advice)
	}
	columns := s.numbers()
	if columns == nil {
		return nil, fmt.Errorf("there is no header to find %s in; give --columns as numbers", list(s.Columns))
	}
	for _, column := range columns {
		if column < 0 || column >= width {
			return nil, fmt.Errorf("there is no column %d: they are numbered 1 to %d", column+1, width)
		}
	}
	return columns, nil
}

func firstColumns(n int) []int {
	columns := make([]int, n)
	for i := range columns {
		columns[i] = i
	}
	return columns
}

// byName selects from a header. It lists the names that the header lacks, and
// reports an error if it has them all but leaves a choice open.
func (s Selection) byName(header []string) (columns []int, missing []string, err error) {
	index := indexHeader(header)
	owner := map[int]string{}
	for _, name := range s.wanted() {
		found := index.find(name)
		if column, ok := columnNumber(name); ok && 0 <= column && column < len(header) {
			found = []int{column}
		}
		if len(found) == 0 {
			missing = append(missing, name)
			continue
		}
		if other, taken := owner[found[0]]; taken && len(s.Columns) == 0 {
			err = fmt.Errorf("column %d could be %s or %s; rename it, or choose with --columns", found[0]+1, other, name)
		}
		if len(found) > 1 {
			err = fmt.Errorf("columns %d and %d could both be %s; rename one, or choose by number with --columns", found[0]+1, found[1]+1, name)
		}
		owner[found[0]] = name
		columns = append(columns, found[0])
	}
	if missing != nil {
		return nil, missing, nil
	}
	return columns, nil, err
}

// spellings turn a heading into a key, from the strictest comparison to the loosest.
var spellings = [...]func(string) string{
	func(heading string) string { return heading },
	plainName,
	func(heading string) string { return strings.ToLower(plainName(heading)) },
	func(heading string) string { return cmp.Or(strings.ToLower(formulaName(heading)), heading) },
}

// plainName drops a unit in brackets, and evens out spaces, quotes and accents.
func plainName(heading string) string {
	if i := strings.IndexAny(heading, "(["); i > 0 {
		heading = heading[:i]
	}
	return strings.Join(strings.Fields(strings.Trim(norm.NFKC.String(heading), "'\ufeff\u200b")), "_")
}

type headerIndex [len(spellings)]map[string][]int

func indexHeader(header []string) (index headerIndex) {
	for i, spell := range spellings {
		index[i] = make(map[string][]int, len(header))
		for column, heading := range header {
			key := spell(heading)
			index[i][key] = append(index[i][key], column)
		}
	}
	return index
}

func (index headerIndex) find(name string) []int {
	for i, spell := range spellings {
		if found := index[i][spell(name)]; found != nil {
			return found
		}
	}
	return nil
}

// list joins names for a message.
func list(names []string) string {
	const most = 12
	if len(names) > most {
		names = append(slices.Clone(names[:most]), "…")
	}
	return strings.Join(names, ", ")
}

// excerpt quotes the start of a cell or a line for a message.
func excerpt(text []byte) string {
	const most = 60
	if runes := []rune(string(text)); len(runes) > most {
		return strconv.Quote(string(runes[:most]) + "…")
	}
	return strconv.Quote(string(text))
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func isOrAre(n int) string {
	if n == 1 {
		return "1 is"
	}
	return strconv.Itoa(n) + " are"
}
