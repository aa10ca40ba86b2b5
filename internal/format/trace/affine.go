package trace

import (
	"errors"
	"math"
)

var (
	errProduct  = errors.New("it multiplies two values that both depend on the inputs, which no ReLU network does exactly")
	errQuotient = errors.New("it divides by a value that depends on the inputs, which no ReLU network does exactly")
	errRoot     = errors.New("it takes the root of a value that depends on the inputs, which no ReLU network does exactly")
	errInfinite = errors.New("a weight is infinite, overflows or is divided by zero")
)

// Dot returns the sum of the products of n pairs. One factor of each must be a constant.
func (t *Tracer) Dot(n int, pair func(k int) (Form, Form)) Form {
	s := &t.sum
	s.start(t.inputs + len(t.hidden))
	for k := 0; k < n && t.err == nil; k++ {
		f, factor := pair(k)
		if f.unknown || factor.unknown {
			t.spend(int64(k))
			return Unknown()
		}
		if factor.layer > 0 {
			f, factor = factor, f
		}
		if factor.layer > 0 {
			return t.fail(errProduct)
		}
		t.spend(1 + s.add(f, factor))
	}
	return t.checked(s.total())
}

// Sum returns a + factor·b.
func (t *Tracer) Sum(a Form, factor float64, b Form) Form {
	if b.layer == 0 && !a.unknown {
		// The terms stay shared, so adding a bias does not copy a layer's weights.
		var r rounding
		a.bias = r.sum(a.bias, r.product(factor, b.bias))
		a.rounded = a.rounded || b.rounded || bool(r)
		if !finite(a.bias) {
			return t.fail(errInfinite)
		}
		return a
	}
	return t.Dot(2, func(k int) (Form, Form) {
		if k == 0 {
			return a, Constant(1)
		}
		return b, Constant(factor)
	})
}

// Add returns a + b.
func (t *Tracer) Add(a, b Form) Form { return t.Sum(a, 1, b) }

// Sub returns a − b.
func (t *Tracer) Sub(a, b Form) Form { return t.Sum(a, -1, b) }

// Neg returns −f.
func (t *Tracer) Neg(f Form) Form { return t.Mul(f, Constant(-1)) }

// Mul returns a·b, one of which must be a constant.
func (t *Tracer) Mul(a, b Form) Form {
	if b.layer == 0 && b.bias == 1 && !b.rounded {
		return a
	}
	return t.Dot(1, func(int) (Form, Form) { return a, b })
}

// Div returns f divided by a constant.
func (t *Tracer) Div(f, by Form) Form {
	switch {
	case f.unknown || by.unknown:
		return Unknown()
	case by.layer > 0:
		return t.fail(errQuotient)
	}
	r := rounding(f.rounded || by.rounded)
	terms := make([]term, 0, len(f.terms))
	for _, old := range f.terms {
		if w := r.quotient(old.weight, by.bias); w != 0 {
			terms = append(terms, term{old.source, w})
		}
	}
	bias := r.quotient(f.bias, by.bias)
	return t.checked(Form{terms: terms, bias: bias, layer: f.layer, rounded: bool(r)})
}

// Sqrt returns the square root of a constant.
func (t *Tracer) Sqrt(f Form) Form {
	switch {
	case f.layer > 0:
		return t.fail(errRoot)
	case f.bias < 0:
		return t.fail(errors.New("it takes the root of a negative number"))
	}
	r, root := rounding(f.rounded), math.Sqrt(f.bias)
	differs := r.product(root, root) != f.bias
	return Form{bias: root, rounded: differs || bool(r)}
}

// checked accounts for a new form, and refuses one that is not finite.
func (t *Tracer) checked(f Form) Form {
	t.spend(termCost * int64(len(f.terms)))
	ok := finite(f.bias)
	for _, term := range f.terms {
		ok = ok && finite(term.weight)
	}
	if !ok || t.err != nil {
		return t.fail(errInfinite)
	}
	return f
}

// accumulator sums forms in time linear in their terms.
type accumulator struct {
	rounding
	terms []term
	slot  []int32 // for each neuron, 1 + its place in terms, or 0
	bias  float64
	layer int32
}

func (s *accumulator) start(neurons int) {
	for _, t := range s.terms {
		s.slot[t.source] = 0
	}
	s.slot = append(s.slot, make([]int32, neurons-len(s.slot))...)
	*s = accumulator{terms: s.terms[:0], slot: s.slot}
}

// add adds f times a constant, and returns the number of terms that it handled.
func (s *accumulator) add(f, factor Form) int64 {
	s.layer = max(s.layer, f.layer)
	s.bias = s.sum(s.bias, s.product(f.bias, factor.bias))
	if factor.bias == 0 {
		s.rounding = s.rounding || rounding(factor.rounded)
		return 0
	}
	s.rounding = s.rounding || rounding(f.rounded || factor.rounded)
	for _, t := range f.terms {
		w := s.product(t.weight, factor.bias)
		if at := s.slot[t.source]; at > 0 {
			s.terms[at-1].weight = s.sum(s.terms[at-1].weight, w)
		} else {
			s.terms = append(s.terms, term{t.source, w})
			s.slot[t.source] = int32(len(s.terms))
		}
	}
	return int64(len(f.terms))
}

func (s *accumulator) total() Form {
	terms := make([]term, 0, len(s.terms))
	for _, t := range s.terms {
		if t.weight != 0 {
			terms = append(terms, t)
		}
	}
	return Form{terms: terms, bias: s.bias, layer: s.layer, rounded: bool(s.rounding)}
}

// rounding does arithmetic, and turns true once a result may be inexact.
type rounding bool

// tiny is the size below which the error of a product may itself underflow.
const tiny = 0x1p-968

func (r *rounding) product(a, b float64) float64 {
	p := float64(a * b)
	trivial := a == 0 || b == 0 || math.Abs(a) == 1 || math.Abs(b) == 1
	if !trivial && (math.Abs(p) < tiny || math.FMA(a, b, -p) != 0) {
		*r = true
	}
	return p
}

// sum relies on s − a being exact when |a| ≥ |b|.
func (r *rounding) sum(a, b float64) float64 {
	s := a + b
	if s-a != b || s-b != a {
		*r = true
	}
	return s
}

func (r *rounding) quotient(a, b float64) float64 {
	q := a / b
	if r.product(q, b) != a {
		*r = true
	}
	return q
}
