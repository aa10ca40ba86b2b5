package sobolev

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/internal/train"
)

// TrainOptions say which network to train, and for how long. Widths and Steps are required.
type TrainOptions struct {
	// Widths holds the number of neurons in each hidden layer.
	Widths []int
	// Steps is the number of batches, each of 256 samples. Some thousands suit most targets.
	Steps int
	// Seed picks the first weights and the samples. The same seed gives the same network, on any number of cores.
	Seed uint64
	// Norm is "H1", the default, to train on values and derivatives, or "L2" for values alone.
	Norm string
	// Relative weighs derivatives as if every input ran from −1 to 1: for inputs of unlike units.
	Relative bool
	// Precision is "float64", the default, or "float32": of the weights, and of the arithmetic in which errors are found.
	Precision string
	// Progress, if set, is told now and then how good the best network so far is.
	Progress func(TrainErrors)
}

// TrainErrors are root-mean-square errors after some steps, on samples that no step used.
// Squares are summed over the outputs, and for the gradient over the inputs too.
type TrainErrors struct {
	Steps       int      `json:"steps"`
	ValueRMS    float64  `json:"value_rms"`
	GradientRMS *float64 `json:"gradient_rms"` // of the derivatives that the target gives; nil if it gives none
}

// Training is a trained model, whose status is "estimated", with its errors on so many samples.
type Training struct {
	Model *Model `json:"-"`
	TrainErrors
	Samples int `json:"samples"`
}

// Train fits a dense network to the values and derivatives of a target. If ctx ends
// once the steps have begun, it returns the best network so far, with fewer Steps and no error.
func Train(ctx context.Context, target TrainTarget, options TrainOptions) (*Training, error) {
	settings, chosen, err := options.forTrainer()
	if err != nil {
		return nil, err
	}
	description, samples, err := target.prepare(ctx, options.Seed)
	if err != nil {
		return nil, err
	}
	result, err := train.Train(ctx, samples, settings)
	if err != nil {
		return nil, err
	}
	data := &model.Model{Description: description, Network: result.Network}
	data.Status, data.Method, data.Precision = model.Estimated, "train", model.Float64
	if settings.Single {
		data.Precision = model.Float32
	}
	data.Options.Relative = options.Relative
	recordErrors(&data.Description, result.Errors, chosen, circuit.Setting{Single: settings.Single})
	if err := data.Validate(); err != nil {
		return nil, fmt.Errorf("the network cannot be stored: %w", err)
	}
	return &Training{newModel(data), summarise(result.Steps, result.Errors), result.Samples}, nil
}

func (o TrainOptions) forTrainer() (settings train.Options, chosen norm.Norm, err error) {
	settings = train.Options{Widths: o.Widths, Steps: o.Steps, Seed: o.Seed, Relative: o.Relative}
	if o.Progress != nil {
		settings.Progress = func(step int, found []train.Errors) { o.Progress(summarise(step, found)) }
	}
	if settings.Single, err = isSingle(o.Precision); err != nil {
		return settings, chosen, err
	}
	if chosen, err = norm.Parse(cmp.Or(o.Norm, "H1")); err != nil || chosen.P != 2 || chosen.S != 0 && chosen.S != 1 {
		return settings, chosen, fmt.Errorf("training lowers the norm H1 or L2, not %q", o.Norm)
	}
	settings.ValuesOnly = chosen.S == 0
	return settings, chosen, settings.Validate()
}

func summarise(steps int, found []train.Errors) TrainErrors {
	summary := TrainErrors{Steps: steps}
	var gradient float64
	for _, e := range found {
		summary.ValueRMS = math.Hypot(summary.ValueRMS, e.Value.RMS)
		for _, slope := range e.Slopes {
			if slope.Known() {
				gradient, summary.GradientRMS = math.Hypot(gradient, slope.RMS), &gradient
			}
		}
	}
	return summary
}

// recordErrors enters the sampled errors where a proved model has its bounds, and widens the box to the precision.
func recordErrors(d *model.Description, found []train.Errors, chosen norm.Norm, setting circuit.Setting) {
	var inputs formula.Problem
	for _, side := range d.Box {
		inputs.Inputs = append(inputs.Inputs, formula.Variable{Lo: side[0], Hi: side[1]})
	}
	box := setting.Box(&inputs)
	for i, side := range box {
		d.Box[i] = [2]float64{side.Lo, side.Hi}
	}
	if slices.ContainsFunc(found, func(e train.Errors) bool { return !e.HasGradient() }) {
		chosen.S = 0
	}
	d.Options.Norm = chosen.String()
	for _, e := range found {
		bound, rms := model.Bound{Value: e.Value.Max}, e.Value.RMS
		if e.HasGradient() {
			for _, slope := range e.Slopes {
				bound.Gradient, rms = append(bound.Gradient, slope.Max), math.Hypot(rms, chosen.S*slope.RMS)
			}
		}
		bound.Norm = min(rms*min(chosen.OfOne(box), math.MaxFloat64), math.MaxFloat64)
		d.Bounds = append(d.Bounds, bound)
	}
}
