package interval

import (
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
)

// functions gives each function with the number of floats by which an end of
// its result may lie outside the tightest enclosure.
var functions = map[string]struct {
	enclose func(Interval) Interval
	ulps    uint64
}{
	"sqrt": {Sqrt, 0}, "cbrt": {Cbrt, 2},
	"exp": {Exp, 1}, "expm1": {Expm1, 2}, "log": {Log, 1}, "log1p": {Log1p, 3},
	"sin": {Sin, 2}, "cos": {Cos, 2}, "tan": {Tan, 5}, "sinc": {Sinc, 4},
	"asin": {Asin, 2}, "acos": {Acos, 2}, "atan": {Atan, 2},
	"sinh": {Sinh, 2}, "cosh": {Cosh, 2}, "tanh": {Tanh, 3},
	"erf": {Erf, 3}, "sigmoid": {Sigmoid, 3}, "softplus": {Softplus, 4},
}

var constants = map[string]func() Interval{"pi": Pi, "e": E, "ln2": Ln2}

func TestAgainstHighPrecisionReference(t *testing.T) {
	table, err := os.ReadFile("testdata/reference.txt")
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for row := range strings.Lines(string(table)) {
		fields := strings.Fields(row)
		name, columns := fields[0], parseIntervals(t, fields[1:])
		args, want := columns[:len(columns)-1], columns[len(columns)-1]
		got, ulps := evaluate(name, args)
		seen[name] = true
		switch {
		case !valid(got) || !got.Encloses(want):
			t.Errorf("%s%v = %v, which misses %v", name, args, got, want)
		case excess(got, want) > ulps && !nearSincTurn(name, args, got, want):
			t.Errorf("%s%v = %v, which is %d ulps outside %v", name, args, got, excess(got, want), want)
		}
	}
	if want := len(functions) + len(constants) + 1; len(seen) != want {
		t.Errorf("the table covers %d functions, want %d", len(seen), want)
	}
}

func evaluate(name string, args []Interval) (got Interval, allowedUlps uint64) {
	switch len(args) {
	case 0:
		return constants[name](), 0
	case 1:
		return functions[name].enclose(args[0]), functions[name].ulps
	}
	// The exponent magnifies what little error the logarithm has.
	return Pow(args[0], args[1]), 2 + uint64(min(args[1].Mag()/12, 128))
}

// nearSincTurn accepts the documented slack of Sinc, which is at most the
// change in 1/x over the argument.
func nearSincTurn(name string, args []Interval, got, want Interval) bool {
	if name != "sinc" || args[0].IsPoint() || args[0].Mag() <= sincFallsUntil {
		return false
	}
	slack := args[0].Abs().clamp(sincFallsUntil, inf).Recip().Width()
	return want.Widen(slack + 1e-15*want.Mag()).Encloses(got)
}

func parseIntervals(t *testing.T, fields []string) []Interval {
	t.Helper()
	number := func(text string) float64 {
		v, err := strconv.ParseFloat(text, 64)
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	intervals := make([]Interval, len(fields))
	for i, field := range fields {
		ends := strings.Split(field, ":")
		intervals[i] = Interval{number(ends[0]), number(ends[len(ends)-1])}
	}
	return intervals
}

func valid(x Interval) bool { return x.Lo <= x.Hi && x.Lo != inf && x.Hi != -inf }

// excess counts the floats by which an end of outer lies outside inner.
func excess(outer, inner Interval) uint64 {
	rank := func(v float64) uint64 {
		if v < 0 {
			return -math.Float64bits(-v)
		}
		return math.Float64bits(math.Abs(v))
	}
	return max(rank(inner.Lo)-rank(outer.Lo), rank(outer.Hi)-rank(inner.Hi))
}
