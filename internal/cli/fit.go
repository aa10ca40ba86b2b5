package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
)

type fitCommand struct {
	source  sobolev.TableSource
	options sobolev.Options
	output  outputFlags
}

func newFit() *cobra.Command {
	var c fitCommand
	cmd := &cobra.Command{
		Use:   "fit TABLE...",
		Short: "Fit a network to a table of data",
		Long: `Fit a smooth model to a table, and compile it into a ReLU network. The network's distance
from the model is proved; its distance from the data is estimated.

TABLE is separated text, a .npy array or an .xlsx workbook, or - for standard input.
Several tables stand side by side, and their columns are numbered straight through.`,
		Example: `  sobolev fit pump.csv --inputs speed,flow --outputs head,power -o pump.relu
  sobolev fit points.npy results.npy --inputs mach=1,height=2 --outputs thrust=3 -o engine.relu
  sobolev fit map.xlsx --matrix bordered --inputs speed,load --outputs spark --method linear -o map.relu`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("no table is given; name a file, such as data.csv")
			}
			return c.output.checkArguments(cmd, args)
		},
		RunE: working(c.run),
	}
	flags := cmd.Flags()
	addTable(cmd, &c.source)
	addTolerance(cmd, &c.options, "; it is from the smooth model (default: by the quality of the fit)", " (default without --eps: 1% of the largest)")
	c.options.Method = "auto"
	flags.Var(choice{&c.options.Method, []string{"auto", "linear"}}, "method", "a smooth model, or the piecewise-linear interpolant of a full grid")
	addShape(cmd, &c.options)
	c.output.add(cmd)
	return cmd
}

func (c *fitCommand) run(cmd *cobra.Command, paths []string) error {
	ctx := interruptible(cmd)
	c.source.Paths = paths
	var fit *sobolev.FitReport
	result, err := c.output.save(ctx, func(show func(string)) (model *sobolev.Model, err error) {
		table, err := sobolev.ReadTable(ctx, c.source)
		if err != nil {
			return nil, err
		}
		c.options.Progress = show
		model, fit, err = sobolev.Fit(ctx, table, c.options)
		return model, err
	})
	if err != nil {
		return err
	}
	result.Problem = nil // pages of coefficients, which info shows
	return printResult(cmd, struct {
		saved
		Fit *sobolev.FitReport `json:"fit"`
	}{result, fit}, slices.Concat(modelFields(result.Report), fitFields(fit), []field{result.wrote()}))
}

// modelFields is the usual report, but for saying what the bounds are measured from.
func modelFields(r sobolev.Report) []field {
	if r.Bound == nil {
		return reportFields(r)
	}
	fields := slices.DeleteFunc(reportFields(r), func(f field) bool { return slices.Contains([]string{"status", "error", "outputs", "notes"}, f.label) })
	return append(fields, field{"proved", fmt.Sprintf("distance from the smooth model, in %s:\n%s", r.Precision, cmp.Or(outputBounds(r), errorBounds(r)))})
}

func fitFields(fit *sobolev.FitReport) []field {
	var estimates, repeats []string
	for _, o := range fit.Outputs {
		line := fmt.Sprintf("%s: at the rows %v RMS, at most %v (row %d)", o.Name, o.RowsRMS, o.RowsMax, o.WorstRow)
		if o.HeldOutRMS != nil {
			line += fmt.Sprintf("; on rows held out %v RMS", *o.HeldOutRMS)
		}
		estimates = append(estimates, line)
		if o.Conflicts > 0 {
			repeats = append(repeats, fmt.Sprintf("%s: another value at the same point in %s, up to %v apart; taken as noise", o.Name, count(o.Conflicts, "row"), o.ConflictSpread))
		}
	}
	rows := count(fit.Rows, "row")
	if fit.RowsCompared < fit.Rows {
		rows = fmt.Sprintf("%d of %s", fit.RowsCompared, rows)
	}
	return []field{
		{"estimated", fmt.Sprintf("distance from the data, %s:\n%s", rows, strings.Join(estimates, "\n"))},
		{"repeats", strings.Join(repeats, "\n")},
	}
}
