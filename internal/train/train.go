// Package train fits a dense ReLU network to the values and derivatives of a target.
//
// The loss is a weighted H¹ norm of the error. Its gradient includes the movement of the
// kinks, and a preconditioned form of Adam follows it, in float32. A batch is cut into
// shards whose gradients are added in order, so the number of cores changes no bit.
package train

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/sobolev/sobolev/internal/parallel"
	"github.com/sobolev/sobolev/relu"
)

// These are heuristics, tried on smooth functions of one to eight inputs.
const (
	shards, shardPoints = 2, 128 // in a batch, and in each of them
	peakRate            = 0.01   // after warmSteps, and from there it falls evenly to zero
	warmSteps           = 50
	reviewSteps         = 200 // between two reviews, after the first few
	observeSteps        = 4   // between two gradients that count toward the optimiser's axes
	averageRate         = 0.05
)

// Options say what to train. They must pass Validate.
type Options struct {
	Widths     []int // of the hidden layers
	Steps      int
	Seed       uint64
	ValuesOnly bool
	// Single rounds the result to float32, and finds its errors in that arithmetic.
	Single bool
	// Relative weighs derivatives as if every input ran from −1 to 1.
	Relative bool
	// Progress, if set, is told the errors of the best network so far.
	Progress func(step int, errors []Errors)
}

// Result is the best network that training met.
type Result struct {
	Network *relu.Network
	Errors  []Errors // for each output, on Samples points that no step used
	Samples int
	Steps   int // fewer than were asked for, if the context ended
}

type trainer struct {
	Options
	target     *Target
	loss       *loss
	network    *network
	passes     []*pass
	optimisers []*optimiser
	// average follows the weights with less noise, so that a run that is cut short has a good network.
	average []layer

	best       *relu.Network
	bestErrors []Errors
}

// Train runs until its steps are done or ctx is, and in both cases returns the best network so far.
func Train(ctx context.Context, target *Target, options Options) (*Result, error) {
	t, err := newTrainer(target, options)
	if err != nil {
		return nil, err
	}
	step := 0
	for nextReview := 0; step < t.Steps && ctx.Err() == nil; step++ {
		review := step == nextReview
		if review {
			nextReview += min(1+step/4, reviewSteps)
			t.network.fitKinks(t.passes[0])
			if err := t.check(step); err != nil {
				return nil, err
			}
		}
		if err := t.step(context.WithoutCancel(ctx), step, review); err != nil {
			return nil, err
		}
	}
	if err := t.check(step); err != nil {
		return nil, err
	}
	found, err := target.errorsOn(target.test, t.evaluator(t.best))
	return &Result{Network: t.best, Errors: found, Samples: target.count(target.test), Steps: step}, err
}

func newTrainer(target *Target, options Options) (*trainer, error) {
	sizes := slices.Concat([]int{len(target.box)}, options.Widths, []int{target.outputs})
	t := &trainer{Options: options, target: target, loss: newLoss(target, options), network: newNetwork(sizes), average: newLayers(sizes)}
	for range shards {
		t.passes = append(t.passes, newPass(t.network, t.loss, target))
	}
	if err := t.passes[0].load(0); err != nil {
		return nil, err
	}
	t.network.initialise(t.passes[0], rand.New(rand.NewPCG(options.Seed, 0)))
	for i, l := range t.network.layers {
		t.optimisers = append(t.optimisers, newOptimiser(l))
		t.network.transpose(i)
		copy(t.average[i].Entries(), l.Entries())
	}
	return t, nil
}

// step takes one step. At a review, the optimisers choose their axes anew.
func (t *trainer) step(ctx context.Context, step int, review bool) error {
	err := parallel.Each(ctx, shards, func(shard int) error {
		p := t.passes[shard]
		err := p.load(uint64(step*shards+shard) * shardPoints)
		p.differentiate()
		return err
	})
	if err != nil {
		return err
	}
	return parallel.Each(ctx, len(t.optimisers), func(i int) error {
		t.update(i, step, review)
		return nil
	})
}

// update moves one layer.
func (t *trainer) update(i, step int, review bool) {
	gradient, o := t.passes[0].gradient[i], t.optimisers[i]
	sum := gradient.Entries()
	for _, p := range t.passes[1:] {
		for k, g := range p.gradient[i].Entries()[:len(sum)] {
			sum[k] += g
		}
	}
	if review || step%observeSteps == 0 {
		o.observe(gradient.Matrix)
	}
	if review {
		o.turn()
	}
	warmth, left := min(float64(step+1)/warmSteps, 1), 1-float64(step)/float64(t.Steps)
	o.step(gradient.Matrix, peakRate*warmth*left)
	weights, average := t.network.layers[i].Entries()[:len(sum)], t.average[i].Entries()[:len(sum)]
	for k, move := range sum {
		weights[k] += move
		average[k] += averageRate * (weights[k] - average[k])
	}
	t.network.transpose(i)
}

func (t *trainer) evaluator(n *relu.Network) *relu.Evaluator {
	if t.Single {
		return relu.NewEvaluator32(n)
	}
	return relu.NewEvaluator(n)
}

// check keeps the network if it is the best so far.
func (t *trainer) check(step int) error {
	n := t.loss.unscaled(t.average)
	if t.Single {
		for _, values := range [][]float64{n.Weight, n.Bias} {
			for i, v := range values {
				values[i] = float64(float32(v))
			}
		}
	}
	if n.Validate() != nil {
		return errors.New("the weights have left the range of floating-point numbers; choose units in which the inputs and outputs are nearer to 1")
	}
	found, err := t.target.errorsOn(t.target.check, t.evaluator(n))
	if err != nil {
		return err
	}
	if t.best == nil || t.loss.of(found) < t.loss.of(t.bestErrors) {
		t.best, t.bestErrors = n, found
	}
	if t.Progress != nil {
		t.Progress(step, t.bestErrors)
	}
	return nil
}
