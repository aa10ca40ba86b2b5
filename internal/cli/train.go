package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
)

type trainCommand struct {
	variables, outputs []string
	file, network      string
	table              sobolev.TableSource
	options            sobolev.TrainOptions
}

func newTrain() *cobra.Command {
	c := trainCommand{options: sobolev.TrainOptions{Precision: "float64"}}
	cmd := &cobra.Command{
		Use:   "train FORMULA... | --file FILE | --table TABLE | --network NET",
		Short: "Train a dense network of given widths on values and gradients",
		Long: `Train a dense ReLU network on the values and gradients of formulas, a table or another network.
Its errors are estimated from samples; against a formula or a network, a proved bracket follows.
Ctrl-C ends the training early, and keeps the best network so far.`,
		Example: `  sobolev train 'sin(pi*x)*sin(pi*y)' --var x=0:1 --var y=0:1 --widths 64,64,64 -o poisson.relu
  sobolev train --table pump.csv --inputs speed,flow --outputs head --widths 16,16 -o pump.relu
  sobolev train --network large.relu --widths 24,24 -o small.relu`,
		Args: c.checkArguments,
		RunE: working(c.run),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&c.variables, "var", nil, "an input and its range, as `x=LO:HI`; repeat it, in input order")
	flags.StringVar(&c.file, "file", "", "read ranges and formulas from this problem `file`")
	flags.StringVar(&c.network, "network", "", "learn the network in this `file`")
	flags.StringArrayVar(&c.table.Paths, "table", nil, "learn the rows of this `file`; several stand side by side")
	addTable(cmd, &c.table)
	flags.IntSliceVar(&c.options.Widths, "widths", []int{64, 64, 64}, "the neurons of each hidden layer")
	flags.IntVar(&c.options.Steps, "steps", 10_000, "the `number` of batches, each of 256 samples")
	flags.Uint64Var(&c.options.Seed, "seed", 0, "this `number` picks the first weights and the samples")
	flags.StringVar(&c.options.Norm, "norm", "H1", "the `norm` to lower: H1, or L2 for values alone")
	flags.BoolVar(&c.options.Relative, "relative", false, "weigh derivatives as if every input ran from -1 to 1: for inputs of unlike units")
	flags.Var(choice{&c.options.Precision, []string{"float64", "float32"}}, "precision", "of the weights, and of the arithmetic in which errors are found")
	addOutputs(cmd, &c.outputs)
	cmd.SetFlagErrorFunc(hintAtMinus)
	return cmd
}

func (c *trainCommand) checkArguments(cmd *cobra.Command, formulas []string) error {
	targets, isTable := 0, len(c.table.Paths) > 0
	for _, given := range []bool{len(formulas) > 0, c.file != "", c.network != "", isTable} {
		if given {
			targets++
		}
	}
	switch {
	case targets != 1:
		return errors.New("give one target: formulas such as 'sin(x)', or --file, --table or --network")
	case isTable && len(c.variables) > 0:
		return errors.New("--var does not go with --table, where each input spans its column")
	case len(formulas) == 1 && isFile(formulas[0]):
		return fmt.Errorf("%s is a file, not a formula; put --table, --network or --file before it", formulas[0])
	}
	for _, name := range []string{"inputs", "outputs", "derivatives", "sheet", "matrix", "axis"} {
		if !isTable && cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s goes only with --table", name)
		}
	}
	return nil
}

// isFile is false for a file that happens to be named like an input.
func isFile(argument string) bool {
	info, err := os.Stat(argument)
	return err == nil && info.Mode().IsRegular() && filepath.Ext(argument) != ""
}

func (c *trainCommand) target(ctx context.Context, formulas []string) (target sobolev.TrainTarget, err error) {
	switch {
	case c.file != "":
		target.Problem, err = sobolev.ReadProblem(c.file)
	case c.network != "":
		target.Network, err = sobolev.Load(c.network)
	case len(c.table.Paths) > 0:
		target.Table, err = sobolev.ReadTable(ctx, c.table)
	}
	target.Problem.Variables, target.Problem.Formulas = c.variables, formulas
	return target, err
}

func (c *trainCommand) run(cmd *cobra.Command, formulas []string) error {
	ctx := interruptible(cmd)
	if err := sobolev.CheckOutputs(ctx, c.outputs...); err != nil {
		return err
	}
	target, err := c.target(ctx, formulas)
	if err != nil {
		return err
	}
	progress := startProgress()
	c.options.Progress = func(e sobolev.TrainErrors) { progress.show(c.describe(e)) }
	trained, err := sobolev.Train(ctx, target, c.options)
	if err == nil {
		err = trained.Model.Save(context.WithoutCancel(ctx), c.outputs...)
	}
	progress.stop()
	if err != nil {
		return err
	}
	if wantsJSON(cmd) {
		return printJSON(struct {
			sobolev.Report
			Training *sobolev.Training `json:"training"`
		}{trained.Model.Report(), trained})
	}
	return printReport(cmd, trained.Model.Report(), field{"training", c.describe(trained.TrainErrors)}, wrote(c.outputs))
}

func (c *trainCommand) describe(e sobolev.TrainErrors) string {
	text := fmt.Sprintf("%d of %s; RMS error of values %.3g", e.Steps, count(c.options.Steps, "step"), e.ValueRMS)
	if e.GradientRMS != nil {
		text += fmt.Sprintf(", of gradients %.3g", *e.GradientRMS)
	}
	return text
}
