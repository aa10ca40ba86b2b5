package fit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"github.com/sobolev/sobolev/internal/parallel"
)

// All of these are heuristic, but for leastNoise, below which a covariance is singular in float64.
const (
	leastNoise = 1e-10

	roughObservations = 200 // on which all families are tried
	roughTrials       = 30
	fineObservations  = 720 // on which the best are refined, if there are no more
	fineTrials        = 12
	partObservations  = 300 // in each part of a larger sample
	finalists         = 2

	// lengthSpread is the deviation that is expected of the logarithm of a length. It steadies small tables.
	lengthSpread = 2.5
)

// candidate is a prior under trial. Its parameters are the logarithms of the lengths and of the two noises.
type candidate struct {
	family     family
	parameters []float64
	cost       float64
}

// tune returns the prior under which the sample is likeliest.
func tune(ctx context.Context, s *sample) (prior, error) {
	rough, fine := s.witnesses()
	candidates := make([]candidate, len(families))
	err := parallel.Each(ctx, len(families), func(i int) error {
		candidates[i] = firstGuess(families[i], s.inputs(), rough)
		candidates[i].improve(ctx, rough, roughTrials)
		candidates[i].cost = candidates[i].costOn(fine, nil)
		return nil
	})
	if err != nil {
		return prior{}, err
	}
	byCost := func(a, b candidate) int { return cmp.Compare(a.cost, b.cost) }
	slices.SortStableFunc(candidates, byCost)
	err = parallel.Each(ctx, finalists, func(i int) error {
		candidates[i].improve(ctx, fine, fineTrials)
		return nil
	})
	return slices.MinFunc(candidates, byCost).prior(), cmp.Or(err, ctx.Err())
}

// witnesses stands in for a large sample with rows from all over it, which show
// the trend, and with clusters of neighbours, which show the detail and the noise.
func (s *sample) witnesses() (rough, fine []witness) {
	if g := s.grid(); g != nil {
		parts := g.witnesses()
		return parts, parts
	}
	rows := func(observations int) int { return max(2, observations/len(s.kinds)) }
	rough = []witness{s.thinned(rows(roughObservations))}
	if len(s.y) <= fineObservations {
		return rough, []witness{s}
	}
	fine = []witness{s.thinned(rows(3 * partObservations / 2))}
	for _, center := range s.thinned(2).points {
		fine = append(fine, s.thinned(maxHeldOutRows).around(center, rows(partObservations)))
	}
	return rough, fine
}

// firstGuess scans the lengths, as a search from too long a one takes every wave for noise.
func firstGuess(f family, inputs int, witnesses []witness) candidate {
	var best candidate
	for _, length := range []float64{1.5, 0.4, 0.1, 0.025} {
		c := candidate{family: f, parameters: append(slices.Repeat([]float64{math.Log(length)}, inputs), math.Log(1e-3), math.Log(1e-2))}
		if c.cost = c.costOn(witnesses, nil); best.family == nil || c.cost < best.cost {
			best = c
		}
	}
	return best
}

func (c candidate) prior() prior {
	values := make([]float64, len(c.parameters))
	for i, parameter := range c.parameters {
		values[i] = math.Exp(max(-30, min(parameter, 30)))
	}
	inputs := len(values) - 2
	return prior{family: c.family, lengths: values[:inputs], noise: leastNoise + values[inputs], slopeNoise: leastNoise + values[inputs+1]}
}

// costOn is the negative logarithm of the likelihood, with the best variance. It fills in a gradient that is not nil.
func (c candidate) costOn(witnesses []witness, gradient []float64) float64 {
	p := c.prior()
	e := newEvidence(len(p.lengths))
	for _, w := range witnesses {
		if !w.testify(p, e, gradient != nil) {
			return math.Inf(1)
		}
	}
	n := float64(e.observations)
	e.misfit += 1e-30 // all values of a part may be zero
	cost := (n*math.Log(e.misfit/n) + e.logDet) / 2
	for i := range gradient {
		gradient[i] = (n*e.dMisfit[i]/e.misfit + e.dLogDet[i]) / 2
	}
	for _, logLength := range c.parameters[:len(p.lengths)] {
		cost += logLength * logLength / (2 * lengthSpread * lengthSpread)
	}
	for i := range gradient {
		if i < len(p.lengths) {
			gradient[i] += c.parameters[i] / (lengthSpread * lengthSpread)
		} else {
			gradient[i] *= math.Exp(min(c.parameters[i], 30))
		}
	}
	if math.IsNaN(cost) {
		return math.Inf(1)
	}
	return cost
}

// improve moves the candidate to the best of so many trials by L-BFGS. Its cost must be that on the witnesses.
func (c *candidate) improve(ctx context.Context, witnesses []witness, trials int) {
	last := candidate{family: c.family}
	gradient := make([]float64, len(c.parameters))
	try := func(parameters []float64) float64 {
		if !slices.Equal(parameters, last.parameters) {
			last.parameters = slices.Clone(parameters)
			if last.cost = last.costOn(witnesses, gradient); last.cost < c.cost {
				*c = last
			}
		}
		return last.cost
	}
	problem := optimize.Problem{
		Func:   try,
		Grad:   func(into, parameters []float64) { try(parameters); copy(into, gradient) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}
	settings := &optimize.Settings{FuncEvaluations: trials, Converger: &optimize.FunctionConverge{Absolute: 0.1, Iterations: 3}}
	method := &optimize.LBFGS{Linesearcher: &optimize.MoreThuente{CurvatureFactor: 0.9}}
	_, _ = optimize.Minimize(problem, slices.Clone(c.parameters), settings, method) // however it ends, c is the best seen
}
