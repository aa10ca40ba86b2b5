package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
)

type buildCommand struct {
	problem problemFlags
	options sobolev.Options
	output  outputFlags
}

func newBuild() *cobra.Command {
	var c buildCommand
	cmd := &cobra.Command{
		Use:   "build FORMULA... | --file FILE",
		Short: "Compile formulas into a network, and prove its error",
		Long: `Compile formulas into a ReLU network, one output for each, and prove that its error
is within the tolerance everywhere in the box. "name = formula" names an output.

A formula has + - * / ^, pi, e, and functions such as sin, exp, log, sqrt, tanh, abs and max.
Put it in quotes, and give each of its inputs a range with --var.`,
		Example: `  sobolev build 'sin(pi*x)*exp(y)' --var x=0:1 --var y=-1:1 --eps 1e-4 -o wave.relu -o wave.onnx
  sobolev build 'sqrt(x)' --var x=0:1 --eps 1e-3 --norm Linf -o root.relu
  sobolev build --file pendulum.txt --eps 1e-3 --relative -o pendulum.relu
  sobolev build 'exp(x*y)' --var x=0:1 --var y=0:1 --method taylor --order 3 --grid 8 -o grid.relu
  sobolev build --var x=-1:1 --eps 1e-6 -o cap.relu -- '-x^2'`,
		Args: cobra.MatchAll(c.problem.takeFormulas, c.problem.require, c.output.checkArguments, c.checkArguments),
		RunE: working(c.run),
	}
	flags := cmd.Flags()
	c.problem.add(cmd)
	addTolerance(cmd, &c.options, "", "")
	c.options.Method = "auto"
	flags.Var(choice{&c.options.Method, []string{"auto", "linear", "taylor"}}, "method", "compile the formula, or build one of the papers' grid networks")
	flags.IntVar(&c.options.Order, "order", 0, "for --method taylor: the `n` ≥ 2 of the rate, one more than the polynomials' degree")
	flags.IntSliceVar(&c.options.Grid, "grid", nil, "for a grid method, in place of --eps: the `cells` along each input, or one number for all")
	addShape(cmd, &c.options)
	c.output.add(cmd)
	return cmd
}

func (c *buildCommand) checkArguments(cmd *cobra.Command, _ []string) error {
	if c.options.Method == "taylor" && !cmd.Flags().Changed("order") {
		return errors.New("--method taylor needs an order of at least 2; add one, such as --order 3")
	}
	if len(c.options.Eps) == 0 && len(c.options.Grid) == 0 && c.options.Method == "auto" {
		return errors.New("no tolerance is given; add one, such as --eps 1e-4")
	}
	return nil
}

func (c *buildCommand) run(cmd *cobra.Command, _ []string) error {
	problem, err := c.problem.read()
	if err != nil {
		return err
	}
	ctx := interruptible(cmd)
	result, err := c.output.save(ctx, func(show func(string)) (*sobolev.Model, error) {
		c.options.Progress = show
		return sobolev.Build(ctx, problem, c.options)
	})
	if err != nil {
		return err
	}
	return printResult(cmd, result, result.fields())
}
