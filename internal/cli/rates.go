package cli

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev/internal/chart"
	"github.com/sobolev/sobolev/internal/rates"
)

type ratesCommand struct {
	problem problemFlags
	options rates.Options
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
		Args: cobra.MatchAll(c.problem.takeFormulas, c.problem.require, c.checkArguments),
		RunE: working(c.run),
	}
	flags := cmd.Flags()
	c.problem.add(cmd)
	flags.StringSliceVar(&c.options.Methods, "method", nil, "the `methods` to compare (default auto,linear,taylor)")
	flags.IntVar(&c.options.Order, "order", 3, "the smoothness `n` of the taylor method and of the theory's slopes")
	flags.Float64Var(&c.options.P, "p", math.Inf(1), "the `exponent` of the norms, from 1 to inf")
	flags.IntVar(&c.options.MaxWeights, "max-weights", 200_000, "end each series at this `size`")
	flags.StringArrayVarP(&c.outputs, "output", "o", nil, "write this `file`, .csv, .png or .svg; may be repeated")
	return cmd
}

func (c *ratesCommand) checkArguments(*cobra.Command, []string) error {
	if c.options.Order == 0 || c.options.P == 0 || c.options.MaxWeights == 0 { // the library would take its default
		return errors.New("--order must be at least 2, and --p and --max-weights at least 1")
	}
	for _, path := range c.outputs {
		if !hasExtension(path, ".csv") && !chart.Supports(path) {
			return fmt.Errorf("cannot write %s: the name must end in .csv, .png or .svg", path)
		}
	}
	return nil
}

func (c *ratesCommand) run(cmd *cobra.Command, _ []string) error {
	problem, err := c.problem.read()
	if err != nil {
		return err
	}
	ctx := interruptible(cmd)
	if err := checkWritable(ctx, c.outputs); err != nil {
		return err
	}
	progress := startProgress()
	c.options.Progress = progress.show
	table, err := rates.Tabulate(ctx, problem, c.options)
	progress.stop()
	if err != nil {
		return err
	}
	err = writeAll(ctx, c.outputs, func(w io.Writer, path string) error {
		if hasExtension(path, ".csv") {
			return writeRatesCSV(w, table)
		}
		return table.Figure(problem).Write(w, path)
	})
	if err != nil {
		return err
	}
	if wantsJSON(cmd) {
		return printJSON(table)
	}
	return printRates(table, c.outputs)
}
