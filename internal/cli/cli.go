// Package cli is the command line: flags and printing, over the root package.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
)

// The exit statuses.
const (
	exitDone    = 0
	exitFailed  = 1
	exitUsage   = 2
	exitRefuted = 3
	exitUnknown = 4
)

// Main runs the command that os.Args names, and returns the exit status.
func Main() int {
	cmd, err := newRoot().ExecuteC()
	if err == nil {
		return exitDone
	}
	if status, ok := errors.AsType[verdict](err); ok {
		return int(status)
	}
	_, failed := errors.AsType[failure](err)
	switch {
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "sobolev: interrupted")
	case failed:
		fmt.Fprintln(os.Stderr, "sobolev:", err)
	default:
		fmt.Fprintf(os.Stderr, "sobolev: %v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
		return exitUsage
	}
	return exitFailed
}

// failure marks an error in the work itself. Any other is in how the command was called.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// verdict is the exit status of a command that has printed its answer, and whose answer is not yes.
type verdict int

func (v verdict) Error() string { return fmt.Sprint("exit status ", int(v)) }

// working wraps the body of a command, which runs once its arguments are seen to be well formed.
func working(run func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		err := run(cmd, args)
		if err == nil || errors.Is(err, sobolev.ErrExtension) {
			return err
		}
		return failure{err}
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "sobolev",
		Short: "Compile formulas into ReLU networks with proved bounds on values and gradients",
		Example: `  sobolev build 'sin(pi*x)*exp(y)' --var x=0:1 --var y=-1:1 --eps 1e-4 -o wave.relu -o wave.onnx
  sobolev eval wave.relu --at x=0.5,y=0 --grad`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().Bool("json", false, "print one JSON object on standard output")
	root.SetFlagErrorFunc(explainFlagError)
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", ".FlagUsagesWrapped 120 "))
	addGroup(root, "Make a network:", newBuild(), newFit(), newTrain())
	addGroup(root, "Use one:", newEval(), newInfo(), newExport())
	addGroup(root, "Examine errors:", newCertify(), newMeasure(), newPlot(), newRates())
	return root
}

// otherCommands holds what other tools call a command.
var otherCommands = map[string][]string{
	"build": {"compile", "approximate"}, "eval": {"run", "predict", "evaluate"}, "info": {"show", "inspect"},
	"export": {"convert"}, "certify": {"verify", "check", "prove"}, "measure": {"norm"}, "plot": {"draw"},
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID, cmd.SuggestFor, cmd.Flags().SortFlags = title, otherCommands[cmd.Name()], false
	}
	root.AddCommand(commands...)
}

// release is set by scripts/release.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// interruptible returns a context that Ctrl-C cancels, so that temporary files get removed.
// If the command is stuck, as in a write to a full pipe, a later Ctrl-C ends the process.
func interruptible(cmd *cobra.Command) context.Context {
	signals := []os.Signal{syscall.SIGTERM}
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signals = append(signals, s)
		}
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), signals...)
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	return ctx
}
