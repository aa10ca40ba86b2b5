package compile

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/sobolev/sobolev/internal/formula"
)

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
