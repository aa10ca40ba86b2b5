package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
	"github.com/sobolev/sobolev/internal/chart"
	"github.com/sobolev/sobolev/internal/slice"
)

type plotCommand struct {
	target      problemFlags
	options     slice.Options
	data        sobolev.TableSource
	at, outputs []string
}

func newPlot() *cobra.Command {
	var c plotCommand
	cmd := &cobra.Command{
		Use:   "plot NET -o PICTURE",
		Short: "Draw a network, its target, and the errors of its values and gradients",
		Long: `Draw a network, its target, and the errors of its values and gradients beside their bounds:
curves for one input, maps for two, and a line or a plane through the box for more.`,
		Example: `  sobolev plot wave.relu -o wave.png
  sobolev plot wave.relu --at y=0.5 -o section.svg
  sobolev plot arm.relu --of torque --axes q1,q2 --at v1=0,v2=0 -o torque.png`,
		Args: cobra.MatchAll(networkAnd(0), c.target.checkTarget, c.checkArguments),
		RunE: working(c.run),
	}
	c.target.addAsTarget(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&c.options.Axes, "axes", nil, "the one or two `inputs` that vary (default: the first two that are not fixed)")
	flags.StringArrayVar(&c.at, "at", nil, "fix other inputs, as `z=0.5,t=1` (default: the middle of their ranges)")
	flags.StringVar(&c.options.Output, "of", "", "the `name` of the output to draw (default: the first)")
	flags.BoolVar(&c.options.Alone, "alone", false, "draw the network without its target")
	addActivation(cmd)
	flags.StringArrayVar(&c.data.Paths, "data", nil, "also draw the rows of this `table`, and their residuals")
	addTable(cmd, &c.data)
	flags.StringArrayVarP(&c.outputs, "output", "o", nil, "write the picture to this `file`, .png or .svg; may be repeated")
	return cmd
}

func (c *plotCommand) checkArguments(cmd *cobra.Command, _ []string) error {
	if len(c.outputs) == 0 {
		return errors.New("no output is given; add one, such as -o net.png")
	}
	for _, path := range c.outputs {
		if !chart.Supports(path) {
			return fmt.Errorf("cannot draw to %s: the name must end in .png or .svg", path)
		}
	}
	return checkTableFlags(cmd, "data")
}

func (c *plotCommand) run(cmd *cobra.Command, args []string) error {
	target, err := c.target.read()
	if err != nil {
		return err
	}
	model, err := loadNetwork(cmd, args[0])
	if err != nil {
		return err
	}
	ctx := interruptible(cmd)
	if err := checkWritable(ctx, c.outputs); err != nil {
		return err
	}
	if len(c.data.Paths) > 0 {
		c.data.UsualInputs, c.data.UsualOutputs = model.Inputs(), model.Outputs()
		if c.options.Data, err = sobolev.ReadTable(ctx, c.data); err != nil {
			return err
		}
	}
	c.options.At = strings.Join(c.at, ",")
	progress := startProgress()
	progress.show("drawing")
	samples, err := slice.Sample(ctx, model, target, c.options)
	if err == nil {
		r := model.Report()
		err = writeAll(ctx, c.outputs, samples.Figure(r, target, count(r.Weights, "weight")+", "+count(r.Layers, "layer")).Write)
	}
	progress.stop()
	if err != nil {
		return err
	}
	if wantsJSON(cmd) {
		return printJSON(map[string][]string{"wrote": c.outputs})
	}
	_, err = fmt.Println("wrote", printable(strings.Join(c.outputs, ", ")))
	return err
}
