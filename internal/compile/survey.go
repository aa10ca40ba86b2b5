package compile

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/norm"
	"github.com/sobolev/sobolev/internal/program"
)

// survey learns the steps' ranges from both sides: points show what is reached,
// and a partition of the box encloses all that can be.
type survey struct {
	*model
	sense  circuit.Gradients
	points []*site
	seen   []interval.Interval // by step, at the points
	read   []bool              // whether a gadget reads the step, so that its range costs weights
	root   *leaf
	leaves []*leaf
}

// leaf is a box of the partition, until it is split.
type leaf struct {
	*site
	input        int // along which it is split, or circuit.Leaf
	lower, upper *leaf
	depth        int
	excess       float64 // see looseness
	culprit      int
}

// Budgets of the survey, in units of about one interval product.
const (
	curveWork   = 40
	pointBudget = 100_000
	leafBudget  = 100_000
	maxPoints   = 48
	minPoints   = 6
)

func (m *model) work() int {
	work := m.program.Derivatives
	for s, step := range m.program.Steps {
		if work += 2; step.Kind == program.Curve {
			work += curveWork + m.encloser.Profile(s).Size()
		}
	}
	return work
}

func newSurvey(m *model, sense circuit.Gradients) *survey {
	v := &survey{model: m, sense: sense, read: make([]bool, len(m.program.Steps))}
	for _, step := range m.program.Steps {
		for _, arg := range step.Args {
			v.read[arg] = v.read[arg] || step.Kind == program.Curve || step.Kind == program.Product
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	count := min(max(pointBudget/m.work(), minPoints), maxPoints)
	for k := range count {
		v.look(pointOf(m.program.Box, func(int) float64 {
			switch {
			case k < 3:
				return float64(k) / 2
			case k%2 == 0:
				return float64(random.IntN(2))
			}
			return random.Float64()
		}))
	}
	// The corners that the outputs' slopes point to are often their extremes, which random points miss in many dimensions.
	for _, s := range m.program.Outputs[:min(len(m.program.Outputs), count/minPoints)] {
		v.look(pointOf(m.program.Box, func(int) float64 { return 0.5 }))
		uphill := make([]float64, len(m.program.Box))
		for j, slope := range program.GradientOf(&m.program.Steps[s], m.enclosure.Gradients) {
			uphill[m.program.Steps[s].Inputs[j]] = math.Copysign(0.5, slope.Mid())
		}
		for _, sign := range []float64{1, -1} {
			v.look(pointOf(m.program.Box, func(i int) float64 { return 0.5 + sign*uphill[i] }))
		}
	}
	v.root = &leaf{site: m.newSite(m.program.Box), input: circuit.Leaf}
	v.leaves = []*leaf{v.root}
	return v
}

// pointOf is the point that lies the given share of the way along each side.
func pointOf(box []interval.Interval, share func(input int) float64) []interval.Interval {
	point := make([]interval.Interval, len(box))
	for i, side := range box {
		t := share(i)
		point[i] = interval.Point(min(max((1-t)*side.Lo+t*side.Hi, side.Lo), side.Hi))
	}
	return point
}

func (v *survey) look(point []interval.Interval) *site {
	at := v.newSite(point)
	for _, slope := range v.enclosure.Gradients {
		at.leastSlopes = append(at.leastSlopes, slope.Mig())
	}
	v.points = append(v.points, at)
	if v.seen == nil {
		v.seen = slices.Clone(at.values)
	}
	for s, value := range at.values {
		v.seen[s] = v.seen[s].Hull(value)
	}
	return at
}

func (v *survey) extents() []norm.Extent {
	extents := make([]norm.Extent, len(v.program.Outputs))
	for o, s := range v.program.Outputs {
		step := &v.program.Steps[s]
		highest, lowest := math.Inf(-1), math.Inf(1)
		e := norm.Extent{Slopes: make([]float64, len(v.program.Box))}
		for _, at := range v.points {
			highest, lowest = max(highest, at.values[s].Lo), min(lowest, at.values[s].Hi)
			e.Size = max(e.Size, at.values[s].Mig())
			for j, slope := range program.GradientOf(step, at.leastSlopes) {
				e.Slopes[step.Inputs[j]] = max(e.Slopes[step.Inputs[j]], slope)
			}
		}
		e.Spread = max(highest-lowest, 0)
		extents[o] = e
	}
	return extents
}

// ranges encloses each step on the whole box.
func (v *survey) ranges() []interval.Interval {
	ranges := slices.Clone(v.seen)
	for _, l := range v.leaves {
		for s, value := range l.values {
			ranges[s] = ranges[s].Hull(value)
		}
	}
	return ranges
}

func (v *survey) sites() []*site {
	sites := make([]*site, len(v.leaves))
	for k, l := range v.leaves {
		sites[k] = l.site
	}
	return sites
}

// splits writes the partition as a certificate holds it.
func (l *leaf) splits(list []int) []int {
	if list = append(list, l.input); l.input != circuit.Leaf {
		list = l.upper.splits(l.lower.splits(list))
	}
	return list
}

// Limits of the partition. Slack costs only bits, so it is refined past its budget
// only while that pays, or while a box has no finite bound at all.
const (
	minLeaves    = 4
	usualLeaves  = 256
	payingLeaves = 1024
	spareFactor  = 32
	payingGain   = 0.7
	smallestSide = 0x1p-40 // of the box's
)

// refine splits the loosest box until all are tight enough. It returns a box that is still unbounded, if one is.
func (v *survey) refine(ctx context.Context, judge *looseness) (*leaf, error) {
	budget := min(max(leafBudget/v.work(), minLeaves), usualLeaves)
	most, before := budget*spareFactor, math.Inf(1)
	judge.rate(v.root)
	for {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		index := v.loosest(judge)
		worst := v.leaves[index]
		unbounded := math.IsInf(worst.excess, 1)
		if len(v.leaves) == budget/2 {
			before = worst.excess
		}
		if len(v.leaves) >= budget && (unbounded || (worst.excess > farTooLoose && worst.excess < payingGain*before && budget < payingLeaves)) {
			budget, before = min(2*budget, most), worst.excess
		}
		input := v.splitInput(worst)
		if worst.excess <= 1 || len(v.leaves) >= budget || (input == circuit.Leaf && unbounded) {
			if unbounded {
				return worst, nil
			}
			return nil, nil
		}
		if input == circuit.Leaf {
			worst.excess = 0
			continue
		}
		judge.see(v.look(pointOf(worst.box, func(int) float64 { return 0.5 })))
		lower, upper := program.Bisect(worst.box, input)
		worst.input, worst.site = input, nil
		worst.lower = &leaf{site: v.newSite(lower), input: circuit.Leaf, depth: worst.depth + 1}
		worst.upper = &leaf{site: v.newSite(upper), input: circuit.Leaf, depth: worst.depth + 1}
		judge.rate(worst.lower)
		judge.rate(worst.upper)
		v.leaves[index] = worst.lower
		v.leaves = append(v.leaves, worst.upper)
	}
}

// loosest prefers the deepest of unbounded boxes, so that a true singularity is reached quickly.
// Excesses only fall as more points are seen, so only the leader's is brought up to date.
func (v *survey) loosest(judge *looseness) int {
	for {
		index := 0
		for k, l := range v.leaves {
			if best := v.leaves[index]; l.excess > best.excess || (l.excess == best.excess && l.depth > best.depth) {
				index = k
			}
		}
		leader := v.leaves[index]
		stale := leader.excess
		if stale <= 1 {
			return index
		}
		if judge.rate(leader); leader.excess >= stale {
			return index
		}
	}
}

// splitInput picks the input that adds most to the ranges of the steps that gadgets read, up to the culprit.
func (v *survey) splitInput(l *leaf) int {
	effects := make([]float64, len(l.box))
	for s, step := range v.program.Steps[:l.culprit+1] {
		if !v.read[s] && s != l.culprit {
			continue
		}
		for j, slope := range program.GradientOf(&step, l.slopes) {
			input := step.Inputs[j]
			effect := slope * l.box[input].Width() / v.seen[s].Width()
			if !(effect < math.MaxFloat32) {
				effect = l.box[input].Width() / v.program.Box[input].Width()
			}
			effects[input] += effect
		}
	}
	best := circuit.Leaf
	for _, input := range v.program.Steps[l.culprit].Inputs {
		side := l.box[input]
		if side.Width() > smallestSide*v.program.Box[input].Width() && side.Lo < side.Mid() && side.Mid() < side.Hi &&
			(best == circuit.Leaf || effects[input] > effects[best]) {
			best = int(input)
		}
	}
	return best
}
