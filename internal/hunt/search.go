package hunt

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sobolev/sobolev/internal/compile"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/series"
	"github.com/sobolev/sobolev/relu"
)

// search runs one network at many points, and keeps the worst.
type search struct {
	*compile.Result
	random    *rand.Rand
	box       []relu.Range
	evaluator *relu.Evaluator
	layouts   []layout // the stored network, then its dense chain
	outputs   *formula.Tape
	kinks     *formula.Tape // both arguments of each Max
	kinkCount int

	worst      float64 // the largest error, as a share of its bound
	worstPoint []float64
	largest    float64 // the largest error of all, as a share of the largest bound
	fault      error
}

// maxChainSize keeps the hunt from spending its time on the zeros of huge chains.
const maxChainSize = 20_000_000

// Search looks for a point at which the result's claims fail, with about so many runs of the
// network. If it finds none, it returns the largest error seen as a share of the largest bound.
func Search(problem *formula.Problem, result *compile.Result, seed uint64, runs int) (tightness float64, err error) {
	s := &search{Result: result, random: rand.New(rand.NewPCG(seed, 1)), box: result.Ranges[:len(problem.Inputs)], evaluator: relu.NewEvaluator(result.Network)}
	lay := result.Network.Chain
	if result.Setting.Single {
		lay, s.evaluator = result.Network.Chain32, relu.NewEvaluator32(result.Network)
	}
	chain, err := lay(result.Ranges)
	if err != nil {
		return 0, err
	}
	s.layouts = []layout{newLayout(result.Network, result.Setting.Single, s.random)}
	if chain.Size() < maxChainSize {
		s.layouts = append(s.layouts, newLayout(sparse(chain), result.Setting.Single, s.random))
	}
	if problem, err = result.Setting.Widen(problem); err != nil {
		return 0, err
	}
	s.makeTapes(problem)

	for k := range runs / 2 {
		s.check(s.point(k % 4))
	}
	for k := range runs / 4 {
		s.check(s.near(s.worstPoint, math.Pow(1e-7, float64(k)/float64(runs/4))))
	}
	for k := range runs / 32 {
		from := s.point(k % 4)
		s.checkKink(from, s.near(from, math.Pow(1e-5, s.random.Float64())))
	}
	return s.largest, s.fault
}

func (s *search) makeTapes(problem *formula.Problem) {
	var inputs, outputs, kinks []formula.ID
	for id := range formula.ID(problem.Graph.Len()) {
		if node := problem.Graph.Node(id); node.Op == formula.Input {
			inputs = append(inputs, id)
		} else if node.Op == formula.Max {
			kinks = append(kinks, node.Args...)
		}
	}
	for _, output := range problem.Outputs {
		outputs = append(outputs, output.Node)
	}
	s.outputs, s.kinks, s.kinkCount = problem.Graph.Tape(outputs, inputs), problem.Graph.Tape(kinks, inputs), len(kinks)/2
}

// point is random, or lies on a corner, a face or a round grid.
func (s *search) point(kind int) []float64 {
	x := make([]float64, len(s.box))
	for i, side := range s.box {
		t := s.random.Float64()
		t = []float64{t, math.Round(t), 2*t - 0.5, math.Round(t*80) / 80}[kind]
		x[i] = s.inside(i, side.Lo+t*(side.Hi-side.Lo))
	}
	return x
}

func (s *search) near(centre []float64, spread float64) []float64 {
	x := slices.Clone(centre)
	for i, side := range s.box {
		x[i] = s.inside(i, x[i]+0.2*spread*s.random.NormFloat64()*(side.Hi-side.Lo))
	}
	return x
}

func (s *search) inside(input int, v float64) float64 {
	return min(max(s.Setting.Round(v), s.box[input].Lo), s.box[input].Hi)
}

// checkKink bisects between two points down to the neighbouring numbers at which one neuron switches.
func (s *search) checkKink(a, b []float64) {
	stored := s.layouts[0]
	pattern := func(x []float64) (on []bool) {
		stored.run(x, convention{})
		for neuron := range s.Network.Neurons() {
			_, state := stored.state(neuron)
			on = append(on, state)
		}
		return on
	}
	atA, atB := pattern(a), pattern(b)
	var switching []int
	for neuron := range atA {
		if atA[neuron] != atB[neuron] {
			switching = append(switching, neuron)
		}
	}
	if len(switching) == 0 {
		return
	}
	neuron := switching[s.random.IntN(1+s.random.IntN(len(switching)))] // early neurons have the larger kinks
	for range 70 {
		mid := make([]float64, len(a))
		for i := range mid {
			mid[i] = s.inside(i, (a[i]+b[i])/2)
		}
		if slices.Equal(mid, a) || slices.Equal(mid, b) {
			break
		}
		stored.run(mid, convention{})
		if _, on := stored.state(neuron); on == atA[neuron] {
			a = mid
		} else {
			b = mid
		}
	}
	s.check(a)
	s.check(b)
}

// truth encloses the outputs and their derivatives. Near a kink of the formula it takes in both branches.
func (s *search) truth(x []float64) (y, dy []interval.Interval) {
	arguments, blur := make([]float64, 2*s.kinkCount), 0.0
	s.kinks.Floats(x, arguments)
	for k := range s.kinkCount {
		if math.Abs(arguments[2*k]-arguments[2*k+1]) <= 2*s.KinkMargin {
			blur = 0x1p12 * s.Setting.Roundoff()
		}
	}
	in, out := make([]series.Series, len(x)), make([]series.Series, len(s.Outputs))
	for o := range out {
		out[o] = make(series.Series, 2)
	}
	y, dy = make([]interval.Interval, len(out)), make([]interval.Interval, len(out)*len(x))
	point := make([]interval.Interval, len(x))
	for i := range x {
		point[i] = interval.Point(x[i])
	}
	s.outputs.Intervals(point, y)
	for along := range x {
		for i, side := range s.box {
			// A series holds almost everywhere on its cell. On a lone point it would give sqrt(x)^2 the slope 0·∞ = 0.
			in[i] = series.Series{point[i].Widen(max(blur*max(-side.Lo, side.Hi), 0x1p-200*(side.Hi-side.Lo))), {}}
		}
		in[along][1] = interval.Point(1)
		s.outputs.Series(in, out)
		for o := range out {
			dy[o*len(x)+along] = out[o][1]
		}
	}
	return y, dy
}

func (s *search) check(x []float64) {
	wantY, wantDY := s.truth(x)
	y, dy := make([]float64, len(wantY)), make([]float64, len(wantDY))
	if err := s.evaluator.Gradient(x, y, dy); err != nil {
		s.fault = err
	}
	s.compare("the evaluator", x, y, dy, wantY, wantDY)
	for k, l := range s.layouts {
		y, dy := l.run(x, convention{onAtZero: s.random.IntN(2) == 0, forward: s.random.IntN(3) == 0})
		s.compare([]string{"the stored network", "the dense chain"}[k], x, y, dy, wantY, wantDY)
	}
	for neuron := len(x); neuron < len(x)+s.Network.Hidden(); neuron++ {
		value, on := s.layouts[0].state(neuron)
		if r := s.Ranges[neuron]; value > max(r.Hi, 0) || (on && value < r.Lo) || (!on && r.Lo >= 0) {
			s.fault = fmt.Errorf("neuron %d is %v at %v, outside its range %v", neuron, value, x, r)
		}
	}
}

func (s *search) compare(by string, x, y, dy []float64, wantY, wantDY []interval.Interval) {
	if s.worstPoint == nil {
		s.worstPoint = x
	}
	for o, bound := range s.Outputs {
		widest := slices.Max(append([]float64{bound.Value}, bound.Gradient...))
		note := func(what string, got float64, want interval.Interval, limit float64) {
			miss := want.Shift(-got).Mig()
			if miss > limit || math.IsNaN(got) {
				s.fault = fmt.Errorf("%s of output %d by %s at %v is off by %g, past the bound %g", what, o, by, x, miss, limit)
			}
			if miss > s.worst*limit {
				s.worst, s.worstPoint = miss/limit, x
			}
			if miss > 0 {
				s.largest = max(s.largest, miss/widest)
			}
		}
		note("the value", y[o], wantY[o], bound.Value)
		if miss := interval.Point(y[o]).Sub(wantY[o]); miss.Hi < bound.Error.Lo || miss.Lo > bound.Error.Hi {
			s.fault = fmt.Errorf("the error of output %d by %s at %v is %v, outside %v", o, by, x, miss, bound.Error)
		}
		for i, limit := range bound.Gradient {
			note(fmt.Sprint("derivative ", i), dy[o*len(x)+i], wantDY[o*len(x)+i], limit)
		}
	}
}
