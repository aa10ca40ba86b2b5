package sobolev

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sobolev/sobolev/internal/formula"
)

// ParsePoint reads a point such as "x=0.5,y=pi/4", with names in any order, or
// "0.5,pi/4", in the order of the inputs. Each value is a constant formula.
func (m *Model) ParsePoint(text string) ([]float64, error) { return parsePoint(m.data.Inputs, text) }

func parsePoint(names []string, text string) ([]float64, error) {
	parts := splitOutsideParentheses(text)
	example := strings.Join(names[:min(3, len(names))], "=…,") + "=…"
	named := strings.Contains(text, "=")
	if !named && len(parts) != len(names) {
		return nil, fmt.Errorf("give one value for each input, as in %s", example)
	}
	point, given := make([]float64, len(names)), make([]bool, len(names))
	for input, value := range parts {
		if named {
			name, rest, ok := strings.Cut(value, "=")
			name = strings.TrimSpace(name)
			switch input, value = slices.Index(names, name), rest; {
			case !ok:
				return nil, fmt.Errorf("%q has no name; name every value, as in %s, and write decimals with a point", name, example)
			case input < 0:
				return nil, fmt.Errorf("%q is not an input; the inputs are %s", name, strings.Join(names, ", "))
			case given[input]:
				return nil, fmt.Errorf("%s is given twice", name)
			}
		}
		var err error
		if point[input], err = parseValue(value); err != nil {
			return nil, err
		}
		given[input] = true
	}
	if missing := slices.Index(given, false); missing >= 0 {
		return nil, fmt.Errorf("%s has no value; give every input together, as in %s", names[missing], example)
	}
	return point, nil
}

// parseValue rounds a plain number to nearest, as a table's cell would be.
func parseValue(text string) (float64, error) {
	if v, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil {
		return v, nil
	}
	enclosure, err := formula.ParseConstant(text)
	return enclosure.Mid(), err
}

func splitOutsideParentheses(text string) []string {
	var parts []string
	start, depth := 0, 0
	for i, c := range text {
		switch {
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ',' && depth <= 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}
