package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

func addOutputs(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVarP(paths, "output", "o", nil, "write the network to this `file`, .relu or .onnx; may be repeated")
}

// numbers is a flag that gathers numbers, separated by commas or given one at a time.
type numbers struct{ values *[]float64 }

func (n numbers) Type() string { return "numbers" }

func (n numbers) String() string { return joinNumbers(*n.values) }

func (n numbers) Set(text string) error {
	for part := range strings.SplitSeq(text, ",") {
		v, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if err != nil {
			return errors.New("give a number such as 1e-4, or several with commas between them")
		}
		*n.values = append(*n.values, v)
	}
	return nil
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
