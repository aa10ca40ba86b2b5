package verify

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/relu"
)

// The effort that Ranges spends: at most so many boxes, and about so many products.
const rangeBoxes, rangeProducts = 1024, 1 << 29

// Ranges returns one range for each neuron of a valid network: the box for the
// inputs, and for the others an enclosure of the pre-activation on the box.
// It holds the exact value and the one computed in float64, in any order of
// summation and in the layout of relu.Chain. The result depends only on the arguments.
func Ranges(net *relu.Network, box []relu.Range) []relu.Range {
	sides := make([]interval.Interval, len(box))
	for i, side := range box {
		sides[i] = interval.Interval(side)
	}
	exact := exactRanges(net, sides)

	ranges := append(make([]relu.Range, 0, net.Neurons()), box...)
	errs := make([]float64, net.Neurons()) // how far a computed signal may be from the exact one
	for neuron := len(box); neuron < net.Neurons(); neuron++ {
		sources, weights, bias := net.Row(neuron)
		sum, size, inherited := interval.Point(bias), interval.Point(bias).Mag(), 0.0
		for i, source := range sources {
			v, w := interval.Interval(ranges[source]), interval.Point(weights[i])
			if int(source) >= len(box) {
				v = v.Max(interval.Interval{})
			}
			sum = sum.Add(v.Mul(w))
			size = interval.AddUp(size, interval.MulUp(w.Mag(), v.Mag()))
			inherited = interval.AddUp(inherited, interval.MulUp(w.Mag(), errs[source]))
		}
		own := interval.AddUp(interval.MulUp(float64(len(sources)+4)*0x1.1p-50, size), 0x1p-1000)
		total := interval.AddUp(own, inherited)
		r := sum.Widen(own).Intersect(exact(neuron).Widen(total))
		ranges = append(ranges, relu.Range(r))
		errs[neuron] = min(total, max(r.Hi, 0))
	}
	return ranges
}

// exactRanges encloses each neuron's exact pre-activation, by the whole line if the network is too large.
func exactRanges(net *relu.Network, box []interval.Interval) func(neuron int) interval.Interval {
	if !fits(net) || (1+len(box))*len(net.Weight) > rangeProducts {
		return func(int) interval.Interval { return interval.Entire() }
	}
	g := newGraph(len(box))
	signals, outputs := g.add(net)
	g.finish(outputs)
	hull := newSurvey(g, box).bisect()
	return func(neuron int) interval.Interval {
		if neuron >= len(signals) {
			return hull[g.firstOutput+neuron-len(signals)]
		}
		if s := signals[neuron]; s.negated() {
			return hull[s.unit()].Neg()
		}
		return hull[signals[neuron].unit()]
	}
}

// maxInputCoefficients limits inputs × neurons, as each pair takes a number on each core.
const maxInputCoefficients = 1 << 25

func fits(net *relu.Network) bool { return (1+net.Inputs())*net.Neurons() <= maxInputCoefficients }

// survey bounds all units at once.
type survey struct {
	*pass
	box     []interval.Interval
	reached []interval.Interval // by unit, an estimate from inside, which only steers
}

// tile is a box with an enclosure of every unit.
type tile struct {
	box    []interval.Interval
	units  []interval.Interval
	axis   int
	excess float64
}

func newSurvey(g *graph, box []interval.Interval) *survey {
	reached := slices.Repeat([]interval.Interval{{Lo: huge, Hi: -huge}}, len(g.units))
	return &survey{pass: newPass(g), box: box, reached: reached}
}

// bisect halves, round by round, the tiles that stick out most beyond what is reached.
func (s *survey) bisect() []interval.Interval {
	tiles := []tile{s.tile(s.box, slices.Repeat([]interval.Interval{interval.Entire()}, len(s.units)))}
	for boxes := 1; ; {
		for i := range tiles {
			tiles[i].excess = s.excess(tiles[i].units)
		}
		slices.SortStableFunc(tiles, func(a, b tile) int { return cmp.Compare(b.excess, a.excess) })
		before := boxes
		for i := range (len(tiles) + 3) / 4 {
			if t := tiles[i]; t.excess > 1e-3 && boxes < rangeBoxes && s.products < rangeProducts {
				left, right := halve(t.box, t.axis)
				tiles[i] = s.tile(left, t.units)
				tiles = append(tiles, s.tile(right, t.units))
				boxes += 2
			}
		}
		if boxes == before {
			break
		}
	}
	hull := tiles[0].units
	for _, t := range tiles[1:] {
		for u := range hull {
			hull[u] = hull[u].Hull(t.units[u])
		}
	}
	return hull
}

func (s *survey) tile(box, known []interval.Interval) tile {
	t := tile{box: box, units: slices.Clone(known)}
	if !s.over(box, nil, noAxis) {
		return t
	}
	scores := make([]float64, len(box))
	var z reading
	for u := 1 + s.inputs; u < len(s.units); u++ {
		s.read(u, &z)
		t.units[u] = t.units[u].Intersect(z.values())
		sure := 2*s.reach(u) - z.radius
		r := &s.reached[u]
		r.Lo, r.Hi = min(r.Lo, z.coef[0]-sure), max(r.Hi, z.coef[0]+sure)
		if s.state[u] == undecided {
			s.blame(scores, u, 1)
		}
	}
	for i, side := range box { // long sides get their turn too
		scores[i] = (scores[i] + 0.5) * math.Sqrt(side.Rad()/(s.box[i].Rad()+tiny))
	}
	t.axis = floats.MaxIdx(scores)
	return t
}

// excess sums how far the enclosures go beyond what is reached, each relative to its own scale.
func (s *survey) excess(units []interval.Interval) (sum float64) {
	for u := 1 + s.inputs; u < len(units); u++ {
		v, r := units[u], s.reached[u]
		if v.IsFinite() {
			beyond := max(v.Hi-r.Hi, r.Lo-v.Lo, 0)
			sum += beyond / (max(r.Hi-r.Lo, 0) + beyond + 1e-9*v.Mag() + tiny)
		}
	}
	return sum
}

func halve(box []interval.Interval, axis int) (left, right []interval.Interval) {
	left, right = slices.Clone(box), slices.Clone(box)
	left[axis].Hi = box[axis].Mid()
	right[axis].Lo = left[axis].Hi
	return left, right
}
