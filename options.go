package sobolev

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/compile"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/internal/point"
)

// Options say how close the network must be, and of what shape. Only Eps, or Grid, is required.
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

	// Method is "auto", the default, which compiles the formula, or one of the
	// papers' grid networks: "linear", or "taylor" with an Order.
	Method string
	// Order, at least 2, is one more than the degree of the Taylor polynomials.
	Order int
	// Grid may replace Eps for a grid method. It holds the cells along each input, or one number for all.
	Grid []int

	// Precision is "float64", the default, or "float32": of the weights, and of the arithmetic that the bounds cover.
	Precision string
	// Minimize is "weights", the default, "relus" or "layers".
	Minimize string
	// MaxLayers, unless it is zero, limits the layers, the output layer included.
	MaxLayers int
	// Side is "over" for a network that is never below the formula, or "under" for one never above it.
	Side string
	// ExactAt is a point, such as "x=0,y=0", at which the network has no error but rounding.
	ExactAt string
	// Clamp makes the network itself clamp its inputs to the box.
	Clamp bool

	// Progress, if set, is told of each stage as it begins.
	Progress func(stage string)
}

func (o Options) forCompiler(problem *formula.Problem) (settings compile.Options, err error) {
	settings = compile.Options{
		Tolerance: norm.Tolerance{Eps: slices.Clone(o.Eps), GradEps: slices.Clone(o.GradEps), Relative: o.Relative, Norm: norm.Default()},
		Setting:   circuit.Setting{Clamp: o.Clamp}, MaxLayers: o.MaxLayers, Progress: o.Progress,
	}
	if settings.Setting.Single, err = isSingle(o.Precision); err != nil {
		return settings, err
	}
	quantities := map[string]compile.Quantity{"weights": compile.Weights, "relus": compile.Relus, "layers": compile.Layers}
	if settings.Minimize, err = choose("quantity to minimize", o.Minimize, quantities); err != nil {
		return settings, err
	}
	if settings.Side, err = choose("side", o.Side, map[string]compile.Side{"over": compile.Over, "under": compile.Under}); err != nil {
		return settings, err
	}
	if o.ExactAt != "" {
		var names []string
		for _, input := range problem.Inputs {
			names = append(names, input.Name)
		}
		if settings.ExactAt, err = point.Parse(names, o.ExactAt); err != nil {
			return settings, fmt.Errorf("--exact-at %s: %w", o.ExactAt, err)
		}
	}
	if o.Norm != "" {
		settings.Norm, err = norm.Parse(o.Norm)
	}
	return settings, err
}

func isSingle(precision string) (bool, error) {
	return choose("precision", precision, map[string]bool{"float64": false, "float32": true})
}

// choose looks a word up. No word gives the zero value, which is each option's default.
func choose[T any](option, word string, choices map[string]T) (T, error) {
	choice, known := choices[word]
	if !known && word != "" {
		return choice, fmt.Errorf("%q is not a %s; choose from %s", word, option, strings.Join(slices.Sorted(maps.Keys(choices)), ", "))
	}
	return choice, nil
}

// recorded is what a file keeps of the options.
func (o Options) recorded(settings compile.Options) model.Options {
	recorded := model.Options{
		Norm: settings.Norm.String(), Eps: settings.Eps, GradEps: settings.GradEps, Relative: o.Relative,
		MaxLayers: o.MaxLayers, Side: o.Side, ExactAt: settings.ExactAt, Clamp: o.Clamp,
	}
	if settings.Minimize != compile.Weights {
		recorded.Minimize = o.Minimize
	}
	return recorded
}
