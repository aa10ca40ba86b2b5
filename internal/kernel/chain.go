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
	// noNeuron stands in where a link has none. As an input, it has no other use for a gate.
	noNeuron = 0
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

// A link is a hinge, a keep, or a pair of hinges.
type link struct {
	kind           uint32 // a flag of package tape
	neuron, second int32
	h, w, v, k     float64 // as in package tape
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
				c := chain{links: slices.Clone(links), reader: reader}
				for i, l := range links {
					if l.neuron != noNeuron {
						c.members, inside[l.neuron] = append(c.members, l.neuron), i > 0
					}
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
	f.links = append(f.links[:0], f.link(last))
	for rows := int32(1); len(f.links) < mostLinks; rows++ {
		next := &f.links[len(f.links)-1]
		before, isKeep, ok := f.linkBefore(next.neuron)
		if !ok || f.fanOut[before] != rows+int32(bit(f.weight[before] != 0)) {
			break
		}
		l := f.link(before)
		switch {
		case isKeep && next.kind == tape.Keep:
			return f.inOrder() // only a hinge can add a keep's term
		case isKeep:
			l.kind, next.kind, next.v = tape.Keep, tape.Full, l.w
			rows = 0 // no later row reads what comes before a keep
		case l.w == 0:
			l.kind = tape.Silent
		}
		f.links = append(f.links, l)
	}
	return f.inOrder()
}

func (f *chainFinder) inOrder() []link {
	slices.Reverse(f.links)
	if f.links[len(f.links)-1].kind != 0 {
		f.links = append(f.links, link{neuron: noNeuron}) // the last link must be plain, and this one adds 0
	}
	return f.links
}

func (f *chainFinder) link(neuron int32) link {
	return link{neuron: neuron, h: -f.bias(neuron), w: f.weight[neuron]}
}

// linkBefore reports whether a neuron's row continues from a hinge or a keep.
func (f *chainFinder) linkBefore(neuron int32) (before int32, isKeep, ok bool) {
	sources, weights := f.row(neuron)
	end := len(sources) - 1
	if end < 0 || !f.hidden(sources[end]) {
		return 0, false, false
	}
	before = sources[end]
	if end == 0 && weights[0] == 1 {
		return before, true, true
	}
	itsSources, itsWeights := f.row(before)
	return before, false, weights[end] == -2 && slices.Equal(sources[:end], itsSources) && slices.Equal(weights[:end], itsWeights)
}

// inPairs replaces, in place, two hinges before a keep without a bias by a pair, and
// drops keeps that do nothing. That changes no result, in or out of any box.
//
// For h < u ≤ 2h, both u − h and 2h − u are exact by Sterbenz's lemma. So up to 2h a hinge leaves
// exactly min(u, 2h − u), and so does either half of a pair; the second never meets more if 0 < h < 2k.
// Past 2h, both forms give the same a and leave u ≤ 0, which the keep turns into 0.
//
// A hinge leaves u ≤ h, however it rounds, so after a keep u lies between 0 and a known top. If top < 2h, a
// pair leaves u ≥ 0, and 0 only if u was. A second keep then does nothing, and its gate is that of the first.
func inPairs[T Float](links []link) []link {
	result := links[:0]
	top, kept := T(math.Inf(1)), false
	for ; len(links) > 0; links = links[1:] {
		l := links[0]
		switch h := T(l.h); {
		case l.kind == tape.Keep:
			top, kept = max(top-h, 0), true
		case startsPair[T](links):
			l.kind, l.second, l.k = tape.Pair, links[1].neuron, links[1].h
			links, kept = links[1:], kept && top < 2*h
			if top = T(l.k); kept {
				links = links[1:]
			}
		default:
			top, kept = h, false
		}
		result = append(result, l)
	}
	return result
}

func startsPair[T Float](links []link) bool {
	if len(links) < 3 || links[1].kind != tape.Silent || links[2].kind != tape.Keep || links[2].h != 0 {
		return false
	}
	h, k := T(links[0].h), T(links[1].h)
	return 0 < h && h < 2*k && !math.IsInf(float64(4*k), 0)
}

// reversible returns the chains for reverse mode. An unfold step adds up the adjoints of the
// rows that share a first partial sum, and only then is that multiplied by their weights. This is
// an order of the stored terms only if the weights are ±1, so any other chain starts at its first keep.
func reversible(g *Graph, chains []chain) []chain {
	result := make([]chain, 0, len(chains))
	for _, c := range chains {
		if _, weights := g.row(c.members[0]); slices.ContainsFunc(weights, func(w float64) bool { return math.Abs(w) != 1 }) {
			first := slices.IndexFunc(c.links, func(l link) bool { return l.kind == tape.Keep })
			if first < 0 {
				continue
			}
			c.members, c.links = c.members[slices.Index(c.members, c.links[first].neuron):], c.links[first:]
		}
		result = append(result, c)
	}
	return result
}
