package interval

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

const (
	huge = math.MaxFloat64
	tiny = math.SmallestNonzeroFloat64
)

// source draws floats from the places where rounding is delicate.
type source struct{ *rand.Rand }

func newSource() source { return source{rand.New(rand.NewPCG(1, 2))} }

func (s source) float() float64 {
	sign := float64(2*s.IntN(2) - 1)
	mantissa := 1 + s.Float64()
	switch s.IntN(4) {
	case 0:
		mantissa = 1 + float64(s.IntN(8))/8 // exact results
	case 1:
		mantissa = 1 + float64(s.IntN(4))*0x1p-52 // the smallest rounding errors
	}
	switch s.IntN(6) {
	case 0:
		edges := []float64{0, tiny, 0x1p-1022, underflowRisk, 1, 1 - 0x1p-53, 0x1p970, huge}
		return sign * edges[s.IntN(len(edges))]
	case 1:
		return sign * math.Ldexp(mantissa, s.IntN(2098)-1074)
	case 2:
		scales := []int{-1074, -1000, -540, -500, 490, 984}
		return sign * math.Ldexp(mantissa, scales[s.IntN(len(scales))]+s.IntN(40))
	}
	return sign * math.Ldexp(mantissa, s.IntN(12)-6)
}

func (s source) finite() Interval {
	x := Point(s.float())
	if s.IntN(4) == 0 {
		return x
	}
	return x.Hull(Point(s.float()))
}

// unbounded returns x, now and then with an end moved to infinity.
func (s source) unbounded(x Interval) Interval {
	if s.IntN(3) == 0 {
		x.Lo = -inf
	}
	if s.IntN(3) == 0 {
		x.Hi = inf
	}
	return x
}

// wide has enough bits to hold any sum of two products of floats.
func wide(v float64) *big.Float { return new(big.Float).SetPrec(4400).SetFloat64(v) }

func tightest(v *big.Float) Interval {
	nearest, _ := v.Float64()
	x := Interval{nearest, nearest}
	switch v.Cmp(big.NewFloat(nearest)) {
	case -1:
		x.Lo = math.Nextafter(nearest, -inf)
	case 1:
		x.Hi = math.Nextafter(nearest, inf)
	}
	return x
}

type operation struct {
	name     string
	interval func(x, y Interval) Interval
	exact    func(z, a, b *big.Float) *big.Float
	down, up func(a, b float64) float64
}

var operations = []operation{
	{"Add", Interval.Add, (*big.Float).Add, AddDown, AddUp},
	{"Mul", Interval.Mul, (*big.Float).Mul, MulDown, MulUp},
	{"Div", Interval.Div, (*big.Float).Quo, DivDown, DivUp},
	{
		"Sub", Interval.Sub, (*big.Float).Sub,
		func(a, b float64) float64 { return AddDown(a, -b) },
		func(a, b float64) float64 { return AddUp(a, -b) },
	},
}

func (op operation) at(a, b float64) Interval {
	return tightest(op.exact(wide(0), big.NewFloat(a), big.NewFloat(b)))
}

func TestDirectedRoundingIsCorrect(t *testing.T) {
	s := newSource()
	for _, op := range operations {
		for range 40000 {
			a, b := s.float(), s.float()
			if op.name == "Div" && b == 0 {
				continue
			}
			if got, want := (Interval{op.down(a, b), op.up(a, b)}), op.at(a, b); got != want {
				t.Fatalf("%s(%x, %x) = %x, want %x", op.name, a, b, got, want)
			}
		}
	}
}

func TestOperationsGiveTheHullOfTheCorners(t *testing.T) {
	s := newSource()
	for _, op := range operations {
		for range 10000 {
			x, y := s.finite(), s.finite()
			if op.name == "Div" && y.Contains(0) {
				continue
			}
			want := op.at(x.Lo, y.Lo).Hull(op.at(x.Lo, y.Hi)).Hull(op.at(x.Hi, y.Lo)).Hull(op.at(x.Hi, y.Hi))
			if got := op.interval(x, y); got != want {
				t.Fatalf("%s(%v, %v) = %v, want %v", op.name, x, y, got, want)
			}
		}
	}
}

func TestOperationsOnUnboundedIntervals(t *testing.T) {
	s := newSource()
	for _, op := range operations {
		for range 10000 {
			a, b := s.float(), s.float()
			x, y := s.unbounded(s.finite().Hull(Point(a))), s.unbounded(s.finite().Hull(Point(b)))
			got := op.interval(x, y)
			if !valid(got) || b != 0 && !got.Encloses(op.at(a, b)) {
				t.Fatalf("%s(%v, %v) = %v, which misses the result at %v, %v", op.name, x, y, got, a, b)
			}
		}
	}
}

func TestPowInt(t *testing.T) {
	s := newSource()
	for range 5000 {
		x, n := s.finite(), s.IntN(19)-9
		if n < 0 && x.Contains(0) {
			continue
		}
		want := exactPower(x.Lo, n).Hull(exactPower(x.Hi, n))
		if x.Contains(0) {
			want = want.Hull(exactPower(0, n))
		}
		if got := x.PowInt(n); !valid(got) || !got.Encloses(want) || excess(got, want) > uint64(4*max(n, -n)) {
			t.Fatalf("%v.PowInt(%d) = %v, want about %v", x, n, got, want)
		}
	}
}

func exactPower(v float64, n int) Interval {
	power := wide(1)
	for range max(n, -n) {
		power.Mul(power, big.NewFloat(v))
	}
	if n < 0 {
		power.Quo(wide(1), power)
	}
	return tightest(power)
}

func TestFromRatIsTightest(t *testing.T) {
	s := newSource()
	for range 3000 {
		a, b := s.float(), s.float()
		if b == 0 {
			continue
		}
		r := new(big.Rat).SetFloat64(a)
		r.Quo(r, new(big.Rat).SetFloat64(b))
		if got, want := FromRat(r), tightest(wide(0).SetRat(r)); got != want {
			t.Fatalf("FromRat(%v/%v) = %v, want %v", a, b, got, want)
		}
	}
}

func TestMidAndRadCover(t *testing.T) {
	s := newSource()
	for range 20000 {
		x := s.unbounded(s.finite())
		mid, rad := x.Mid(), x.Rad()
		covered := Interval{AddUp(mid, -rad), AddDown(mid, rad)}
		if math.IsInf(mid, 0) || !x.Contains(mid) || !covered.Encloses(x) || rad > x.Width() {
			t.Fatalf("%v has Mid %v, Rad %v and Width %v", x, mid, rad, x.Width())
		}
	}
}

// On arm64 and GOAMD64=v3 an inlined sum could absorb its caller's product.
func TestSumsDoNotFuseWithTheirArguments(t *testing.T) {
	s := newSource()
	for range 1000 {
		a, b, c := s.Float64(), s.Float64(), -s.Float64()
		want := operations[0].at(float64(a*b), c)
		if got := (Interval{AddDown(a*b, c), AddUp(a*b, c)}); got != want {
			t.Fatalf("%v·%v + %v = %v, want %v", a, b, c, got, want)
		}
	}
}
