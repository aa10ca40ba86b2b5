package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// formulaName joins the words of a heading by underscores.
func formulaName(heading string) string {
	words := strings.FieldsFunc(plainName(heading), func(c rune) bool { return !unicode.IsLetter(c) && c != '_' && (c < '0' || c > '9') })
	return strings.Join(words, "_")
}

// identifier turns a heading into a name that a formula can use. Without a
// heading, the name is the letter, numbered if it is one of several.
func identifier(heading, letter string, place, of int) string {
	switch name := formulaName(heading); {
	case name == "" && of == 1:
		return letter
	case name == "":
		return letter + strconv.Itoa(place+1)
	case '0' <= name[0] && name[0] <= '9':
		return "_" + name
	default:
		return name
	}
}

// Identifiers returns count names that a formula can use, from the given headings if there are any.
func Identifiers(headings []string, letter string, count int) []string {
	names := make([]string, count)
	copy(names, headings)
	for i, heading := range names {
		names[i] = identifier(heading, letter, i, count)
	}
	return names
}

func (s *Samples) checkNames() error {
	names := slices.Concat(s.Inputs, s.Outputs)
	slices.Sort(names)
	for i := 1; i < len(names); i++ {
		if names[i] == names[i-1] {
			return fmt.Errorf("two columns would be called %s; give one another name, as in NAME=2 for column 2", names[i])
		}
	}
	return nil
}

// Check reports what keeps the samples from describing a function on a box.
func (s *Samples) Check() error {
	if len(s.X) == 0 || len(s.Y) == 0 || len(s.X) != len(s.Inputs) || len(s.Y) != len(s.Outputs) {
		return errors.New("a table needs at least one input and one output, and a name for each")
	}
	names, columns := slices.Concat(s.Inputs, s.Outputs), slices.Concat(s.X, s.Y)
	for _, name := range names {
		if valid := identifier(name, "x", 0, 1); valid != name {
			return fmt.Errorf("%q is not a name that a formula can use; try %s", name, valid)
		}
	}
	for o, slopes := range s.Slopes {
		if len(s.Slopes) != len(s.Y) || slopes != nil && len(slopes) != len(s.X) {
			return errors.New("the slopes must have a place for each output and each input")
		}
		for i, column := range slopes {
			if column != nil {
				names, columns = append(names, "d"+s.Outputs[o]+"/d"+s.Inputs[i]), append(columns, column)
			}
		}
	}
	for c, column := range columns {
		if err := checkColumn(names[c], column, len(s.X[0]), c < len(s.X)); err != nil {
			return err
		}
	}
	return s.checkNames()
}

func checkColumn(name string, column []float64, rows int, isInput bool) error {
	switch {
	case len(column) != rows:
		return fmt.Errorf("column %s has %s, and the first has %d", name, count(len(column), "row"), rows)
	case rows < 2:
		return fmt.Errorf("the table has %s, which is too few", count(rows, "row"))
	}
	if row, err := admitFinite(column); err != nil {
		return fmt.Errorf("row %d, column %s: %w", row+1, name, err)
	}
	switch lo, hi := slices.Min(column), slices.Max(column); {
	case isInput && lo == hi:
		return fmt.Errorf("column %s is constant: every row has %v; leave it out of --inputs", name, lo)
	case max(math.Abs(lo), math.Abs(hi)) > 1e150:
		return fmt.Errorf("column %s has numbers past the limit of 1e150; use a larger unit", name)
	}
	return nil
}
