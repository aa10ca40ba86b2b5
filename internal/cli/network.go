package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
)

const networkHelp = "NET is a .relu, .onnx, .nnet or .safetensors file."

func addActivation(cmd *cobra.Command) {
	cmd.Flags().Var(choice{new(string), []string{"relu"}}, "activation", "what lies between the layers of a .safetensors file, which does not say")
}

// loadNetwork reads a network for a command that has called addActivation.
func loadNetwork(cmd *cobra.Command, path string) (*sobolev.Model, error) {
	return sobolev.Import(cmd.Context(), path, sobolev.ImportOptions{Activation: cmd.Flag("activation").Value.String()})
}

// networkFlags complete the network of a command that takes no target.
type networkFlags struct{ variables []string }

func (n *networkFlags) add(cmd *cobra.Command) {
	addVariables(cmd, &n.variables, "an input and its range, for a network made elsewhere; repeat it, in input order")
	addActivation(cmd)
}

func (n *networkFlags) load(cmd *cobra.Command, path string) (*sobolev.Model, error) {
	model, err := loadNetwork(cmd, path)
	if err != nil {
		return nil, err
	}
	return model.WithBox(cmd.Context(), n.variables...)
}

// networkAnd accepts a network file, and up to so many more arguments.
func networkAnd(more int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		takes := func(flag string) bool { return cmd.Flags().Lookup(flag) != nil }
		switch {
		case len(args) == 0:
			return errors.New("no network is given; name a file, such as net.relu")
		case looksLikeFormula(args[0]) && cmd.Name() == "measure":
			return fmt.Errorf("%s is a formula, not a network; put --target before it", args[0])
		case looksLikeFormula(args[0]):
			return fmt.Errorf("%s is a formula, not a network; make one of it with sobolev build", args[0])
		case slices.Contains([]string{".pt", ".pth", ".h5", ".keras"}, filepath.Ext(args[0])):
			return fmt.Errorf("%s can be read only by its own framework; export it from there as ONNX", args[0])
		case len(args) > 1 && takes("at") && looksLikePoint(args[1]):
			return fmt.Errorf("%s is a point, not a file; put --at before it", args[1])
		case len(args) <= 1+more:
			return nil
		}
		extra, hint := args[1+more], ""
		if takes("target") && looksLikeFormula(extra) {
			hint = "; put --target before a formula"
		} else if takes("output") {
			hint = "; put -o before a file to write"
		}
		return fmt.Errorf("%q is one argument too many%s", extra, hint)
	}
}
