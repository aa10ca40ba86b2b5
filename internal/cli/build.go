package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sobolev/sobolev"
)

const minusHint = "a formula that starts with a minus goes last, after --, as in: sobolev build --var x=0:1 --eps 1e-3 -- '-x^2'"

type buildCommand struct {
	variables, outputs []string
	file               string
	options            sobolev.Options
}

func newBuild() *cobra.Command {
	var c buildCommand
	cmd := &cobra.Command{
		Use:   "build FORMULA... | --file FILE",
		Short: "Compile formulas into a network, and prove its error",
		Long: `Compile formulas into a ReLU network, one output for each, and prove that its error
is within the tolerance everywhere in the box. "name = formula" names an output.`,
		Example: `  sobolev build 'sin(pi*x)*exp(y)' --var x=0:1 --var y=-1:1 --eps 1e-4 -o wave.relu -o wave.onnx
  sobolev build 'sqrt(x)' --var x=0:1 --eps 1e-3 --norm Linf -o root.relu
  sobolev build --file pendulum.txt --eps 1e-3 --relative -o pendulum.relu
  sobolev build 'exp(x*y)' --var x=0:1 --var y=0:1 --method taylor --order 3 --grid 8 -o grid.relu
  sobolev build --var x=-1:1 --eps 1e-6 -o cap.relu -- '-x^2'`,
		Args: c.checkArguments,
		RunE: working(c.run),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&c.variables, "var", nil, "an input and its range, as `x=LO:HI`; repeat it, in input order")
	flags.StringVar(&c.file, "file", "", "read ranges and formulas from this problem `file`")
	flags.Var(numbers{&c.options.Eps}, "eps", "tolerance in the norm: one number, or one for each output")
	flags.Var(numbers{&c.options.GradEps}, "grad-eps", "a separate tolerance for the derivatives")
	flags.BoolVar(&c.options.Relative, "relative", false, "tolerances are fractions of each output's range and each derivative's largest size")
	addNorm(cmd, &c.options.Norm, "W1,inf", "the `norm` of the error: Linf, L2, H1, or any Lp or Ws,p with s ≤ 1")
	c.options.Method = "auto"
	flags.Var(choice{&c.options.Method, []string{"auto", "linear", "taylor"}}, "method", "compile the formula, or build one of the papers' grid networks")
	flags.IntVar(&c.options.Order, "order", 0, "for --method taylor: the `n` ≥ 2 of the rate, one more than the polynomials' degree")
	flags.IntSliceVar(&c.options.Grid, "grid", nil, "for a grid method, in place of --eps: the `cells` along each input, or one number for all")
	addShape(cmd, &c.options)
	addOutputs(cmd, &c.outputs)
	cmd.SetFlagErrorFunc(hintAtMinus)
	return cmd
}

// hintAtMinus explains why -x^2 was taken for a flag.
func hintAtMinus(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() == "" {
		return err
	}
	if name, _, _ := strings.Cut(unknown.GetSpecifiedShortnames(), "="); cmd.Flags().Lookup(name) != nil {
		return fmt.Errorf("-%s needs two dashes: --%[1]s", name)
	}
	return fmt.Errorf("-%s is not a flag; %s", unknown.GetSpecifiedShortnames(), minusHint)
}

func (c *buildCommand) checkArguments(cmd *cobra.Command, formulas []string) error {
	switch {
	case len(formulas) == 0 && c.file == "":
		return errors.New("no formula is given; add one, such as 'sin(x)', or use --file; " + minusHint)
	case len(formulas) > 0 && c.file != "":
		return errors.New("give either formulas or --file, not both")
	}
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		for _, arg := range formulas[dash:] {
			if name, _, _ := strings.Cut(arg, "="); name == "--eps" || name == "--var" || name == "--output" {
				return fmt.Errorf("%s comes after --, where it is read as a formula; put every flag before --", name)
			}
		}
	}
	if c.options.Method == "taylor" && !cmd.Flags().Changed("order") {
		return errors.New("--method taylor needs an order of at least 2; add one, such as --order 3")
	}
	if len(c.options.Eps) == 0 && len(c.options.Grid) == 0 && c.options.Method == "auto" {
		return errors.New("no tolerance is given; add one, such as --eps 1e-4")
	}
	return nil
}

func (c *buildCommand) run(cmd *cobra.Command, formulas []string) (err error) {
	var problem sobolev.Problem
	if c.file != "" {
		if problem, err = sobolev.ReadProblem(c.file); err != nil {
			return err
		}
	}
	problem.Variables, problem.Formulas = c.variables, formulas
	ctx := interruptible(cmd)
	if err := sobolev.CheckOutputs(ctx, c.outputs...); err != nil {
		return err
	}
	progress := startProgress()
	c.options.Progress = progress.show
	var report sobolev.Report
	model, err := sobolev.Build(ctx, problem, c.options)
	if err == nil {
		progress.show("writing")
		report, err = save(ctx, cmd, model, c.outputs)
	}
	progress.stop()
	if err != nil {
		return err
	}
	if len(c.outputs) == 0 {
		return printReport(cmd, report, field{"wrote", "nothing; add -o NAME.relu to keep the network"})
	}
	return printReport(cmd, report)
}
