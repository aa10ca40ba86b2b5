package relu

import (
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

// meaning is what a row of a chain holds, found from the dense weights alone.
type meaning struct {
	terms  map[int]float64 // the weight of each neuron of the network
	own    int             // the neuron that the row is, or −1 for a carry
	copied bool            // whether it is the unweighted value of one neuron
}

// interpret follows the weights through a chain whose network has no weight equal to 1.
func interpret(t *testing.T, n *Network, layers []Dense) (rows [][]meaning) {
	t.Helper()
	start := offsets(n.LayerSize)
	var last []meaning
	for input := range n.Inputs() {
		last = append(last, meaning{terms: map[int]float64{input: 1}, copied: true})
	}
	for l, d := range layers {
		next, readers := make([]meaning, d.Rows), make([]int, d.Columns)
		for r := range next {
			next[r] = interpretRow(t, d.Weight[r*d.Columns:][:d.Columns], last, readers)
			if r < n.LayerSize[l+1] {
				own := start[l+1] + r
				checkTerms(t, n, own, next[r].terms)
				next[r] = meaning{terms: map[int]float64{own: 1}, own: own, copied: true}
			}
		}
		for k, m := range last {
			if !m.copied && readers[k] != 1 {
				t.Fatalf("a partial sum in layer %d has %d readers", l, readers[k])
			}
		}
		rows, last = append(rows, next), next
	}
	return rows
}

func interpretRow(t *testing.T, weights []float64, last []meaning, readers []int) meaning {
	t.Helper()
	m := meaning{terms: map[int]float64{}, own: -1}
	for k, w := range weights {
		if w == 0 {
			continue
		}
		readers[k]++
		if !last[k].copied && w != 1 {
			t.Fatalf("a partial sum has the weight %v", w)
		}
		m.copied = len(m.terms) == 0 && last[k].copied && w == 1
		for neuron, earlier := range last[k].terms {
			if _, twice := m.terms[neuron]; twice {
				t.Fatalf("neuron %d enters a sum twice", neuron)
			}
			m.terms[neuron] = w * earlier
		}
	}
	return m
}

func checkTerms(t *testing.T, n *Network, neuron int, got map[int]float64) {
	t.Helper()
	want := map[int]float64{}
	sources, weights, _ := n.Row(neuron)
	for k, source := range sources {
		want[int(source)] = weights[k]
	}
	if !maps.Equal(got, want) {
		t.Fatalf("neuron %d has the terms %v, want %v", neuron, got, want)
	}
}

// largest is the V of the contract.
func largest(n *Network, ranges []Range, neuron int) float64 {
	if neuron < n.Inputs() {
		return max(-ranges[neuron].Lo, ranges[neuron].Hi)
	}
	return max(ranges[neuron].Hi, 0)
}

// lastCarried follows a partial sum to the last layer before its consumer.
func lastCarried(layers []Dense, rows [][]meaning, l, r int) meaning {
	if d := layers[l+1]; !rows[l][r].copied {
		for reader, m := range rows[l+1] {
			if m.own < 0 && d.Weight[reader*d.Columns+r] != 0 {
				return lastCarried(layers, rows, l+1, reader)
			}
		}
	}
	return rows[l][r]
}

// checkShift checks the bias of a carry against the limits of the contract.
// whole is the partial sum, or the copy, as it is when last carried.
func checkShift(t *testing.T, n *Network, ranges []Range, l int, bias float64, whole meaning) {
	t.Helper()
	limit := 0.0
	for neuron, w := range whole.terms {
		v := largest(n, ranges, neuron)
		switch {
		case !whole.copied && neuron < n.Inputs():
			limit += 1.01 * 2.01 * math.Abs(w) * v
		case !whole.copied:
			limit += 1.01*math.Abs(w)*v + 0x1p-1000
		case l == 0 && ranges[neuron].Lo <= 0:
			limit = 1.01 * v
		}
	}
	if bias < 0 || bias > limit {
		t.Fatalf("a carry in layer %d is shifted by %v, past %v", l+1, bias, limit)
	}
}

func checkRounding(t *testing.T, n *Network, ranges []Range, neuron int, value []float64, computed float64) {
	t.Helper()
	exact := func(v float64) *big.Float { return big.NewFloat(v).SetPrec(4000) }
	sources, weights, bias := n.Row(neuron)
	miss, above, below, shifted := exact(bias), max(bias, 0), max(-bias, 0), 0.0
	for k, source := range sources {
		product := exact(weights[k])
		miss.Add(miss, product.Mul(product, exact(value[source])))
		term := math.Abs(weights[k]) * largest(n, ranges, int(source))
		switch {
		case int(source) < n.Inputs() && ranges[source].Lo <= 0:
			shifted += term
		case weights[k] > 0:
			above += term
		default:
			below += term
		}
	}
	got, _ := miss.Sub(miss, exact(computed)).Float64()
	bound := float64(len(sources)+4) * (max(above, below) + 1.01*below + 0.01*above)
	if shifted > 0 {
		bound += float64(len(sources)+4) * (8*shifted + math.Abs(bias))
	}
	if layer := n.layerOfEach(); len(sources) > 1 && shifted == 0 {
		// The finer bound that package prove derives: what the results of all operations add up to.
		carry, skips := 0.0, false
		for k, source := range sources {
			if term := weights[k] * largest(n, ranges, int(source)); layer[source] < layer[neuron]-1 {
				carry, skips = carry+max(-1.01*term, 0.01*term), true
			}
		}
		results := above + below + float64(len(sources))*max(above, below)
		if skips && len(sources) > 2 {
			results += max(above, below) + float64(len(sources)+2)*carry
		}
		bound = min(bound, results*(1+0x1p-20))
	}
	if len(sources) == 1 {
		bound = 10 * (above + below + shifted)
		if shifted == 0 && computed != math.FMA(weights[0], value[sources[0]], bias) && computed != float64(weights[0]*value[sources[0]])+bias {
			t.Fatalf("neuron %d has one term, but its row was changed", neuron)
		}
	}
	if bound = bound*0x1p-53 + 0x1p-1000; math.Abs(got) > bound {
		t.Fatalf("neuron %d is off by %v, past %v", neuron, got, bound)
	}
}

// shuffledSum adds up a row in a random order, fusing at random.
func shuffledSum(rng *rand.Rand, weights, values []float64, bias float64) (sum float64) {
	for _, k := range rng.Perm(len(values) + 1) {
		switch {
		case k == len(values):
			sum += bias
		case rng.IntN(2) == 0:
			sum = math.FMA(weights[k], values[k], sum)
		default:
			sum += float64(weights[k] * values[k])
		}
	}
	return sum
}

func checkPoint(t *testing.T, rng *rand.Rand, n *Network, ranges []Range, layers []Dense, rows [][]meaning) {
	t.Helper()
	value := make([]float64, n.Neurons())
	for i, r := range ranges[:n.Inputs()] {
		value[i] = []float64{r.Lo, r.Hi, min(r.Hi, r.Lo+rng.Float64()*(r.Hi-r.Lo))}[rng.IntN(3)]
	}
	last := value[:n.Inputs()]
	for l, d := range layers {
		next := make([]float64, d.Rows)
		for r, m := range rows[l] {
			sum := shuffledSum(rng, d.Weight[r*d.Columns:][:d.Columns], last, d.Bias[r])
			next[r] = max(sum, 0)
			source := slices.Min(slices.Collect(maps.Keys(m.terms)))
			switch {
			case m.own >= 0:
				checkRounding(t, n, ranges, m.own, value, sum)
				value[m.own] = next[r]
			case m.copied && source >= n.Inputs():
				if sum != value[source] {
					t.Fatalf("neuron %d is %v, but is carried as %v", source, value[source], sum)
				}
			case sum <= 0:
				t.Fatalf("a carry in layer %d is %v", l+1, sum)
			}
		}
		last = next
	}
}

func TestChainKeepsItsContract(t *testing.T) {
	boxes := []Range{{-1, 1}, {0, 1}, {-3, 0}, {2, 5}, {-1e9 - 1, -1e9}, {-1e-200, 1e-210}, {1e-300, 1e30}}
	for seed := range 200 {
		rng := seeded(seed)
		n := finished(randomBuilder(rng, false))
		for i := range n.Weight {
			n.Weight[i] *= math.Pow(10, float64(rng.IntN(1+seed%4*4)-seed%4*2))
		}
		box := make([]Range, n.Inputs())
		for i := range box {
			box[i] = boxes[rng.IntN(len(boxes))]
		}
		ranges := enclose(n, box)
		c, err := n.Chain(ranges)
		must(t, err)
		layers := slices.Collect(c.Layers())
		rows := interpret(t, n, layers)
		for l := range rows {
			for r := n.LayerSize[l+1]; r < len(rows[l]); r++ {
				checkShift(t, n, ranges, l, layers[l].Bias[r], lastCarried(layers, rows, l, r))
			}
		}
		for range 3 {
			checkPoint(t, rng, n, ranges, layers, rows)
		}
	}
}
