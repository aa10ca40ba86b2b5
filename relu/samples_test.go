package relu

import (
	"math"
	"math/rand/v2"
)

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 1)) }

func uniform(rng *rand.Rand, count int) []float64 {
	values := make([]float64, count)
	for i := range values {
		values[i] = 2*rng.Float64() - 1
	}
	return values
}

// randomBuilder mixes short chains, long sums, near-copies of a row, constants
// and dead neurons. With coarse weights, sums are exact and often land on a kink.
func randomBuilder(rng *rand.Rand, coarse bool) *Builder {
	b := NewBuilder(1 + rng.IntN(4))
	number := func(terms int) float64 {
		if coarse {
			return float64(rng.IntN(3) - 1)
		}
		return rng.NormFloat64() / math.Sqrt(float64(terms+1))
	}
	weigh := func(sources []int) (terms []Term) {
		for _, source := range sources {
			if rng.IntN(16) > 0 {
				terms = append(terms, Term{source, number(len(sources))})
			}
		}
		return terms
	}
	pick := func() []int {
		count, window := rng.IntN(5), min(b.ids(), 4)
		if rng.IntN(3) == 0 {
			count, window = rng.IntN(1+rng.IntN(80)), b.ids()
		}
		sources := rng.Perm(window)[:min(count, window)]
		for i := range sources {
			sources[i] += b.ids() - window
		}
		return sources
	}
	for range rng.IntN(40) {
		sources, copies := pick(), 1
		if rng.IntN(5) == 0 {
			copies += rng.IntN(12)
		}
		for range copies {
			b.Hidden(weigh(sources), number(1))
		}
	}
	for range 1 + rng.IntN(6) {
		b.Output(weigh(rng.Perm(b.ids())[:max(b.ids()-rng.IntN(1+rng.IntN(b.ids())), 1)]), number(1))
	}
	return b
}

// addSquare adds a fold chain on the sum of the terms, and returns the terms of its square.
func addSquare(b *Builder, argument []Term, levels int) []Term {
	h := 1.0
	t := b.Hidden(argument, 0.5+1/float64(10+b.ids()))
	square := []Term{{t, 1}}
	for ; levels > 0; levels -= 2 {
		r1 := b.Hidden([]Term{{t, 1}}, -h/2)
		r2 := b.Hidden([]Term{{t, 1}, {r1, -2}}, -h/4)
		square = append(square, Term{r1, h}, Term{r2, h / 2})
		if h /= 4; levels > 2 {
			t = b.Hidden([]Term{{t, 1}, {r1, -2}, {r2, -2}}, 0)
		}
	}
	return square
}

func scaled(terms []Term, by float64) (result []Term) {
	for _, t := range terms {
		result = append(result, Term{t.Source, t.Weight * by})
	}
	return result
}

// foldBuilder adds up squares of unlike lengths, nested like those of a compiled polynomial.
func foldBuilder(inputs, squares int) *Builder {
	rng, b := seeded(squares), NewBuilder(inputs)
	var arguments [][]Term
	for input := range inputs {
		arguments = append(arguments, []Term{{input, 0.4}})
	}
	var total []Term
	for i := range squares {
		square := addSquare(b, arguments[rng.IntN(len(arguments))], 6+rng.IntN(19))
		total = append(total, scaled(square, rng.NormFloat64())...)
		if i%3 == 0 {
			arguments = append(arguments, scaled(square, 0.3))
		}
	}
	b.Output(total, 0)
	return b
}

// splineBuilder has a hinge spline on each input, which all feed the same few sums.
func splineBuilder(inputs, hinges, sums int) *Builder {
	rng, b := seeded(hinges), NewBuilder(inputs)
	terms := make([][]Term, sums)
	for input := range inputs {
		for _, knot := range uniform(rng, hinges) {
			hinge := b.Hidden([]Term{{input, 1}}, knot)
			for s := range terms {
				terms[s] = append(terms[s], Term{hinge, rng.NormFloat64()})
			}
		}
	}
	var total []Term
	for _, sum := range terms {
		total = append(total, Term{b.Hidden(sum, 1), 1})
	}
	b.Output(total, 0)
	return b
}

func denseBuilder(widths ...int) *Builder {
	rng, b := seeded(len(widths)), NewBuilder(widths[0])
	for l, rows := range widths[1:] {
		first := b.ids() - widths[l]
		for range rows {
			var terms []Term
			for k, w := range uniform(rng, widths[l]) {
				terms = append(terms, Term{first + k, 2 * w / math.Sqrt(float64(widths[l]))})
			}
			if l == len(widths)-2 {
				b.Output(terms, rng.Float64())
			} else {
				b.Hidden(terms, rng.Float64()-0.5)
			}
		}
	}
	return b
}

func finished(b *Builder) *Network {
	n, _ := b.Finish()
	return n
}

// reference evaluates one point neuron by neuron, in forward mode, with ReLU′(0) = atZero.
func reference(n *Network, x []float64, atZero float64) (y, dy []float64) {
	d := n.Inputs()
	value, slope := make([]float64, n.Neurons()), make([]float64, n.Neurons()*d)
	for i := range d {
		value[i], slope[i*d+i] = x[i], 1
	}
	firstOutput := n.Neurons() - n.Outputs()
	for neuron := d; neuron < n.Neurons(); neuron++ {
		sources, weights, sum := n.Row(neuron)
		for k, source := range sources {
			sum += weights[k] * value[source]
		}
		gain := 1.0
		if neuron < firstOutput && sum <= 0 {
			if gain = 0; sum == 0 {
				gain = atZero
			}
			sum = 0
		}
		value[neuron] = sum
		for k, source := range sources {
			for i := range d {
				slope[neuron*d+i] += gain * weights[k] * slope[int(source)*d+i]
			}
		}
	}
	return value[firstOutput:], slope[firstOutput*d:]
}
