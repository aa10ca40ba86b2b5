package formula

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
)

func requireError(t *testing.T, err error) *Error {
	t.Helper()
	e, ok := errors.AsType[*Error](err)
	if !ok {
		t.Fatalf("got %v, want an *Error", err)
	}
	return e
}

// requireFault checks an error against a text in which ‸ marks the expected place.
func requireFault(t *testing.T, err error, marked, says string) {
	t.Helper()
	if err == nil {
		t.Errorf("%s: accepted, want %q", marked, says)
		return
	}
	line, column := 0, 0
	if before, _, found := strings.Cut(marked, "‸"); found {
		lines := strings.Split(before, "\n")
		line, column = len(lines), len([]rune(lines[len(lines)-1]))+1
	}
	if e := requireError(t, err); e.Line != line || e.Column != column || !strings.Contains(e.Err.Error(), says) {
		t.Errorf("%s: want %q, got %v", shorten(marked), says, err)
	}
}

func unmarked(marked string) string { return strings.ReplaceAll(marked, "‸", "") }

func valuesAt(p *Problem, x ...float64) []float64 {
	y := make([]float64, len(p.Outputs))
	tapeOf(p).Floats(x, y)
	return y
}

func TestMeaning(t *testing.T) {
	const x, θ = -0.75, 1.5
	for formula, want := range map[string]float64{
		"-x^2": -x * x, "2^-x": math.Pow(2, -x), "2**3**2": 512, "x^2^2/2*3": x * x * x * x / 2 * 3, "θ - x - 1": θ - x - 1,
		"θ/x/2": θ / x / 2, "--x*-+θ": -x * θ, "2^x²": math.Pow(2, x*x), "1./.5e1 + 2E+1": 20.2, "x # a comment": x,
		"ln(θ) + log10(θ)": math.Log(θ) + math.Log10(θ), "e*np.e": 0.25 * math.E, "np.power(θ, x)": math.Pow(θ, x),
		"min(θ, 0, x)": x, "hypot(x, θ, 1)": math.Sqrt(x*x + θ*θ + 1), "torch.clamp(x, -0.5, θ)": -0.5,
		"(x/0.75)^100001": -1, "(x/0.75)^-1e9": 1, "sin(sin(pi)*x + θ)": math.Sin(θ), "(1e-200*x + θ)^2": θ * θ,
		"(1e-3*exp(θ + 5))^200": math.Pow(1e-3*math.Exp(θ+5), 200),
	} {
		if got := valuesAt(mustParse(t, formula, "x=-1:1 θ=1:2 e=0:1"), x, θ, 0.25)[0]; !(math.Abs(got-want) <= 1e-6*math.Abs(want)) {
			t.Errorf("%s = %g, want %g", formula, got, want)
		}
	}
}

func TestFormulaErrors(t *testing.T) {
	for marked, says := range map[string]string{
		"2‸x": "2*x", "2‸(x+1)": "2*(", "(x+1)‸(x-1)": ")*(", "‸x(x+1)": "x*(", "2‸π": "2*π", "‸xy": "x*y", "‸sinx": "sin(x)",
		"‸sin x": "sin(x)", "‸Sin[x]": "sin(…)", "f‸(x) = sin(x)": "write f = …", "‸sin²(x)": "sin(x)^2", "‸sin + 1": "needs an argument", "‸sine(x)": "did you mean sin?",
		"‸Cos(x)": "did you mean cos?", "‸sqtr(x)": "did you mean sqrt?", "‸jnp.exp(x)": "did you mean exp?", "‸gamma(x)": "the functions are",
		"x + ‸z": "--var z=LO:HI", "‸X": "did you mean x?", "‸|x|": "abs(x)", "0‸,5*x": "point", "‸sin(0,5)": "point",
		"‸log(x, 2)": "log(x)/log(b)", "‸max(x)": "at least 2", "‸sin()": "1 argument", "sin‸(x": "never closed", "x‸)": "closes nothing",
		"(x‸]": "expected )", "x‸[0]": "indexing", "2*‸[x]": "group with", "x +‸": "ends too soon", "‸": "empty", "x * ‸* y": "found *",
		"x‸⁻": "digits", "x + y ‸= 1": "plain name", "x ‸\xff": "UTF-8", "x +\n ‸$": "unexpected character", "‸x=0:1": "--var",
		"‸x = y": "already declared as an input", "g = ‸g + 1": "own definition",
		"‸sqrt(-1)": "not negative", "1‸/0": "division by zero", "x‸/(pi-pi)": "division by zero", "x‸/sin(pi)": "within rounding",
		"0*‸log(0)": "positive", "‸tan(pi/2)": "pole", "‸acos(2)": "from -1 to 1", "(-8)‸^(1/3)": "the base is -8", "0‸^-1": "divides by zero",
		"(-2)‸^x": "positive base", "‸atan2(0, 0)": "origin", "‸1e999999999": "overflows", "9‸^9^9": "overflows", "‸exp(1000)": "overflows",
		"x‸*1e200*1e200": "overflows", "‸" + strings.Repeat("1", 3000): "limit",
	} {
		_, err := parse(unmarked(marked), plane)
		requireFault(t, err, marked, says)
	}
}

func TestRanges(t *testing.T) {
	p, err := Parse(Source{Formulas: []string{"a"}, Variables: []string{"a=0.1:2*pi", " b in [-1, max(1, 2)] ", "c=[0,5]"}})
	if err != nil {
		t.Fatal(err)
	}
	if want := []Variable{{"a", math.Nextafter(0.1, 0), math.Nextafter(2*math.Pi, 7)}, {"b", -1, 2}, {"c", 0, 5}}; !slices.Equal(p.Inputs, want) {
		t.Errorf("got %v, want %v", p.Inputs, want)
	}
	for marked, says := range map[string]string{
		"y=‸2:1": "lower bound must be below the upper", "y=‸0.1:1/10": "empty", "y=‸pi:pi": "empty", "y=‸-1e308:1e308": "too wide",
		"‸x=0:1": "already declared", "y=0:‸x-x": "constants", "y=0:‸inf": "finite", "‸y": "x=0:1", "‸y=1": "x=0:1", "‸": "x=0:1",
		"y in ‸0:1": "expected [", "y=0‸,5:1": "point", "y=0:1‸:2": "found :", "‸np.y=0:1": "cannot be a name",
	} {
		_, err := Parse(Source{Formulas: []string{"x"}, Variables: []string{"x=0:1", unmarked(marked)}})
		requireFault(t, err, marked, says)
	}
}

func outputNames(p *Problem) string {
	var names []string
	for _, o := range p.Outputs {
		names = append(names, o.Name)
	}
	return strings.Join(names, " ")
}

func TestOutputNames(t *testing.T) {
	for want, source := range map[string]Source{
		"f":       {Formulas: []string{"x"}, Variables: []string{"x=0:1"}},
		"f_":      {Formulas: []string{"f"}, Variables: []string{"f=0:1"}},
		"f1 u f3": {Formulas: []string{"x", "u = x^2", "u + 1"}, Variables: []string{"x=0:1"}},
	} {
		if p, err := Parse(source); err != nil || outputNames(p) != want {
			t.Errorf("%v: want %s, got %v, %v", source, want, p, err)
		}
	}
}

func TestProblemFile(t *testing.T) {
	const file = "\ufeff# a test\r\nL = 2\r\nx = 0:L  # metres\r\n\r\nr = (x +  # continued\r\n  z)\r\ny ∈ [1, 2]\r\n" +
		"output = 3\r\nunused = log(-x)\r\noutput area = r*y*output\r\noutput r, L"
	p, err := Parse(Source{File: file, Variables: []string{"z=0:1", "y=5:6"}})
	if err != nil {
		t.Fatal(err)
	}
	if want := []Variable{{"x", 0, 2}, {"y", 5, 6}, {"z", 0, 1}}; !slices.Equal(p.Inputs, want) {
		t.Errorf("got %v, want %v", p.Inputs, want)
	}
	if got := valuesAt(p, 1, 5, 0.5); outputNames(p) != "area r L" || !slices.Equal(got, []float64{22.5, 1.5, 2}) {
		t.Errorf("got %s = %v", outputNames(p), got)
	}
	if err := p.CheckDomain(t.Context()); err != nil {
		t.Errorf("a value that no output uses was checked: %v", err)
	}
}

func TestManualMatchesTheLanguage(t *testing.T) {
	content, err := os.ReadFile("../../docs/formulas.md")
	if err != nil {
		t.Fatal(err)
	}
	manual := string(content)
	for name := range builtinByName {
		if !strings.Contains(manual, "`"+name+"`") && !strings.Contains(manual, "`"+name+"(") {
			t.Errorf("the manual lacks %s", name)
		}
	}
	_, example, _ := strings.Cut(manual, "```ini")
	example, _, _ = strings.Cut(example, "```")
	p, err := Parse(Source{File: example})
	if err == nil {
		err = p.CheckDomain(t.Context())
	}
	if err != nil {
		t.Errorf("the manual's problem file: %v", err)
	}
}

func TestProblemFileErrors(t *testing.T) {
	for marked, says := range map[string]string{
		"f = x": "no output", "‸x = 0:2": "already declared", "a = 1\r\n‸a = 2": "already defined", "output f = ‸q": "q = LO:HI",
		"output f = ‸a\na = 1": "before its definition", "output f = ‸e\ne = 0:1": "before its definition", "a = x\ny = 0:‸a": "constants",
		"output f = x +‸\n 1": "parentheses", "output f = x\n ‸+ 1": "parentheses", "a = ‸(x\noutput f = a": "never closed",
		"‸sin(x)": "NAME = FORMULA", "output ‸g": "this file defines", "output f = x\noutput ‸f": "already an output",
		"a = ‸log(x)\nb = 0*a\noutput c = b": "positive",
	} {
		marked = "x = 0:1\n" + marked
		p, err := Parse(Source{File: unmarked(marked), FileName: "p.txt"})
		if err == nil {
			err = p.CheckDomain(t.Context())
		}
		requireFault(t, err, marked, says)
	}
}

func TestErrorShowsItsPlace(t *testing.T) {
	_, err := Parse(Source{File: "幅 = 0:1\r\noutput f =\t幅 \x1b", FileName: "p.txt"})
	if want := "unexpected character '\\x1b'\n  in p.txt, line 2, column 14:\n    output f = 幅  \n                  ^"; err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
	_, err = parse(strings.Repeat("x + ", 500)+"$"+strings.Repeat(" + x", 500), plane)
	lines := strings.Split(err.Error(), "\n")
	if shown := []rune(lines[2]); len(shown) > 80 || shown[len(lines[3])-1] != '$' {
		t.Errorf("got\n%v", err)
	}
}

func TestLimits(t *testing.T) {
	nest := func(open, closing string, n int) string {
		return strings.Repeat(open, n) + "x" + strings.Repeat(closing, n)
	}
	for _, form := range [][2]string{{"(", ")"}, {"sin(", ")"}, {"2^-", ""}, {"-(1+", ")"}} {
		mustParse(t, nest(form[0], form[1], MaxNesting), plane)
		if _, err := parse(nest(form[0], form[1], 100*MaxNesting), plane); err == nil || !strings.Contains(err.Error(), "limit of 1000") {
			t.Errorf("%s nested too deep: %v", form[0], err)
		}
	}
	mustParse(t, nest("-", "", MaxBytes-1), plane)
	_, err := parse(nest("-", "", MaxBytes), plane)
	requireFault(t, err, "", "limit of 1 MB")

	mustParse(t, "x0", repeat(MaxInputs, "x%d=0:1", " "))
	_, err = parse("x0", repeat(MaxInputs+1, "x%d=0:1", " "))
	requireFault(t, err, "‸", "limit of 1000")
	_, err = parse("7", "")
	requireFault(t, err, "", "no input")
}

// repeat joins n copies of a format, in which %d counts from 0 and %n from 1.
func repeat(n int, format, separator string) string {
	parts := make([]string, n)
	for k := range parts {
		parts[k] = strings.NewReplacer("%d", fmt.Sprint(k), "%n", fmt.Sprint(k+1)).Replace(format)
	}
	return strings.Join(parts, separator)
}

// longFiles are problems of n steps on which a careless parser is quadratic or worse.
func longFiles(n int) map[string]string {
	chain := func(line string) string {
		return fmt.Sprintf("x=0:1\ny=0:1\na0=x\n%s\noutput a%d", repeat(n, line, "\n"), n)
	}
	return map[string]string{
		"sum":             "x=0:1\ny=0:1\noutput f=" + repeat(n, "sin(x+%d*y)/7", "+"),
		"product":         "x=0:1\noutput f=" + repeat(n, "cos(x/%n)", "*"),
		"running sum":     chain("a%n=a%d+sin(%d*x)"),
		"decaying sum":    chain("a%n=0.9*a%d+sin(%d*x)"),
		"running product": chain("a%n=a%d*cos(x/%n)"),
		"shared":          chain("a%n=sin(a%d)*cos(a%d)+y"),
		"squares":         chain("a%n=a%d*a%d"),
		"reused sum":      "x=0:1\ns=" + repeat(n/2, "sin(%d*x)", "+") + "\noutput f=" + repeat(n/2, "cos(s+%d)", "+"),
	}
}

func TestLongProblemsMakeGraphsOfLinearSize(t *testing.T) {
	const n = 2000
	for name, file := range longFiles(n) {
		p, err := Parse(Source{File: file})
		if err == nil {
			err = p.CheckDomain(t.Context())
		}
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		edges := 0
		for id := range ID(p.Graph.Len()) {
			edges += len(p.Graph.Operands(id))
		}
		root := p.Outputs[0].Node
		if y := valuesAt(p, 0.5, 0.5)[0]; edges > 2*maxFlatten*n || !near(y, p.Graph.Node(root).Range, 1e-9) {
			t.Errorf("%s: %d edges, and %s = %g", name, edges, p.Graph.Describe(root), y)
		}
	}
}

func TestLongSumsKeepTheirValue(t *testing.T) {
	p, err := Parse(Source{File: longFiles(300)["decaying sum"]})
	if err != nil {
		t.Fatal(err)
	}
	want := 0.5
	for k := range 300 {
		want = 0.9*want + math.Sin(float64(k)/2)
	}
	if got := valuesAt(p, 0.5, 0)[0]; math.Abs(got-want) > 1e-12 {
		t.Errorf("got %g, want %g", got, want)
	}
}

func BenchmarkParse(b *testing.B) {
	for _, n := range []int{2500, 25_000} {
		for name, file := range longFiles(n) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					if _, err := Parse(Source{File: file}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
