package compile

import (
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/program"
)

// A wave that is cut out of a larger curve can be folded to half a period. From
// the first number of periods on that may pay; from the second it surely does.
const (
	fewPeriods  = 1.5
	manyPeriods = 40
)

// candidate is one way to lower the formulas.
type candidate struct {
	choices program.Choices
	program *program.Program
}

// candidates returns the programs that are worth a design.
func candidates(problem *formula.Problem) ([]candidate, error) {
	var all []candidate
	for _, periods := range []float64{manyPeriods, fewPeriods} {
		cuts := waves(problem.Graph, periods)
		if len(all) > 0 && slices.Equal(cuts, all[0].choices.Cuts) {
			break
		}
		var best candidate
		for _, factor := range []bool{false, true} {
			choices := program.Choices{Cuts: cuts, Factor: factor}
			p, err := program.Lower(problem, choices)
			if err != nil {
				return nil, err
			}
			if best.program == nil || roughSquares(p) < roughSquares(best.program) {
				best = candidate{choices, p}
			}
		}
		if len(all) == 0 || !sameSteps(best.program, all[0].program) {
			all = append(all, best)
		}
	}
	return all, nil
}

// waves lists the sines and cosines of at least so many periods, and what their arguments are linear in.
func waves(g *formula.Graph, periods float64) (cuts []formula.ID) {
	for id := range formula.ID(g.Len()) {
		node := g.Node(id)
		if node.Op != formula.Call || (node.Function.Name != "sin" && node.Function.Name != "cos") {
			continue
		}
		phase := node.Args[0]
		if g.Node(phase).Range.Width() < 2*math.Pi*periods {
			continue
		}
		if terms := g.Node(phase).Terms; len(terms) == 1 {
			phase = terms[0].Node
		}
		cuts = append(cuts, id, phase)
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

func sameSteps(a, b *program.Program) bool {
	return slices.EqualFunc(a.Steps, b.Steps, func(x, y program.Step) bool {
		return x.Kind == y.Kind && slices.Equal(x.Args, y.Args)
	})
}
