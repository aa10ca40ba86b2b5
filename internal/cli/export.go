package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
)

type exportCommand struct {
	output    outputFlags
	precision string
	network   networkFlags
}

func newExport() *cobra.Command {
	var c exportCommand
	cmd := &cobra.Command{
		Use:   "export NET -o FILE",
		Short: "Write a network in another format",
		Long:  "Write a network in the format that each file's extension names.\n" + networkHelp,
		Example: `  sobolev export wave.relu -o wave.onnx --batch 1
  sobolev export trained.onnx --var x=0:1 --var y=-1:1 -o trained.lp`,
		Args: cobra.MatchAll(networkAnd(0), c.checkArguments, c.output.checkArguments),
		RunE: working(c.run),
	}
	c.output.add(cmd)
	addPrecision(cmd, &c.precision, "", "convert a network that has no proved bounds (default: its own)")
	c.network.add(cmd)
	return cmd
}

func (c *exportCommand) checkArguments(*cobra.Command, []string) error {
	if len(c.output.paths) == 0 {
		return errors.New("no output is given; add one, such as -o net.onnx")
	}
	return nil
}

func (c *exportCommand) run(cmd *cobra.Command, args []string) error {
	model, err := c.network.load(cmd, args[0])
	if err != nil {
		return err
	}
	result, err := c.output.save(interruptible(cmd), func(func(string)) (*sobolev.Model, error) { return model.WithPrecision(c.precision) })
	if err != nil {
		return err
	}
	return printResult(cmd, result, result.fields())
}
