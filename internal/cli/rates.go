package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
	"github.com/sobolev/sobolev/internal/chart"
)

type ratesCommand struct {
	target  targetFlags
	options sobolev.RatesOptions
	outputs []string
}

func newRates() *cobra.Command {
	var c ratesCommand
	cmd := &cobra.Command{
		Use:   "rates FORMULA... | --file FILE",
		Short: "Tabulate and plot error against size for each method, beside the theory's slopes",
		Long: `Build ever larger networks by each method, measure their errors in W^{s,p} for s = 0, ½ and 1,
and compare how fast they fall with the upper and the lower bound of the theory.`,
		Example: `  sobolev rates 'sin(3*x) + exp(x)' --var x=0:1 -o rates.png -o rates.csv
  sobolev rates 'exp(x*y)' --var x=0:1 --var y=0:1 --method linear,taylor --order 4 --p 2`,
		Args: c.checkArguments,
		RunE: working(c.run),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&c.target.variables, "var", nil, "an input and its range, as `x=LO:HI`; repeat it, in input order")
	flags.StringVar(&c.target.file, "file", "", "read ranges and formulas from this problem `file`")
	flags.StringSliceVar(&c.options.Methods, "method", nil, "the `methods` to compare (default auto,linear,taylor)")
	flags.IntVar(&c.options.Order, "order", 3, "the smoothness `n` of the taylor method and of the theory's slopes")
	flags.Float64Var(&c.options.P, "p", math.Inf(1), "the `exponent` of the norms, from 1 to inf")
	flags.IntVar(&c.options.MaxWeights, "max-weights", 200_000, "end each series at this `size`")
	flags.StringArrayVarP(&c.outputs, "output", "o", nil, "write this `file`, .csv, .png or .svg; may be repeated")
	cmd.SetFlagErrorFunc(hintAtMinus)
	return cmd
}

func isCSV(path string) bool { return strings.EqualFold(filepath.Ext(path), ".csv") }

func (c *ratesCommand) checkArguments(_ *cobra.Command, formulas []string) error {
	if (len(formulas) == 0) == (c.target.file == "") {
		return errors.New("give either formulas, such as 'sin(x)', or --file")
	}
	if c.options.Order == 0 || c.options.P == 0 || c.options.MaxWeights == 0 { // the library would take its default
		return errors.New("--order must be at least 2, and --p and --max-weights at least 1")
	}
	for _, path := range c.outputs {
		if !isCSV(path) && !chart.Supports(path) {
			return fmt.Errorf("cannot write %s: the name must end in .csv, .png or .svg", path)
		}
	}
	return nil
}

func (c *ratesCommand) run(cmd *cobra.Command, formulas []string) error {
	c.target.formulas = formulas
	problem, err := c.target.problem()
	if err != nil {
		return err
	}
	ctx := interruptible(cmd)
	if err := checkWritable(ctx, c.outputs); err != nil {
		return err
	}
	progress := startProgress()
	c.options.Progress = progress.show
	table, err := sobolev.Rates(ctx, problem, c.options)
	progress.stop()
	if err != nil {
		return err
	}
	err = writeAll(ctx, c.outputs, func(w io.Writer, path string) error {
		if isCSV(path) {
			return writeRatesCSV(w, table)
		}
		return ratesFigure(table, problem).Write(w, path)
	})
	if err != nil {
		return err
	}
	if wantsJSON(cmd) {
		return printJSON(table)
	}
	return printRates(table, c.outputs)
}

func writeRatesCSV(w io.Writer, table *sobolev.RateTable) error {
	lines := []string{"method,eps,grid,weights,layers,error_s0,uncertainty_s0,error_s0.5,uncertainty_s0.5,error_s1,uncertainty_s1"}
	for _, series := range table.Methods {
		for _, row := range series.Rows {
			setting := fmt.Sprintf(",%d", row.Grid)
			if row.Grid == 0 {
				setting = fmt.Sprintf("%v,", row.Eps)
			}
			line := fmt.Sprintf("%s,%s,%d,%d", series.Method, setting, row.Weights, row.Layers)
			for _, e := range row.Errors {
				if e == nil {
					line += ",,"
				} else {
					line += fmt.Sprintf(",%v,%v", e.Estimate, e.Uncertainty)
				}
			}
			lines = append(lines, line)
		}
	}
	_, err := fmt.Fprintln(w, strings.Join(lines, "\n"))
	return err
}

func printRates(table *sobolev.RateTable, outputs []string) error {
	lines := []string{"method\tsetting\tweights\tlayers\t" + strings.Join(table.Norms, "\t")}
	slopes := []string{"", "slope against weights\t" + strings.Join(table.Norms, "\t")}
	notes := []string{"", "The errors are estimated."}
	for _, series := range table.Methods {
		for _, row := range series.Rows {
			lines = append(lines, series.Method+"\t"+rateCells(row))
		}
		slopes = append(slopes, series.Method+slopeCells(series.Slopes))
		for _, note := range series.Notes {
			note, _, _ = strings.Cut(note, "\n")
			notes = append(notes, printable(series.Method+": "+note))
		}
	}
	slopes = append(slopes, fmt.Sprintf("upper bound, n = %d%s", table.Order, slopeCells(table.Upper)), fmt.Sprintf("lower bound, n = %d%s", table.Order, slopeCells(table.Lower)))
	if len(outputs) > 0 {
		notes = append(notes, "wrote "+printable(strings.Join(outputs, ", ")))
	}
	columns := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	_, err := fmt.Fprintln(columns, strings.Join(append(append(lines, slopes...), notes...), "\n"))
	return errors.Join(err, columns.Flush())
}

func rateCells(row sobolev.RateRow) string {
	text := fmt.Sprintf("grid %d", row.Grid)
	if row.Grid == 0 {
		text = fmt.Sprintf("eps %.0e", row.Eps)
	}
	text += fmt.Sprintf("\t%d\t%d", row.Weights, row.Layers)
	for _, e := range row.Errors {
		switch {
		case e == nil:
			text += "\t-"
		case e.Uncertainty >= e.Estimate:
			text += fmt.Sprintf("\t< %.0e", 2*(e.Estimate+e.Uncertainty))
		default:
			text += fmt.Sprintf("\t%.1e", e.Estimate)
		}
	}
	return text
}

func slopeCells(slopes []*float64) (text string) {
	for _, slope := range slopes {
		if slope == nil {
			text += "\t-"
		} else {
			text += fmt.Sprintf("\t%.2f", *slope)
		}
	}
	return text
}
