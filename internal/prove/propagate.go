package prove

import (
	"context"
	"errors"
	"slices"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/program"
)

// walk carries the gadgets' errors through the program, on one box after another.
type walk struct {
	*gadgets
	encloser *program.Encloser
	exact    *program.Enclosure
	// How far the network's value and gradient may be from the exact ones, for each step on the current box.
	values, gradients []float64
	slivers           *slivers
	average           *average
	proof             *Proof
}

func (g *gadgets) propagate(ctx context.Context) (*Proof, error) {
	w := &walk{
		gadgets:   g,
		encloser:  program.NewEncloser(g.program, g.cert.Gradients != circuit.NoGradients),
		exact:     program.NewEnclosure(g.program, nil),
		values:    make([]float64, len(g.program.Steps)),
		gradients: make([]float64, g.program.Derivatives),
		slivers:   newSlivers(g.program),
		proof:     &Proof{Outputs: make([]Bound, len(g.program.Outputs))},
	}
	if g.cert.Gradients == circuit.Lipschitz && g.cert.Power > 0 {
		w.average = newAverage(g.program, g.rounding.ranges[:len(g.program.Box)], g.cert.Power)
	}
	for o := range w.proof.Outputs {
		w.proof.Outputs[o].Error = interval.Point(g.cert.Shift(o))
		if g.cert.Gradients != circuit.NoGradients {
			w.proof.Outputs[o].Gradient = make([]float64, len(g.program.Box))
		}
	}
	errPartition := errors.New("the certificate's partition does not cover the box")
	pending := [][]interval.Interval{g.program.Box}
	for _, input := range g.cert.Splits {
		if len(pending) == 0 || input < circuit.Leaf || input >= len(g.program.Box) {
			return nil, errPartition
		}
		box := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if input != circuit.Leaf {
			lower, upper := program.Bisect(box, input)
			pending = append(pending, upper, lower)
		} else if err := errors.Join(ctx.Err(), w.box(box)); err != nil {
			return nil, err
		}
	}
	if len(pending) > 0 {
		return nil, errPartition
	}
	w.takeMeans()
	return w.proof, nil
}

func (w *walk) takeMeans() {
	var means []float64
	if w.cert.Power > 0 {
		means = w.slivers.means(w.program, w.rounding.ranges[:len(w.program.Box)], w.cert.Power)
	}
	for o, s := range w.program.Outputs {
		bound, step := &w.proof.Outputs[o], &w.program.Steps[s]
		if bound.MeanGradient = slices.Clone(bound.Gradient); bound.Gradient == nil || means == nil {
			continue
		}
		for j, mean := range program.GradientOf(step, means) {
			if input := step.Inputs[j]; w.average != nil {
				bound.MeanGradient[input] = min(bound.Gradient[input], w.average.mean(o, input))
			} else {
				bound.MeanGradient[input] = add(bound.Gradient[input], mean)
			}
		}
	}
}

func (w *walk) box(box []interval.Interval) error {
	w.exact.Box = box
	clear(w.gradients)
	w.average.enter(box)
	for s := range w.program.Steps {
		w.encloser.Step(w.exact, s, w.cert.KinkMargin)
		if err := w.step(s); err != nil {
			return err
		}
		if found := w.exact.Values[s].Widen(w.values[s]); !w.cert.Steps[s].Reach.Encloses(found) {
			return &Failure{Cause: OutOfReach, Step: s, Found: found}
		}
	}
	for o, s := range w.program.Outputs {
		bound, step := &w.proof.Outputs[o], &w.program.Steps[s]
		bound.Error = bound.Error.Hull(interval.Point(w.cert.Shift(o)).Widen(add(w.values[s], w.outputs[o].value)))
		bound.Value = bound.Error.Mag()
		if bound.Gradient == nil {
			continue
		}
		for j, e := range program.GradientOf(step, w.gradients) {
			input := step.Inputs[j]
			own := w.gradientNoise(input, func(g *gadgets) noise { return g.outputs[o] })
			bound.Gradient[input] = max(bound.Gradient[input], add(e, own))
			if w.average != nil {
				w.average.add(o, input, add(min(e, program.GradientOf(step, w.average.errors)[j]), own))
			}
		}
	}
	return nil
}

func (w *walk) step(s int) error {
	step := &w.program.Steps[s]
	value := 0.0
	switch step.Kind {
	case program.Input:
	case program.Sum:
		for k, arg := range step.Args {
			value = add(value, mul(step.Coefs[k].Mag(), w.values[arg]))
			w.chain(s, k, step.Coefs[k].Mag(), 0)
		}
	case program.Curve:
		value = w.curve(s)
	case program.Product:
		value = w.product(s)
	case program.Max:
		var err error
		if value, err = w.kink(s); err != nil {
			return err
		}
	}
	own := func(g *gadgets) noise { return g.steps[s].own.plus(g.steps[s].kept) }
	w.values[s] = add(value, own(w.gadgets).value)
	for _, errors := range w.kindsOfError() {
		gradient := program.GradientOf(step, errors)
		for j, input := range step.Inputs {
			gradient[j] = add(gradient[j], w.gradientNoise(input, own))
		}
	}
	return nil
}

// kindsOfError returns the flat arrays of gradient errors: the pointwise ones, and any means.
func (w *walk) kindsOfError() [][]float64 {
	if w.average == nil {
		return [][]float64{w.gradients}
	}
	return [][]float64{w.gradients, w.average.errors}
}

// chain adds what the k-th argument passes on: the error of its gradient times
// the computed partial derivative, at most size, and its gradient times that derivative's error.
func (w *walk) chain(s, k int, size, partialError float64) {
	step := &w.program.Steps[s]
	w.slivers.gains[s][k] = max(w.slivers.gains[s][k], size)
	arg := &w.program.Steps[step.Args[k]]
	exact := program.GradientOf(arg, w.exact.Gradients)
	for _, errors := range w.kindsOfError() {
		errs, gradient := program.GradientOf(arg, errors), program.GradientOf(step, errors)
		for j, slot := range step.Slots[k] {
			gradient[slot] = add(gradient[slot], add(mul(size, errs[j]), mul(partialError, exact[j].Mag())))
		}
	}
}

func (w *walk) curve(s int) float64 {
	step, profile := &w.program.Steps[s], w.encloser.Profile(s)
	u, shift := w.exact.Values[step.Args[0]], w.values[step.Args[0]]
	neurons := &w.circuit.Steps[s]
	own := w.banks[neurons.Bank].on(neurons.Curve, u.Widen(shift))
	if w.cert.Gradients != circuit.NoGradients {
		w.chain(s, 0, add(profile.On(u.Widen(shift))[1].Mag(), own.slope), add(own.slope, profile.Change(1, u, shift)))
	}
	return add(own.value, profile.Change(0, u, shift))
}

func (w *walk) product(s int) float64 {
	step, e := &w.program.Steps[s], &w.steps[s]
	a, b := step.Args[0], step.Args[1]
	for k, other := range []int{b, a} {
		partialError := add(w.values[other], mul(add(e.slopes[0], e.slopes[1]), e.factors[k].Mag()))
		w.chain(s, k, add(w.exact.Values[other].Mag(), partialError), partialError)
	}
	return add(mul(add(w.exact.Values[a].Mag(), w.values[a]), w.values[b]), mul(w.exact.Values[b].Mag(), w.values[a]))
}
