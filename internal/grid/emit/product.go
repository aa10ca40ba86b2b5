package emit

import "math"

// MaxBits is the most bits that a square or a product may have. More would be lost to rounding.
const MaxBits = 40

// Square interpolates v² at the multiples of h = limit/2^bits, for |v| ≤ limit.
// It is above v² by at most h²/4, and its slope is within h of 2v (Proposition C.1).
//
// The tents of the paper are written as folds of slope ±1, which do not amplify
// rounding. Each kink is one neuron, so both of its branches have a right slope.
func (e *Emitter) Square(v Value, limit float64, bits int) Value {
	if v.lo < 0 {
		v = v.Plus(2, e.ReLU(v.Times(-1)))
	}
	v = v.within(0, limit)
	finest := math.Ldexp(limit, -bits)
	sum := v.Times(finest)
	for h := limit / 2; h >= finest; h /= 2 {
		if len(v.terms) > 2 {
			v = e.store(v)
		}
		hinge := e.ReLU(v.Shift(-h))
		v = v.Plus(-2, hinge).within(0, h)
		sum.accumulate(4*h-2*finest, hinge)
	}
	return sum.within(0, limit*limit)
}

type squareKey struct{ neuron, bits int }

// factorSquare squares a factor once, however many products it is in.
func (e *Emitter) factorSquare(v Value, bits int) Value {
	key := squareKey{v.terms[0].Source, bits}
	square, done := e.squares[key]
	if !done {
		square = e.store(e.Square(v, 1, bits))
		e.squares[key] = square
	}
	return square
}

// Multiply is ((a+b)² − a² − b²)/2 with squares interpolated at the multiples
// of h = 2^(1−bits) (Proposition C.2). It is within h²/4 of ab, its slopes are
// within h, and it is zero when a factor is.
//
// Each factor reads one neuron, and lies in [0, 1] or in [−1, 1]. So does the
// result, as it is monotone in each factor and exact at the corners.
func (e *Emitter) Multiply(a, b Value, bits int) Value {
	sum := e.store(e.Square(a.Plus(1, b), 2, bits))
	product := sum.Plus(-1, e.factorSquare(a, bits-1)).Plus(-1, e.factorSquare(b, bits-1)).Times(0.5)
	return e.store(product.within(min(a.lo, b.lo), 1))
}

// Product multiplies the factors from left to right (Lemma C.5).
func (e *Emitter) Product(factors []Value, bits int) Value {
	product := factors[0]
	for _, factor := range factors[1:] {
		product = e.Multiply(product, factor, bits)
	}
	return product
}
