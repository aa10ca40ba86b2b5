package sobolev

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sobolev/sobolev/internal/atomicfile"
	"github.com/sobolev/sobolev/internal/kernel"
	"github.com/sobolev/sobolev/internal/table"
)

// StreamOptions say how a table of points is read and its results are written. All are optional.
type StreamOptions struct {
	// Name names the table in messages.
	Name string
	// Columns gives, for each input, its column's name or its number from 1.
	// Without it, columns are found by the inputs' names, or else taken in order.
	Columns []string
	// Gradient adds the derivatives to each row, after the values and output by output.
	Gradient bool
	// Format of the results: "csv", "tsv", "npy" or "json". The default is the file's extension, or else CSV.
	Format string
}

// Stream evaluates a table of points, which is separated text or a .npy array,
// and writes one row for each to dst. It works on all cores, keeps the order, and
// holds only a few blocks of rows in memory. It returns the number of points.
//
// After an error dst may hold the rows before the bad one. If points is not a
// regular file, one call of its Read may still be waiting when Stream returns.
func (m *Model) Stream(ctx context.Context, dst io.Writer, points io.Reader, options StreamOptions) (int64, error) {
	format, err := table.ParseFormat(options.Format)
	if err != nil {
		return 0, err
	}
	return m.stream(ctx, table.Output{Format: format, Writer: dst}, points, options)
}

// StreamToFile is Stream into a file, which is left as it was unless all goes well.
// It is the fastest way to write .npy.
func (m *Model) StreamToFile(ctx context.Context, path string, points io.Reader, options StreamOptions) (int64, error) {
	format, err := table.ParseFormat(cmp.Or(options.Format, strings.TrimPrefix(filepath.Ext(path), ".")))
	if err != nil && options.Format == "" {
		err = fmt.Errorf("cannot write %s: %w, and %w", path, ErrExtension, err)
	}
	if err != nil {
		return 0, err
	}
	file, err := atomicfile.Create(ctx, path)
	if err != nil {
		return 0, err
	}
	defer file.Discard()
	out := table.Output{Format: format, Writer: file}
	if file.Staged() {
		out.At, out.Reserve = file, file.Reserve
	}
	count, err := m.stream(ctx, out, points, options)
	if err != nil {
		return 0, err
	}
	return count, atomicfile.Commit(file)
}

func (m *Model) stream(ctx context.Context, out table.Output, points io.Reader, options StreamOptions) (int64, error) {
	reader, err := table.Open(ctx, points, cmp.Or(options.Name, "the points"), table.Selection{Names: m.data.Inputs, Columns: options.Columns})
	if err != nil {
		return 0, err
	}
	defer reader.Close()
	job := table.Job{Columns: m.Outputs(), MaxRows: m.blockPoints(), Admit: m.admit, NewWorker: m.valueWorker}
	if options.Gradient {
		job.NewWorker = m.gradientWorker
		for _, output := range m.data.Outputs {
			for _, input := range m.data.Inputs {
				job.Columns = append(job.Columns, "d"+output+"/d"+input)
			}
		}
	}
	return reader.Map(ctx, out, job)
}

// The workers drop the evaluator's errors, which are only for slices of the wrong length.

func (m *Model) valueWorker() func(x, rows []float64) {
	evaluator := m.evaluator()
	return func(x, rows []float64) { _ = evaluator.Eval(x, rows) }
}

func (m *Model) gradientWorker() func(x, rows []float64) {
	evaluator, inputs, outputs := m.evaluator(), len(m.data.Inputs), len(m.data.Outputs)
	width := outputs * (1 + inputs)
	var scratch []float64
	return func(x, rows []float64) {
		// A few points at a time, so that they are still in the cache when they are placed.
		for part := range slices.Chunk(x, kernel.MaxPoints*inputs) {
			points := len(part) / inputs
			scratch = slices.Grow(scratch[:0], points*width)[:points*width]
			y, dy := scratch[:points*outputs], scratch[points*outputs:]
			_ = evaluator.Gradient(part, y, dy)
			place(rows, width, y, outputs)
			place(rows[outputs:], width, dy, outputs*inputs)
			rows = rows[points*width:]
		}
	}
}

// place copies the rows of a matrix to the starts of the longer rows of dst.
func place(dst []float64, dstWidth int, src []float64, srcWidth int) {
	for column := range srcWidth {
		kernel.CopyStrided(dst[column:], dstWidth, src[column:], srcWidth, len(src)/srcWidth)
	}
}
