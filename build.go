package sobolev

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/sobolev/sobolev/internal/compile"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/model"
)

// Build compiles a problem into a network whose error is proved to be within the
// tolerance at every point of the box. What it cannot prove it refuses, with the cause.
func Build(ctx context.Context, problem Problem, options Options) (*Model, error) {
	parsed, err := formula.Parse(formula.Source(problem))
	if err != nil {
		return nil, err
	}
	settings, err := options.forCompiler(parsed)
	if err != nil {
		return nil, err
	}
	build, err := choose("method", cmp.Or(options.Method, "auto"), map[string]method{"auto": buildCompiled, "linear": buildGrid, "taylor": buildGrid})
	if err != nil {
		return nil, err
	}
	data, err := build(ctx, parsed, options, settings)
	if err != nil {
		return nil, err
	}
	describe(data, parsed)
	data.Options = options.recorded(settings)
	// A model that Load would refuse must not be saved.
	if err := data.Validate(); err != nil {
		return nil, fmt.Errorf("the network cannot be stored: %w", err)
	}
	return newModel(data), nil
}

// A method returns a network with its ranges, certificate, precision and bounds.
type method func(context.Context, *formula.Problem, Options, compile.Options) (*model.Model, error)

func buildCompiled(ctx context.Context, problem *formula.Problem, options Options, settings compile.Options) (*model.Model, error) {
	if options.Order != 0 || len(options.Grid) > 0 {
		return nil, errors.New("--order and --grid are for a grid method: add --method taylor or --method linear")
	}
	result, err := compile.Compile(ctx, problem, settings)
	if err != nil {
		return nil, err
	}
	data := &model.Model{
		Description: model.Description{Method: "auto", Precision: model.Float64, KinkMargin: result.KinkMargin, ClampMargin: result.ClampMargin},
		Network:     result.Network,
		Ranges:      result.Ranges,
		Certificate: &model.Certificate{Kind: compile.Kind, Version: compile.Version, Data: result.Certificate},
	}
	if result.Setting.Single {
		data.Precision = model.Float32
	}
	for _, bound := range result.Outputs {
		data.Bounds = append(data.Bounds, model.Bound{Norm: bound.Norm, Value: bound.Value, Gradient: bound.Gradient})
	}
	return data, nil
}

// describe adds what the network is proved to approximate, and where.
func describe(data *model.Model, problem *formula.Problem) {
	data.Status, data.Target = model.Proved, formulaTarget(problem)
	for i, input := range problem.Inputs {
		data.Inputs, data.Box = append(data.Inputs, input.Name), append(data.Box, [2]float64{data.Ranges[i].Lo, data.Ranges[i].Hi})
	}
	for _, output := range problem.Outputs {
		data.Outputs = append(data.Outputs, output.Name)
	}
}
