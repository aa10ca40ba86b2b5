package prove

import (
	"context"

	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/parallel"
	"github.com/sobolev/sobolev/internal/program"
)

// gadgets bounds the error that each step adds of its own, supposing that the
// steps before it stay within their claimed reach. propagate then shows that they do.
type gadgets struct {
	program  *program.Program
	cert     *circuit.Certificate
	circuit  *circuit.Circuit
	rounding *rounding

	banks     []*bankProof
	steps     []stepError
	steepness []float64 // the size of each step's computed gradient, in units
	outputs   []noise

	// apart, if the certificate asks for it, holds the same for each input's derivative alone. Those share lumped's banks.
	apart  []*gadgets
	lumped *gadgets
}

// maxApart limits the inputs whose rounding is followed apart, as each takes a pass over the network.
const maxApart = 16

// boundApart spares each derivative the rounding of the others, which may be of another size altogether.
func (g *gadgets) boundApart(ctx context.Context) error {
	if len(g.program.Box) > maxApart {
		return nil
	}
	for input := range g.program.Box {
		alone := &gadgets{program: g.program, cert: g.cert, circuit: g.circuit, rounding: g.rounding.along(input), lumped: g}
		if err := alone.bound(ctx); err != nil {
			return err
		}
		g.apart = append(g.apart, alone)
	}
	return nil
}

// gradientNoise bounds what rounding adds to one derivative, at the place that pick looks up.
func (g *gadgets) gradientNoise(input int32, pick func(*gadgets) noise) float64 {
	inUnits := pick(g).gradient
	if g.apart != nil {
		inUnits = min(inUnits, pick(g.apart[input]).gradient)
	}
	return interval.DivUp(inUnits, g.cert.Units[input])
}

// stepError is what a step adds to the errors of its arguments.
type stepError struct {
	own  noise // whatever the arguments' gradients are
	kept noise
	// slopes are errors of the derivative with respect to each square's argument in a product.
	slopes  [2]float64
	factors [2]interval.Interval // of a product's arguments in those of its squares
}

// bound goes through the steps in waves. A bank is the slow part, and a step needs
// only the banks of earlier waves, so each wave's banks are bounded side by side.
func (g *gadgets) bound(ctx context.Context) error {
	g.steps, g.steepness = make([]stepError, len(g.program.Steps)), make([]float64, len(g.program.Steps))
	g.banks = make([]*bankProof, len(g.cert.Banks))
	for _, wave := range g.waves() {
		var fresh []*bankProof
		for _, s := range wave {
			if b := g.circuit.Steps[s].Bank; b != circuit.None && g.banks[b] == nil {
				bank, err := g.newBankProof(b)
				if err != nil {
					return g.explain(err)
				}
				if g.banks[b] = bank; g.lumped == nil {
					fresh = append(fresh, bank)
				} else {
					bank.borrowSlopes(g.lumped.banks[b])
				}
			}
		}
		if err := parallel.Each(ctx, len(fresh), func(k int) error { return fresh[k].boundCurves(ctx) }); err != nil {
			return g.explain(err)
		}
		for _, s := range wave {
			if !g.step(s) {
				return g.explain(&Failure{Cause: Rounding, Step: s})
			}
		}
	}
	for o, s := range g.program.Outputs {
		g.outputs = append(g.outputs, g.rounding.output(o, g.cert.Steps[s].Reach.Shift(g.cert.Shift(o))))
	}
	underflow := noise{gradient: g.rounding.derivativeUnderflow()}
	for o := range g.outputs {
		g.outputs[o] = g.outputs[o].plus(underflow)
	}
	return g.explain(nil)
}

// explain prefers a weight that is out of place to whatever followed from it.
func (g *gadgets) explain(err error) error {
	if g.rounding.stray != nil {
		return g.rounding.stray
	}
	return err
}

// waves groups the steps by how many curves lie on the longest path to them.
func (g *gadgets) waves() [][]int {
	var waves [][]int
	depth := make([]int, len(g.program.Steps))
	for s, step := range g.program.Steps {
		for _, arg := range step.Args {
			depth[s] = max(depth[s], depth[arg])
		}
		if step.Kind == program.Curve {
			depth[s]++
		}
		if depth[s] == len(waves) {
			waves = append(waves, nil)
		}
		waves[depth[s]] = append(waves[depth[s]], s)
	}
	return waves
}

func (g *gadgets) step(s int) bool {
	step, neurons, e := &g.program.Steps[s], &g.circuit.Steps[s], &g.steps[s]
	ok, steepness := true, 0.0
	switch step.Kind {
	case program.Input:
		if g.cert.Clamp {
			e.own, ok = g.clamp(s)
		}
		steepness = add(g.rounding.steepness[s], e.own.gradient)
	case program.Sum:
		for k, arg := range step.Args {
			steepness = add(steepness, mul(step.Coefs[k].Mag(), g.steepness[arg]))
		}
	case program.Curve:
		curve := g.banks[neurons.Bank].curves[neurons.Curve]
		e.own.gradient = curve.gradient
		steepness = add(mul(curve.lipschitz, g.steepness[step.Args[0]]), curve.gradient)
	case program.Product:
		steepness, ok = g.product(s)
	case program.Max:
		a, b := step.Args[0], step.Args[1]
		lead := g.cert.Steps[a].Reach.Sub(g.cert.Steps[b].Reach)
		e.own = g.rounding.hidden(neurons.Hinge, lead, add(g.steepness[a], g.steepness[b]))
		g.rounding.ranges[neurons.Hinge] = g.rounding.ranges[neurons.Hinge].Widen(e.own.value)
		steepness = add(max(g.steepness[a], g.steepness[b]), e.own.gradient)
	}
	if reach := g.cert.Steps[s].Reach; g.cert.Steps[s].Kept {
		e.kept = g.rounding.hidden(neurons.Kept, reach.Shift(-g.cert.Floor(reach)), steepness)
	}
	g.steepness[s] = add(steepness, e.kept.gradient)
	return ok
}

// clamp bounds the noise of an input's two hinges, which must both stay on in the box.
func (g *gadgets) clamp(input int) (noise, bool) {
	side, ends, first := g.rounding.ranges[input], g.program.Box[input], g.circuit.Steps[input].Hinge
	reach := interval.Interval{Lo: 0, Hi: ends.Width()}
	n := g.rounding.hidden(first, reach, g.rounding.steepness[input])
	n = n.plus(g.rounding.hidden(first+1, reach, add(g.rounding.steepness[input], n.gradient)))
	noisy := side.Widen(n.value)
	return n, ends.Lo < noisy.Lo && noisy.Hi < ends.Hi
}

func (g *gadgets) product(s int) (steepness float64, ok bool) {
	e, plan := &g.steps[s], g.cert.Steps[s].Product
	args := g.program.Steps[s].Args
	reaches := [2]interval.Interval{g.cert.Steps[args[0]].Reach, g.cert.Steps[args[1]].Reach}
	frames := [2]circuit.Frame{circuit.FrameOf(reaches[0]), circuit.FrameOf(reaches[1])}
	factors, weight := circuit.ProductWeights(frames)
	e.factors = factors
	var argSize, argSteepness float64
	for k, arg := range args {
		argSize = add(argSize, mul(factors[k].Mag(), reaches[k].Shift(-frames[k].Centre).Mag()))
		argSteepness = add(argSteepness, mul(factors[k].Mag(), g.steepness[arg]))
		steepness = add(steepness, mul(reaches[1-k].Mag(), g.steepness[arg]))
	}
	for k := range plan {
		square, ok := g.rounding.square(&plan[k], g.circuit.Steps[s].Squares[k], argSteepness)
		if !ok || !(add(argSize, square.argument.value) < 1) {
			return 0, false
		}
		// The noise of a kept argument is passed on by a slope of at most 2 + slope, and moves that slope by twice itself.
		own := square.argument.times(add(2, square.slope)).plus(noise{square.value, square.gradient})
		e.own = e.own.plus(own.times(weight.Mag()))
		e.slopes[k] = mul(weight.Mag(), add(square.slope, mul(2, square.argument.value)))
		steepness = add(steepness, mul(e.slopes[k], argSteepness))
	}
	return add(steepness, e.own.gradient), true
}
