package prove

import (
	"slices"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/program"
)

// kink carries errors through a Max step, and returns that of its value.
func (w *walk) kink(s int) (float64, error) {
	step := &w.program.Steps[s]
	a, b := step.Args[0], step.Args[1]
	doubt := add(add(w.values[a], w.values[b]), w.steps[s].own.value)
	lead, jump := w.encloser.Lead(w.exact, s)
	if lead.Mig() > doubt {
		winner := 0
		if lead.Hi < 0 {
			winner = 1
		}
		w.chain(s, winner, 1, 0)
		return w.values[step.Args[winner]], nil
	}

	// Either branch may pass on its error: the larger at a point, and at most both in the mean.
	gradient := program.GradientOf(step, w.gradients)
	w.chain(s, 0, 1, 0)
	first := slices.Clone(gradient)
	clear(gradient)
	w.chain(s, 1, 1, 0)
	for j := range gradient {
		gradient[j] = max(gradient[j], first[j])
	}
	if w.cert.Gradients == circuit.EitherBranch && step.Exact {
		if doubt > w.cert.KinkMargin {
			return 0, &Failure{Cause: KinkMoves, Step: s, Found: interval.Symmetric(doubt)}
		}
		w.proof.KinkMargin = max(w.proof.KinkMargin, doubt)
		w.slivers.excuse(step, s, doubt, jump)
	} else {
		// The network may be on the other branch, though only where the lead is within doubt.
		for j := range gradient {
			gradient[j] = add(gradient[j], jump[j].Mag())
		}
		w.average.addJump(step, doubt, jump)
	}
	return max(w.values[a], w.values[b]), nil
}
