package interval

import "math"

// A split encloses a real as head + tail. The leading digits stay exact in the
// head and only the small tail is rounded, so a chain of operations loses less
// than an ulp. Callers keep heads finite and far from overflow.
type split struct {
	head float64
	tail Interval
}

func exact(v float64) split { return split{head: v} }

// constant encloses head + rest, where rest has been rounded to nearest.
func constant(head, rest float64) split {
	return split{head, Interval{math.Nextafter(rest, -inf), math.Nextafter(rest, inf)}}
}

// exactSum returns a + b by Knuth's TwoSum.
func exactSum(a, b float64) split {
	a, b = float64(a), float64(b)
	sum := a + b
	partB := sum - a
	rest := (a - (sum - partB)) + (b - partB)
	return split{sum, Interval{rest, rest}}
}

// product returns a·b, exactly unless it is close to underflow.
func product(a, b float64) split {
	p := float64(a * b)
	if math.Abs(p) < underflowRisk {
		return split{tail: products(a, b, a, b)}
	}
	rest := math.FMA(a, b, -p)
	return split{p, Interval{rest, rest}}
}

func (s split) enclosure() Interval { return s.tail.Shift(s.head) }

func (s split) neg() split { return split{-s.head, s.tail.Neg()} }

// plus adds a small correction.
func (s split) plus(small Interval) split { return split{s.head, s.tail.Add(small)} }

func (s split) shift(c float64) split { return exactSum(s.head, c).plus(s.tail) }

func (s split) add(t split) split { return s.shift(t.head).plus(t.tail) }

func (s split) scale(c float64) split { return product(s.head, c).plus(s.tail.Scale(c)) }

func (s split) mul(t split) split { return s.scale(t.head).plus(s.enclosure().Mul(t.tail)) }

// div uses s/t = q + (s − q·t)/t, which holds for any q. The head of t is not zero.
func (s split) div(t split) split {
	q := s.head / t.head
	return split{q, s.add(t.scale(-q)).enclosure().Div(t.enclosure())}
}

// rebalanced moves the bulk of the tail into the head.
func (s split) rebalanced() split {
	bulk := s.tail.Mid()
	return exactSum(s.head, bulk).plus(s.tail.Shift(-bulk))
}
