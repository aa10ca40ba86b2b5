package relu

import "slices"

// carries says how each connection that skips layers crosses them. Its source
// is carried up to some layer, and from there on the consumer's partial sum.
type carries struct {
	layer []int32 // of each neuron
	opens []int32 // the first layer that holds the neuron's sum, partial or whole
	lasts []int32 // the last layer that holds the neuron's value
}

// appliedIn returns the layer whose matrix holds the weight from source to consumer.
func (c *carries) appliedIn(source, consumer int32) int32 {
	return max(c.opens[consumer], c.layer[source]+1)
}

func (c *carries) widths() []int {
	widths := make([]int, c.layer[len(c.layer)-1]+2)
	for neuron := range c.layer {
		widths[c.opens[neuron]]++
		widths[c.lasts[neuron]+1]--
	}
	for l := 1; l < len(widths); l++ {
		widths[l] += widths[l-1]
	}
	return widths[:len(widths)-1]
}

// denseSize counts the weights and biases of a dense chain, up to a ceiling far past every limit.
func denseSize(widths []int) (size int64) {
	for l, rows := range widths[1:] {
		size = min(size+int64(rows)*int64(widths[l]+1), 1<<62)
	}
	return size
}

// planCarries chooses the carries of a network.
//
// Every connection that passes over a layer needs one of its two ends in that
// layer, so the fewest carries are a minimum vertex cover of a bipartite graph.
// Going up the layers, each carried source is matched to a consumer of its own.
// When one cannot be, the search has found sources that outnumber their
// consumers, and these consumers open their partial sums instead.
func planCarries(n *Network) *carries {
	layer := n.layerOfEach()
	c := &carries{layer: layer, opens: slices.Clone(layer), lasts: slices.Clone(layer)}
	m := matching{carries: c, back: n.reversed(), ends: make([]matchEnd, len(layer))}
	start := offsets(n.LayerSize)
	for l := 1; l < n.Layers(); l++ {
		for consumer := start[l]; consumer < start[l+1]; consumer++ {
			if end := m.ends[consumer]; end.taken && c.opens[consumer] == int32(l) {
				m.place(end.source, int32(l))
			}
		}
		for source := start[l-1]; source < start[l]; source++ {
			consumers, _, _ := m.back.Row(n.mirror(source))
			m.credit += searchCredit * len(consumers)
			m.place(int32(source), int32(l))
		}
	}
	for neuron := n.Inputs(); neuron < n.Neurons(); neuron++ {
		if sources, _, _ := n.Row(neuron); len(sources) <= 2 {
			c.opens[neuron] = layer[neuron] // a partial sum would save one carry at most, and round several times as much
		}
	}
	n.eachConnection(func(source, consumer int32, _ float64) {
		c.lasts[source] = max(c.lasts[source], c.appliedIn(source, consumer)-1)
	})
	return c
}

// eachConnection visits the nonzero weights, row by row.
func (n *Network) eachConnection(visit func(source, consumer int32, weight float64)) {
	for consumer := n.Inputs(); consumer < n.Neurons(); consumer++ {
		sources, weights, _ := n.Row(consumer)
		for k, source := range sources {
			if weights[k] != 0 {
				visit(source, int32(consumer), weights[k])
			}
		}
	}
}

// searchCredit is how many search steps each connection pays for, which keeps
// the time linear. A source whose search runs out of credit is simply carried.
const searchCredit = 32

type matching struct {
	*carries
	back    *Network
	ends    []matchEnd
	search  int32   // counts the searches
	reached []int32 // the consumers that this search has met
	credit  int
}

// matchEnd is the state of one neuron, in its roles as a consumer and as a source.
type matchEnd struct {
	taken    bool
	source   int32 // its match as a consumer, if taken
	consumer int32 // its match as a source
	search   int32 // the last search that met it
	via      int32 // the source from which that search came
}

// place looks breadth first for a way to match a source that passes over a layer.
func (m *matching) place(source, layer int32) {
	m.search++
	m.reached = m.reached[:0]
	for next, from := 0, source; m.credit > 0; next++ {
		if free, found := m.expand(from, layer); found {
			m.rematch(source, free)
			return
		}
		if next == len(m.reached) {
			for _, consumer := range m.reached {
				m.opens[consumer] = layer
			}
			return
		}
		from = m.ends[m.reached[next]].source
	}
}

// expand meets the consumers that still wait for a source, the latest first, until one is free.
func (m *matching) expand(source, layer int32) (free int32, found bool) {
	consumers, weights, _ := m.back.Row(m.back.mirror(int(source)))
	for k, mirrored := range consumers {
		consumer := int32(m.back.mirror(int(mirrored)))
		if m.layer[consumer] <= layer {
			break
		}
		m.credit--
		end := &m.ends[consumer]
		if weights[k] == 0 || m.opens[consumer] <= layer || end.search == m.search {
			continue
		}
		end.search, end.via = m.search, source
		if !end.taken {
			return consumer, true
		}
		m.reached = append(m.reached, consumer)
	}
	return 0, false
}

// rematch shifts every match along the path from a source to a free consumer.
func (m *matching) rematch(source, consumer int32) {
	for {
		end := &m.ends[consumer]
		end.taken, end.source = true, end.via
		consumer, m.ends[end.via].consumer = m.ends[end.via].consumer, consumer
		if end.via == source {
			return
		}
	}
}
