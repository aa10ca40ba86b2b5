// Package hunt looks for inputs that break a proved bound. It builds random
// problems, and searches each network for its worst point as users would run it.
package hunt

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/sobolev/sobolev/internal/compile"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/norm"
)

// Case is a problem and the options to build it with.
type Case struct {
	Source  formula.Source
	Options compile.Options
}

// String gives the command that builds the case.
func (c Case) String() string {
	o := c.Options
	parts := []string{"sobolev build", "--var " + strings.Join(c.Source.Variables, " --var "), fmt.Sprintf("--eps %g --norm %v", o.Eps[0], o.Norm)}
	for _, flag := range []struct {
		set  bool
		text string
	}{
		{o.Relative, "--relative"},
		{o.GradEps != nil, "--grad-eps " + strings.Trim(fmt.Sprint(o.GradEps), "[]")},
		{o.ExactAt != nil, "--exact-at " + c.exactPoint()},
		{o.Setting.Single, "--precision float32"},
		{o.Setting.Clamp, "--clamp"},
		{o.Minimize == compile.Relus, "--minimize relus"},
		{o.MaxLayers > 0, fmt.Sprint("--max-layers ", o.MaxLayers)},
		{o.Side == compile.Over, "--side over"},
		{o.Side == compile.Under, "--side under"},
	} {
		if flag.set {
			parts = append(parts, flag.text)
		}
	}
	return strings.Join(parts, " ") + " -- '" + strings.Join(c.Source.Formulas, "' '") + "'"
}

func (c Case) exactPoint() string {
	var parts []string
	for i, x := range c.Options.ExactAt {
		parts = append(parts, fmt.Sprintf("%c=%v", inputNames[i], x))
	}
	return strings.Join(parts, ",")
}

const inputNames = "xyzw"

type generator struct {
	*rand.Rand
	// variables are the inputs, each written so that it ranges over a few units.
	variables []string
	point     []float64 // one in the box
	kinks     bool      // whether kinks may be put on curved arguments
}

// NewCase makes the case of a seed.
func NewCase(seed uint64) Case {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0x50b01e7))}
	var c Case
	c.Options = g.options()
	g.kinks = c.Options.Norm.S < 1
	for i := range 1 + g.IntN(2) + g.IntN(3) {
		c.Source.Variables = append(c.Source.Variables, g.input(inputNames[i:i+1], c.Options.Setting.Single))
	}
	for range 1 + g.IntN(5)/4 {
		c.Source.Formulas = append(c.Source.Formulas, g.formula())
	}
	if c.Options.Side == compile.EitherSide && g.oneIn(15) {
		c.Options.ExactAt = g.point
	}
	if c.Options.Norm.S == 1 && g.oneIn(10) {
		c.Options.GradEps = []float64{c.Options.Eps[0] * pick(g, 1.0, 2, 10)}
	}
	return c
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) options() compile.Options {
	inf := math.Inf(1)
	o := compile.Options{Terse: true}
	o.Relative, o.Norm = true, pick(g, norm.Default(), norm.Default(), norm.Default(), norm.Default(), norm.Default(),
		norm.Norm{P: inf}, norm.Norm{P: inf}, norm.Norm{P: 2}, norm.Norm{S: 1, P: 2}, norm.Norm{S: 0.5, P: 2})
	o.Setting.Single, o.Setting.Clamp = g.oneIn(6), g.oneIn(10)
	digits := 1 + 5*g.Float64()
	if o.Setting.Single {
		digits = 1 + g.Float64()
	} else if o.Norm.Fractional() {
		digits = 1 + 2*g.Float64()
	}
	o.Eps = []float64{float64(1+g.IntN(9)) * math.Pow10(-int(math.Round(digits))-1)}
	if g.oneIn(8) {
		o.Minimize = compile.Relus
	}
	if g.oneIn(12) {
		o.MaxLayers = 20 + g.IntN(30)
	}
	if g.oneIn(10) {
		o.Side = pick(g, compile.Over, compile.Under)
	}
	return o
}

// input declares a box side that is ordinary, tiny, huge or far from zero.
func (g *generator) input(name string, single bool) string {
	lo := pick(g, -2, -1, -1, -0.3, 0, 0, 0.1, 0.5, 1)
	hi := lo + pick(g, 0.5, 1, 1, 2, 3, 4)
	scale, shift, written := 1.0, 0.0, name
	switch g.IntN(12) {
	case 0:
		scale = math.Pow10(g.IntN(25) - 12)
		written = fmt.Sprintf("(%s/%g)", name, scale)
	case 1:
		if shift = pick(g, -1e6, 1e3, 1e5); single {
			shift = 30
		}
		written = fmt.Sprintf("(%s - %g)", name, shift)
	}
	g.variables, g.point = append(g.variables, written), append(g.point, (2*lo+hi)/3*scale+shift)
	return fmt.Sprintf("%s=%g:%g", name, lo*scale+shift, hi*scale+shift)
}

func (g *generator) formula() string {
	a, b := pick(g, g.variables...), pick(g, g.variables...)
	switch g.IntN(40) {
	case 0: // huge intermediates
		return fmt.Sprintf("exp(%[1]d*%[2]s)/(exp(%[1]d*%[2]s) + exp(%[1]d*%[3]s) + exp(%[1]d*%[4]s))", 1+g.IntN(15), a, b, pick(g, g.variables...))
	case 1:
		return fmt.Sprintf("log(exp(%[1]d*%[2]s) + exp(-%[1]d*%[3]s))", 1+g.IntN(15), a, b)
	case 2: // a narrow spike
		return fmt.Sprintf("%s + exp(-1e%d*(%s - 0.7123)^2)", g.expression(1), 2+g.IntN(5), a)
	}
	return g.expression(2 + g.IntN(3))
}

func (g *generator) constant() string {
	return pick(g, "2", "3", "0.5", "0.1", "1.7", "pi", "(1/3)", "(-1)", "(-2.5)", "5")
}

func (g *generator) linear() string {
	return fmt.Sprintf("(%s*%s + %s - %s)", g.constant(), pick(g, g.variables...), pick(g, g.variables...), g.constant())
}

func (g *generator) expression(depth int) string {
	if depth == 0 || g.oneIn(12) {
		if g.oneIn(4) {
			return g.linear()
		}
		return pick(g, g.variables...)
	}
	a := g.expression(depth - 1)
	switch g.IntN(12) {
	case 0, 1, 2:
		return fmt.Sprintf("(%s %s %s*%s)", a, pick(g, "+", "-"), g.constant(), g.expression(depth-1))
	case 3, 4, 5:
		return fmt.Sprintf("(%s*%s)", a, g.expression(depth-1))
	case 6:
		return fmt.Sprintf(pick(g, "(%s/(1 + %s^2))", "(%s/(2 + sin(%s)))", "hypot(%s, 1 + %s^2)", "atan2(%s, 2 + cos(%s))", "((2 + tanh(%s))^sin(%s))"), a, g.expression(depth-1))
	case 7:
		if g.kinks {
			return fmt.Sprintf(pick(g, "max(%s, %s)", "min(%s, %s)", "abs(%s - %s)", "sqrt(abs(%s*%s))", "(clip(%s, -1, 0.5)*%s)"), a, g.expression(depth-1))
		}
		return fmt.Sprintf(pick(g, "(%s*abs(%[3]s))", "(%s + max(%s, %s))", "(%s*relu(min(%s, %s)))", "(%s + abs(%[3]s)^1.5)"), a, g.linear(), g.linear())
	}
	return fmt.Sprintf(pick(g, "sin(%s)", "cos(%s)", "sin(3*%s)", "tanh(%s)", "atan(%s)", "erf(%s)", "sigmoid(%s)", "softplus(%s)", "sinc(%s)",
		"exp(-%s^2)", "exp(sin(%s))", "(%s^2)", "(%s^3)", "log(0.1 + %s^2)", "sqrt(0.5 + %s^2)", "cbrt(1 + %s^2)", "asin(0.9*sin(%s))",
		"tan(cos(%s))", "cosh(atan(%s))", "log1p(%s^2)", "expm1(tanh(%s))"), a)
}
