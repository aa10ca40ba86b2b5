package sobolev

import (
	"context"
	"fmt"

	"github.com/sobolev/sobolev/internal/compile"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/grid"
	"github.com/sobolev/sobolev/internal/model"
)

func buildGrid(ctx context.Context, problem *formula.Problem, options Options, settings compile.Options) (*model.Model, error) {
	if flag := shapeFlag(settings); flag != "" {
		return nil, fmt.Errorf("--method %s is a fixed construction, and cannot honour %s: leave it out, or use the default method", options.Method, flag)
	}
	if settings.Progress == nil {
		settings.Progress = func(string) {}
	}
	result, err := grid.Build(ctx, problem, grid.Options{
		Method: grid.Method(options.Method), Order: options.Order, Cells: options.Grid,
		Eps: settings.Eps, GradEps: settings.GradEps, Relative: settings.Relative, Norm: settings.Norm, Progress: settings.Progress,
	})
	if err != nil {
		return nil, err
	}
	return &model.Model{
		Description: model.Description{Method: options.Method, Precision: model.Float64, Bounds: result.Bounds, KinkMargin: result.KinkMargin},
		Network:     result.Network,
		Ranges:      result.Ranges,
		Certificate: result.Certificate,
	}, nil
}

// shapeFlag names an option that is set and that only the default method has.
func shapeFlag(settings compile.Options) string {
	switch {
	case settings.Setting.Single:
		return "--precision float32"
	case settings.Setting.Clamp:
		return "--clamp"
	case settings.Minimize != compile.Weights:
		return "--minimize"
	case settings.MaxLayers != 0:
		return "--max-layers"
	case settings.Side != compile.EitherSide:
		return "--side"
	case settings.ExactAt != nil:
		return "--exact-at"
	}
	return ""
}
