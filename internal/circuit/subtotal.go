package circuit

import (
	"cmp"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/relu"
)

// subtotalWays terms to a neuron round least in all: each level of a tree costs a rounding more than it has terms.
const subtotalWays = 4

// summand is a term of a row, or a subtotal of several that have one sign.
type summand struct {
	relu.Term
	size   float64 // the most that it reaches
	offset float64 // by which a subtotal is lifted off zero
}

// shorten moves a row's terms into always-on neurons that add a few each, the smallest first. A proof
// must allow for any order of summation, so it charges a row its length times the size of all its terms.
func (w *writer) shorten(terms []relu.Term, bias interval.Interval) ([]relu.Term, interval.Interval) {
	var bySign [2][]summand
	var totals [2]float64
	var short []relu.Term
	for _, term := range terms {
		if term.Source < w.Inputs {
			short = append(short, term) // it may have either sign
			continue
		}
		side, size := 0, math.Abs(term.Weight)*w.tops[term.Source]
		if term.Weight < 0 {
			side = 1
		}
		bySign[side], totals[side] = append(bySign[side], summand{Term: term, size: size}), totals[side]+size
	}
	for _, summands := range bySign {
		for _, s := range w.gather(summands, max(totals[0], totals[1])+totals[1]/2) {
			short, bias = append(short, s.Term), bias.Shift(-s.Weight*s.offset)
		}
	}
	return short, bias
}

// gather builds a Huffman tree, for as long as a subtotal rounds less than it spares a row whose sums reach so far.
func (w *writer) gather(waiting []summand, reach float64) []summand {
	slices.SortStableFunc(waiting, func(a, b summand) int { return cmp.Compare(a.size, b.size) })
	var made []summand
	for len(waiting)+len(made) > 1 {
		ways := (len(waiting)+len(made)-2)%(subtotalWays-1) + 2 // so that all later ones are full
		var group []summand
		size := 0.0
		for range ways {
			from := &waiting
			if len(waiting) == 0 || (len(made) > 0 && made[0].size < waiting[0].size) {
				from = &made
			}
			group, size, *from = append(group, (*from)[0]), size+(*from)[0].size, (*from)[1:]
		}
		if !(float64(ways+1)*size < float64(ways-1)*reach) && len(waiting)+len(made) < subtotalWays {
			return slices.Concat(group, waiting, made)
		}
		made = append(made, w.subtotal(group, size))
	}
	return append(waiting, made...)
}

func (w *writer) subtotal(group []summand, size float64) summand {
	_, exponent := math.Frexp(max(256*w.Roundoff()*size, w.leastLift()))
	lift := math.Ldexp(1, exponent)
	total := summand{Term: relu.Term{Weight: math.Copysign(1, group[0].Weight)}, size: size, offset: lift}
	terms := make([]relu.Term, len(group))
	for k, s := range group {
		terms[k], total.offset = relu.Term{Source: s.Source, Weight: math.Abs(s.Weight)}, total.offset+s.offset
	}
	total.Source = w.hidden(terms, lift, size)
	return total
}

// leastLift keeps a subtotal clear of what the prover allows for underflow.
func (s Setting) leastLift() float64 {
	if s.Single {
		return 0x1p-90
	}
	return 0x1p-950
}
