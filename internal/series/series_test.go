package series

import (
	"math"
	"testing"

	"github.com/sobolev/sobolev/internal/interval"
)

// The expansions of the named functions are tested, row by row, with the
// function table of package formula.

func points(values ...float64) Series {
	s := make(Series, len(values))
	for k, v := range values {
		s[k] = interval.Point(v)
	}
	return s
}

func requireEqual(t *testing.T, name string, got, want Series) {
	t.Helper()
	for k := range want {
		if got[k] != want[k] {
			t.Fatalf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestArithmeticIsExactOnSmallIntegers(t *testing.T) {
	a, b := points(1, 2, 3, 0, 0), points(2, -1, 0, 4, 0)
	dst := make(Series, len(a))
	Mul(dst, a, b)
	requireEqual(t, "a·b", dst, points(2, 3, 4, 1, 8))
	Div(dst, dst, b)
	requireEqual(t, "a·b/b", dst, a)
	Sqr(dst, dst)
	requireEqual(t, "a²", dst, points(1, 4, 10, 12, 9))
	AddScaled(dst, interval.Point(-2), b)
	requireEqual(t, "a² − 2b", dst, points(-3, 6, 10, 4, 9))

	outer := make(Series, len(a))
	PowInt(outer, a[0], 3)
	Compose(dst, outer, a)
	requireEqual(t, "a³", dst, points(1, 6, 21, 44, 63))
	PowInt(outer, interval.Point(1), -1)
	Compose(dst, outer, points(1, -1, -1, 0, 0))
	requireEqual(t, "1/(1 − t − t²)", dst, points(1, 1, 2, 3, 5))
}

func TestComposeUndoesAnInverse(t *testing.T) {
	var logarithm, outer, dst scratch
	Log(logarithm[:], interval.Point(3))
	Exp(outer[:], logarithm[0])
	Compose(dst[:], outer[:], logarithm[:])
	var want scratch
	Variable(want[:], interval.Point(3))
	for k := range dst {
		if !dst[k].Encloses(want[k]) || dst[k].Width() > 1e-13 {
			t.Errorf("coefficient %d of exp(log(3 + t)) is %v", k, dst[k])
		}
	}
}

func TestPowersKeepTheirBoundedCoefficients(t *testing.T) {
	dst := make(Series, 5)
	for _, cell := range []interval.Interval{{Lo: 0, Hi: 4}, {Lo: -4, Hi: 4}} {
		for p, bounded := range map[float64]int{0.5: 0, 1.5: 1, 3.5: 3} {
			Pow(dst, cell, interval.Point(p))
			for k, c := range dst {
				if c.IsFinite() != (k <= bounded) {
					t.Errorf("coefficient %d of x^%g on %v is %v", k, p, cell, c)
				}
			}
		}
		Pow(dst, cell, interval.Point(1.5))
		if dst[1].Lo != 0 || dst[1].Hi < 3 || dst[1].Hi > 3+1e-14 {
			t.Errorf("the slope of x^1.5 on %v is %v", cell, dst[1])
		}
	}
	Pow(dst, interval.Interval{Lo: -2, Hi: -1}, interval.Point(1.5))
	requireEqual(t, "a clamped power", dst, points(0, 0, 0, 0, 0))
}

func TestPolesHaveNoBoundedCoefficient(t *testing.T) {
	x, dst := make(Series, 4), make(Series, 4)
	Variable(x, interval.Interval{Lo: 0, Hi: 2})
	for name, run := range map[string]func(){
		"1/x":  func() { Div(dst, points(1, 0, 0, 0), x) },
		"x^-2": func() { PowInt(dst, x[0], -2) },
		"log":  func() { Log(dst, x[0]) },
		"tan":  func() { Tan(dst, x[0]) },
	} {
		run()
		for k, c := range dst {
			if c.IsFinite() || math.IsNaN(c.Lo) || math.IsNaN(c.Hi) {
				t.Errorf("coefficient %d of %s is %v", k, name, c)
			}
		}
	}
}

func TestMaxIsSmoothOnlyWhereOneBranchWins(t *testing.T) {
	dst := make(Series, 3)
	Max(dst, points(1, 2, 3), points(0, 5, 5))
	requireEqual(t, "apart", dst, points(1, 2, 3))
	Max(dst, points(1, 2, 3), points(1, 5, 5))
	requireEqual(t, "touching", dst, Series{interval.Point(1), {Lo: 2, Hi: 5}, interval.Entire()})
}
