package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
)

// targetFlags name the function that a network is compared with, and its box.
type targetFlags struct {
	formulas, variables []string
	file                string
}

func (t *targetFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&t.formulas, "target", nil, "a `formula` for each output, in place of the one that a .relu file remembers")
	flags.StringVar(&t.file, "file", "", "read the target and its ranges from this problem `file`")
	flags.StringArrayVar(&t.variables, "var", nil, "an input and its range, as `x=LO:HI`; the default is the network's box")
}

func (t *targetFlags) checkArguments(*cobra.Command, []string) error {
	if len(t.formulas) > 0 && t.file != "" {
		return errors.New("give either --target or --file, not both")
	}
	return nil
}

func (t *targetFlags) problem() (problem sobolev.Problem, err error) {
	if t.file != "" {
		problem, err = sobolev.ReadProblem(t.file)
	}
	problem.Variables, problem.Formulas = t.variables, t.formulas
	return problem, err
}
