package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
)

type exportCommand struct{ outputs []string }

func newExport() *cobra.Command {
	var c exportCommand
	cmd := &cobra.Command{
		Use:     "export NET -o FILE",
		Short:   "Write a network in another format",
		Example: "  sobolev export wave.relu -o wave.onnx",
		Args:    cobra.MatchAll(networkAnd(0), c.checkArguments),
		RunE:    working(c.run),
	}
	addOutputs(cmd, &c.outputs)
	return cmd
}

func (c *exportCommand) checkArguments(*cobra.Command, []string) error {
	if len(c.outputs) == 0 {
		return errors.New("no output is given; add one, such as -o net.onnx")
	}
	return nil
}

func (c *exportCommand) run(cmd *cobra.Command, args []string) error {
	model, err := sobolev.Load(args[0])
	if err != nil {
		return err
	}
	ctx := interruptible(cmd)
	if err := sobolev.CheckOutputs(ctx, c.outputs...); err != nil {
		return err
	}
	progress := startProgress()
	progress.show("writing")
	err = model.Save(ctx, c.outputs...)
	progress.stop()
	if err != nil {
		return err
	}
	return printReport(cmd, model.Report(), wrote(c.outputs))
}
