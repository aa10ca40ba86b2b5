package verify

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/relu"
)

// graph is one or two networks in which neurons with equal or opposite sums
// share a unit, so that they switch together.
//
// Unit 0 is the constant 1. The inputs follow it, then the hidden units, each
// after its sources, and from firstOutput on the outputs.
type graph struct {
	inputs, firstOutput int
	units               []unit
	fanIn, weights      int // the most terms of a unit, and the terms of all
	known               map[string]signal
}

// unit is a weighted sum z of signals.
type unit struct {
	terms []term
	feeds [2][]run // the consumers of each of its signals
}

// signal 2u is ReLU(z) and signal 2u+1 is ReLU(−z), for the sum z of the hidden
// unit u. For the constant and the inputs, signal 2u is the unit itself.
type signal int32

func (s signal) unit() int     { return int(s >> 1) }
func (s signal) negated() bool { return s&1 == 1 }

type term struct {
	source signal
	weight float64
}

// run holds the weights of one signal in consecutive units.
type run struct {
	first          int
	weights, sizes []float64 // sizes are the absolute values
}

// maxRunGap is the most zeros that are cheaper to multiply than to skip.
const maxRunGap = 4

func newGraph(inputs int) *graph {
	return &graph{inputs: inputs, units: make([]unit, 1+inputs), known: map[string]signal{}}
}

// add takes in a network's hidden neurons. It returns the signal of each input
// and hidden neuron, and the terms of each output.
func (g *graph) add(net *relu.Network) (signals []signal, outputs [][]term) {
	for i := range g.inputs {
		signals = append(signals, signal(2*(1+i)))
	}
	hiddenEnd := g.inputs + net.Hidden()
	for neuron := g.inputs; neuron < net.Neurons(); neuron++ {
		sources, weights, bias := net.Row(neuron)
		terms := append(make([]term, 0, 1+len(sources)), term{0, bias})
		for i, source := range sources {
			terms = append(terms, term{signals[source], weights[i]})
		}
		if neuron < hiddenEnd {
			signals = append(signals, g.rectify(terms))
		} else {
			outputs = append(outputs, terms)
		}
	}
	return signals, outputs
}

// rectify returns the signal ReLU(Σ terms), and takes the slice.
func (g *graph) rectify(terms []term) signal {
	terms = collect(terms)
	var side signal
	if len(terms) > 0 && terms[0].weight < 0 {
		terms, side = negate(terms), 1
	}
	key := make([]byte, 0, 12*len(terms))
	for _, t := range terms {
		key = binary.LittleEndian.AppendUint32(key, uint32(t.source))
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(t.weight))
	}
	s, found := g.known[string(key)]
	if !found {
		s = signal(2 * len(g.units))
		g.known[string(key)] = s
		g.units = append(g.units, unit{terms: terms})
	}
	return s + side
}

func negate(terms []term) []term {
	opposite := make([]term, len(terms))
	for i, t := range terms {
		opposite[i] = term{t.source, -t.weight}
	}
	return opposite
}

// collect sorts terms, drops zeros, and adds up those of one source where that is exact.
func collect(terms []term) []term {
	slices.SortStableFunc(terms, func(a, b term) int { return cmp.Compare(a.source, b.source) })
	kept := terms[:0]
	for _, t := range terms {
		if last := len(kept) - 1; last >= 0 && kept[last].source == t.source {
			if sum := interval.Point(t.weight).Shift(kept[last].weight); sum.IsPoint() {
				kept, t.weight = kept[:last], sum.Lo
			}
		}
		if t.weight != 0 {
			kept = append(kept, t)
		}
	}
	return kept
}

// finish adds the outputs, and lays the weights out by source.
func (g *graph) finish(outputs [][]term) {
	g.firstOutput, g.known = len(g.units), nil
	for _, terms := range outputs {
		g.units = append(g.units, unit{terms: collect(terms)})
	}
	for consumer := range g.units {
		terms := g.units[consumer].terms
		g.fanIn, g.weights = max(g.fanIn, len(terms)), g.weights+len(terms)
		for _, t := range terms {
			feeds := &g.units[t.source.unit()].feeds[t.source&1]
			*feeds = extend(*feeds, consumer, t.weight)
		}
	}
}

func extend(runs []run, consumer int, weight float64) []run {
	gap := -1
	if last := len(runs) - 1; last >= 0 {
		gap = consumer - runs[last].first - len(runs[last].weights)
	}
	if gap < 0 || gap > maxRunGap {
		runs, gap = append(runs, run{first: consumer}), 0
	}
	r := &runs[len(runs)-1]
	r.weights = append(append(r.weights, make([]float64, gap)...), weight)
	r.sizes = append(append(r.sizes, make([]float64, gap)...), math.Abs(weight))
	return runs
}
