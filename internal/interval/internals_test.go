package interval

import (
	"math"
	"math/big"
	"testing"
)

// The final outward rounding of a function would hide most faults in these
// parts, which are smaller than an ulp, so they are checked on their own.

func (s split) holds(v *big.Float) bool {
	rest := wide(0).Sub(v, wide(s.head))
	return rest.Cmp(wide(s.tail.Lo)) >= 0 && rest.Cmp(wide(s.tail.Hi)) <= 0
}

func TestSplitArithmetic(t *testing.T) {
	s := newSource()
	draw := func() (split, *big.Float) {
		head := math.Mod(s.float(), 0x1p400)
		tail := float64(head * s.NormFloat64() * 0x1p-30)
		return split{head, Point(tail)}, wide(0).Add(wide(head), wide(tail))
	}
	for range 3000 {
		x, a := draw()
		y, b := draw()
		if !x.add(y).holds(wide(0).Add(a, b)) || !x.mul(y).holds(wide(0).Mul(a, b)) || !x.rebalanced().holds(a) {
			t.Fatalf("a sum, product or rebalancing of %v and %v is wrong", x, y)
		}
		if math.Abs(y.head) > 0x1p-400 && !x.div(y).holds(wide(0).Quo(a, b)) {
			t.Fatalf("the quotient of %v and %v is wrong", x, y)
		}
	}
}

func TestSeriesBoundCoversRoundingAndRemainder(t *testing.T) {
	s := newSource()
	geometric := taylor(0.9, func(float64) (num, den float64) { return 2, 3 })
	for range 3000 {
		lo := 1.7*s.Float64() - 0.9
		z := span(lo, lo+float64(s.IntN(2))*s.Float64()/10)
		for _, end := range []float64{z.Lo, z.Hi} {
			want := wide(0).Quo(wide(2), wide(0).Sub(wide(3), wide(2*end)))
			if got := geometric.at(z); !got.IsFinite() || !got.Encloses(tightest(want)) {
				t.Fatalf("2/(3 − 2z) on %v = %v, which misses %.20g", z, got, want)
			}
		}
	}
	if got := geometric.at(Point(0.91)); got != Entire() {
		t.Errorf("beyond its radius the series gives %v", got)
	}
}

// widePi uses the Gauss–Legendre iteration, which doubles its digits each round.
func widePi() *big.Float {
	a, b, sum := wide(1), wide(0).Sqrt(wide(0.5)), wide(0.25)
	for n := range 12 {
		mean := wide(0).Mul(wide(0).Add(a, b), wide(0.5))
		step := wide(0).Sub(a, mean)
		sum.Sub(sum, step.SetMantExp(step.Mul(step, step), n))
		a, b = mean, b.Sqrt(b.Mul(a, b))
	}
	return a.Quo(a.Mul(a, a), sum)
}

func TestDigitsOfPi(t *testing.T) {
	pi := widePi()
	digits := wide(0).Quo(wide(2), pi)
	for i, got := range twoOverPi {
		want, _ := digits.Uint64()
		if got != want {
			t.Errorf("word %d of 2/π is %#x, want %#x", i, got, want)
		}
		digits.SetMantExp(digits.Sub(digits, wide(0).SetUint64(want)), 64)
	}
	if !halfPi.scale(2).holds(pi) {
		t.Errorf("%v misses π/2", halfPi)
	}
	if !twoOverSqrtPi.holds(wide(0).Quo(wide(2), wide(0).Sqrt(pi))) {
		t.Errorf("%v misses 2/√π", twoOverSqrtPi)
	}
}

func TestReductionAtEveryExponent(t *testing.T) {
	s, quarter := newSource(), wide(0).Quo(widePi(), wide(2))
	for exponent := -1; exponent <= 1023; exponent++ {
		v := math.Ldexp(1+s.Float64(), exponent)
		turns := wide(0).Quo(wide(v), quarter)
		whole, _ := turns.Add(turns, wide(0.5)).Int(nil)
		rest := wide(0).Sub(wide(v), wide(0).Mul(wide(0).SetInt(whole), quarter))
		quarters := whole.Mod(whole, big.NewInt(8)).Uint64()
		if got := reduce(v); got.quarters != quarters || !got.rest.holds(rest) {
			t.Fatalf("reduce(%x) = %v, want %d quarters and %.40g", v, got, quarters, rest)
		}
	}
}
