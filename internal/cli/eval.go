package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/sobolev/sobolev"
)

var outsideWords = map[string]sobolev.Outside{"error": sobolev.Refuse, "clamp": sobolev.Clamp, "extrapolate": sobolev.Extrapolate}

type evalCommand struct {
	at, outputs []string
	outside     string
	network     networkFlags
	options     sobolev.StreamOptions
}

func newEval() *cobra.Command {
	c := evalCommand{outside: "error"}
	cmd := &cobra.Command{
		Use:   "eval NET [POINTS]",
		Short: "Evaluate a network, and its gradient, at points",
		Long: `Evaluate a network, and write one row for each point.

POINTS is a .npy array or a text table: CSV, TSV or space-separated. Columns are
found by the inputs' names in a header, or else taken in order. Without POINTS
or --at, the table is read from standard input.`,
		Example: `  sobolev eval wave.relu --at x=0.5,y=0 --grad
  sobolev eval wave.relu points.csv -o values.csv
  sobolev eval wave.relu points.npy -o values.npy --outside clamp`,
		Args: cobra.MatchAll(networkAnd(1), c.checkArguments),
		RunE: working(c.run),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&c.at, "at", nil, "a `point`, such as x=0.5,y=pi/4; may be repeated")
	flags.BoolVar(&c.options.Gradient, "grad", false, "add the derivatives, output by output")
	flags.Var(choice{&c.outside, []string{"error", "clamp", "extrapolate"}}, "outside", "what to do with a point outside the box")
	flags.StringSliceVar(&c.options.Columns, "columns", nil, "the `names` or numbers of the inputs' columns, in input order")
	flags.StringArrayVarP(&c.outputs, "output", "o", nil, "write to this `file`, .csv, .tsv, .npy or .json, and not to standard output")
	flags.Var(choice{&c.options.Format, []string{"csv", "tsv", "npy", "json"}}, "format", "the format of the results, whatever the extension")
	c.network.add(cmd)
	return cmd
}

func (c *evalCommand) toStandardOutput() bool { return len(c.outputs) == 0 || c.outputs[0] == "-" }

func (c *evalCommand) checkArguments(cmd *cobra.Command, args []string) error {
	switch {
	case len(c.at) > 0 && (len(args) > 1 || len(c.options.Columns) > 0):
		return errors.New("give either --at or a table of points, not both")
	case len(c.outputs) > 1:
		return errors.New("eval writes one file; give -o once")
	case !c.toStandardOutput():
		return nil
	case wantsJSON(cmd) && c.options.Format != "" && c.options.Format != "json":
		return fmt.Errorf("--json and --format %s both ask for standard output; send the results to a file with -o", c.options.Format)
	case c.options.Format == "npy" && isTerminal(os.Stdout):
		return errors.New(".npy is not text; send it to a file with -o, or to a pipe")
	}
	return nil
}

func (c *evalCommand) run(cmd *cobra.Command, args []string) error {
	// Starting up takes nearly the heap at which the first collection is due, and evaluating takes no more.
	debug.SetGCPercent(200)
	model, err := c.network.load(cmd, args[0])
	if err != nil {
		return err
	}
	points, err := c.openPoints(model, args[1:])
	if err != nil {
		return err
	}
	err = c.evaluate(cmd, model.WithOutside(outsideWords[c.outside]), points)
	if fault, ok := errors.AsType[*sobolev.PointError](err); ok && fault.Outside() {
		return fmt.Errorf("%w; to allow such points, use --outside clamp or --outside extrapolate", err)
	}
	return err
}

// openPoints finds the table and names it. A file stays open until the process ends.
func (c *evalCommand) openPoints(model *sobolev.Model, path []string) (io.Reader, error) {
	switch {
	case len(c.at) > 0:
		c.options.Name = "--at"
		return tableOf(model, c.at)
	case len(path) > 0 && path[0] != "-":
		c.options.Name = path[0]
		return os.Open(path[0])
	}
	if isTerminal(os.Stdin) {
		fmt.Fprintf(os.Stderr, "Type one point a line (%s). End with Ctrl-D.\n", strings.Join(model.Inputs(), ", "))
	}
	c.options.Name = "standard input"
	return os.Stdin, nil
}

func tableOf(model *sobolev.Model, points []string) (io.Reader, error) {
	var rows strings.Builder
	for _, text := range points {
		point, err := model.ParsePoint(text)
		if err != nil {
			return nil, fmt.Errorf("--at %s: %w", text, err)
		}
		rows.WriteString(joinNumbers(point) + "\n")
	}
	return strings.NewReader(rows.String()), nil
}

func (c *evalCommand) evaluate(cmd *cobra.Command, model *sobolev.Model, points io.Reader) error {
	ctx := interruptible(cmd)
	if c.toStandardOutput() {
		if wantsJSON(cmd) {
			c.options.Format = "json"
		}
		_, err := model.Stream(ctx, os.Stdout, points, c.options)
		return err
	}
	count, err := model.StreamToFile(ctx, c.outputs[0], points, c.options)
	if err != nil || !wantsJSON(cmd) {
		return err
	}
	return printJSON(struct {
		Points int64 `json:"points"`
	}{count})
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }
