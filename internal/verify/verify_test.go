package verify

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/relu"
)

const seeds = 150

var squares = [][]relu.Range{{{Lo: 0, Hi: 1}, {Lo: 0, Hi: 1}}, {{Lo: -1, Hi: 1}, {Lo: -2, Hi: 0.5}}, {{Lo: -0.375, Hi: 7}, {Lo: 0.25, Hi: 0.5}}}

func sides(box []relu.Range) []interval.Interval {
	return []interval.Interval{interval.Interval(box[0]), interval.Interval(box[1])}
}

func parse(t *testing.T, text string, variables ...string) (*formula.Problem, []interval.Interval) {
	t.Helper()
	p, err := formula.Parse(formula.Source{Formulas: []string{text}, Variables: variables})
	if err == nil {
		err = p.CheckDomain(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	var box []interval.Interval
	for _, input := range p.Inputs {
		box = append(box, interval.Interval{Lo: input.Lo, Hi: input.Hi})
	}
	return p, box
}

// errorAt is the error that a witness names, as the evaluator and the tape compute it.
func errorAt(t *testing.T, net *relu.Network, f *formula.Problem, w Witness) float64 {
	t.Helper()
	d := net.Inputs()
	y, dy := make([]float64, net.Outputs()), make([]float64, d*net.Outputs())
	if err := relu.NewEvaluator(net).Gradient(w.Point, y, dy); err != nil {
		t.Fatal(err)
	}
	v, dv := []float64{0}, make([]float64, d)
	if f != nil {
		f.Graph.Tape([]formula.ID{f.Outputs[w.Output].Node}, []formula.ID{0, 1, 2}[:d]).Gradients(w.Point, v, dv)
	}
	if w.Axis < 0 {
		return math.Abs(y[w.Output] - v[0])
	}
	return math.Abs(dy[w.Output*d+w.Axis] - dv[w.Axis])
}

func TestBracketsHoldTheExactNorm(t *testing.T) {
	goal := Goal{Gap: 1e-6, MaxProducts: 1 << 26}
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 1))
		hidden, box := 2+random.IntN(9), squares[seed%3]
		p := Problem{Network: awkward(random, 2, hidden), Box: sides(box)}
		whole := p.Network
		if seed%4 == 0 {
			p.Other = awkward(random, 2, 2+hidden%2)
			whole = difference(p.Network, p.Other)
		}
		for _, p.Slopes = range []bool{false, true} {
			b, exact := p.Bracket(t.Context(), goal, nil), exactNorm(whole, box, p.Slopes)
			if rat(b.Witness.Size).Cmp(exact) > 0 || rat(b.Upper).Cmp(exact) < 0 {
				t.Fatalf("seed %d: %+v misses %s", seed, b, exact.FloatString(17))
			}
			if !goal.Met(b) && exact.Sign() != 0 {
				t.Errorf("seed %d, slopes %v: %+v is not narrow around %s", seed, p.Slopes, b, exact.FloatString(17))
			}
			if reached := errorAt(t, whole, nil, b.Witness); reached < b.Witness.Size-1e-12 {
				t.Errorf("seed %d: %+v reaches only %v", seed, b.Witness, reached)
			}
		}
	}
}

// A finished search hides a wrong bound wherever the error is not at its worst, so this follows single nodes down.
func TestEveryNodeBoundsItsBox(t *testing.T) {
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 2))
		net := awkward(random, 2, 8)
		g := newGraph(2)
		_, outputs := g.add(net)
		g.finish(outputs)
		w := <-newTask(g, []*target{nil}, sides(squares[1])).idle
		w.goal, w.floor = func(float64) float64 { return math.Inf(-1) }, math.Inf(-1)
		if seed%3 == 0 {
			w.room = 4
		}
		for box := sides(squares[1]); box[0].Width() > 0.1; box, _ = halve(box, random.IntN(2)) {
			nodes := []*node{{quantity: quantity{0, noAxis, 1}}, {quantity: quantity{0, noAxis, -1}}, {quantity: quantity{0, 0, 0}}}
			for _, n := range nodes {
				n.box, n.bound = box, math.Inf(1)
				w.judge(n)
			}
			regions(net, []relu.Range{relu.Range(box[0]), relu.Range(box[1])}, func(neuron int, z plane, polygon []vertex) {
				for _, v := range polygon {
					if neuron == net.Neurons()-1 && (z.at(v).Cmp(rat(nodes[0].bound)) > 0 || z.at(v).Cmp(rat(-nodes[1].bound)) < 0 ||
						z[0].Cmp(rat(nodes[2].bound)) > 0 || z[0].Cmp(rat(-nodes[2].bound)) < 0) {
						t.Fatalf("seed %d: a bound fails at %v", seed, v)
					}
				}
			})
		}
	}
}

func TestRangesAreSoundAndTight(t *testing.T) {
	for seed := range uint64(seeds) {
		net, box := awkward(rand.New(rand.NewPCG(seed, 3)), 2, 7), squares[seed%3]
		ranges := Ranges(net, box)
		outputs := Problem{Network: net, Box: sides(box)}.OutputRanges(t.Context())
		reached := map[int]interval.Interval{}
		regions(net, box, func(neuron int, z plane, polygon []vertex) {
			for _, v := range polygon {
				value := interval.FromRat(z.at(v))
				if known, found := reached[neuron]; found {
					value = value.Hull(known)
				}
				reached[neuron] = value
			}
		})
		check := func(r, exact interval.Interval, slack float64) {
			if !r.Encloses(exact) || r.Width() > 1.05*exact.Width()+slack {
				t.Errorf("seed %d: the range is %v, and exactly %v", seed, r, exact)
			}
		}
		for neuron, exact := range reached {
			check(interval.Interval(ranges[neuron]), exact, 0.1)
			if o := neuron - 2 - net.Hidden(); o >= 0 {
				check(outputs[o], exact, 1e-3)
			}
		}
	}
}

func TestRangesCoverComputedValues(t *testing.T) {
	b := relu.NewBuilder(1)
	b.Output([]relu.Term{{Source: b.Hidden([]relu.Term{{Source: 0, Weight: 1}}, 1e16), Weight: 1}}, -1e16)
	net, _ := b.Finish()
	if r := Ranges(net, []relu.Range{{Lo: 0.5, Hi: 0.75}})[2]; r.Lo > 0 || r.Hi < 0.75 {
		t.Errorf("%v misses the computed 0 or the exact 0.75", r)
	}
}

func TestFormulaTargets(t *testing.T) {
	goal := Goal{Gap: 1e-3, MaxProducts: 1 << 28}
	for seed, text := range []string{
		"9*sin(3*x)*exp(y - z)", "20*x*y*z", "9*abs(x - y) + 7*max(z, 0.3) - 0.1*min(x, 2*z)", "30*z*abs(x - 0.4)", "9*relu(x^2 + y^2 - 0.7)", "pi",
	} {
		random := rand.New(rand.NewPCG(uint64(seed), 4))
		p := Problem{Network: awkward(random, 3, 10)}
		p.Formula, p.Box = parse(t, text, "x=0:1", "y=-1:0.7", "z=0.1:1")
		for axes := 1; axes <= 4; axes += 3 {
			p.Slopes = axes > 1
			b := p.Bracket(t.Context(), goal, nil)
			if reached := errorAt(t, p.Network, p.Formula, b.Witness); !goal.Met(b) || reached < b.Witness.Size-1e-12 || reached > b.Upper {
				t.Errorf("%s: %+v, where the witness reaches %v", text, b, reached)
			}
			for range 500 {
				w := Witness{Axis: random.IntN(axes) - 1}
				for _, side := range p.Box {
					w.Point = append(w.Point, side.Lo+side.Width()*random.Float64())
				}
				if e := errorAt(t, p.Network, p.Formula, w); e > b.Upper {
					t.Fatalf("%s: the error is %v at %+v, above %v", text, e, w, b.Upper)
				}
			}
		}
	}
}

// ridges is Σ weight·ReLU(a·x + b·y + c), for rows {a, b, c, weight}.
func ridges(rows ...[4]float64) *relu.Network {
	b := relu.NewBuilder(2)
	var terms []relu.Term
	for _, r := range rows {
		terms = append(terms, relu.Term{Source: b.Hidden([]relu.Term{{Source: 0, Weight: r[0]}, {Source: 1, Weight: r[1]}}, r[2]), Weight: r[3]})
	}
	b.Output(terms, 0)
	net, _ := b.Finish()
	return net
}

func TestHardCases(t *testing.T) {
	var stacked [][4]float64 // twenty kinks on one line, whose jumps cancel
	for k := 1.0; k < 40; k += 4 {
		stacked = append(stacked, [4]float64{k, -k, k / 4, k + 2}, [4]float64{k + 2, -k - 2, (k + 2) / 4, -k})
	}
	absolute := ridges([4]float64{1, -1, 0, 1}, [4]float64{-1, 1, 0, 1})
	for _, c := range []struct {
		name, target string
		net          *relu.Network
		lower, upper float64
	}{
		{"sliver", "0", ridges([4]float64{1, 0.37, -0.6, 50}, [4]float64{1, 0.37, -0.6 - 1e-12, -50}), 49.99, 50.01},
		{"sliver with no float inside", "0", ridges([4]float64{1, 0, -0.5, 50}, [4]float64{1, 0, -0.5 - 0x1p-53, -50}), 0, 50.01},
		{"kinks on faces", "0", ridges([4]float64{-1, 0, 0, 99}, [4]float64{0, 1, -1, 99}, [4]float64{1, 1, -2, 99}, [4]float64{1, 0, 0, 1}), 0.999, 1.001},
		{"stacked kinks", "x*y/2", ridges(stacked...), 0.499, 0.501},
		{"the target's kink", "abs(x - y) + x^2/100", absolute, 0.01999, 0.02001},
		{"no error", "abs(x - y)", absolute, 0, 0},
		{"rounding only", "x/10", ridges([4]float64{1, 0, 0, 0.1}), 0, 1e-14},
		{"unbounded slope", "sqrt(x)", absolute, 1e3, math.Inf(1)},
		{"overflow", "0", ridges([4]float64{1e300, 1e300, 0, 1e300}), 0, math.Inf(1)},
	} {
		p := Problem{Network: c.net, Slopes: true}
		p.Formula, p.Box = parse(t, c.target, "x=0:1", "y=0:1")
		b := p.Bracket(t.Context(), Goal{Gap: 1e-4, MaxProducts: 1 << 29}, nil)
		if b.Witness.Size < c.lower || b.Upper > c.upper || b.Upper < c.upper*0.99 && c.upper > 1e-9 || b.Boxes > 100_000 {
			t.Errorf("%s: %+v", c.name, b)
		}
	}
}

func TestASingularPointIsNoFalseWitness(t *testing.T) {
	for _, text := range []string{"sqrt(x^2 + x^4)", "hypot(x, x^2)", "sin(sqrt(x))^2", "sqrt(x)*sqrt(x + x^2)"} {
		p := Problem{Network: ridges([4]float64{1, 0, 0, 1}), Slopes: true}
		p.Formula, p.Box = parse(t, text, "x=0:0.125", "y=0:1") // where the slope is within 0.2 of 1
		p.Network.Bias[0], p.Network.Bias[1] = 1, -1            // no kink at 0
		if b := p.Bracket(t.Context(), Goal{Eps: 0.5, MaxProducts: 1 << 20}, nil); b.Witness.Size > 0.2 {
			t.Errorf("%s: %+v", text, b)
		}
	}
}

func TestAGoalFinerThanRoundingEnds(t *testing.T) {
	p := Problem{Network: ridges([4]float64{1, 0.3, -0.5, 1}), Other: ridges([4]float64{2, 0.6, -1, 0.5}), Box: sides(squares[0])}
	for _, goal := range []Goal{{Gap: 0.01}, {Eps: 1e-300}} {
		if b := p.Bracket(t.Context(), goal, nil); !b.Blurred || b.Witness.Size != 0 || b.Upper > 1e-3 {
			t.Errorf("%+v: %+v", goal, b)
		}
	}
}

func TestAZeroOutputTakesOneBox(t *testing.T) {
	g := newGraph(2)
	g.finish([][]term{nil})
	s := newSearch(t.Context(), newTask(g, []*target{nil}, sides(squares[0])), []quantity{{0, noAxis, 1}}, func(v float64) float64 { return v }, 1<<20)
	if s.step(t.Context()) || s.upper() != 0 {
		t.Errorf("%d boxes give %v", s.boxes, s.upper())
	}
}

func curved(t *testing.T) Problem {
	p := Problem{Network: awkward(rand.New(rand.NewPCG(5, 5)), 3, 16), Slopes: true}
	p.Formula, p.Box = parse(t, "sin(9*x*y)*z", "x=0:1", "y=-1:1", "z=-1:1")
	return p
}

func TestANetworkHasNoErrorAgainstItself(t *testing.T) {
	p := curved(t)
	p.Formula, p.Other = nil, p.Network
	if b := p.Bracket(t.Context(), Goal{Gap: 0.01}, nil); b.Upper != 0 {
		t.Errorf("%+v", b)
	}
}

func TestCoresDoNotChangeTheResult(t *testing.T) {
	p := curved(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := p.Bracket(t.Context(), Goal{Gap: 1e-6}, nil)
	runtime.GOMAXPROCS(5)
	if five := p.Bracket(t.Context(), Goal{Gap: 1e-6}, nil); !reflect.DeepEqual(one, five) {
		t.Errorf("%+v on one core, %+v on five", one, five)
	}
}

func TestAFullQueueStopsGrowingAndStillFinishes(t *testing.T) {
	p, goal := curved(t), Goal{Gap: 1e-3}
	free, s := p.Bracket(t.Context(), goal, nil), p.search(t.Context(), goal)
	s.capacity = 4
	for s.step(t.Context()) {
		if len(s.open) > 8 {
			t.Fatalf("%d nodes are open", len(s.open))
		}
	}
	if b := s.bracket(); !goal.Met(b) || b.Upper < free.Witness.Size || free.Upper < b.Witness.Size {
		t.Errorf("%+v with a full queue, %+v without", b, free)
	}
}

func TestEveryBracketOnTheWayHolds(t *testing.T) {
	p, goal := curved(t), Goal{Gap: 1e-6}
	final := p.Bracket(t.Context(), goal, nil)
	for rounds := range 4 {
		ctx, cancel := context.WithCancel(t.Context())
		if rounds == 0 {
			cancel()
		}
		b := p.Bracket(ctx, goal, func(Bracket) {
			if rounds--; rounds == 0 {
				cancel()
			}
		})
		cancel()
		if goal.Met(b) || b.Upper < final.Witness.Size || b.Witness.Size > final.Upper || len(b.Witness.Point) != 3 {
			t.Errorf("%+v when stopped, %+v in the end", b, final)
		}
	}
}
