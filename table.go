package sobolev

import (
	"context"

	"github.com/sobolev/sobolev/internal/table"
)

// TableSource says where a table is, and what its columns mean. Only Paths is required.
type TableSource struct {
	// Paths names files of separated text, .npy arrays or .xlsx workbooks; "-" is standard input.
	// Several stand side by side, and their columns are numbered straight through.
	Paths []string
	// Inputs and Outputs choose columns, each by its heading or its number from 1, and "name=column"
	// renames one. Without them the last column is the output, and the others are inputs.
	Inputs, Outputs []string
	// Derivatives chooses, for each output in turn, a column for each input. Without it, columns
	// with headings like "dy/dx" are derivatives, unless it is the one word "none".
	Derivatives []string
	// Sheet is the name or number of a workbook's sheet. The default is the first.
	Sheet string
	// Matrix, if set, reads each output as a matrix over two inputs, which run down and across it.
	// The axes are absent ("bare"), in the first column and row ("bordered"), or on two lines
	// above ("listed"). Inputs and Outputs then only give names.
	Matrix string
	// Ranges gives, by input, the first and last value on an axis of a bare matrix. The default is 1, 2, 3, …
	Ranges map[string][2]float64
	// UsualInputs and UsualOutputs, such as a network's names, stand in for Inputs and Outputs
	// where those are not given and the header has every one.
	UsualInputs, UsualOutputs []string
}

// Table holds the values of a function at points.
type Table struct {
	// Inputs and Outputs are names, as a formula would have them.
	Inputs, Outputs []string
	// X and Y hold a column for each input and for each output.
	X, Y [][]float64
	// Slopes[o][i] is the column of derivatives of output o by input i. It, or all of Slopes, may be nil.
	Slopes [][][]float64
}

// ReadTable reads a whole table. A cell that is not a finite number is an error that names its place.
func ReadTable(ctx context.Context, source TableSource) (*Table, error) {
	samples, err := table.Load(ctx, table.Source(source))
	if err != nil {
		return nil, err
	}
	return (*Table)(samples), nil
}
