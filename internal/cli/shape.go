package cli

import (
	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
)

// addShape adds the flags that fit a compiled network to the tool that it is for.
func addShape(cmd *cobra.Command, o *sobolev.Options) {
	flags := cmd.Flags()
	o.Precision, o.Minimize = "float64", "weights"
	flags.Var(choice{&o.Precision, []string{"float64", "float32"}}, "precision", "of the weights, and of the arithmetic that the bound covers")
	flags.Var(choice{&o.Minimize, []string{"weights", "relus", "layers"}}, "minimize", "what to have fewest of")
	flags.IntVar(&o.MaxLayers, "max-layers", 0, "use at most this `number` of layers, the output layer included")
	flags.Var(choice{&o.Side, []string{"over", "under"}}, "side", "keep the network never below, or never above, the function")
	flags.StringVar(&o.ExactAt, "exact-at", "", "leave no error but rounding at this `point`, such as x=0,y=0")
	flags.BoolVar(&o.Clamp, "clamp", false, "make the network itself clamp its inputs to the box")
}
