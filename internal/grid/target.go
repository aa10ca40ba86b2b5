package grid

import (
	"context"
	"errors"
	"math"
	"runtime"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/grid/jet"
	"github.com/sobolev/sobolev/internal/grid/multi"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/parallel"
	"github.com/sobolev/sobolev/relu"
)

// largest keeps values and scales so far from overflow that no sum or adjoint can reach it.
const largest = 0x1p400

// target is one output of a problem, with bounds on its derivatives.
type target struct {
	problem *formula.Problem
	output  int
	// monomials go up to the order, and sup bounds |D^α f|/α! for each, on the box mapped to the unit cube.
	monomials []multi.Monomial
	sup       []float64
	values    interval.Interval
	// kink, if set, says why only first derivatives are bounded.
	kink *jet.RoughError
	// steep is set if not even those are. Their sup is then zero, and only values get a bound.
	steep *jet.Program
}

func boxOf(problem *formula.Problem) []relu.Range {
	box := make([]relu.Range, len(problem.Inputs))
	for i, input := range problem.Inputs {
		box[i] = relu.Range{Lo: input.Lo, Hi: input.Hi}
	}
	return box
}

func width(side relu.Range) interval.Interval { return interval.Point(side.Hi).Shift(-side.Lo) }

// survey bounds the derivatives of every output, up to the order. The linear method
// makes do with first derivatives and, if only values matter, with none.
func survey(ctx context.Context, problem *formula.Problem, method Method, order int, onlyValues bool) ([]*target, error) {
	if err := problem.CheckDomain(ctx); err != nil {
		return nil, err
	}
	targets := make([]*target, len(problem.Outputs))
	return targets, parallel.Each(ctx, len(targets), func(output int) error {
		t := &target{problem: problem, output: output}
		targets[output] = t
		err := t.survey(ctx, order)
		if rough, ok := errors.AsType[*jet.RoughError](err); ok && method == Linear && rough.Degree == 2 {
			t.kink, err = rough, t.survey(ctx, 1)
		}
		if rough, ok := errors.AsType[*jet.RoughError](err); ok && method == Linear && rough.Degree == 1 && onlyValues {
			err = t.surveyValues(ctx)
		}
		if rough, ok := errors.AsType[*jet.RoughError](err); ok {
			return t.roughRefusal(rough, method, order)
		}
		return err
	})
}

func (t *target) survey(ctx context.Context, degree int) error {
	whole, err := jet.Compile(t.problem, t.output, degree).Survey(ctx)
	if err != nil {
		return err
	}
	t.monomials, t.values = multi.Below(len(t.problem.Inputs), degree+1), whole[0]
	for _, c := range whole {
		if c.Mag() > largest {
			return t.overflowRefusal()
		}
		t.sup = append(t.sup, c.Mag())
	}
	return nil
}

func (t *target) surveyValues(ctx context.Context) error {
	if err := t.survey(ctx, 0); err != nil {
		return err
	}
	inputs := len(t.problem.Inputs)
	t.monomials, t.sup = multi.Below(inputs, 2), append(t.sup, make([]float64, inputs)...)
	t.kink, t.steep = nil, jet.Compile(t.problem, t.output, 1)
	return nil
}

// reaches gives, for each monomial, its size at the edge of a patch or across a cell, in the unit cube.
func (t *target) reaches(l layout) []interval.Interval {
	radius := interval.Point(1)
	if l.Method == Taylor {
		radius = interval.Point(2).Div(interval.Point(l.spacing().Step))
	}
	all := append(make([]interval.Interval, 0, len(t.monomials)), interval.Point(1))
	for _, m := range t.monomials[1:] {
		all = append(all, all[m.Parent].Mul(radius).Div(interval.Point(float64(l.Cells[m.Axis]))))
	}
	return all
}

// eachNode visits enclosures of the right coefficients, on all cores. at is the place of the first of them.
func (t *target) eachNode(ctx context.Context, l layout, visit func(worker, at int, right []interval.Interval)) error {
	nodes, workers := int(multi.CountNodes(l.Cells)), runtime.GOMAXPROCS(0)
	box, reaches := boxOf(t.problem), t.reaches(l)
	return parallel.Each(ctx, workers, func(worker int) error {
		program := jet.Compile(t.problem, t.output, max(len(l.Bits)-1, 0))
		node, x, right := make([]int, len(box)), make([]interval.Interval, len(box)), make([]interval.Interval, l.terms())
		for number := nodes * worker / workers; number < nodes*(worker+1)/workers; number++ {
			if number%256 == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			multi.Locate(node, l.Cells, number)
			for i, side := range box {
				share := interval.Point(float64(node[i])).Div(interval.Point(float64(l.Cells[i])))
				x[i] = width(side).Mul(share).Shift(side.Lo).Intersect(interval.Interval(side))
			}
			for k, c := range program.Expand(x) {
				right[k] = c.Intersect(interval.Symmetric(t.sup[k])).Mul(reaches[k])
			}
			visit(worker, number*len(right), right)
		}
		return nil
	})
}

// coefficients returns the values at the nodes, or the Taylor coefficients there.
func (t *target) coefficients(ctx context.Context, l layout) ([]float64, error) {
	all := make([]float64, int(multi.CountNodes(l.Cells))*l.terms())
	err := t.eachNode(ctx, l, func(_, at int, right []interval.Interval) {
		for k, c := range right {
			all[at+k] = c.Mid()
		}
	})
	if l.isSpline() {
		// On a common quantum, the changes of slope are exact, and sum back to these values.
		_, exponent := math.Frexp(t.sup[0])
		for m, v := range all {
			all[m] = math.Ldexp(math.Round(math.Ldexp(v, 51-exponent)), exponent-51)
		}
	}
	return all, err
}

// fit is what a bound needs to know of the coefficients.
type fit struct {
	// For each term, the largest size and the largest error at any node.
	size, misfit []float64
	// variation sums the sizes of a spline's first slope and its changes of slope.
	variation float64
}

// measure compares stored coefficients with the right ones.
func (t *target) measure(ctx context.Context, l layout, coefficients []float64) (fit, error) {
	terms := l.terms()
	// Rows far apart, so that the workers share no cache line.
	stride := terms + 16
	misfits := make([]float64, runtime.GOMAXPROCS(0)*stride)
	err := t.eachNode(ctx, l, func(worker, at int, right []interval.Interval) {
		for k, c := range right {
			misfits[worker*stride+k] = max(misfits[worker*stride+k], c.Shift(-coefficients[at+k]).Mag())
		}
	})
	f := fit{size: make([]float64, terms), misfit: make([]float64, terms)}
	for k := range terms {
		for at := k; at < len(misfits); at += stride {
			f.misfit[k] = max(f.misfit[k], misfits[at])
		}
		for at := k; at < len(coefficients); at += terms {
			f.size[k] = max(f.size[k], math.Abs(coefficients[at]))
		}
	}
	if l.isSpline() {
		var before interval.Interval
		for m, value := range coefficients[1:] {
			slope := interval.Point(value).Shift(-coefficients[m])
			f.variation, before = sum(f.variation, slope.Sub(before).Mag()), slope
		}
	}
	return f, err
}

// expect predicts what measure will find. It steers the search, and enters no bound.
func (t *target) expect(l layout) fit {
	const usualMisfit = 0x1p-48
	var f fit
	reaches := t.reaches(l)
	for k := range l.terms() {
		size := t.sup[k] * reaches[k].Hi
		f.size, f.misfit = append(f.size, size), append(f.misfit, size*usualMisfit)
	}
	if l.isSpline() {
		f.variation = 4 * (t.sup[1] + t.sup[len(t.sup)-1]) / float64(l.Cells[0])
	}
	return f
}
