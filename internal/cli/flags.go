package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev/internal/norm"
)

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
