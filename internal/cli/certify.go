package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
)

type certifyCommand struct {
	target  problemFlags
	options sobolev.CertifyOptions
	against string
	timeout time.Duration
}

func newCertify() *cobra.Command {
	var c certifyCommand
	cmd := &cobra.Command{
		Use:   "certify NET [--target FORMULA]...",
		Short: "Prove a bracket on the worst error of any ReLU network, or check a .relu file's claim",
		Long: `Prove a lower and an upper bound on the worst error of a network's values and gradients,
and find a point that reaches the lower one. With no target, bound the network itself.
A .relu file's own bounds are proved again from its weights.

The exit status is 0 for proved, 3 for refuted and 4 for unknown. Ctrl-C prints the bracket so far.`,
		Example: `  sobolev certify trained.onnx --target 'sin(pi*x)*sin(pi*y)' --var x=0:1 --var y=0:1
  sobolev certify trained.onnx --target 'x^2' --var x=-1:1 --norm Linf --eps 0.01
  sobolev certify pruned.onnx --against trained.onnx --var x=0:1 --timeout 60s
  sobolev certify wave.relu`,
		Args: cobra.MatchAll(networkAnd(0), c.target.checkTarget, c.checkArguments),
		RunE: working(c.run),
	}
	c.target.addAsTarget(cmd)
	flags := cmd.Flags()
	flags.StringVar(&c.against, "against", "", "take the network in this `file` as the target")
	flags.BoolVar(&c.options.Alone, "alone", false, "bound the network itself, not its error")
	addNorm(cmd, &c.options.Norm, "", "W1,inf for values and derivatives, or Linf for values alone (default: W1,inf, or that of a .relu file's claim)")
	flags.Float64Var(&c.options.Eps, "eps", 0, "decide whether the error is at most this `tolerance`")
	flags.Float64Var(&c.options.Gap, "gap", 0, "stop once upper − lower is at most this `fraction` of lower (default 0.01)")
	flags.DurationVar(&c.timeout, "timeout", 0, "stop after this `time`, such as 60s, with the bracket so far")
	addActivation(cmd)
	cmd.MarkFlagsMutuallyExclusive("eps", "gap")
	for _, target := range []string{"target", "file"} {
		cmd.MarkFlagsMutuallyExclusive(target, "against", "alone")
	}
	return cmd
}

func (c *certifyCommand) checkArguments(cmd *cobra.Command, _ []string) error {
	names := []string{"eps", "gap", "timeout"}
	for i, v := range []float64{c.options.Eps, c.options.Gap, c.timeout.Seconds()} {
		if cmd.Flags().Changed(names[i]) && (!(v > 0) || math.IsInf(v, 1)) {
			return errors.New("--" + names[i] + " must be positive and finite")
		}
	}
	return nil
}

func (c *certifyCommand) run(cmd *cobra.Command, args []string) error {
	target, err := c.target.read()
	if err != nil {
		return err
	}
	model, err := loadNetwork(cmd, args[0])
	if err == nil && c.against != "" {
		c.options.Against, err = loadNetwork(cmd, c.against)
	}
	if err != nil {
		return err
	}
	result, err := certify(interruptible(cmd), model, target, c.options, c.timeout)
	if err != nil {
		return err
	}
	switch err := printResult(cmd, result, certificationFields(result)); {
	case err != nil || result.Status == sobolev.Proved:
		return err
	case result.Status == sobolev.Refuted:
		return verdict(exitRefuted)
	}
	return verdict(exitUnknown)
}

// certify shows the bracket as it narrows. A timeout of 0 is none.
func certify(ctx context.Context, model *sobolev.Model, target sobolev.Problem, options sobolev.CertifyOptions, timeout time.Duration) (sobolev.Certification, error) {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	progress := startProgress()
	defer progress.stop()
	progress.show("certifying")
	options.Progress = func(lower, upper float64) { progress.show("certifying: " + between(lower, upper)) }
	return model.Certify(ctx, target, options)
}

func certificationFields(c sobolev.Certification) []field {
	status := string(c.Status)
	if c.Reason != "" {
		status += ": " + c.Reason
	}
	if c.Advice != "" {
		status += "; " + c.Advice
	}
	var ranges []string
	for _, output := range c.Outputs {
		if output.Range != nil {
			ranges = append(ranges, output.Name+" in "+between(output.Range[0], output.Range[1]))
		}
	}
	return []field{
		{"status", status},
		{c.Of, c.Norm + " norm in " + bracketOf(c)},
		{"witness", witness(c)},
		{"ranges", strings.Join(ranges, "\n")},
		{"notes", strings.Join(c.Notes, "\n")},
	}
}

func bracketOf(c sobolev.Certification) string {
	if c.Upper == nil {
		return between(c.Lower, math.Inf(1))
	}
	return between(c.Lower, *c.Upper)
}

// witness prints the point as --at reads it.
func witness(c sobolev.Certification) string {
	if c.Witness == nil {
		return ""
	}
	what := c.WitnessOutput
	if c.WitnessInput != "" {
		what = "d" + what + "/d" + c.WitnessInput
	}
	coordinates := make([]string, len(c.Witness))
	for i, v := range c.Witness {
		coordinates[i] = fmt.Sprintf("%s=%v", c.Inputs[i], v)
	}
	if point := strings.Join(coordinates, ","); len(point) < mostColumns-len(what)-4 {
		return what + " at " + point
	}
	return what + ", at the point that --json shows"
}
