package relu

import (
	"errors"
	"fmt"
	"iter"
	"slices"
)

// Dense is one fully connected layer.
type Dense struct {
	Rows, Columns int
	Weight        []float64 // row-major
	Bias          []float64 // for each row
}

// Chain is a network laid out as dense layers, each reading only the one before
// it, with a ReLU after all but the last. It equals the network on the box that
// it was made for. A connection that skips layers passes through extra neurons,
// which carry either its source or a partial sum of its consumer.
//
// Proved bounds cover this layout because it keeps the following contract.
//
//  1. Each weight of the network appears once, unchanged, and every other nonzero
//     weight is 1. A partial sum has one consumer. So a neuron's sum has the same
//     terms in another order, and so has the sum for its adjoint.
//  2. A hidden value v is carried as ReLU(1·v + 0), which is exact. At v = 0,
//     ReLU′(0) = 0 gives a zero derivative at the neuron and at its carries, and
//     ReLU′(0) = 1 makes the carries transparent. Either way all consumers of a
//     neuron see the same branch. Nothing is promised for other conventions.
//  3. An input whose range is positive, and clear of underflow, is carried as it is. Any other is
//     carried as ReLU(x + o), where x + o is strictly positive after rounding and
//     o ≤ 1.01·V for V = max(|lo|, |hi|). A consumer's bias takes −w·o.
//  4. A partial sum is carried as ReLU(sum + c), which is strictly positive after
//     any rounding. c is at most how far the terms that it carries reach below zero,
//     plus a hundredth of their summed magnitudes, plus 2⁻¹⁰⁰⁰ (2⁻¹¹⁰ for Chain32). The consumer's bias takes −c.
//     It holds only terms that skip a layer. A row of one or two terms has none, and a
//     row without such terms, as those of the first layer are, is unchanged.
//  5. Hence, for a row of k terms, let V = max(hi, 0) for a hidden source, and let T
//     be Σ|w|·V over the shifted inputs. Let P and N be the same sum over the other
//     terms, the bias included, that are positive and negative. Underflow apart, in any
//     order of summation, fused or not, the computed pre-activation is within
//     γ(k+4)·(max(P, N) + 1.01·N + 0.01·P) of the exact sum of the computed sources,
//     plus γ(k+4)·(8·T + |bias|) if T > 0. For k = 1 the row is unchanged if T = 0, and
//     otherwise within 5·γ(2)·(T + |bias|). Here γ(n) = nu/(1−nu), and u is 2⁻⁵³, or
//     2⁻²⁴ for Chain32. If a subnormal weight of a shifted input is flushed to zero, the
//     bias still takes −w·o, so up to 2.01·|w|·V is lost.
type Chain struct {
	net    *Network
	single bool
	*carries
	shift []float64 // what is added to a carried input, or to a neuron's partial sum
	bias  []float64 // of each row of the network, less the shifts that reach it
}

// Chain lays out a valid network as a dense chain, without yet allocating the layers.
//
// ranges has one entry for each neuron: the box for an input, and otherwise a
// proved enclosure of the computed pre-activation. It may be nil if no connection
// skips a layer; such a network comes out unchanged.
func (n *Network) Chain(ranges []Range) (*Chain, error) { return n.chain(ranges, false) }

// Chain32 is Chain for a network whose weights are float32 numbers and that will run
// in float32. Every number of its layers is a float32 number too.
func (n *Network) Chain32(ranges []Range) (*Chain, error) { return n.chain(ranges, true) }

func (n *Network) chain(ranges []Range, single bool) (*Chain, error) {
	if err := n.checkDistinctSources(); err != nil {
		return nil, err
	}
	c := &Chain{net: n, single: single, carries: planCarries(n), bias: n.Bias}
	if slices.Equal(c.Widths(), n.LayerSize) {
		return c, nil
	}
	if ranges == nil {
		return nil, errors.New("the network has skip connections, and carrying them through dense layers needs a box for its inputs")
	}
	if err := c.chooseShifts(ranges); err != nil {
		return nil, err
	}
	return c, nil
}

func (n *Network) checkDistinctSources() (err error) {
	lastReader := make([]int32, n.Neurons())
	n.eachConnection(func(source, consumer int32, _ float64) {
		if lastReader[source] == consumer && err == nil {
			err = fmt.Errorf("neuron %d has two weights for neuron %d, and a dense layer has room for one", consumer, source)
		}
		lastReader[source] = consumer
	})
	return err
}

// Widths returns the size of every layer, from the inputs to the outputs.
func (c *Chain) Widths() []int { return c.widths() }

// Size counts the weights and biases of all the dense layers, zeros included.
func (c *Chain) Size() int64 { return denseSize(c.widths()) }

// Layers yields the dense layers in order, each newly allocated. A layer's first
// rows are the network's own neurons of that layer, and the rest are carries.
func (c *Chain) Layers() iter.Seq[Dense] {
	return func(yield func(Dense) bool) {
		w := c.newLayerWriter()
		for l := range c.net.Layers() {
			if !yield(w.next(int32(l + 1))) {
				return
			}
		}
	}
}

type connection struct {
	source, consumer int32
	weight           float64
}

// layerWriter fills in the dense layers one after another.
type layerWriter struct {
	*Chain
	start       []int          // the first neuron of each layer
	applied     [][]connection // by layer
	opening     [][]int32      // the partial sums that begin in each layer
	held        []int32        // the neuron that each row of the last layer stands for
	column, row []int          // of each neuron, in the last layer and in this one
}

func (c *Chain) newLayerWriter() *layerWriter {
	n := c.net
	w := &layerWriter{
		Chain: c, start: offsets(n.LayerSize),
		applied: make([][]connection, len(n.LayerSize)), opening: make([][]int32, len(n.LayerSize)),
		column: make([]int, n.Neurons()), row: make([]int, n.Neurons()),
	}
	n.eachConnection(func(source, consumer int32, weight float64) {
		l := c.appliedIn(source, consumer)
		w.applied[l] = append(w.applied[l], connection{source, consumer, weight})
	})
	for neuron, l := range c.opens {
		if l < c.layer[neuron] {
			w.opening[l] = append(w.opening[l], int32(neuron))
		}
	}
	w.advance(0)
	return w
}

// advance lists what a layer holds: its own neurons, the carries that go on, and the new partial sums.
func (w *layerWriter) advance(l int32) {
	var held []int32
	for neuron := w.start[l]; neuron < w.start[l+1]; neuron++ {
		held = append(held, int32(neuron))
	}
	for _, neuron := range w.held {
		if w.layer[neuron] != l && w.lasts[neuron] >= l {
			held = append(held, neuron)
		}
	}
	held = append(held, w.opening[l]...)
	w.held, w.column, w.row = held, w.row, w.column
	for r, neuron := range held {
		w.row[neuron] = r
	}
}

func (w *layerWriter) next(l int32) Dense {
	columns := len(w.held)
	w.advance(l)
	rows := len(w.held)
	d := Dense{Rows: rows, Columns: columns, Weight: make([]float64, rows*columns), Bias: make([]float64, rows)}
	for r, neuron := range w.held {
		if w.opens[neuron] < l {
			d.Weight[r*columns+w.column[neuron]] = 1
		}
		switch {
		case w.layer[neuron] == l:
			d.Bias[r] = w.bias[int(neuron)-w.net.Inputs()]
		case w.opens[neuron] == l, w.layer[neuron] == 0 && l == 1:
			d.Bias[r] = w.shift[neuron]
		}
	}
	for _, c := range w.applied[l] {
		d.Weight[w.row[c.consumer]*columns+w.column[c.source]] = c.weight
	}
	return d
}
