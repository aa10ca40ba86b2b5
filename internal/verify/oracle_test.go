package verify

import (
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/sobolev/sobolev/relu"
)

// The oracle enumerates the linear regions of a network of two inputs, by cutting polygons in exact arithmetic.

type (
	vertex [2]*big.Rat
	plane  [3]*big.Rat // the two slopes and the constant
)

func rat(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }

func plus(a, c, b *big.Rat) *big.Rat { p := new(big.Rat).Mul(c, b); return p.Add(p, a) }

func (p plane) at(v vertex) *big.Rat { return plus(plus(p[2], p[0], v[0]), p[1], v[1]) }

// clip keeps the part of a convex polygon where sign·p ≥ 0, and is nil if sign·p is nowhere positive.
func clip(polygon []vertex, p plane, sign int) (kept []vertex) {
	inside := false
	for i, a := range polygon {
		b := polygon[(i+1)%len(polygon)]
		za, zb := p.at(a), p.at(b)
		if inside = inside || za.Sign() == sign; za.Sign() != -sign {
			kept = append(kept, a)
		}
		if za.Sign()*zb.Sign() < 0 {
			t := new(big.Rat).Quo(za, new(big.Rat).Sub(za, zb))
			kept = append(kept, vertex{plus(a[0], t, new(big.Rat).Sub(b[0], a[0])), plus(a[1], t, new(big.Rat).Sub(b[1], a[1]))})
		}
	}
	if !inside {
		return nil
	}
	return kept
}

// regions shows visit each neuron's pre-activation on each polygon where that is linear.
func regions(net *relu.Network, box []relu.Range, visit func(neuron int, z plane, polygon []vertex)) {
	zero := plane{rat(0), rat(0), rat(0)}
	var descend func(signals []plane, polygon []vertex)
	descend = func(signals []plane, polygon []vertex) {
		neuron := len(signals)
		if polygon == nil || neuron == net.Neurons() {
			return
		}
		sources, weights, bias := net.Row(neuron)
		z := plane{rat(0), rat(0), rat(bias)}
		for k, source := range sources {
			for i := range z {
				z[i] = plus(z[i], rat(weights[k]), signals[source][i])
			}
		}
		visit(neuron, z, polygon)
		signals = slices.Clip(signals)
		above := clip(polygon, z, 1)
		if above == nil || neuron >= 2+net.Hidden() {
			descend(append(signals, zero), polygon)
			return
		}
		descend(append(signals, z), above)
		descend(append(signals, zero), clip(polygon, z, -1))
	}
	x0, x1, y0, y1 := rat(box[0].Lo), rat(box[0].Hi), rat(box[1].Lo), rat(box[1].Hi)
	descend([]plane{{rat(1), rat(0), rat(0)}, {rat(0), rat(1), rat(0)}}, []vertex{{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}})
}

// exactNorm is the network's Linf or W1,inf norm.
func exactNorm(net *relu.Network, box []relu.Range, slopes bool) *big.Rat {
	largest := rat(0)
	regions(net, box, func(neuron int, z plane, polygon []vertex) {
		if neuron < 2+net.Hidden() {
			return
		}
		var values []*big.Rat
		if slopes {
			values = append(values, z[0], z[1])
		}
		for _, v := range polygon {
			values = append(values, z.at(v))
		}
		for _, v := range values {
			if size := new(big.Rat).Abs(v); size.Cmp(largest) > 0 {
				largest = size
			}
		}
	})
	return largest
}

type row struct {
	terms []relu.Term
	bias  float64
}

func (r row) scaled(c float64) row {
	s := row{bias: c * r.bias}
	for _, t := range r.terms {
		s.terms = append(s.terms, relu.Term{Source: t.Source, Weight: c * t.Weight})
	}
	return s
}

// awkward makes a small network with skips, twins, slivers and dead neurons. With
// coarse weights, kinks also meet each other and lie on the faces of a round box.
func awkward(random *rand.Rand, inputs, hidden int) *relu.Network {
	coarse := random.IntN(2) == 0
	weight := func() float64 {
		if coarse {
			return float64(random.IntN(9)-4) / 2
		}
		return random.NormFloat64()
	}
	var rows []row
	fresh := func(fill float64) row {
		r := row{bias: weight() / 2}
		for source := range inputs + len(rows) {
			if random.Float64() < fill {
				r.terms = append(r.terms, relu.Term{Source: source, Weight: weight()})
			}
		}
		return r
	}
	b := relu.NewBuilder(inputs)
	for range hidden {
		r := fresh(0.6)
		if kind := random.IntN(12); len(rows) > 0 && kind < 5 {
			r = rows[random.IntN(len(rows))].scaled([]float64{1, -1, 2, -4, 1}[kind])
			if kind == 4 {
				r.bias -= 1e-9
			}
		} else if kind == 5 {
			r.bias = -100
		}
		b.Hidden(r.terms, r.bias)
		rows = append(rows, r)
	}
	for range 1 + hidden%2 {
		r := fresh(0.9)
		b.Output(r.terms, r.bias)
	}
	net, _ := b.Finish()
	return net
}

// difference is the network a − b.
func difference(a, b *relu.Network) *relu.Network {
	builder := relu.NewBuilder(a.Inputs())
	outputs := make([]row, 2*a.Outputs())
	for side, net := range []*relu.Network{a, b} {
		ids := []int{0, 1}
		for neuron := 2; neuron < net.Neurons(); neuron++ {
			sources, weights, bias := net.Row(neuron)
			r := row{bias: bias}
			for k, source := range sources {
				r.terms = append(r.terms, relu.Term{Source: ids[source], Weight: weights[k]})
			}
			if o := neuron - 2 - net.Hidden(); o >= 0 {
				outputs[2*o+side] = r
			} else {
				ids = append(ids, builder.Hidden(r.terms, r.bias))
			}
		}
	}
	one := builder.Hidden(nil, 1)
	for pair := range slices.Chunk(outputs, 2) {
		minus := pair[1].scaled(-1)
		builder.Output(slices.Concat(pair[0].terms, minus.terms, []relu.Term{{Source: one, Weight: minus.bias}}), pair[0].bias)
	}
	net, _ := builder.Finish()
	return net
}
