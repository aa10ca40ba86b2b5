package cli

import (
	"github.com/spf13/cobra"
)

func newInfo() *cobra.Command {
	var network networkFlags
	cmd := &cobra.Command{
		Use:     "info NET",
		Short:   "Show what a network approximates, on which box, how well, and its size",
		Example: "  sobolev info wave.relu --json",
		Args:    networkAnd(0),
		RunE: working(func(cmd *cobra.Command, args []string) error {
			model, err := network.load(cmd, args[0])
			if err != nil {
				return err
			}
			return printReport(cmd, model.Report())
		}),
	}
	network.add(cmd)
	return cmd
}
