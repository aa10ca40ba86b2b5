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
	"github.com/sobolev/sobolev/internal/parallel"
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
		if options.Setting.Single && operations(problem) <= maxAdvisedOperations {
			err = withNearestTolerance(ctx, problem, options, err)
		}
	case options.Setting.Clamp:
		err = fmt.Errorf("%w\nwith --clamp the formula must also be well behaved just outside the box, by %.0e of each input's size", err, options.Setting.ClampMargin(interval.Point(1)))
	}
	return result, err
}

// compile designs a network for each way to lower the formulas, and has the smallest proved.
func compile(ctx context.Context, problem *formula.Problem, options Options) (*Result, error) {
	wider, err := options.Setting.Widen(problem)
	if err != nil {
		return nil, err
	}
	programs, err := candidates(wider)
	if err != nil {
		return nil, err
	}
	options.report("designing")
	planners, refusals := make([]*planner, len(programs)), make([]error, len(programs))
	if err := parallel.Each(ctx, len(programs), func(k int) error {
		planners[k], refusals[k] = designed(ctx, problem, programs[k], options)
		return nil
	}); err != nil {
		return nil, err
	}
	refusal := refusals[0] // in the user's own terms, not those of a rewritten formula
	planners = slices.DeleteFunc(planners, func(p *planner) bool { return p == nil })
	slices.SortStableFunc(planners, func(a, b *planner) int {
		if options.Minimize == Layers && a.size.Layers != b.size.Layers {
			return a.size.Layers - b.size.Layers
		}
		return a.cost() - b.cost()
	})
	for _, planner := range planners {
		result, err := planner.prove(ctx)
		if err == nil {
			return result, nil
		}
		refusal = cmp.Or(refusal, err)
	}
	return nil, cmp.Or(ctx.Err(), refusal)
}

func designed(ctx context.Context, problem *formula.Problem, c candidate, options Options) (*planner, error) {
	p, err := newPlanner(ctx, problem, c, options)
	if err == nil {
		err = p.shape(ctx)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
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
