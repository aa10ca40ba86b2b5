package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
)

type trainCommand struct {
	variables, outputs []string
	file, network      string
	table              sobolev.TableSource
	options            sobolev.TrainOptions
	certifyFor         time.Duration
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
	addActivation(cmd)
	flags.StringArrayVar(&c.table.Paths, "table", nil, "learn the rows of this `file`; several stand side by side")
	addTable(cmd, &c.table)
	flags.IntSliceVar(&c.options.Widths, "widths", []int{64, 64, 64}, "the neurons of each hidden layer")
	flags.IntVar(&c.options.Steps, "steps", 10_000, "the `number` of batches, each of 256 samples")
	flags.Uint64Var(&c.options.Seed, "seed", 0, "this `number` picks the first weights and the samples")
	flags.StringVar(&c.options.Norm, "norm", "H1", "the `norm` to lower: H1, or L2 for values alone")
	flags.BoolVar(&c.options.Relative, "relative", false, "weigh derivatives as if every input ran from -1 to 1: for inputs of unlike units")
	flags.Var(choice{&c.options.Precision, []string{"float64", "float32"}}, "precision", "of the weights, and of the arithmetic in which errors are found")
	flags.DurationVar(&c.certifyFor, "certify", 5*time.Second, "the most `time` to spend on each proved bracket; 0 skips them")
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
	case c.certifyFor < 0:
		return errors.New("--certify takes a time such as 30s, or 0")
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

func (c *trainCommand) target(ctx context.Context, cmd *cobra.Command, formulas []string) (target sobolev.TrainTarget, err error) {
	switch {
	case c.file != "":
		target.Problem, err = sobolev.ReadProblem(c.file)
	case c.network != "":
		target.Network, err = loadNetwork(cmd, c.network)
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
	target, err := c.target(ctx, cmd, formulas)
	if err != nil {
		return err
	}
	progress := startProgress()
	c.options.Progress = func(e sobolev.TrainErrors) { progress.show(c.describe(e)) }
	trained, err := sobolev.Train(ctx, target, c.options)
	var report sobolev.Report
	if err == nil {
		report, err = save(context.WithoutCancel(ctx), cmd, trained.Model, c.outputs)
	}
	progress.stop()
	if err != nil {
		return err
	}
	brackets, lines := c.bracket(ctx, trained.Model, target)
	if wantsJSON(cmd) {
		return printJSON(struct {
			sobolev.Report
			Training *sobolev.Training       `json:"training"`
			Brackets []sobolev.Certification `json:"brackets"`
		}{report, trained, brackets})
	}
	fields := []field{{"training", c.describe(trained.TrainErrors)}, {"proved", strings.Join(lines, "\n")}}
	if len(c.outputs) == 0 {
		fields = append(fields, field{"wrote", "nothing; add -o NAME.relu to keep the network"})
	}
	return printReport(cmd, report, fields...)
}

// bracket certifies the worst errors, as far as time allows. The network is saved by now, so a refusal is only a remark.
func (c *trainCommand) bracket(ctx context.Context, model *sobolev.Model, target sobolev.TrainTarget) (brackets []sobolev.Certification, lines []string) {
	norms := []string{"Linf", "W1,inf"}
	if model.Report().Norm == "L2" {
		norms = norms[:1]
	}
	for _, norm := range norms {
		if target.Table != nil || c.certifyFor == 0 || ctx.Err() != nil {
			break
		}
		b, err := certify(ctx, model, sobolev.Problem{}, sobolev.CertifyOptions{Norm: norm, Against: target.Network}, c.certifyFor)
		if err != nil {
			return brackets, append(lines, "nothing in "+norm+": "+err.Error())
		}
		upper := math.Inf(1)
		if b.Upper != nil {
			upper = *b.Upper
		}
		line := b.Norm + " error in " + between(b.Lower, upper)
		if b.Reason != "" {
			line += "; " + b.Reason
		}
		brackets, lines = append(brackets, b), append(lines, line)
	}
	return brackets, lines
}

func (c *trainCommand) describe(e sobolev.TrainErrors) string {
	text := fmt.Sprintf("%d of %s; RMS error of values %.3g", e.Steps, count(c.options.Steps, "step"), e.ValueRMS)
	if e.GradientRMS != nil {
		text += fmt.Sprintf(", of gradients %.3g", *e.GradientRMS)
	}
	return text
}
