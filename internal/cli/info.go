package cli

import (
	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
)

func newInfo() *cobra.Command {
	return &cobra.Command{
		Use:     "info NET",
		Short:   "Show what a network approximates, on which box, how well, and its size",
		Example: "  sobolev info wave.relu --json",
		Args:    networkAnd(0),
		RunE: working(func(cmd *cobra.Command, args []string) error {
			model, err := sobolev.Load(args[0])
			if err != nil {
				return err
			}
			return printReport(cmd, model.Report())
		}),
	}
}
