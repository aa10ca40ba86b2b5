package formula

import (
	"context"
	"errors"
	"strings"
	"testing"
)

const square = "x=-1:1 y=-1:1"

func TestDomainAccepts(t *testing.T) {
	for _, c := range [][2]string{
		{"1/(x^2 - x + 1)", "x=-1:2"},
		{"1/(x^2 - 2*x*y + y^2 + 0.01)", square},
		{"1/(x^2 - 2*x*y + y^2 + 0.01)", "x=-10:10 y=-10:10"},
		{"log(300 + z/(x^2 - 2*x*y + y^2 + 0.01))", "z=-1:1 " + square},
		{"1/(" + repeat(1000, "x%d^2 - x%d + 0.26", "+") + ")", repeat(1000, "x%d=0:1", " ")},
		{repeat(300, "1/(x^2 - 2*x*y + y^2 + %n/100)", "+"), square},
		{"log(x - x^2/2)", "x=1e-30:1"},
		{"log(max(x, y) - x + 0.01)", square},
		{"tan(x)", "x=2:4.7"},
		{"sqrt(sin(x))", "x=0:pi"},
		{"sqrt(y*sin(x))", "x=0:pi y=0:1"},
		{"sqrt(1 - x^2) + acos(x)", "x=-1:1"},
		{"sqrt(x - 0.1)", "x=0.1:1"},
		{"sqrt(2 - x^2)", "x=0:1.4142135623730951"},
		{"sqrt(x + 3 - pi)", "x=pi-3:1"},
		{"sqrt(x^2 - 2*x*y + y^2)", square},
		{"asin(x/hypot(x, y))", "x=1:2 y=-1:1"},
		{"x^3 + x^2.0 + (x - 2)^-1 + cbrt(x)", "x=-1:1"},
		{"atan2(y, x)", "x=-2:-1 y=0:1"},
		{"atan2(sin(t), cos(t))", "t=-3:3"},
		{"(exp(x) - exp(-x))/(exp(x) + exp(-x))", "x=-700:700"},
		{"exp(1000*(x^2 - 2*x + 1)/x^2)", "x=1:5"},
	} {
		if err := mustParse(t, c[0], c[1]).CheckDomain(t.Context()); err != nil {
			t.Errorf("%s: %v", shorten(c[0]), err)
		}
	}
}

func TestDomainRefuses(t *testing.T) {
	for _, c := range [][3]string{
		{"1‸/x", "x=-1:2", "division by zero: the divisor is 0 at x=0;"},
		{"x‸/x", "x=0:1", "division by zero"},
		{"0*‸log(x)", "x=-2:-1", "positive argument: the argument is -1.5 at x=-1.5"},
		{"‸log(x) - log(x)", "x=-1:1", "positive"},
		{"1/(1‸/x)", "x=-1:1", "division by zero"},
		{"‸sqrt(x)^0", "x=-1:1", "at x=-1"},
		{"sin(pi*x)‸/(pi*x)", "x=-1:2", "sinc"},
		{"sin(x + 1)‸/x", "x=-1:2", "one side of the pole"},
		{"1‸/(x^2 - 2)", "x=0:2", "x=1.41421356237"},
		{"1‸/(y*abs(x - 0.3)^2)", "x=0:1 y=1:2", "at x=0.3;"},
		{"1‸/((x - pi/7)^2 + (y - e/5)^2)", square, "x=0.448798950513, y=0.543656365692"},
		{"1‸/(1 + sin(x))", "x=0:7", "zero to within rounding at x=4.71238"},
		{"1‸/(x^2 - 2*x*y + y^2 + 1e-13)", square, "cannot prove"},
		{"‸log(x - 0.1)", "x=0.1:1", "zero to within rounding at x=0.1"},
		{"‸log1p(x)", "x=-1:1", "above -1"},
		{"‸log10(x^2)", "x=-1:2", "log10 needs"},
		{"‸tan(x)", "x=-1:2", "pole"},
		{"‸tan(x)", "x=0:pi/2", "x=1.5707963"},
		{"‸sqrt(sin(x))", "x=0:3.1415927", "not negative"},
		{"‸sqrt(x - 1e-20)", "x=0:1", "at x=0;"},
		{"‸sqrt(1 - 2*exp(-1e6*(x - 0.3141)^2))", "x=0:1", "x=0.314"},
		{"‸sqrt(49.9 - (" + repeat(50, "x%d^3", "+") + "))", repeat(50, "x%d=0:1", " "), "x11=1, …"},
		{"‸asin(x)", "x=0:1.001", "the argument is 1.001"},
		{"x‸^1.5", "x=-1:1", "fractional exponent"},
		{"x‸^-0.5", "x=0:1", "positive base"},
		{"x‸⁻²", "x=-1:1", "divides by zero"},
		{"‸pow(x, y)", square, "variable exponent"},
		{"‸atan2(y, x)", "x=-1:1 y=0:1", "at x=0, y=0"},
		{"‸atan2(y - 0.3*x - 0.123, x)", "x=-2:-1 y=-1:1", "cut"},
		{"‸exp(1000*x)", "x=-1:2", "overflows at x=2"},
		{"1/(1 + ‸exp(-1000*x))", "x=-1:2", "overflows at x=-1"},
		{"1/(‸exp(1000*x) - exp(999*x) + 1)", "x=0:2", "overflows"},
		{"x‸^400", "x=-10:1", "x^400 overflows"},
	} {
		requireFault(t, mustParse(t, unmarked(c[0]), c[1]).CheckDomain(t.Context()), c[0], c[2])
	}
}

// Each root here depends on all before it, and its plain range settles nothing.
func TestDomainSamplesWhatItsBudgetCannotReach(t *testing.T) {
	file := "x=0:1\na0=x\n" + repeat(1500, "a%n=sin(sqrt(a%d^2-a%d+0.3))", "\n") + "\noutput f=‸sqrt(a1500-0.9)"
	p, err := Parse(Source{File: unmarked(file)})
	if err != nil {
		t.Fatal(err)
	}
	requireFault(t, p.CheckDomain(t.Context()), file, "not negative")
}

func TestDomainStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p := mustParse(t, strings.Repeat("1/(x^2 - 2*x*y + y^2 + 1e-13) + ", 3)+"x", square)
	if err := p.CheckDomain(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
