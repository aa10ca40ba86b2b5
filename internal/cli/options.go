package cli

import (
	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
)

// addTolerance adds the flags that say how close a compiled network must be. Each suffix ends the help of its flag.
func addTolerance(cmd *cobra.Command, o *sobolev.Options, epsSuffix, gradEpsSuffix string) {
	flags := cmd.Flags()
	flags.Var(numbers{&o.Eps}, "eps", "tolerance in the norm: one number, or one for each output"+epsSuffix)
	flags.Var(numbers{&o.GradEps}, "grad-eps", "a separate tolerance for the derivatives"+gradEpsSuffix)
	flags.BoolVar(&o.Relative, "relative", false, "tolerances are fractions of each output's range and each derivative's largest size")
	addNorm(cmd, &o.Norm, "W1,inf", "W1,inf bounds values and derivatives, and Linf values alone; also L2, H1, or any Lp or Ws,p with s ≤ 1")
}

func addPrecision(cmd *cobra.Command, precision *string, initial, usage string) {
	*precision = initial
	cmd.Flags().Var(choice{precision, []string{"float64", "float32"}}, "precision", usage)
}

// addShape adds the flags that fit a compiled network to the tool that it is for.
func addShape(cmd *cobra.Command, o *sobolev.Options) {
	flags := cmd.Flags()
	o.Minimize = "weights"
	addPrecision(cmd, &o.Precision, "float64", "of the weights, and of the arithmetic that the bound covers")
	flags.Var(choice{&o.Minimize, []string{"weights", "relus", "layers"}}, "minimize", "what to have fewest of; relus are a MILP's binaries")
	flags.IntVar(&o.MaxLayers, "max-layers", 0, "use at most this `number` of layers, the output layer included")
	flags.Var(choice{&o.Side, []string{"over", "under"}}, "side", "keep the network never below, or never above, the function")
	flags.StringVar(&o.ExactAt, "exact-at", "", "leave no error but rounding at this `point`, such as x=0,y=0")
	flags.BoolVar(&o.Clamp, "clamp", false, "make the network itself clamp its inputs to the box")
}
