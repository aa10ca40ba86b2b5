package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
)

// problemFlags give a function and its box: as formulas and ranges, or as a problem file.
type problemFlags struct {
	formulas, variables []string
	file                string
}

// add is for a command whose arguments are the formulas. It must call takeFormulas.
func (p *problemFlags) add(cmd *cobra.Command) {
	addVariables(cmd, &p.variables, "an input and its range; repeat it, in input order")
	cmd.Flags().StringVar(&p.file, "file", "", "read ranges and formulas from this problem `file`")
}

func (p *problemFlags) takeFormulas(cmd *cobra.Command, formulas []string) error {
	if p.formulas = formulas; len(formulas) > 0 && p.file != "" {
		return errors.New("give either formulas or --file, not both")
	}
	return checkFormulas(cmd, formulas)
}

func (p *problemFlags) given() bool { return len(p.formulas) > 0 || p.file != "" }

func (p *problemFlags) require(*cobra.Command, []string) error {
	if !p.given() {
		return errors.New("no formula is given; add one, such as 'sin(x)', or use --file; " + minusHint)
	}
	return nil
}

// addAsTarget is for a command that compares a network with the function. It must call checkTarget.
func (p *problemFlags) addAsTarget(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&p.formulas, "target", nil, "a `formula` for each output, in place of the one that a .relu file remembers")
	cmd.Flags().StringVar(&p.file, "file", "", "read the target and its ranges from this problem `file`")
	addVariables(cmd, &p.variables, "an input and its range; repeat it, in input order (default: the network's box)")
}

func (p *problemFlags) checkTarget(*cobra.Command, []string) error {
	if len(p.formulas) > 0 && p.file != "" {
		return errors.New("give either --target or --file, not both")
	}
	return nil
}

func (p *problemFlags) read() (problem sobolev.Problem, err error) {
	if p.file != "" {
		problem, err = sobolev.ReadProblem(p.file)
	}
	problem.Variables, problem.Formulas = p.variables, p.formulas
	return problem, err
}

// variables is a flag that gathers ranges.
type variables struct{ ranges *[]string }

func addVariables(cmd *cobra.Command, ranges *[]string, usage string) {
	cmd.Flags().Var(variables{ranges}, "var", usage)
}

func (v variables) Type() string { return "x=LO:HI" }

func (v variables) String() string { return strings.Join(*v.ranges, " ") }

func (v variables) Set(text string) error {
	if strings.Count(text, "=") > 1 && strings.Count(text, ":") > 1 {
		return errors.New("give each input its own --var, as in --var x=0:1 --var y=0:1")
	}
	*v.ranges = append(*v.ranges, text)
	return nil
}
