package sobolev

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sobolev/sobolev/internal/compile"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/norm"
)

// Problem is a function on a box, as text.
type Problem struct {
	// Variables declares the inputs in order, each like "x=0:2*pi".
	// They add to or override the ranges of a problem file.
	Variables []string `json:"variables,omitempty"`
	// Formulas holds one formula for each output. "name = formula" names the output.
	Formulas []string `json:"formulas,omitempty"`
	// File is the text of a problem file, in place of Formulas, and FileName names it in messages.
	File     string `json:"file,omitempty"`
	FileName string `json:"file_name,omitempty"`
}

// ReadProblem reads a problem file, in UTF-8 or, with a byte-order mark, in UTF-16.
func ReadProblem(path string) (Problem, error) {
	file, err := os.Open(path)
	if err != nil {
		return Problem{}, err
	}
	defer file.Close() //nolint:errcheck // only read
	decoded := transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, formula.MaxBytes+1))
	if err != nil {
		return Problem{}, err
	}
	if len(text) > formula.MaxBytes {
		return Problem{}, fmt.Errorf("%s is past the limit of 1 MB for a problem file; name repeated parts once", path)
	}
	return Problem{File: string(text), FileName: path}, nil
}

// Options say how close the network must be. Only Eps is required.
type Options struct {
	// Eps is the tolerance in the norm: one number, or one for each output.
	Eps []float64
	// GradEps, if given, is a separate tolerance for the derivatives, in the same form.
	GradEps []float64
	// Relative makes tolerances fractions of each output's range and of each derivative's largest size.
	Relative bool
	// Norm is "Linf", "L2", "H1", or any "Lp" or "Ws,p" with s ≤ 1. The default,
	// "W1,inf", is the larger of the value error and the derivative errors.
	Norm string
	// Progress, if set, is told of each stage as it begins.
	Progress func(stage string)
}

// Build compiles a problem into a network whose error is proved to be within the
// tolerance at every point of the box. What it cannot prove it refuses, with the cause.
func Build(ctx context.Context, problem Problem, options Options) (*Model, error) {
	settings, err := options.forCompiler()
	if err != nil {
		return nil, err
	}
	parsed, err := formula.Parse(formula.Source(problem))
	if err != nil {
		return nil, err
	}
	result, err := compile.Compile(ctx, parsed, settings)
	if err != nil {
		return nil, err
	}
	data := &model.Model{
		Description: describe(parsed, settings, result),
		Network:     result.Network,
		Ranges:      result.Ranges,
		Certificate: &model.Certificate{Kind: "circuit", Version: 1, Data: result.Certificate},
	}
	// A model that Load would refuse must not be saved.
	if err := data.Validate(); err != nil {
		return nil, fmt.Errorf("the network cannot be stored: %w", err)
	}
	return newModel(data), nil
}

func (o Options) forCompiler() (settings compile.Options, err error) {
	settings = compile.Options{
		Eps: slices.Clone(o.Eps), GradEps: slices.Clone(o.GradEps), Relative: o.Relative, Norm: norm.Default(), Progress: o.Progress,
	}
	if o.Norm != "" {
		settings.Norm, err = norm.Parse(o.Norm)
	}
	return settings, err
}

func describe(problem *formula.Problem, options compile.Options, result *compile.Result) model.Description {
	source := model.Formula(Problem(problem.Source).clone())
	if source.FileName != "" {
		source.FileName = filepath.Base(source.FileName) // the folder means nothing to whoever gets the file
	}
	d := model.Description{
		Status:      model.Proved,
		Method:      "auto",
		Precision:   model.Float64,
		Target:      &model.Target{Kind: model.FormulaTarget, Formula: &source},
		Options:     model.Options{Norm: options.Norm.String(), Eps: options.Eps, GradEps: options.GradEps, Relative: options.Relative},
		KinkMargin:  result.KinkMargin,
		ClampMargin: result.ClampMargin,
	}
	for _, input := range problem.Inputs {
		d.Inputs, d.Box = append(d.Inputs, input.Name), append(d.Box, [2]float64{input.Lo, input.Hi})
	}
	for i, output := range problem.Outputs {
		bound := result.Outputs[i]
		d.Outputs = append(d.Outputs, output.Name)
		d.Bounds = append(d.Bounds, model.Bound{Norm: bound.Norm, Value: bound.Value, Gradient: bound.Gradient})
	}
	return d
}

func (p Problem) clone() Problem {
	p.Variables, p.Formulas = slices.Clone(p.Variables), slices.Clone(p.Formulas)
	return p
}
