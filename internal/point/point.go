// Package point reads points that are typed, such as "x=0.5,y=pi/4".
package point

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sobolev/sobolev/internal/formula"
)

// Parse reads a value for every input: all with their names, in any order, or all without.
func Parse(names []string, text string) ([]float64, error) {
	parts := splitOutsideParentheses(text)
	if !strings.Contains(text, "=") {
		if len(parts) != len(names) {
			return nil, fmt.Errorf("give one value for each input, as in %s", example(names))
		}
		return parseInOrder(parts)
	}
	x, given, err := parseNamed(names, parts)
	if missing := slices.Index(given, false); missing >= 0 {
		return nil, fmt.Errorf("%s has no value; give every input together, as in %s", names[missing], example(names))
	}
	return x, err
}

// ParseSome reads named values for any of the inputs, and tells which are given.
func ParseSome(names []string, text string) (x []float64, given []bool, err error) {
	if text == "" {
		return parseNamed(names, nil)
	}
	return parseNamed(names, splitOutsideParentheses(text))
}

// Input returns the position of a name among the inputs.
func Input(names []string, name string) (int, error) {
	name = strings.TrimSpace(name)
	if at := slices.Index(names, name); at >= 0 {
		return at, nil
	}
	return 0, fmt.Errorf("%q is not an input; the inputs are %s", name, strings.Join(names, ", "))
}

func example(names []string) string {
	return strings.Join(names[:min(3, len(names))], "=…,") + "=…"
}

func parseInOrder(parts []string) (x []float64, err error) {
	x = make([]float64, len(parts))
	for i, part := range parts {
		if x[i], err = parseValue(part); err != nil {
			return nil, err
		}
	}
	return x, nil
}

func parseNamed(names, parts []string) (x []float64, given []bool, err error) {
	x, given = make([]float64, len(names)), make([]bool, len(names))
	for _, part := range parts {
		name, value, named := strings.Cut(part, "=")
		if !named {
			return nil, nil, fmt.Errorf("%q has no name; name every value, as in %s, and write decimals with a point", strings.TrimSpace(part), example(names))
		}
		at, err := Input(names, name)
		if err != nil {
			return nil, nil, err
		}
		if given[at] {
			return nil, nil, fmt.Errorf("%s is given twice", names[at])
		}
		if x[at], err = parseValue(value); err != nil {
			return nil, nil, err
		}
		given[at] = true
	}
	return x, given, nil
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
