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
	// warpSpread is likewise that of a warp.
	warpSpread = 1.5
	// Warps must gain warpEvidence each in the logarithm of the likelihood, and shrink the held-out error to warpGain of what it was.
	warpEvidence, warpGain = 2, 0.6
)

// candidate is a prior under trial. Its parameters are the logarithms of the lengths, the warps, and the logarithms of the two noises.
type candidate struct {
	family     *family
	parameters []float64
	cost       float64
	smooth     bool
	warped     bool // or else the warps stay as they are
}

// learn returns a prior for sorted rows, and its error on rows held out. The likelihood may favour
// a warp for the sake of a few rows at one end, so the warps must also predict better.
func (s *sample) learn(ctx context.Context) (best prior, heldOut float64, err error) {
	priors, err := tune(ctx, s)
	if err != nil {
		return best, 0, err
	}
	for i, p := range priors {
		p.centers = max(fewestCenters, min(int(math.Sqrt(centerWork/float64(len(s.y)))), maxCenters))
		miss, err := s.heldOutError(ctx, p)
		if err != nil {
			return best, 0, err
		}
		if i == 0 || miss < warpGain*heldOut {
			best, heldOut = p, miss
		}
	}
	return best, heldOut, nil
}

// tune returns the prior without warps under which the sample is likeliest, and then one with warps if that is far likelier.
func tune(ctx context.Context, s *sample) ([]prior, error) {
	rough, fine := s.witnesses()
	candidates := make([]candidate, len(families))
	err := parallel.Each(ctx, len(families), func(i int) error {
		candidates[i] = firstGuess(families[i], s.inputs(), rough)
		candidates[i].improve(ctx, rough, roughTrials)
		candidates[i].cost, candidates[i].smooth = candidates[i].costOn(fine, nil), i >= firstSmooth
		return nil
	})
	if err != nil {
		return nil, err
	}
	byCost := func(a, b candidate) int { return cmp.Compare(a.cost, b.cost) }
	slices.SortStableFunc(candidates, byCost)
	warped := candidates[0]
	err = parallel.Each(ctx, 1+finalists, func(i int) error {
		if i > 0 {
			candidates[i-1].improve(ctx, fine, fineTrials)
		} else if warped.smooth { // a rough function would bend an axis around a kink, and swing elsewhere
			warped.bend(ctx, rough, fine)
		}
		return nil
	})
	flat := slices.MinFunc(candidates, byCost)
	priors := []prior{flat.prior()}
	if warped.cost < flat.cost-warpEvidence*float64(s.inputs()) {
		priors = append(priors, warped.prior())
	}
	return priors, cmp.Or(err, ctx.Err())
}

// bend frees the warps, and improves the candidate again.
func (c *candidate) bend(ctx context.Context, rough, fine []witness) {
	c.warped, c.cost = true, c.costOn(rough, nil)
	c.improve(ctx, rough, roughTrials)
	c.cost = c.costOn(fine, nil)
	c.improve(ctx, fine, fineTrials)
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
func firstGuess(f *family, inputs int, witnesses []witness) candidate {
	var best candidate
	for _, length := range []float64{1.5, 0.4, 0.1, 0.025} {
		c := candidate{family: f, parameters: slices.Concat(
			slices.Repeat([]float64{math.Log(length)}, inputs), make([]float64, inputs), []float64{math.Log(1e-3), math.Log(1e-2)})}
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
	inputs := len(values)/2 - 1
	p := prior{family: c.family, lengths: values[:inputs], noise: leastNoise + values[2*inputs], slopeNoise: leastNoise + values[2*inputs+1]}
	for _, parameter := range c.parameters[inputs : 2*inputs] {
		p.warps = append(p.warps, warpOf(parameter))
	}
	return p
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
	for i, parameter := range c.parameters {
		precision, chain := 0.0, 1.0 // chain is the derivative, by the parameter, of what the evidence differentiates by
		switch inputs := len(p.lengths); {
		case i < inputs:
			precision = 1 / (lengthSpread * lengthSpread)
		case i < 2*inputs && !c.warped:
			chain = 0
		case i < 2*inputs:
			precision, chain = 1/(warpSpread*warpSpread), 1-math.Pow(float64(p.warps[i-inputs])/maxWarp, 2)
		default:
			chain = math.Exp(min(parameter, 30))
		}
		if cost += precision * parameter * parameter / 2; gradient != nil {
			gradient[i] = chain*(n*e.dMisfit[i]/e.misfit+e.dLogDet[i])/2 + precision*parameter
		}
	}
	if math.IsNaN(cost) {
		return math.Inf(1)
	}
	return cost
}

// improve moves the candidate to the best of so many trials by L-BFGS. Its cost must be that on the witnesses.
func (c *candidate) improve(ctx context.Context, witnesses []witness, trials int) {
	last := candidate{family: c.family, warped: c.warped}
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
