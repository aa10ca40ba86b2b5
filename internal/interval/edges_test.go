package interval

import (
	"math"
	"testing"
)

func span(lo, hi float64) Interval { return Interval{lo, hi} }

type example struct {
	name      string
	got, want Interval
}

func checkExamples(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		if e.got != e.want {
			t.Errorf("%s = %v, want %v", e.name, e.got, e.want)
		}
	}
}

func TestSetOperations(t *testing.T) {
	x := span(-3, 2)
	checkExamples(t, []example{
		{"Point(Inf)", Point(inf), span(huge, inf)},
		{"Point(-Inf)", Point(-inf), span(-inf, -huge)},
		{"Point(NaN)", Point(math.NaN()), Entire()},
		{"Symmetric(NaN)", Symmetric(math.NaN()), Entire()},
		{"Widen", x.Widen(1), span(-4, 3)},
		{"Widen(Inf)", x.Widen(inf), Entire()},
		{"Intersect", x.Intersect(span(1, 5)), span(1, 2)},
		{"Intersect, disjoint", x.Intersect(span(4, 5)), x},
		{"Max", x.Max(span(0, 1)), span(0, 2)},
		{"Min", x.Min(span(0, 1)), span(-3, 1)},
		{"Abs", x.Abs(), span(0, 3)},
		{"Abs, negative", span(-3, -2).Abs(), span(2, 3)},
		{"Neg", x.Neg(), span(-2, 3)},
	})
}

func TestZerosAndInfinities(t *testing.T) {
	negativeZero := math.Copysign(0, -1)
	checkExamples(t, []example{
		{"0·Entire", Point(0).Mul(Entire()), Point(0)},
		{"[0,1]·[2,Inf]", span(0, 1).Mul(span(2, inf)), span(0, inf)},
		{"Scale(-Inf)", span(0, 1).Scale(-inf), span(-inf, 0)},
		{"Shift(Inf)", Entire().Shift(inf), Entire()},
		{"Sqr", span(-3, 2).Sqr(), span(0, 9)},
		{"1/[0,2]", span(0, 2).Recip(), span(0.5, inf)},
		{"1/[-0,2]", span(negativeZero, 2).Recip(), span(0.5, inf)},
		{"1/[-2,0]", span(-2, 0).Recip(), span(-inf, -0.5)},
		{"1/[-1,1]", span(-1, 1).Recip(), Entire()},
		{"1/0", Point(0).Recip(), Entire()},
		{"[0,1]/[0,1]", span(0, 1).Div(span(0, 1)), span(0, inf)},
		{"[-1,1]/[0,1]", span(-1, 1).Div(span(0, 1)), Entire()},
		{"[1,Inf]/[1,Inf]", span(1, inf).Div(span(1, inf)), span(0, inf)},
		{"[-1,2]^-2", span(-1, 2).PowInt(-2), span(0.25, inf)},
		{"[-1,2]^-3", span(-1, 2).PowInt(-3), Entire()},
		{"Entire^0", Entire().PowInt(0), Point(1)},
		{"2^MinInt", Point(2).PowInt(math.MinInt), span(0, tiny)},
		{"scalar 0·Inf", span(MulDown(0, inf), MulUp(inf, 0)), Point(0)},
		{"scalar NaN·1", span(MulDown(math.NaN(), 1), MulUp(math.NaN(), 1)), Entire()},
		{"scalar Inf-Inf", span(AddDown(inf, -inf), AddUp(inf, -inf)), Entire()},
		{"scalar 0/0", span(DivDown(0, 0), DivUp(0, 0)), Entire()},
		{"scalar ±1/-0", span(DivDown(-1, negativeZero), DivUp(1, negativeZero)), Entire()},
	})
}

func TestExactValuesStayPoints(t *testing.T) {
	for _, name := range []string{"sqrt", "cbrt", "expm1", "log1p", "sin", "tan", "asin", "atan", "sinh", "tanh", "erf"} {
		checkExamples(t, []example{{name + " 0", functions[name].enclose(Point(0)), Point(0)}})
	}
	for _, name := range []string{"exp", "cos", "cosh", "sinc"} {
		checkExamples(t, []example{{name + " 0", functions[name].enclose(Point(0)), Point(1)}})
	}
	checkExamples(t, []example{
		{"log 1", Log(Point(1)), Point(0)},
		{"acos 1", Acos(Point(1)), Point(0)},
		{"sigmoid 0", Sigmoid(Point(0)), Point(0.5)},
		{"cbrt", Cbrt(span(-27, 1000)), span(-3, 10)},
		{"1^Entire", Pow(Point(1), Entire()), Point(1)},
		{"0^p", Pow(Point(0), span(0.1, 3)), Point(0)},
		{"[4,9]^1.5", Pow(span(4, 9), Point(1.5)), span(8, 27)},
		{"2^[-3,10]", Pow(Point(2), span(-3, 10)), span(0.125, 1024)},
	})
}

func TestDomainsAndLimits(t *testing.T) {
	checkExamples(t, []example{
		{"sqrt [-1,4]", Sqrt(span(-1, 4)), span(0, 2)},
		{"sqrt [-2,-1]", Sqrt(span(-2, -1)), Point(0)},
		{"log [-1,1]", Log(span(-1, 1)), span(-inf, 0)},
		{"log [1,Inf]", Log(span(1, inf)), span(0, inf)},
		{"log [-2,-1]", Log(span(-2, -1)), Entire()},
		{"log1p [-1,0]", Log1p(span(-1, 0)), span(-inf, 0)},
		{"asin [0,2]", Asin(span(0, 2)), span(0, Pi().Hi/2)},
		{"acos Entire", Acos(Entire()), span(0, Pi().Hi)},
		{"atan Entire", Atan(Entire()), Symmetric(Pi().Hi / 2)},
		{"sin [0,3]", Sin(span(0, 3)), span(0, 1)},
		{"tan [1,2]", Tan(span(1, 2)), Entire()},
		{"exp [-Inf,0]", Exp(span(-inf, 0)), span(0, 1)},
		{"exp 1000", Exp(Point(1000)), span(huge, inf)},
		{"[-1,1]^0.3", Pow(span(-1, 1), Point(0.3)), span(0, 1)},
		{"[0,1]^-0.3", Pow(span(0, 1), Point(-0.3)), span(1, inf)},
		{"[0,1]^[0,1]", Pow(span(0, 1), span(0, 1)), span(0, 1)},
		{"[1,Inf]^[-Inf,0]", Pow(span(1, inf), span(-inf, 0)), span(0, 1)},
	})
}

// A result that strays outside the true range would raise a false domain error
// in a formula such as sqrt(1 - tanh(x)) or sqrt(sin(x)).
func TestResultsStayInRange(t *testing.T) {
	unit, positive := span(-1, 1), span(0, inf)
	ranges := map[string]struct{ all, forSmallPositive Interval }{
		"sqrt": {positive, span(0, 1)}, "cbrt": {Entire(), positive},
		"exp": {positive, span(1, inf)}, "expm1": {span(-1, inf), positive},
		"log": {Entire(), span(-inf, 0)}, "log1p": {Entire(), positive},
		"sin": {unit, positive}, "cos": {unit, positive}, "tan": {Entire(), positive}, "sinc": {span(-0.22, 1), positive},
		"asin": {Symmetric(Pi().Hi / 2), positive}, "acos": {span(0, Pi().Hi), positive},
		"atan": {Symmetric(Pi().Hi / 2), positive},
		"sinh": {Entire(), positive}, "cosh": {span(1, inf), positive}, "tanh": {unit, positive},
		"erf": {unit, positive}, "sigmoid": {span(0, 1), span(0.5, 1)}, "softplus": {positive, positive},
	}
	s := newSource()
	for range 3000 {
		x, small := s.unbounded(s.finite()), Point(max(tiny, math.Abs(s.float()))).clamp(0, 1)
		for name, f := range functions {
			if got := f.enclose(x); !valid(got) || !ranges[name].all.Encloses(got) {
				t.Fatalf("%s%v = %v, outside %v", name, x, got, ranges[name].all)
			}
			if got := f.enclose(small); !ranges[name].forSmallPositive.Encloses(got) {
				t.Fatalf("%s%v = %v, outside %v", name, small, got, ranges[name].forSmallPositive)
			}
		}
		p := s.unbounded(s.finite())
		if got := Pow(x, p); !valid(got) || got.Lo < 0 {
			t.Fatalf("Pow(%v, %v) = %v", x, p, got)
		}
		if got := Pow(small, p.Abs()); got.Hi > 1 {
			t.Fatalf("Pow(%v, %v) = %v", small, p.Abs(), got)
		}
	}
}
