package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
)

type trainCommand struct {
	problem    problemFlags
	network    string
	output     outputFlags
	table      sobolev.TableSource
	options    sobolev.TrainOptions
	certifyFor time.Duration
}

func newTrain() *cobra.Command {
	var c trainCommand
	cmd := &cobra.Command{
		Use:   "train FORMULA... | --file FILE | --table TABLE | --network NET",
		Short: "Train a dense network of given widths on values and gradients",
		Long: `Train a dense ReLU network on the values and gradients of formulas, a table or another network.
Its errors are estimated from samples; against a formula or a network, a proved bracket follows.
To meet a tolerance, use build or fit, which choose the shape themselves.
Ctrl-C ends the training early, and keeps the best network so far.`,
		Example: `  sobolev train 'sin(pi*x)*sin(pi*y)' --var x=0:1 --var y=0:1 --widths 64,64,64 -o poisson.relu
  sobolev train --table pump.csv --inputs speed,flow --outputs head --widths 16,16 -o pump.relu
  sobolev train --network large.relu --widths 24,24 -o small.relu`,
		Args: cobra.MatchAll(c.problem.takeFormulas, c.checkArguments, c.output.checkArguments),
		RunE: working(c.run),
	}
	flags := cmd.Flags()
	c.problem.add(cmd)
	flags.StringVar(&c.network, "network", "", "learn the network in this `file`")
	addActivation(cmd)
	flags.StringArrayVar(&c.table.Paths, "table", nil, "learn the rows of this `file`; several stand side by side")
	addTable(cmd, &c.table)
	flags.IntSliceVar(&c.options.Widths, "widths", []int{64, 64, 64}, "the `neurons` of each hidden layer")
	flags.IntVar(&c.options.Steps, "steps", 10_000, "the `number` of batches, each of 256 samples")
	flags.Uint64Var(&c.options.Seed, "seed", 0, "this `number` picks the first weights and the samples")
	addNorm(cmd, &c.options.Norm, "H1", "the norm to lower: H1, or L2 for values alone")
	flags.BoolVar(&c.options.Relative, "relative", false, "weigh derivatives as if every input ran from -1 to 1: for inputs of unlike units")
	addPrecision(cmd, &c.options.Precision, "float64", "of the weights, and of the arithmetic in which errors are found")
	flags.DurationVar(&c.certifyFor, "certify", 5*time.Second, "the most `time` to spend on each proved bracket; 0 skips them")
	c.output.add(cmd)
	return cmd
}

func (c *trainCommand) checkArguments(cmd *cobra.Command, _ []string) error {
	targets, isTable := 0, len(c.table.Paths) > 0
	for _, given := range []bool{c.problem.given(), c.network != "", isTable} {
		if given {
			targets++
		}
	}
	switch {
	case targets != 1:
		return errors.New("give one target: formulas such as 'sin(x)', or --file, --table or --network")
	case c.certifyFor < 0:
		return errors.New("--certify takes a time such as 30s, or 0")
	case isTable && len(c.problem.variables) > 0:
		return errors.New("--var does not go with --table, where each input spans its column")
	}
	return checkTableFlags(cmd, "table")
}

func (c *trainCommand) target(ctx context.Context, cmd *cobra.Command) (target sobolev.TrainTarget, err error) {
	target.Problem, err = c.problem.read()
	switch {
	case err != nil:
	case c.network != "":
		target.Network, err = loadNetwork(cmd, c.network)
	case len(c.table.Paths) > 0:
		target.Table, err = sobolev.ReadTable(ctx, c.table)
	}
	return target, err
}

func (c *trainCommand) run(cmd *cobra.Command, _ []string) error {
	ctx := interruptible(cmd)
	var target sobolev.TrainTarget
	var trained *sobolev.Training
	// Ctrl-C ends the training, and not the writing.
	result, err := c.output.save(context.WithoutCancel(ctx), func(show func(string)) (_ *sobolev.Model, err error) {
		if target, err = c.target(ctx, cmd); err != nil {
			return nil, err
		}
		c.options.Progress = func(e sobolev.TrainErrors) { show(c.describe(e)) }
		if trained, err = sobolev.Train(ctx, target, c.options); err != nil {
			return nil, err
		}
		return trained.Model, nil
	})
	if err != nil {
		return err
	}
	brackets, lines := c.bracket(ctx, trained.Model, target)
	return printResult(cmd, struct {
		saved
		Training *sobolev.Training       `json:"training"`
		Brackets []sobolev.Certification `json:"brackets"`
	}{result, trained, brackets}, result.fields(field{"training", c.describe(trained.TrainErrors)}, field{"proved", strings.Join(lines, "\n")}))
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
		b.Advice = "" // it names flags of certify
		line := b.Norm + " error in " + bracketOf(b)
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
