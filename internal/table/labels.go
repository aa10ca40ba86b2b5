package table

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"gonum.org/v1/gonum/floats"
)

// This file tells data from the lines and columns that people put around them.

var unitSymbol = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([pnuµμmcdhkMG]?(m|g|s|A|K|V|W|J|N|Pa|Hz|F|H|T|C|S|[lL]|Ω|[oO]hm|mol|bar|rad|Wh|Ah|Nm|VA|eV)|` +
		`(?i:h|hr|min|sec|deg[CFKR]?|rpm|rev|ft|in|lb[fm]?|psi[ag]?|kts?|mph|kph|hp|dB|ppm|atm|gal|gpm|t))$`)
})

// isUnits reports whether every cell is empty, in brackets, or made of the symbols of common units.
func isUnits(cells []string) bool {
	return strings.Trim(strings.Join(cells, ""), "-") != "" && !slices.ContainsFunc(cells, func(cell string) bool {
		if strings.IndexAny(cell, "([") == 0 {
			return strings.ContainsAny(cell, "0123456789") && !strings.ContainsFunc(cell, unicode.IsLetter) && len(cell) > len("[1]")
		}
		symbols := strings.FieldsFunc(cell, func(c rune) bool { return !unicode.IsLetter(c) })
		if len(symbols) == 0 {
			return !slices.Contains([]string{"", "-", "%", "°"}, cell)
		}
		_, isNumbered := columnNumber(cell[:1])
		return cell == "N/A" || cell[0] == '#' || isNumbered && !strings.HasPrefix(cell, "1/") ||
			slices.ContainsFunc(symbols, func(s string) bool { return !unitSymbol().MatchString(s) })
	})
}

// isQuantity reports whether a cell is a number, perhaps with a sign of its unit, and so is no label.
func isQuantity(cell []byte) bool {
	first, _, _ := bytes.Cut(cell, []byte{' '})
	return isNumber(bytes.Trim(first, "%°$€£"))
}

// countsFromZero reports whether cells are the headings 0, 1, … that pandas gives to columns without names.
func countsFromZero(cells [][]byte) bool {
	for i, cell := range cells {
		if string(cell) != strconv.Itoa(i) {
			return false
		}
	}
	return len(cells) > 0
}

// isSummary reports whether a cell labels a row that sums up others, as "Total:", "North average" and "std" do.
// Min and max also name operating points, so they count only in a column that does not name every row.
func isSummary(cell []byte, named bool) bool {
	var lower [32]byte
	if len(cell) > len(lower) || len(cell) == 0 || cell[0] <= '9' && cell[len(cell)-1] <= '9' && cell[len(cell)-1] >= '0' {
		return false
	}
	for i, c := range cell {
		if lower[i] = c; 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	label, _, _ := bytes.Cut(lower[:len(cell)], []byte{'('})
	label = bytes.Trim(label, " :.*=")
	switch string(label) {
	case "sum", "totals", "subtotal", "avg", "mean", "median", "std", "stdev", "std dev", "standard deviation", "count", "Σ", "Ø",
		"summe", "gesamt", "gesamtergebnis", "mittelwert", "durchschnitt", "somme", "moyenne", "suma", "promedio", "totale", "totaal":
		return true
	case "min", "max", "minimum", "maximum":
		return !named
	}
	first, last, _ := bytes.Cut(label, []byte{' '})
	isTotal := func(word []byte) bool { return string(word) == "total" || string(word) == "average" }
	return isTotal(last) || isTotal(first) && bytes.IndexByte(last, ' ') < 0
}

func errSummary(cell []byte) error {
	return fmt.Errorf("%s marks a summary of other rows; delete the row or start it with #, or change the label if it is data", excerpt(cell))
}

// checkTotals refuses a last row that is the sum of the others in every column.
func checkTotals(columns [][]float64) error {
	last, standsOut := len(columns[0])-1, false
	for _, column := range columns {
		above := column[:last]
		if math.Abs(column[last]-floats.Sum(above)) > 1e-3*floats.Norm(above, 1) { // totals may be rounded
			return nil
		}
		// A column that doubles from row to row is close to its own sum too.
		standsOut = standsOut || math.Abs(column[last]) > 2.1*floats.Norm(above, math.Inf(1))
	}
	if !standsOut {
		return nil
	}
	return fmt.Errorf("row %d, the last, is the sum of the others in every column; delete it if it holds totals, or move it up if it is data", last+1)
}
