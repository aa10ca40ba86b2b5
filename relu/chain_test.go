package relu

import (
	"math"
	"math/bits"
	"slices"
	"strings"
	"testing"
)

// enclose returns ranges for all neurons by plain interval arithmetic, padded for rounding.
func enclose(n *Network, box []Range) []Range {
	ranges := slices.Clone(box)
	for neuron := n.Inputs(); neuron < n.Neurons(); neuron++ {
		sources, weights, bias := n.Row(neuron)
		sum, magnitude := Range{bias, bias}, 0.0
		for k, source := range sources {
			r := ranges[source]
			if int(source) >= n.Inputs() {
				r = Range{max(r.Lo, 0), max(r.Hi, 0)}
			}
			a, b := weights[k]*r.Lo, weights[k]*r.Hi
			sum = Range{sum.Lo + min(a, b), sum.Hi + max(a, b)}
			magnitude += math.Abs(a) + math.Abs(b)
		}
		pad := 1e-12 * (magnitude + math.Abs(bias))
		ranges = append(ranges, Range{sum.Lo - pad, sum.Hi + pad})
	}
	return ranges
}

// flatten returns the dense layers as a network, zeros included.
func flatten(t *testing.T, c *Chain) *Network {
	t.Helper()
	n := &Network{LayerSize: c.Widths(), RowStart: []int{0}}
	start, l := offsets(n.LayerSize), 0
	for d := range c.Layers() {
		if d.Columns != n.LayerSize[l] || d.Rows != n.LayerSize[l+1] {
			t.Fatalf("layer %d is %d by %d, but the widths are %v", l, d.Rows, d.Columns, n.LayerSize)
		}
		for r, bias := range d.Bias {
			for k, w := range d.Weight[r*d.Columns:][:d.Columns] {
				n.Column, n.Weight = append(n.Column, int32(start[l]+k)), append(n.Weight, w)
			}
			n.endRow(bias)
		}
		l++
	}
	must(t, n.Validate())
	if size := len(n.Weight) + len(n.Bias); c.Size() != int64(size) {
		t.Fatalf("Size is %d, but the layers hold %d", c.Size(), size)
	}
	return n
}

func TestChainAgreesAtKinksUnderBothConventions(t *testing.T) {
	for seed := range 200 {
		n := finished(randomBuilder(seeded(seed), true))
		// Ranges in whole numbers keep the shifts short, and so every sum exact.
		ranges := enclose(n, slices.Repeat([]Range{{-1, 1}}, n.Inputs()))
		for i, r := range ranges {
			ranges[i] = Range{math.Round(r.Lo), max(math.Round(r.Hi), 1)}
		}
		c, err := n.Chain(ranges)
		must(t, err)
		dense := flatten(t, c)
		for x := range slices.Chunk(grid(seed, 6*n.Inputs()), n.Inputs()) {
			for _, atZero := range []float64{0, 1} {
				y, dy := reference(dense, x, atZero)
				wantY, wantDy := reference(n, x, atZero)
				if !slices.Equal(y, wantY) || !slices.Equal(dy, wantDy) {
					t.Fatalf("seed %d, at %v, ReLU′(0) = %v: got %v and %v, want %v and %v", seed, x, atZero, y, dy, wantY, wantDy)
				}
			}
		}
	}
}

// leastCover tries every set of consumers, and carries the sources that the others need.
func leastCover(consumersOf []uint, consumers int) int {
	least := len(consumersOf)
	for opened := range uint(1) << consumers {
		size := bits.OnesCount(opened)
		for _, set := range consumersOf {
			if set&^opened != 0 {
				size++
			}
		}
		least = min(least, size)
	}
	return least
}

func TestEveryLayerHasTheFewestCarries(t *testing.T) {
	for seed := range 200 {
		n := finished(randomBuilder(seeded(seed), false))
		c, start := planCarries(n), offsets(n.LayerSize)
		for l := 1; l < n.Layers(); l++ {
			later := n.Neurons() - start[l+1]
			if later > 11 {
				continue
			}
			consumersOf := make([]uint, start[l])
			n.eachConnection(func(source, consumer int32, _ float64) {
				if int(source) < start[l] && int(consumer) >= start[l+1] {
					consumersOf[source] |= 1 << (int(consumer) - start[l+1])
				}
			})
			pairs := 0 // rows of two terms, which get no partial sum
			for consumer := start[l+1]; consumer < n.Neurons(); consumer++ {
				if sources, _, _ := n.Row(consumer); len(sources) == 2 && int(slices.Max(sources)) < start[l] {
					pairs++
				}
			}
			if got, want := c.widths()[l]-n.LayerSize[l], leastCover(consumersOf, later); got < want || got > want+pairs {
				t.Fatalf("seed %d: layer %d has %d carries, where %d would do", seed, l, got, want)
			}
		}
	}
}

func TestPlainChainIsUnchanged(t *testing.T) {
	n := finished(denseBuilder(3, 7, 5, 2))
	c, err := n.Chain(nil)
	must(t, err)
	dense := flatten(t, c)
	if !slices.Equal(dense.LayerSize, n.LayerSize) || !slices.Equal(dense.Weight, n.Weight) || !slices.Equal(dense.Bias, n.Bias) {
		t.Error("the network changed")
	}
	for range c.Layers() {
		break // the iterator panics here unless it stops
	}
}

func TestChainRefusals(t *testing.T) {
	folds := finished(foldBuilder(1, 3))
	with := func(box, others Range) []Range {
		return append([]Range{box}, slices.Repeat([]Range{others}, folds.Neurons()-1)...)
	}
	residual, twice := NewBuilder(1), NewBuilder(1)
	residual.Output([]Term{{0, 1}, {residual.Hidden([]Term{{0, 1}}, 0), 1}}, 0)
	twice.Output([]Term{{0, 1}, {0, 2}}, 0)
	for _, c := range []struct {
		net    *Network
		ranges []Range
		want   string
	}{
		{folds, nil, "needs a box"},
		{folds, []Range{{0, 1}}, "1 ranges were given"},
		{folds, with(Range{1, 0}, Range{}), "neuron 0 has the empty range"},
		{folds, with(Range{0, 1}, Range{0, math.NaN()}), "neuron 1 has the empty range"},
		{folds, with(Range{0, 1}, Range{0, math.Inf(1)}), "may overflow"},
		{finished(residual), make([]Range, 3), "input 0 cannot be carried"},
		{finished(residual), []Range{{-1e308, 1e308}, {}, {}}, "input 0 cannot be carried"},
		{finished(twice), nil, "two weights for neuron 0"},
	} {
		if _, err := c.net.Chain(c.ranges); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// A carry that is subnormal may be flushed to zero, and its ReLU would then cut the gradient.
func TestCarriesStayClearOfSubnormalNumbers(t *testing.T) {
	b := NewBuilder(1)
	deep := b.Hidden([]Term{{b.Hidden([]Term{{0, 1}}, 1), 1}}, 0)
	b.Output([]Term{{b.Hidden([]Term{{0, 1}, {deep, 1}}, 0), 1}, {0, 1}}, 0)
	n := finished(b)
	c, err := n.Chain(enclose(n, []Range{{1e-310, 1}}))
	must(t, err)
	if first := slices.Collect(c.Layers())[0]; first.Bias[1] < 0x1p-1000 {
		t.Errorf("the input is carried with the shift %v", first.Bias[1])
	}
	if _, err := n.Chain(enclose(n, []Range{{0, 1e-307}})); err == nil {
		t.Error("a range too small to shift is carried")
	}
	if _, err := n.Chain32(enclose(n, []Range{{-2e38, 2e38}})); err == nil {
		t.Error("a range that overflows float32 once shifted is carried")
	}
}
