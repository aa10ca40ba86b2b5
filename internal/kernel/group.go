package kernel

import (
	"slices"

	"github.com/sobolev/sobolev/internal/kernel/tape"
)

// A group is one neuron, or a tile of neighbours in a layer that read much the same sources.
type group struct {
	first, rows int32 // its neurons
	terms       []term
}

type term struct {
	source int32
	weight int32 // where the weights of the group's rows start: in the graph, or for a tile in tileWeights
}

// grouping is a graph cut into groups.
type grouping struct {
	*reduced
	inputs, firstOutput, neurons int32
	groups                       []group
	groupOf                      []int32 // for each neuron but the inputs
	tileWeights                  []float64
	terms                        []term  // backs the terms of all groups
	place                        []int32 // of each source among the terms of the tile being tried, from 1
}

func newGrouping(graph *reduced) *grouping {
	inputs := int32(graph.LayerSize[0])
	neurons := inputs + int32(len(graph.Bias))
	g := &grouping{
		reduced: graph, inputs: inputs, neurons: neurons,
		firstOutput: neurons - int32(graph.LayerSize[len(graph.LayerSize)-1]),
		groups:      make([]group, 0, len(graph.Bias)),
		terms:       make([]term, 0, len(graph.Column)),
		groupOf:     make([]int32, neurons), place: make([]int32, neurons),
	}
	neuron := inputs
	for _, size := range graph.LayerSize[1:] {
		for end := neuron + int32(size); neuron < end; {
			from, rows := len(g.terms), int32(tape.TileRows)
			if neuron+rows > end || g.anyChain(neuron, rows) || !g.addTile(neuron) {
				rows = 1
				g.addRow(neuron)
			}
			for r := range rows {
				g.groupOf[neuron+r] = int32(len(g.groups))
			}
			terms := g.terms[from:]
			slices.SortFunc(terms, func(a, b term) int { return int(a.source - b.source) })
			g.groups = append(g.groups, group{neuron, rows, terms})
			neuron += rows
		}
	}
	return g
}

// span returns where the entries of some consecutive neurons start and end.
func (g *grouping) span(first, rows int32) (from, to int) {
	return g.RowStart[first-g.inputs], g.RowStart[first+rows-g.inputs]
}

func (g *grouping) addRow(neuron int32) {
	from, to := g.span(neuron, 1)
	for at := from; at < to; at++ {
		g.terms = append(g.terms, term{g.Column[at], int32(at)})
	}
}

// addTile adds the terms of the tile that starts at a neuron, with zeros for
// missing weights, unless more than a quarter would be missing.
func (g *grouping) addTile(first int32) bool {
	from, to := g.span(first, tape.TileRows)
	oldTerms, oldWeights := len(g.terms), len(g.tileWeights)
	ok := to > from && g.fillTile(first, (to-from)*4/3/tape.TileRows)
	for _, t := range g.terms[oldTerms:] {
		g.place[t.source] = 0
	}
	if !ok {
		g.terms, g.tileWeights = g.terms[:oldTerms], g.tileWeights[:oldWeights]
	}
	return ok
}

func (g *grouping) fillTile(first int32, maxTerms int) bool {
	limit := len(g.terms) + maxTerms
	for r := range int32(tape.TileRows) {
		from, to := g.span(first+r, 1)
		for at := from; at < to; at++ {
			source := g.Column[at]
			if g.place[source] == 0 {
				if len(g.terms) == limit {
					return false
				}
				g.terms = append(g.terms, term{source, int32(len(g.tileWeights))})
				g.tileWeights = append(g.tileWeights, make([]float64, tape.TileRows)...)
				g.place[source] = int32(len(g.terms))
			}
			weight := &g.tileWeights[g.terms[g.place[source]-1].weight+r]
			if *weight != 0 {
				return false // the row names a source twice, and adding the weights would round
			}
			*weight = g.Weight[at]
		}
	}
	return true
}

func (g *grouping) weights(of group, t term) []float64 {
	if of.rows == 1 {
		return g.Weight[t.weight:][:1]
	}
	return g.tileWeights[t.weight:][:of.rows]
}
