package compile

import (
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/program"
)

// A wave that is cut out of a larger curve can be folded to half a period. From
// the first number of periods on that may pay; from the second it surely does.
const (
	fewPeriods  = 1.5
	manyPeriods = 40
	fewWaves    = 3
)

// candidate is one way to lower the formulas.
type candidate struct {
	choices program.Choices
	program *program.Program
}

// The usual rewrites compete on size. Those in reserve seldom win, but may round less, so they get a turn if all else fails.
var (
	usualRewrites   = []program.Choices{{}, {Roots: program.OfProducts}, {Logarithms: program.OfExponentials}, {Logarithms: program.OfAllFactors}, {ThroughKinks: true}, {JoinPowers: true}}
	reserveRewrites = []program.Choices{
		{Roots: program.OfSums, Rescale: true}, {Roots: program.OfProducts, Rescale: true, ThroughKinks: true}, {Roots: program.OfSums, ThroughKinks: true},
		{Roots: program.OfSums, Logarithms: program.OfExponentials, JoinPowers: true},
	}
)

// withCandidates adds to a list those programs of the rewrites that it lacks.
func withCandidates(all []candidate, problem *formula.Problem, rewrites []program.Choices) ([]candidate, error) {
	cutSets := slices.CompactFunc([][]formula.ID{waves(problem.Graph, manyPeriods), waves(problem.Graph, fewPeriods)}, slices.Equal)
	centre := slices.ContainsFunc(problem.Inputs, func(input formula.Variable) bool {
		return program.FarFromZero(interval.Interval{Lo: input.Lo, Hi: input.Hi})
	})
	for _, choices := range rewrites {
		choices.Centre = centre
		for _, choices.Cuts = range cutSets {
			c, err := factoredOrNot(problem, choices)
			if err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(all, func(other candidate) bool { return sameSteps(c.program, other.program) }) {
				all = append(all, c)
			}
		}
	}
	return all, nil
}

func factoredOrNot(problem *formula.Problem, choices program.Choices) (best candidate, err error) {
	for _, choices.Factor = range []bool{false, true} {
		p, err := program.Lower(problem, choices)
		if err != nil {
			return best, err
		}
		if best.program == nil || roughSquares(p) < roughSquares(best.program) {
			best = candidate{choices, p}
		}
	}
	return best, nil
}

// waves lists the sines and cosines of at least so many periods, and what their arguments are linear in.
// Where several waves have one argument, as in a Fourier series, one curve serves for all, so it takes more periods.
func waves(g *formula.Graph, periods float64) (cuts []formula.ID) {
	byArgument := map[formula.ID][]formula.ID{}
	for id := range formula.ID(g.Len()) {
		if node := g.Node(id); node.Op == formula.Call && (node.Function.Name == "sin" || node.Function.Name == "cos") {
			argument := node.Args[0]
			if terms := g.Node(argument).Terms; len(terms) == 1 {
				argument = terms[0].Node
			}
			byArgument[argument] = append(byArgument[argument], id)
		}
	}
	for argument, calls := range byArgument {
		for _, id := range calls {
			if g.Node(g.Node(id).Args[0]).Range.Width() >= 2*math.Pi*periods*max(float64(len(calls)-fewWaves), 1) {
				cuts = append(cuts, id, argument)
			}
		}
	}
	slices.Sort(cuts)
	return slices.Compact(cuts)
}

func roughSquares(p *program.Program) (squares int) {
	for _, step := range p.Steps {
		squares += roughSquaresOf(step.Kind)
	}
	return squares
}

func roughSquaresOf(kind program.Kind) int {
	switch kind {
	case program.Product:
		return 2
	case program.Curve:
		return 3
	default:
		return 0
	}
}

// sameSteps reports whether two programs are alike in their steps and in the size of their curves.
func sameSteps(a, b *program.Program) bool {
	alike := slices.EqualFunc(a.Steps, b.Steps, func(x, y program.Step) bool { return x.Kind == y.Kind && slices.Equal(x.Args, y.Args) })
	for s := 0; alike && s < len(a.Steps); s++ {
		alike = a.Steps[s].Kind != program.Curve || a.CurveTape(s).Len() == b.CurveTape(s).Len()
	}
	return alike
}
