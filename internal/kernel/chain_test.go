package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sobolev/sobolev/internal/kernel/tape"
)

type form struct {
	sources []int32
	weights []float64
}

func (f form) plus(source int32, weight float64) form {
	return form{append(slices.Clone(f.sources), source), append(slices.Clone(f.weights), weight)}
}

// foldMaker builds a graph of chains on two inputs, a neuron to a layer.
type foldMaker struct {
	Graph
	rng    *rand.Rand
	exact  bool // all numbers are short, so that no sum rounds
	faults int  // one link in so many departs from the pattern
}

func (m *foldMaker) row(f form, bias float64) int32 {
	m.Column, m.Weight = append(m.Column, f.sources...), append(m.Weight, f.weights...)
	m.LayerSize, m.RowStart, m.Bias = append(m.LayerSize, 1), append(m.RowStart, len(m.Column)), append(m.Bias, bias)
	return int32(m.neurons() - 1)
}

func (m *foldMaker) weight() float64 {
	if m.exact {
		return []float64{1, -1, 2, -0.5}[m.rng.IntN(4)]
	}
	return m.rng.NormFloat64()
}

// unless returns the usual number, or now and then another.
func (m *foldMaker) unless(usual float64) float64 {
	if m.rng.IntN(m.faults) == 0 {
		return m.weight()
	}
	return usual
}

// addSquare folds u, and returns the sum with the chain's terms.
func (m *foldMaker) addSquare(u, sum form) form {
	clearance := float64(m.rng.IntN(2)) / 256
	for level := range 2 + m.rng.IntN(6) {
		h := math.Ldexp(1, -level) + clearance
		if !m.exact {
			h *= 1 + m.rng.Float64()/64
		}
		hinge := m.row(u, m.unless(-h))
		if level%2 == 0 || m.unless(0) != 0 {
			sum = sum.plus(hinge, m.weight())
		}
		if u = u.plus(hinge, m.unless(-2)); level%2 == 1 && m.unless(0) == 0 {
			kept := m.row(u, m.unless(0))
			u, sum = form{}.plus(kept, m.unless(1)), sum.plus(kept, m.weight())
		}
	}
	return sum.plus(m.row(u, 0), m.weight())
}

func randomFolds(rng *rand.Rand, exact bool) *Graph {
	m := foldMaker{Graph{LayerSize: []int{2}, RowStart: []int{0}}, rng, exact, 8 << rng.IntN(6)}
	x := form{}.plus(0, m.weight())
	inner := m.addSquare(x, m.addSquare(x.plus(1, m.weight()), x))
	if rng.IntN(2) == 0 {
		inner = form{}.plus(m.row(inner, 1), 1)
	} else if rng.IntN(2) == 0 { // the chain's first row is written in parts, with other rows between them
		inner = x
		for range 1 + rng.IntN(6) {
			inner = inner.plus(m.row(x, m.weight()), m.weight())
		}
	}
	stray := int32(rng.IntN(m.neurons()))
	m.row(m.addSquare(inner, form{}.plus(1, 1)).plus(stray, m.weight()), 0)
	return &m.Graph
}

// everyMode returns, for each point, the value and the gradient in forward and in reverse mode.
func everyMode[T Float](p *Plan[T], x []float64) []float64 {
	const width = 5
	tangents, adjoints := p.Tangents(), p.Adjoints()
	results := make([]float64, len(x)/2*width)
	var m Machine[T]
	for _, derivatives := range []*Program[T]{tangents, adjoints} {
		for done := 0; done < len(x)/2; done += m.points {
			row := results[done*width:]
			m.Begin(len(x)/2-done, p.Values, derivatives)
			m.Load(x[2*done:], 2)
			m.Run(p.Values, tape.Record)
			m.Read(p.Values, 0, row, width)
			for input := range 2 {
				if derivatives == tangents {
					m.Seed(input, 2)
					m.Run(tangents, tape.Replay)
					m.Read(tangents, 0, row[1+input:], width)
				} else {
					m.Seed(0, 1)
					m.Run(adjoints, tape.Replay)
					m.Read(adjoints, 1-input, row[3+input:], width)
				}
			}
		}
	}
	return results
}

func TestChainsMatchSingleRowsAtKinks(t *testing.T) {
	rng, x, found := rand.New(rand.NewPCG(1, 2)), make([]float64, 200), 0
	for range 1000 {
		g := randomFolds(rng, true)
		for i := range x {
			x[i] = math.Ldexp(float64(rng.IntN(600)-200), -rng.IntN(9))
		}
		p := Compile[float64](g)
		found += len(p.chains)
		if got, want := everyMode(p, x), everyMode(newPlan[float64](g, nil), x); !slices.Equal(got, want) {
			t.Fatalf("%v at %v: got %v, want %v", g, x, got, want)
		}
	}
	if found < 2000 {
		t.Errorf("only %d chains were found", found)
	}
}

func TestPairsRoundAsTheirLinks(t *testing.T) {
	t.Run("float64", checkPairs[float64])
	t.Run("float32", checkPairs[float32])
}

func checkPairs[T Float](t *testing.T) {
	rng, x, saved := rand.New(rand.NewPCG(3, 4)), make([]float64, 200), 0
	for range 500 {
		g := randomFolds(rng, false)
		for i := range x {
			x[i] = math.Ldexp(rng.NormFloat64(), 4-rng.IntN(12))
		}
		paired, plain := Compile[T](g), newPlan[T](g, findChains(g))
		for _, c := range paired.chains {
			saved += len(c.members) - len(c.links)
		}
		if got, want := everyMode(paired, x), everyMode(plain, x); !slices.Equal(got, want) {
			t.Fatalf("%v at %v: got %v, want %v", g, x, got, want)
		}
	}
	if saved < 200 {
		t.Errorf("pairs saved only %d links", saved)
	}
}
