package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
)

type exportCommand struct {
	outputs   []string
	precision string
	network   networkFlags
}

func newExport() *cobra.Command {
	var c exportCommand
	cmd := &cobra.Command{
		Use:   "export NET -o FILE",
		Short: "Write a network in another format",
		Example: `  sobolev export wave.relu -o wave.onnx --batch 1
  sobolev export trained.onnx --var x=0:1 --var y=-1:1 -o trained.lp`,
		Args: cobra.MatchAll(networkAnd(0), c.checkArguments),
		RunE: working(c.run),
	}
	addOutputs(cmd, &c.outputs)
	cmd.Flags().Var(choice{&c.precision, []string{"float64", "float32"}}, "precision", "convert a network that has no proved bounds; the default is its own")
	c.network.add(cmd)
	return cmd
}

func (c *exportCommand) checkArguments(*cobra.Command, []string) error {
	if len(c.outputs) == 0 {
		return errors.New("no output is given; add one, such as -o net.onnx")
	}
	return nil
}

func (c *exportCommand) run(cmd *cobra.Command, args []string) error {
	model, err := c.network.load(cmd, args[0])
	if err != nil {
		return err
	}
	if model, err = model.WithPrecision(c.precision); err != nil {
		return err
	}
	ctx := interruptible(cmd)
	if err := sobolev.CheckOutputs(ctx, c.outputs...); err != nil {
		return err
	}
	progress := startProgress()
	progress.show("writing")
	report, err := save(ctx, cmd, model, c.outputs)
	progress.stop()
	if err != nil {
		return err
	}
	return printReport(cmd, report)
}
