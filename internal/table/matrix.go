package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// The ways in which a matrix gives its axes.
const (
	Bare     = "bare"     // it does not
	Bordered = "bordered" // in its first column and its first row
	Listed   = "listed"   // on lines of their own above it, the columns' first
)

// matrices are outputs on one grid.
type matrices struct {
	down, across []float64
	rows         [][]float64 // of each matrix in turn
}

// loadMatrices reads outputs that are laid out as matrices. The first input runs down, and the second across.
func loadMatrices(ctx context.Context, files []*file, source Source) (*Samples, error) {
	if !slices.Contains([]string{Bare, Bordered, Listed}, source.Matrix) {
		return nil, fmt.Errorf("%q is not a kind of matrix; choose from bare, bordered, listed", source.Matrix)
	}
	if n := len(source.Inputs); n != 0 && n != 2 || len(source.Derivatives) > 0 {
		return nil, errors.New("a matrix has no derivatives and two inputs: --inputs names the one that runs down, then the one that runs across")
	}
	var all matrices
	for i, f := range files {
		m, err := f.matrices(ctx, source.Matrix)
		if err != nil {
			return nil, err
		}
		if i > 0 && (!slices.Equal(m.down, all.down) || !slices.Equal(m.across, all.across)) {
			return nil, fmt.Errorf("%s and %s have different axes; fit them apart", files[0].name, f.name)
		}
		all = matrices{m.down, m.across, append(all.rows, m.rows...)}
	}
	outputs := len(all.rows) / len(all.down)
	if n := len(source.Outputs); n != 0 && n != outputs {
		return nil, fmt.Errorf("--outputs has %s, and needs one for each matrix: the table has %d", count(n, "name"), outputs)
	}
	s := &Samples{Inputs: Identifiers(source.Inputs, "x", 2), Outputs: Identifiers(source.Outputs, "f", outputs)}
	if err := cmp.Or(s.checkNames(), all.stretch(s.Inputs, source)); err != nil {
		return nil, err
	}
	all.unfold(s)
	return s, nil
}

// stretch spreads the axes of a bare matrix evenly over the given ranges.
func (m *matrices) stretch(inputs []string, source Source) error {
	for name, ends := range source.Ranges {
		i := slices.Index(inputs, name)
		if i < 0 || source.Matrix != Bare {
			return fmt.Errorf("a range is given for %s, but ranges are for the inputs of --matrix bare; the inputs are %s", name, list(inputs))
		}
		axis := [][]float64{m.down, m.across}[i]
		for k := range axis {
			share := float64(k) / float64(max(1, len(axis)-1))
			axis[k] = ends[0]*(1-share) + ends[1]*share
		}
	}
	return nil
}

func (m *matrices) unfold(s *Samples) {
	var down []float64
	for _, x := range m.down {
		down = append(down, slices.Repeat([]float64{x}, len(m.across))...)
	}
	s.X = [][]float64{down, slices.Repeat(m.across, len(m.down))}
	for rows := range slices.Chunk(m.rows, len(m.down)) {
		s.Y, s.Slopes = append(s.Y, slices.Concat(rows...)), append(s.Slopes, make([][]float64, 2))
	}
}

func (f *file) matrices(ctx context.Context, kind string) (m matrices, err error) {
	var rows []numberLine
	if f.isArray() {
		rows, err = f.arrayLines(ctx)
	} else {
		rows, err = f.numberLines(kind)
	}
	if err != nil {
		return m, err
	}
	switch {
	case len(rows) < 2:
		err = errors.New("a matrix needs at least two rows of numbers")
	case kind == Bare:
		m.down, m.across = counting(len(rows)), counting(len(rows[0].values))
		m.rows, err = body(rows, len(m.across))
	case kind == Bordered:
		m, err = bordered(rows)
	default:
		m, err = listed(rows)
	}
	if err != nil {
		return m, fmt.Errorf("%s: %w", f.name, err)
	}
	return m, nil
}

func counting(n int) []float64 {
	axis := make([]float64, n)
	for i := range axis {
		axis[i] = float64(i + 1)
	}
	return axis
}

func body(lines []numberLine, width int) (rows [][]float64, err error) {
	for _, l := range lines {
		if len(l.values) != width {
			return nil, fmt.Errorf("line %d has %s where the matrix has %d; check for a missing value, and that --matrix names the right kind",
				l.number, count(len(l.values), "number"), width)
		}
		rows = append(rows, l.values)
	}
	return rows, nil
}

func bordered(lines []numberLine) (m matrices, err error) {
	top := lines[0].values
	if m.across = top; len(top) == len(lines[1].values) && len(top) > 1 {
		m.across = top[1:] // the corner holds a number
	}
	m.rows, err = body(lines[1:], len(m.across)+1)
	for i, row := range m.rows {
		m.down, m.rows[i] = append(m.down, row[0]), row[1:]
	}
	return m, err
}

func listed(lines []numberLine) (m matrices, err error) {
	m.across, m.down, lines = lines[0].values, lines[1].values, lines[2:]
	for len(lines) > 1 && len(lines[0].values) == 1 { // a further axis, with one value
		lines = lines[1:]
	}
	if len(lines) > 0 && len(lines[0].values) != len(m.across) {
		m.across, m.down = m.down, m.across
	}
	if m.rows, err = body(lines, len(m.across)); err == nil && (len(lines) == 0 || len(lines)%len(m.down) != 0) {
		err = fmt.Errorf("%s follow the axes, where each matrix needs %d", count(len(lines), "row"), len(m.down))
	}
	return m, err
}

// numberLine is a row of a matrix, or an axis.
type numberLine struct {
	values []float64
	number int64
}

func (f *file) arrayLines(ctx context.Context) ([]numberLine, error) {
	if err := f.findHeader(nil); err != nil || len(f.header) == 0 {
		return nil, fmt.Errorf("%s: %w", f.name, cmp.Or(err, errNoRows))
	}
	columns, err := f.columns(ctx, firstColumns(len(f.header)))
	if err != nil {
		return nil, err
	}
	lines := make([]numberLine, len(columns[0]))
	for row := range lines {
		lines[row].number = int64(row + 1)
		for _, column := range columns {
			lines[row].values = append(lines[row].values, column[row])
		}
	}
	return lines, nil
}

// numberLines reads the lines that are mostly numbers. Titles may come before the first.
func (f *file) numberLines(kind string) (lines []numberLine, fault error) {
	var marks decimalMarks
	var separator byte
	var above line // the last title
	total, points := 0, &groupingPoint{}
	err := f.eachLine(func(l line) bool {
		if isComment(l.text) {
			return true
		}
		first := 0
		if len(lines) == 0 {
			s := shapeOf(l.text)
			if separator = s.separator; 2*s.numbers <= s.width {
				above = line{slices.Clone(l.text), l.number}
				return true
			}
			if fault = checkTitle(above, l, s, kind); fault != nil {
				fault = fmt.Errorf("%s, %w", f.name, fault)
				return false
			}
		}
		cells := split(nil, beforeRemark(l.text), separator)
		if len(lines) == 0 && kind == Bordered && !isNumber(cells[0]) {
			first = 1
		}
		if kind == Bare && l.number == 1 && separator != blanks && countsFromZero(cells) {
			fault = fmt.Errorf("%s: %w", f.name, errCountingLine(l.number, l.text))
			return false
		}
		if points != nil && separator == ';' {
			if points.columns = firstColumns(len(cells))[first:]; points.weigh(cells, l.number) {
				points = nil
			}
		}
		var values []float64
		if values, fault = parseLine(cells[:filled(cells)], first, &marks, separator); fault != nil {
			fault = fmt.Errorf("%s, line %d, %w", f.name, l.number, fault)
		}
		lines, total = append(lines, numberLine{values, l.number}), total+len(values)
		return fault == nil && total <= maxValues
	})
	if total > maxValues {
		err = errTooLarge
	} else if err == nil && fault == nil && points != nil {
		err = points.verdict()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	return lines, fault
}

// checkTitle refuses a title that is as wide as the first line of numbers, and may be a damaged row or the border.
func checkTitle(title, first line, row shape, kind string) error {
	cells := split(nil, beforeRemark(title.text), row.separator)
	if filled(cells) != row.width {
		return nil
	}
	damaged := slices.ContainsFunc(cells, isNumber)
	if kind == Bordered {
		damaged = row.numbers == row.width && (damaged || row.separator != blanks) // or else the corner shows the border
	}
	if !damaged {
		return nil
	}
	return fmt.Errorf("line %d, %s, is as wide as line %d, but most of it is not numbers; correct it if it belongs to the matrix, or start it with #",
		title.number, excerpt(title.text), first.number)
}

func parseLine(cells [][]byte, first int, marks *decimalMarks, separator byte) (values []float64, err error) {
	for column := first; column < len(cells); column++ {
		var mark decimalMarks
		mark.note(cells[column], 0, column)
		v, ok := parseNumber(cells[column])
		if _, err = admitFinite([]float64{v}); !ok {
			err = notNumber(cells[column])
		}
		if err = cmp.Or(err, marks.merge(mark, separator)); err != nil {
			return nil, fmt.Errorf("column %d: %w", column+1, err)
		}
		values = append(values, v)
	}
	return values, nil
}
