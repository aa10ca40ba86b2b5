package measure

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/sobolev/sobolev/internal/parallel"
	"github.com/sobolev/sobolev/relu"
)

var errTooManyPieces = errors.New("too many pieces")

// findKinks returns the points of side at which a neuron of a one-input network switches. It gives up,
// with errTooManyPieces, past that many kinks or that much work, counted in weights read.
func findKinks(ctx context.Context, n *relu.Network, side relu.Range, maxKinks, maxWork int) ([]float64, error) {
	const strips, trial = 8, 256
	startWork := strips * (len(n.Weight) + updateWork*n.Neurons())
	if 2*startWork > maxWork {
		return nil, errTooManyPieces
	}
	readers := hiddenReaders(n)
	walkAll := func(part float64, maxKinks, maxWork int) ([]float64, error) {
		found := make([][]float64, strips)
		var kinks, work atomic.Int64
		width := (side.Hi - side.Lo) / strips
		err := parallel.Each(ctx, strips, func(i int) error {
			w := newWalker(n, readers, side.Lo+float64(i)*width, grain(side))
			for x := w.origin; x < w.origin+part*width; x = w.pass(x) {
				found[i] = append(found[i], x)
				if len(found[i])%64 > 0 {
					continue
				}
				if kinks.Add(64) > int64(maxKinks) || work.Add(int64(w.work)) > int64(maxWork) || ctx.Err() != nil {
					return errTooManyPieces
				}
				w.work = 0
			}
			return nil
		})
		return slices.Concat(found...), err
	}
	// A short trial spares most hopeless networks the full budget.
	if _, err := walkAll(1.0/trial, maxKinks/16, startWork+maxWork/16); err != nil {
		return nil, err
	}
	return walkAll(1, maxKinks, maxWork)
}

// updateWork is the cost of visiting a neuron, in weights.
const updateWork = 16

// hiddenReaders lists, for each neuron, the hidden neurons that read it.
func hiddenReaders(n *relu.Network) [][]int32 {
	readers := make([][]int32, 1+n.Hidden())
	for neuron := 1; neuron < len(readers); neuron++ {
		sources, _, _ := n.Row(neuron)
		for _, source := range sources {
			readers[source] = append(readers[source], int32(neuron))
		}
	}
	return readers
}

// A walker moves from kink to kink, and recomputes only the neurons that a switch affects.
type walker struct {
	net           *relu.Network
	readers       [][]int32
	origin, grain float64
	line          []line    // each neuron after its ReLU, on the present piece
	next          []float64 // a tournament tree, whose leaves are where each neuron will switch
	stale         []uint64  // a bit for each neuron
	first, last   int       // the words of stale that may have bits set
	work          int
}

// line is value + slope·(x − origin).
type line struct{ value, slope float64 }

func newWalker(n *relu.Network, readers [][]int32, origin, grain float64) *walker {
	count := len(readers)
	w := &walker{net: n, readers: readers, origin: origin, grain: grain, line: make([]line, count), stale: make([]uint64, count/64+1)}
	w.next = slices.Repeat([]float64{math.Inf(1)}, 2*count)
	w.line[0] = line{origin, 1}
	for neuron := 1; neuron < count; neuron++ {
		w.mark(neuron)
	}
	return w
}

func (w *walker) mark(neuron int) {
	w.stale[neuron/64] |= 1 << (neuron % 64)
	w.first, w.last = min(w.first, neuron/64), max(w.last, neuron/64)
}

// pass crosses all kinks up to a grain beyond x, and returns the next one.
func (w *walker) pass(x float64) float64 {
	x += w.grain
	for {
		for word := w.first; word <= w.last; word++ {
			for w.stale[word] != 0 {
				bit := bits.TrailingZeros64(w.stale[word])
				w.stale[word] &^= 1 << bit
				w.update(64*word+bit, x)
			}
			w.work++
		}
		w.first, w.last = len(w.stale), 0
		if w.next[1] > x {
			return w.next[1]
		}
		node := 1
		for node < len(w.line) {
			if node *= 2; w.next[node] > x {
				node++
			}
		}
		w.mark(node - len(w.line))
	}
}

// update sets a neuron to the branch that holds at x.
func (w *walker) update(neuron int, x float64) {
	sources, weights, bias := w.net.Row(neuron)
	l := line{value: bias}
	for k, source := range sources {
		l.value += weights[k] * w.line[source].value
		l.slope += weights[k] * w.line[source].slope
	}
	w.work += len(sources) + updateWork
	on, switches := l.value > 0, math.Inf(1)
	if root := w.origin - l.value/l.slope; finite(root) {
		if on = l.slope > 0; root > x {
			on, switches = !on, root
		}
	}
	if !on {
		l = line{}
	}
	if l != w.line[neuron] {
		w.line[neuron] = l
		for _, reader := range w.readers[neuron] {
			w.mark(int(reader))
		}
	}
	for node := len(w.line) + neuron; node > 0 && w.next[node] != switches; node /= 2 {
		w.next[node] = switches
		if node > 1 {
			switches = min(switches, w.next[node^1])
		}
	}
}
