package table

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Source says where the samples of a function are. The root package documents the fields.
type Source struct {
	Paths                        []string
	Inputs, Outputs, Derivatives []string
	Sheet                        string
	Matrix                       string
	Ranges                       map[string][2]float64
	UsualInputs, UsualOutputs    []string
}

// Samples are the values of a function at points. Names are valid in a formula, and numbers are finite.
type Samples struct {
	Inputs, Outputs []string
	X, Y            [][]float64   // by input or output, then by row
	Slopes          [][][]float64 // by output, input and row; nil where a derivative has no column
}

// Load reads a whole table.
func Load(ctx context.Context, source Source) (*Samples, error) {
	if len(source.Paths) == 0 {
		return nil, errors.New("no table is given")
	}
	var files []*file
	for _, path := range source.Paths {
		f, err := readFile(ctx, path, source.Sheet)
		if err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	switch {
	case source.Matrix != "":
		return loadMatrices(ctx, files, source)
	case len(source.Ranges) > 0:
		return nil, errors.New("ranges give the axes of --matrix bare; in a table of rows, each input spans its column")
	}
	return loadRows(ctx, files, source)
}

// joined is several files side by side.
type joined struct {
	files  []*file
	header []string
	text   []bool
	index  headerIndex
	wanted map[int]*[]float64 // where each selected column goes
}

func loadRows(ctx context.Context, files []*file, source Source) (*Samples, error) {
	t := &joined{files: files, wanted: map[int]*[]float64{}}
	var headings []string
	for _, choice := range slices.Concat(source.Inputs, source.Outputs, source.UsualInputs, source.UsualOutputs) {
		_, heading := splitChoice(choice)
		if _, numbered := columnNumber(heading); !numbered {
			headings = append(headings, heading)
		}
	}
	for _, f := range files {
		if err := f.findHeader(headings); err != nil {
			return nil, fmt.Errorf("%s: %w", f.name, err)
		}
		t.header, t.text = append(t.header, f.header...), append(t.text, f.text...)
	}
	t.index = indexHeader(t.header)
	s, err := t.choose(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", strings.Join(source.Paths, ", "), err)
	}
	if err := t.read(ctx); err != nil {
		return nil, err
	}
	if err := checkTotals(slices.Concat(s.X, s.Y)); err != nil {
		return nil, fmt.Errorf("%s: %w", strings.Join(source.Paths, ", "), err)
	}
	return s, nil
}

// splitChoice reads "COLUMN" or "NAME=COLUMN".
func splitChoice(choice string) (name, column string) {
	if name, column, ok := strings.Cut(choice, "="); ok && !strings.ContainsAny(name, "([") {
		return strings.TrimSpace(name), strings.TrimSpace(column)
	}
	return "", strings.TrimSpace(choice)
}

// choose names the inputs and the outputs, and notes the columns to read.
func (t *joined) choose(source Source) (s *Samples, err error) {
	inputs, outputs := t.orUsual(source.Inputs, source.UsualInputs), t.orUsual(source.Outputs, source.UsualOutputs)
	if len(inputs) == 0 || len(outputs) == 0 {
		if inputs, outputs, err = t.complete(inputs, outputs); err != nil {
			return nil, err
		}
	}
	s = &Samples{X: make([][]float64, len(inputs)), Y: make([][]float64, len(outputs))}
	if s.Inputs, err = t.takeAll(inputs, s.X, "x"); err != nil {
		return nil, err
	}
	if s.Outputs, err = t.takeAll(outputs, s.Y, "f"); err != nil {
		return nil, err
	}
	if err := s.checkNames(); err != nil {
		return nil, err
	}
	return s, t.takeSlopes(s, source.Derivatives)
}

// orUsual stands in the usual names for choices that are not given, if the header has them all.
func (t *joined) orUsual(given, usual []string) []string {
	if len(given) > 0 || slices.ContainsFunc(usual, func(name string) bool { return t.index.find(name) == nil }) {
		return given
	}
	return usual
}

func (t *joined) takeAll(choices []string, into [][]float64, letter string) (names []string, err error) {
	for i, choice := range choices {
		name, heading := splitChoice(choice)
		column, err := t.take(heading, &into[i])
		if err != nil {
			return nil, err
		}
		if _, numbered := columnNumber(heading); numbered {
			heading = t.header[column]
		}
		if name == "" {
			name = heading
		}
		names = append(names, identifier(name, letter, i, len(choices)))
	}
	return names, nil
}

func (t *joined) take(heading string, into *[]float64) (int, error) {
	column, err := t.find(heading)
	if err != nil {
		return 0, err
	}
	if t.wanted[column] != nil {
		return 0, fmt.Errorf("the column %s is chosen twice", heading)
	}
	t.wanted[column] = into
	return column, nil
}

func (t *joined) find(heading string) (int, error) {
	if column, ok := columnNumber(heading); ok {
		_, err := Selection{Columns: []string{heading}}.byPosition(len(t.header))
		return column, err
	}
	found := t.index.find(heading)
	switch {
	case len(found) == 1 && heading != "":
		return found[0], nil
	case len(found) > 1 && heading != "":
		return 0, fmt.Errorf("columns %d and %d could both be %s; rename one, or choose by number", found[0]+1, found[1]+1, heading)
	case strings.Join(t.header, "") == "":
		return 0, fmt.Errorf("there is no column %q, as no header matches the %s of the rows; choose by number, as in NAME=1", heading, count(len(t.header), "cell"))
	}
	return 0, fmt.Errorf("there is no column %q; the header has %s", heading, list(t.header))
}

// takeSlopes selects the given columns, output by output, or else those named like dy/dx.
func (t *joined) takeSlopes(s *Samples, given []string) error {
	ignored := slices.Equal(given, []string{"none"})
	if all := len(s.Outputs) * len(s.Inputs); len(given) > 0 && len(given) != all && !ignored {
		return fmt.Errorf("--derivatives has %s, where %d are needed: for each output in turn, one for each input", count(len(given), "column"), all)
	}
	for o, output := range s.Outputs {
		s.Slopes = append(s.Slopes, make([][]float64, len(s.Inputs)))
		for i, input := range s.Inputs {
			heading := "d" + output + "/d" + input
			if ignored || len(given) == 0 && t.index.find(heading) == nil {
				continue
			} else if len(given) > 0 {
				heading = strings.TrimSpace(given[o*len(s.Inputs)+i])
			}
			if _, err := t.take(heading, &s.Slopes[o][i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// complete supplies the inputs or outputs that are not given. Headings marked "input" or "output"
// decide; otherwise a lone output is the last column, and the other role takes the columns of numbers left.
func (t *joined) complete(inputs, outputs []string) (_, _ []string, err error) {
	taken := map[int]bool{}
	for _, choice := range slices.Concat(inputs, outputs) {
		_, heading := splitChoice(choice)
		column, err := t.find(heading)
		if err != nil {
			return nil, nil, err
		}
		taken[column] = true
	}
	var free []string
	marked := map[string][]string{}
	for column, heading := range t.header {
		isIndex := column == 0 && heading == "" && strings.Join(t.files[0].header, "") != ""
		if isSlope := strings.HasPrefix(heading, "d") && strings.Contains(plainName(heading), "/d"); taken[column] || t.text[column] || isIndex || isSlope {
			continue
		}
		free = append(free, strconv.Itoa(column+1))
		if words := strings.FieldsFunc(heading, func(c rune) bool { return !unicode.IsLetter(c) }); len(words) > 1 {
			role := strings.ToLower(words[len(words)-1])
			marked[role] = append(marked[role], free[len(free)-1])
		}
	}
	if len(inputs) == 0 {
		inputs = marked["input"]
	}
	if len(outputs) == 0 {
		outputs = marked["output"]
	}
	free = slices.DeleteFunc(free, func(c string) bool { return slices.Contains(inputs, c) || slices.Contains(outputs, c) })
	switch {
	case len(inputs) == 0 && len(outputs) == 0 && len(free) > 1:
		inputs, outputs = free[:len(free)-1], free[len(free)-1:]
	case len(inputs) == 0:
		inputs = free
	case len(outputs) == 0:
		outputs = free
	}
	if len(inputs) == 0 || len(outputs) == 0 {
		return nil, nil, fmt.Errorf("the table has %s, which leaves none for an input or for an output", count(len(t.header), "column"))
	}
	return inputs, outputs, nil
}

func (t *joined) read(ctx context.Context) error {
	var first *file
	offset, rows := 0, 0
	for _, f := range t.files {
		chosen := slices.DeleteFunc(firstColumns(len(f.header)), func(c int) bool { return t.wanted[offset+c] == nil })
		if len(chosen) == 0 {
			return fmt.Errorf("%s: none of its columns is chosen; files stand side by side, so these are numbers %d to %d", f.name, offset+1, offset+len(f.header))
		}
		columns, err := f.columns(ctx, chosen)
		if err != nil {
			return err
		}
		if first == nil {
			first, rows = f, len(columns[0])
		} else if len(columns[0]) != rows {
			return fmt.Errorf("%s has %s and %s has %d; files that stand side by side need the same rows", first.name, count(rows, "row"), f.name, len(columns[0]))
		}
		for i, column := range chosen {
			*t.wanted[offset+column] = columns[i]
		}
		offset += len(f.header)
	}
	return nil
}
