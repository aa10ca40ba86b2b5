package kernel

import (
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/kernel/tape"
)

const (
	// fewestLinks is the shortest chain that pays for its step.
	fewestLinks = 3
	// mostLinks bounds the length of a step.
	mostLinks = 256
)

// A chain is a sequence of neurons that fold a value. Biases apart, the row after
// a hinge a is the row of a with the term −2a added, and the row after a keep t is
// just t. Outside the chain, only one row reads its neurons.
//
// So the rows share their partial sums, which are the u of a fold step, and take
// their biases last. Its s is a partial sum of the reader. Each row is still a sum of
// its own terms, in one of the orders that the proofs cover, and so is each derivative.
type chain struct {
	members []int32
	links   []link
	reader  int32
}

// A link is a hinge, a keep, or a pair that stands for two hinges and a keep.
type link struct {
	flags uint32
	level
	second level // of a pair: the second hinge, with the weight of the keep
}

type level struct {
	neuron            int32
	threshold, weight float64 // minus the bias, and the weight in the reader
}

// findChains returns chains that share no neuron. A reader may be the first neuron of another chain.
func findChains(g *Graph) []chain {
	f := chainFinder{Graph: g, fanOut: g.fanOut(), weight: make([]float64, g.neurons())}
	var chains []chain
	inside := make([]bool, g.neurons())
	for reader := int32(g.neurons() - 1); int(reader) >= g.LayerSize[0]; reader-- {
		sources, weights := g.row(reader)
		if inside[reader] || !slices.ContainsFunc(sources, f.canEnd) {
			continue
		}
		for k, source := range sources {
			f.weight[source] = weights[k]
		}
		for _, source := range sources {
			if links := f.linksUpTo(source); len(links) >= fewestLinks {
				c := chain{members: make([]int32, len(links)), links: slices.Clone(links), reader: reader}
				for i, l := range links {
					c.members[i], inside[l.neuron] = l.neuron, i > 0
				}
				chains = append(chains, c)
			}
		}
		for _, source := range sources {
			f.weight[source] = 0
		}
	}
	return chains
}

type chainFinder struct {
	*Graph
	fanOut []int32
	weight []float64 // of each neuron in the reader
	links  []link    // scratch
}

func (f *chainFinder) hidden(neuron int32) bool { return int(neuron) >= f.LayerSize[0] }
func (f *chainFinder) canEnd(neuron int32) bool { return f.fanOut[neuron] == 1 && f.hidden(neuron) }

// linksUpTo walks back from the last neuron of a chain. The result lasts until the next call.
func (f *chainFinder) linksUpTo(last int32) []link {
	if !f.canEnd(last) {
		return nil
	}
	f.links = append(f.links[:0], f.link(last, tape.Keep))
	for neuron, rows := last, int32(1); len(f.links) < mostLinks; rows++ {
		before, flags, ok := f.linkBefore(neuron)
		if !ok || f.fanOut[before] != rows+int32(bit(f.weight[before] != 0)) {
			break
		}
		if flags == tape.Keep {
			rows = 0 // no later row reads what comes before a keep
		}
		f.links, neuron = append(f.links, f.link(before, flags)), before
	}
	slices.Reverse(f.links)
	return f.links
}

func (f *chainFinder) link(neuron int32, flags uint32) link {
	if flags != tape.Keep && f.weight[neuron] == 0 {
		flags = tape.Silent
	}
	return link{flags: flags, level: level{neuron, -f.bias(neuron), f.weight[neuron]}}
}

// linkBefore reports whether a neuron's row continues from a hinge or a keep.
func (f *chainFinder) linkBefore(neuron int32) (before int32, flags uint32, ok bool) {
	sources, weights := f.row(neuron)
	end := len(sources) - 1
	if end < 0 || !f.hidden(sources[end]) {
		return 0, 0, false
	}
	before = sources[end]
	if end == 0 && weights[0] == 1 {
		return before, tape.Keep, true
	}
	itsSources, itsWeights := f.row(before)
	return before, 0, weights[end] == -2 && slices.Equal(sources[:end], itsSources) && slices.Equal(weights[:end], itsWeights)
}

// inPairs replaces, in place, a hinge, a silent hinge and a keep without a bias by a pair, where
// that gives the same numbers at every point, in or out of any box.
//
// A hinge leaves u ≤ h, however it rounds. So after a keep, u lies between 0 and a known top.
// If top < 2h, then for u > h both u − h and 2h − u are exact by Sterbenz's lemma, and
// the hinge leaves exactly min(u, 2h − u), which is 0 only if u was. After two such hinges a
// keep changes nothing, and its gate is off only where that of the keep before is off too.
func inPairs[T Float](links []link) []link {
	fits := func(top T, l link) bool {
		double := 2 * T(l.threshold)
		return top < double && float64(double) <= math.MaxFloat64
	}
	result := links[:0]
	top, kept := T(math.Inf(1)), false
	for ; len(links) > 0; links = links[1:] {
		l := links[0]
		switch {
		case l.flags == tape.Keep:
			top, kept = max(top-T(l.threshold), 0), true
		case kept && len(links) > 2 && links[1].flags == tape.Silent && links[2].flags == tape.Keep && links[2].threshold == 0 &&
			fits(top, l) && fits(T(l.threshold), links[1]):
			l.flags, l.second = tape.Pair, level{links[1].neuron, links[1].threshold, links[2].weight}
			top, links = T(l.second.threshold), links[2:]
		default:
			top, kept = T(l.threshold), false
		}
		result = append(result, l)
	}
	return result
}

// reversible returns the chains for reverse mode. An unfold step adds up the adjoints of the
// rows that share a first partial sum, and only then is that multiplied by their weights. This is
// an order of the stored terms only if the weights are ±1, so any other chain starts at its first keep.
func reversible(g *Graph, chains []chain) []chain {
	result := make([]chain, 0, len(chains))
	for _, c := range chains {
		if _, weights := g.row(c.members[0]); slices.ContainsFunc(weights, func(w float64) bool { return math.Abs(w) != 1 }) {
			first := slices.IndexFunc(c.links, func(l link) bool { return l.flags == tape.Keep })
			c.members, c.links = c.members[first:], c.links[first:]
		}
		if len(c.members) > 1 {
			result = append(result, c)
		}
	}
	return result
}
