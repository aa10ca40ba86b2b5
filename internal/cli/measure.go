package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
)

type measureCommand struct {
	target  problemFlags
	options sobolev.MeasureOptions
}

func newMeasure() *cobra.Command {
	var c measureCommand
	cmd := &cobra.Command{
		Use:   "measure [NET] [--target FORMULA]...",
		Short: "Estimate a Sobolev norm of a network's error, of a network, or of a formula",
		Long: `Estimate a W^{s,p} norm of network − target, or of either alone, with its uncertainty.
A .relu file remembers its target and its box. For a proved bound, use certify.`,
		Example: `  sobolev measure wave.relu --norm H1
  sobolev measure trained.onnx --target 'sin(x)*y' --var x=0:pi --var y=0:1 --norm H1
  sobolev measure --target 'sqrt(x)' --var x=0:1 --norm W0.5,2 --seminorm`,
		Args: cobra.MatchAll(c.target.checkTarget, c.checkArguments),
		RunE: working(c.run),
	}
	c.target.addAsTarget(cmd)
	flags := cmd.Flags()
	addNorm(cmd, &c.options.Norm, "W1,inf", "W1,inf, Linf, L2, H1, or any Lp or Ws,p; s ≤ 1 for a network")
	flags.BoolVar(&c.options.Seminorm, "seminorm", false, "keep only the highest derivatives, or the fractional double integral")
	flags.BoolVar(&c.options.Alone, "alone", false, "measure the network itself, not its error")
	addActivation(cmd)
	flags.Float64Var(&c.options.Tolerance, "tolerance", 1e-3, "stop sampling once the uncertainty is this `fraction` of the estimate")
	return cmd
}

func (c *measureCommand) checkArguments(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return networkAnd(0)(cmd, args)
	}
	if !c.target.given() {
		return errors.New("there is nothing to measure; name a network, or a formula with --target, or both")
	}
	return nil
}

func (c *measureCommand) run(cmd *cobra.Command, args []string) error {
	target, err := c.target.read()
	if err != nil {
		return err
	}
	progress := startProgress()
	progress.show("measuring")
	result, err := c.measure(cmd, args, target)
	progress.stop()
	if err != nil {
		return err
	}
	if wantsJSON(cmd) {
		return printJSON(result)
	}
	kind := "norm"
	if result.Seminorm {
		kind = "seminorm"
	}
	_, err = fmt.Printf("%s %s of the %s: %s (estimated; %s)\n", result.Norm, kind, result.Of, plusMinus(result.Estimate, result.Uncertainty), result.Method)
	return err
}

func (c *measureCommand) measure(cmd *cobra.Command, args []string, target sobolev.Problem) (sobolev.Measurement, error) {
	ctx := interruptible(cmd)
	if len(args) == 0 {
		return sobolev.Measure(ctx, target, c.options)
	}
	model, err := loadNetwork(cmd, args[0])
	if err != nil {
		return sobolev.Measurement{}, err
	}
	return model.Measure(ctx, target, c.options)
}

// plusMinus prints an estimate down to the second digit of its uncertainty, which is rounded up to cover that rounding too.
func plusMinus(estimate, uncertainty float64) string {
	if uncertainty < 1e-300 {
		return fmt.Sprint(estimate)
	}
	unit := math.Floor(math.Log10(uncertainty)) - 1
	digits := int(max(math.Floor(math.Log10(estimate))-unit+1, 2))
	uncertainty = math.Ceil(uncertainty/math.Pow(10, unit)+0.5) * math.Pow(10, unit)
	return strconv.FormatFloat(estimate, 'g', min(digits, 17), 64) + " ± " + strconv.FormatFloat(uncertainty, 'g', 3, 64)
}
