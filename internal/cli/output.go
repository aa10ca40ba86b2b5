package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sobolev/sobolev"
)

// outputFlags name the files that a network is written to.
type outputFlags struct {
	paths []string
	batch uint16
}

func (o *outputFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&o.paths, "output", "o", nil, "write the network to this `file`: .relu, .onnx, .nnet, .safetensors, .lp, .mps or .c; may be repeated")
	cmd.Flags().Uint16Var(&o.batch, "batch", 0, "fix an ONNX file's batch at this `size`, such as 1 (default: any)")
}

func (o *outputFlags) checkArguments(cmd *cobra.Command, _ []string) error {
	if cmd.Flags().Changed("batch") && !slices.ContainsFunc(o.paths, func(path string) bool { return hasExtension(path, ".onnx") }) {
		return errors.New("--batch is only for an ONNX file; add one, such as -o net.onnx")
	}
	for _, path := range o.paths {
		if filepath.Ext(path) == "" && cmd.Flags().Lookup("outputs") != nil {
			return fmt.Errorf("--output names a file with its extension, such as %s.relu; --outputs chooses columns", path)
		}
	}
	return nil
}

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}

// saved is a network's report, and the files that it went to.
type saved struct {
	sobolev.Report
	Files []sobolev.File `json:"files,omitempty"`
}

// save checks the paths, runs the work that makes a model under a spinner, and writes the model.
func (o *outputFlags) save(ctx context.Context, work func(show func(stage string)) (*sobolev.Model, error)) (saved, error) {
	if err := sobolev.CheckOutputs(ctx, o.paths...); err != nil {
		return saved{}, err
	}
	progress := startProgress()
	defer progress.stop()
	model, err := work(progress.show)
	if err != nil {
		return saved{}, err
	}
	progress.show("writing")
	files, err := model.Export(ctx, sobolev.ExportOptions{Batch: int(o.batch)}, o.paths...)
	if err != nil {
		return saved{}, err
	}
	return saved{model.Report(), files}, nil
}

// fields is the text report, with more fields before that of the files.
func (s saved) fields(more ...field) []field {
	return slices.Concat(reportFields(s.Report), more, []field{s.wrote()})
}

// wrote lists plain files on one line, and then each that has a summary.
func (s saved) wrote() field {
	if len(s.Files) == 0 {
		return field{"wrote", "nothing; add -o NAME.relu to keep the network"}
	}
	var plain, lines []string
	for _, file := range s.Files {
		if file.Summary == "" {
			plain = append(plain, file.Path)
		} else {
			lines = append(lines, file.Path+": "+file.Summary)
		}
	}
	return field{"wrote", strings.TrimSpace(strings.Join(plain, ", ") + "\n" + strings.Join(lines, "\n"))}
}
