package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// identifier turns a heading into a name that a formula can use. Without a
// heading, the name is the letter, numbered if it is one of several.
func identifier(heading, letter string, place, of int) string {
	words := strings.FieldsFunc(plainName(heading), func(c rune) bool { return !unicode.IsLetter(c) && c != '_' && (c < '0' || c > '9') })
	switch name := strings.Join(words, "_"); {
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
