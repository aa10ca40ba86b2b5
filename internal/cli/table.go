package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
)

// addTable adds the flags that say how to read a whole table.
func addTable(cmd *cobra.Command, source *sobolev.TableSource) {
	flags := cmd.Flags()
	flags.Var(columns{&source.Inputs}, "inputs", "the inputs' columns, by heading or number; NAME=COLUMN renames one (default: all but the outputs)")
	flags.Var(columns{&source.Outputs}, "outputs", "the outputs' columns, likewise (default: all but the inputs, or else the last)")
	flags.Var(columns{&source.Derivatives}, "derivatives", "for each output in turn, a column for each input; or none (default: those named like dy/dx)")
	flags.StringVar(&source.Sheet, "sheet", "", "the `name` or number of a workbook's sheet (default: the first)")
	flags.Var(choice{&source.Matrix, []string{"bare", "bordered", "listed"}}, "matrix",
		"the table is a matrix, whose axes are absent, in its first column and row, or on lines above it")
	flags.Var(axes{&source.Ranges}, "axis", "the ends of an evenly spaced axis of a bare matrix (default: 1, 2, 3, …)")
}

// checkTableFlags refuses the flags of addTable unless the flag that names a table is given.
func checkTableFlags(cmd *cobra.Command, tableFlag string) error {
	for _, name := range []string{"inputs", "outputs", "derivatives", "sheet", "matrix", "axis"} {
		if cmd.Flags().Changed(name) && !cmd.Flags().Changed(tableFlag) {
			return fmt.Errorf("--%s goes only with --%s", name, tableFlag)
		}
	}
	return nil
}

// columns is a flag that gathers headings. A comma within brackets belongs to its heading.
type columns struct{ headings *[]string }

func (c columns) Type() string { return "columns" }

func (c columns) String() string { return strings.Join(*c.headings, ",") }

func (c columns) Set(text string) error {
	open := 0
	*c.headings = append(*c.headings, strings.FieldsFunc(text, func(r rune) bool {
		open += strings.Count("([", string(r)) - strings.Count(")]", string(r))
		return r == ',' && open <= 0
	})...)
	return nil
}

// axes is a flag that gathers the ends of axes by name.
type axes struct{ ends *map[string][2]float64 }

func (a axes) Type() string { return "x=FIRST:LAST" }

func (a axes) String() string { return "" }

func (a axes) Set(text string) error {
	name, span, _ := strings.Cut(text, "=")
	from, to, _ := strings.Cut(span, ":")
	first, firstErr := strconv.ParseFloat(strings.TrimSpace(from), 64)
	last, lastErr := strconv.ParseFloat(strings.TrimSpace(to), 64)
	if length := math.Abs(last - first); firstErr != nil || lastErr != nil || !(length > 0 && length <= math.MaxFloat64) {
		return errors.New("give an input and two different numbers, such as x=0:860")
	}
	if *a.ends == nil {
		*a.ends = map[string][2]float64{}
	}
	(*a.ends)[strings.TrimSpace(name)] = [2]float64{first, last}
	return nil
}
