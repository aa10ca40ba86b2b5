package hunt

import (
	"context"
	"errors"

	"github.com/sobolev/sobolev/internal/compile"
	"github.com/sobolev/sobolev/internal/formula"
)

// Verdict is how one case ended.
type Verdict uint8

// The verdicts.
const (
	Sound    Verdict = iota // built, and no fault was found
	IllPosed                // no network can meet the request
	TooSteep                // a fractional norm is asked for where the slope is unbounded, which the method does not cover
	Refused                 // though a network may exist
	TooSlow                 // the context ended first
	Unsound                 // a proved claim failed
)

func (v Verdict) String() string {
	return [...]string{"sound", "ill-posed", "too steep", "refused", "too slow", "UNSOUND"}[v]
}

// Outcome is what came of one case.
type Outcome struct {
	Verdict   Verdict
	Reason    error   // unless it is Sound
	Tightness float64 // if it is Sound; see Search
}

// Run builds the case and searches its network with about so many runs.
func Run(ctx context.Context, c Case, seed uint64, runs int) Outcome {
	problem, err := formula.Parse(c.Source)
	if err == nil {
		err = problem.CheckDomain(ctx)
	}
	if err != nil {
		return Outcome{Verdict: IllPosed, Reason: err}
	}
	result, err := compile.Compile(ctx, problem, c.Options)
	switch {
	case errors.Is(err, compile.ErrNoNetwork):
		return Outcome{Verdict: IllPosed, Reason: err}
	case errors.Is(err, compile.ErrTooSteep):
		return Outcome{Verdict: TooSteep, Reason: err}
	case err != nil && ctx.Err() != nil:
		return Outcome{Verdict: TooSlow, Reason: err}
	case err != nil:
		return Outcome{Verdict: Refused, Reason: err}
	}
	tightness, err := Search(problem, result, seed, runs)
	if err != nil {
		return Outcome{Verdict: Unsound, Reason: err}
	}
	return Outcome{Tightness: tightness}
}
