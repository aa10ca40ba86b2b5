package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
	"github.com/sobolev/sobolev/internal/norm"
)

func addOutputs(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVarP(paths, "output", "o", nil, "write the network to this `file`: .relu, .onnx, .nnet, .safetensors, .lp, .mps or .c; may be repeated")
	cmd.Flags().Uint16("batch", 0, "fix an ONNX file's batch at this `size`, such as 1; the default is any")
}

// save writes a model as the flags of addOutputs say, and returns its report with the files.
func save(ctx context.Context, cmd *cobra.Command, model *sobolev.Model, paths []string) (report sobolev.Report, err error) {
	batch, _ := cmd.Flags().GetUint16("batch")
	report = model.Report()
	report.Files, err = model.Export(ctx, sobolev.ExportOptions{Batch: int(batch)}, paths...)
	return report, err
}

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
	cmd.Flags().StringArrayVar(&n.variables, "var", nil, "an input and its range, as `x=LO:HI`, for a network made elsewhere; repeat it, in input order")
	addActivation(cmd)
}

func (n *networkFlags) load(cmd *cobra.Command, path string) (*sobolev.Model, error) {
	model, err := loadNetwork(cmd, path)
	if err != nil {
		return nil, err
	}
	return model.WithBox(cmd.Context(), n.variables...)
}

// numbers is a flag that gathers numbers, separated by commas or given one at a time.
type numbers struct{ values *[]float64 }

func (n numbers) Type() string { return "numbers" }

func (n numbers) String() string { return joinNumbers(*n.values) }

func (n numbers) Set(text string) error {
	for part := range strings.SplitSeq(text, ",") {
		v, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if err != nil || !(v > 0) {
			return errors.New("give a number above zero, such as 1e-4, or several with commas between them")
		}
		*n.values = append(*n.values, v)
	}
	return nil
}

// normName is a flag that takes the name of a norm, so that a misspelt one is a usage error.
type normName struct{ name *string }

func addNorm(cmd *cobra.Command, name *string, initial, usage string) {
	*name = initial
	cmd.Flags().Var(normName{name}, "norm", usage)
}

func (n normName) Type() string { return "norm" }

func (n normName) String() string { return *n.name }

func (n normName) Set(text string) error {
	*n.name = text
	_, err := norm.Parse(text)
	return err
}

// choice is a flag that takes one of a few words.
type choice struct {
	word    *string
	options []string
}

func (c choice) Type() string { return strings.Join(c.options, "|") }

func (c choice) String() string { return *c.word }

func (c choice) Set(word string) error {
	if word = strings.ToLower(word); !slices.Contains(c.options, word) {
		return fmt.Errorf("choose from %s", strings.Join(c.options, ", "))
	}
	*c.word = word
	return nil
}
