// Package compile turns formulas into a small network with a proved error. All
// of it is heuristic: whatever it designs, package prove bounds from scratch.
package compile

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/relu"
)

// Result is a network and what is proved of it.
type Result struct {
	Network *relu.Network
	Claim
	Certificate []byte // a circuit.Certificate, as JSON
}

// Compile builds a network within the tolerances, or says why there is none.
func Compile(ctx context.Context, problem *formula.Problem, options Options) (*Result, error) {
	if err := options.validate(problem); err != nil {
		return nil, err
	}
	options.report("checking the domain")
	if err := problem.CheckDomain(ctx); err != nil {
		return nil, err
	}
	result, err := compile(ctx, problem, options)
	switch {
	case err == nil || ctx.Err() != nil:
	case errors.As(err, new(belowRounding)):
		if !options.Terse && options.Setting.Single && operations(problem) <= maxAdvisedOperations {
			err = withNearestTolerance(ctx, problem, options, err)
		}
	case options.Setting.Clamp:
		err = fmt.Errorf("%w\nwith --clamp the formula must also be well behaved just outside the box, by %.0e of each input's size", err, options.Setting.ClampMargin(interval.Point(1)))
	}
	return result, err
}

// compile tries for the smallest network and, if rounding is in the way, for one that rounds less.
func compile(ctx context.Context, problem *formula.Problem, options Options) (*Result, error) {
	wider, err := options.Setting.Widen(problem)
	if err != nil {
		return nil, err
	}
	usual, err := withCandidates(nil, wider, usualRewrites)
	if err != nil {
		return nil, err
	}
	result, refusal := smallest(ctx, problem, usual, options)
	if rounds := errors.As(refusal, new(belowRounding)) || (options.Setting.Single && errors.As(refusal, new(tooFewLayers))); !rounds {
		return result, refusal
	}
	all, err := withCandidates(usual, wider, reserveRewrites)
	if err != nil {
		return nil, refusal
	}
	options.steady = true
	for _, options.hopeful = range []bool{false, true} {
		if result, err = smallest(ctx, problem, all, options); err == nil {
			return result, nil
		}
		if !errors.As(err, new(belowRounding)) || options.limitsLayers() || operations(problem) > maxAdvisedOperations {
			break // another search would keep the refusal waiting too long
		}
	}
	return nil, cmp.Or(ctx.Err(), refusal)
}
