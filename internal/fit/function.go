package fit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Function is a function that can be sampled anywhere in its box.
type Function struct {
	Box             Box
	Inputs, Outputs []string
	// Eval writes the outputs at x to y. If HasGradient is set and dy is not nil, it writes the derivatives too, output by output.
	Eval        func(x, y, dy []float64) error
	HasGradient bool
	MaxCalls    int
}

// Errors are the sizes of an output's errors in value and in each derivative.
type Errors struct {
	Value  float64
	Slopes []float64 // nil if they do not matter
}

// Allowance returns the errors that an output may have, given its range and its largest derivatives.
type Allowance func(output int, sizes Errors) Errors

// refiner makes ever closer models of a function, from ever more samples.
type refiner interface {
	// refine returns a train for each output, or nil if it has no calls left.
	refine(ctx context.Context, scales []scale) ([]*train, error)
}

// Approximate samples f until a model is within the allowance at points that played no part in making it.
// It returns the model as a problem file, and the largest errors seen there.
func Approximate(ctx context.Context, f Function, allow Allowance) (string, []Errors, error) {
	calls := &caller{Function: f}
	check, err := newCheck(ctx, calls, allow)
	if err != nil {
		return "", nil, err
	}
	var r refiner = &scatterer{caller: calls, random: rand.New(rand.NewPCG(3, 4))}
	if len(f.Box) <= maxGridInputs {
		r = &nester{caller: calls, known: map[[maxGridInputs]int][]float64{}}
	}
	polynomials, seen := make([]*polynomial, len(f.Outputs)), make([]Errors, len(f.Outputs))
	for excess := math.Inf(1); excess > 1; {
		trains, err := r.refine(ctx, check.scales)
		if err != nil {
			return "", nil, err
		}
		if trains == nil {
			return "", nil, fmt.Errorf("after %d calls the model's error is still %.3g times what it may be; "+
				"loosen the tolerance, shrink the box or allow more calls, and use the norm Linf if the function has kinks or noise", calls.made, excess)
		}
		excess = 0
		for o, t := range trains {
			polynomials[o], seen[o] = check.coarsest(o, t)
			excess = max(excess, seen[o].over(check.allowed[o]))
		}
	}
	return problemText(f.Box, f.Inputs, f.Outputs, polynomials), seen, nil
}

// over is the largest ratio of an error to its limit.
func (e Errors) over(limit Errors) float64 {
	ratio := e.Value / limit.Value
	for axis, slope := range limit.Slopes {
		ratio = max(ratio, e.Slopes[axis]/slope)
	}
	return ratio
}

// caller counts and checks the calls of a function.
type caller struct {
	Function
	made int
}

func (c *caller) left() int { return c.MaxCalls - c.made }

// call returns the outputs at a point of the unit box, and if asked the derivatives in the user's units.
func (c *caller) call(ctx context.Context, point []float64, gradient bool) (y, dy []float64, err error) {
	x := make([]float64, len(point))
	for axis, side := range c.Box {
		x[axis] = min(side.Lo+point[axis]*side.width(), side.Hi)
	}
	y = make([]float64, len(c.Outputs))
	if gradient {
		dy = make([]float64, len(y)*len(x))
	}
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	c.made++
	if err := c.Eval(slices.Clone(x), y, dy); err != nil {
		return nil, nil, fmt.Errorf("at %v: %w", x, err)
	}
	if slices.ContainsFunc(slices.Concat(y, dy), func(v float64) bool { return !(math.Abs(v) <= 1e150) }) {
		return nil, nil, fmt.Errorf("at %v the function gives %v, which is not finite or is past 1e150; shrink the box", x, slices.Concat(y, dy))
	}
	return y, dy, nil
}

// The points at which a model is judged, and the step of a finite difference on the unit box.
const (
	checkPoints, fewestCheckPoints = 400, 20
	step                           = 1e-6
)

// check holds the function at the points where models are judged.
type check struct {
	box     Box
	points  [][]float64
	values  [][]float64   // by output and point
	slopes  [][][]float64 // by output, input and point; nil if they do not matter
	scales  []scale
	allowed []Errors
}

func newCheck(ctx context.Context, f *caller, allow Allowance) (*check, error) {
	inputs, outputs := len(f.Box), len(f.Outputs)
	c, callsEach := &check{box: f.Box, values: make([][]float64, outputs)}, 1
	if allow(0, Errors{Slopes: make([]float64, inputs)}).Slopes != nil {
		for range outputs {
			c.slopes = append(c.slopes, make([][]float64, inputs))
		}
		if !f.HasGradient {
			callsEach += 2 * inputs
		}
	}
	if least := 4 * fewestCheckPoints * callsEach; f.MaxCalls < least {
		return nil, fmt.Errorf("%d calls are too few to make a model and check it; allow at least %d", f.MaxCalls, least)
	}
	c.points = randomPoints(seeded(), min(checkPoints, f.MaxCalls/4/callsEach), inputs)
	for _, x := range c.points {
		if err := c.record(ctx, f, x); err != nil {
			return nil, err
		}
	}
	for o, values := range c.values {
		sizes := Errors{Value: cmp.Or(floats.Max(values)-floats.Min(values), math.Abs(values[0]), 1), Slopes: make([]float64, inputs)}
		for axis := range inputs {
			if sizes.Slopes[axis] = 1e-3 * sizes.Value / f.Box[axis].width(); c.slopes != nil { // an input may have no effect
				sizes.Slopes[axis] = max(sizes.Slopes[axis], floats.Norm(c.slopes[o][axis], math.Inf(1)))
			}
		}
		c.scales, c.allowed = append(c.scales, scale{stat.Mean(values, nil), sizes.Value}), append(c.allowed, allow(o, sizes))
	}
	return c, nil
}

func (c *check) record(ctx context.Context, f *caller, x []float64) error {
	y, dy, err := f.call(ctx, x, f.HasGradient && c.slopes != nil)
	if err != nil {
		return err
	}
	for o := range y {
		c.values[o] = append(c.values[o], y[o])
	}
	for axis := 0; axis < len(x) && c.slopes != nil; axis++ {
		var below, above []float64
		from, to, distance := c.straddle(x, axis)
		if dy == nil {
			if below, _, err = f.call(ctx, from, false); err == nil {
				above, _, err = f.call(ctx, to, false)
			}
			if err != nil {
				return err
			}
		}
		for o := range y {
			if dy == nil {
				c.slopes[o][axis] = append(c.slopes[o][axis], (above[o]-below[o])/distance)
			} else {
				c.slopes[o][axis] = append(c.slopes[o][axis], dy[o*len(x)+axis])
			}
		}
	}
	return nil
}

// straddle returns points of the box on either side of x, and their distance in the user's units.
func (c *check) straddle(x []float64, axis int) (from, to []float64, distance float64) {
	from, to = slices.Clone(x), slices.Clone(x)
	reach := max(step/100, min(step, x[axis], 1-x[axis]))
	from[axis], to[axis] = max(0, x[axis]-reach), min(1, x[axis]+reach)
	return from, to, (to[axis] - from[axis]) * c.box[axis].width()
}

// coarsest cuts the train ever more finely, until its errors are allowed.
func (c *check) coarsest(output int, t *train) (p *polynomial, seen Errors) {
	tolerance := min(c.allowed[output].Value/c.scales[output].deviation, coarsestShare)
	for range 8 {
		tolerance /= 5
		p = t.cut(c.scales[output], tolerance, newBudget(highestCost, len(c.values)))
		if seen = c.errors(output, p); seen.over(c.allowed[output]) <= 1 {
			break
		}
	}
	return p, seen
}

func (c *check) errors(output int, p *polynomial) (seen Errors) {
	if c.slopes != nil {
		seen.Slopes = make([]float64, len(c.box))
	}
	for i, x := range c.points {
		seen.Value = max(seen.Value, math.Abs(p.at(x)-c.values[output][i]))
		for axis := range seen.Slopes {
			from, to, distance := c.straddle(x, axis)
			seen.Slopes[axis] = max(seen.Slopes[axis], math.Abs((p.at(to)-p.at(from))/distance-c.slopes[output][axis][i]))
		}
	}
	return seen
}
