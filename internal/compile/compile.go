// Package compile turns formulas into a small network with a proved error. All
// of it is heuristic: whatever it designs, package prove bounds from scratch.
package compile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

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
	if all, err := withCandidates(usual, wider, reserveRewrites); err == nil {
		options.steady = true
		if result, err = smallest(ctx, problem, all, options); err == nil {
			return result, nil
		}
	}
	return nil, cmp.Or(ctx.Err(), refusal)
}

// maxAdvisedOperations keeps a refusal quick: finding a tolerance that builds takes six more builds.
const maxAdvisedOperations = 3000

func operations(problem *formula.Problem) (count int) {
	for id := range formula.ID(problem.Graph.Len()) {
		count += len(problem.Graph.Operands(id))
	}
	return count
}

// withNearestTolerance adds to a refusal the least tolerance, of the form 1, 2 or 5 times a power of ten, that does build.
func withNearestTolerance(ctx context.Context, problem *formula.Problem, options Options, refusal error) error {
	flag, asked := "--eps", slices.Min(options.Eps)
	if len(options.GradEps) > 0 {
		flag, asked = "--eps and --grad-eps of at least", min(asked, slices.Min(options.GradEps))
	}
	const stepsPerDecade, decades = 3, 24
	tolerance := func(step int) float64 {
		return []float64{1, 2, 5}[step%stepsPerDecade] * math.Pow10(int(math.Floor(math.Log10(asked)))+step/stepsPerDecade)
	}
	atLeast := func(tolerances []float64, least float64) (raised []float64) {
		for _, t := range tolerances {
			raised = append(raised, max(t, least))
		}
		return raised
	}
	step := sort.Search(stepsPerDecade*decades, func(step int) bool {
		wider := options
		wider.Eps, wider.GradEps = atLeast(options.Eps, tolerance(step)), atLeast(options.GradEps, tolerance(step))
		_, err := compile(ctx, problem, wider)
		return err == nil
	})
	if step == stepsPerDecade*decades || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), refusal)
	}
	return fmt.Errorf("%w\nfloat32 can reach %s %.1g; for less, use --precision float64", refusal, flag, tolerance(step))
}
