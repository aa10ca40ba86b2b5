package cli

import (
	"github.com/spf13/cobra"
)

func newInfo() *cobra.Command {
	var network networkFlags
	cmd := &cobra.Command{
		Use:     "info NET",
		Short:   "Show what a network approximates, on which box, how well, and its size",
		Long:    "Show what a network approximates, on which box, how well, and its size.\n" + networkHelp,
		Example: "  sobolev info wave.relu\n  sobolev info trained.onnx --var x=0:1 --var y=0:1 --json",
		Args:    networkAnd(0),
		RunE: working(func(cmd *cobra.Command, args []string) error {
			model, err := network.load(cmd, args[0])
			if err != nil {
				return err
			}
			report := model.Report()
			return printResult(cmd, report, reportFields(report))
		}),
	}
	network.add(cmd)
	return cmd
}
