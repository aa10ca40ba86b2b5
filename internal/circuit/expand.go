package circuit

import (
	"fmt"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/program"
	"github.com/sobolev/sobolev/relu"
)

// None stands where a gadget has no such neuron.
const None = -1

// Circuit is a network with exact weights, and the role of each neuron in it.
// Neurons are numbered inputs first, then in the order of Hidden.
type Circuit struct {
	Setting
	Inputs  int
	Hidden  []Form // each hidden neuron's pre-activation
	Outputs []Form
	Steps   []StepNeurons
	Banks   []BankNeurons

	tops     []float64 // about the largest value of each hidden neuron; no proof reads it
	alwaysOn int
	terms    int // all that were formed, against the size limit
}

// StepNeurons lists the neurons of one step, and for a Curve its place in a bank.
type StepNeurons struct {
	Hinge, Kept int // a clamped input has two hinges in a row
	Squares     [2]SquareNeurons
	Bank, Curve int
}

// ErrTooLarge tells that a circuit has more weights than a network may hold.
var ErrTooLarge = fmt.Errorf("the network would pass the limit of %d weights", relu.MaxWeights)

// Expand works out the circuit that a certificate describes.
func Expand(p *program.Program, cert *Certificate) (*Circuit, error) {
	c := &Circuit{Setting: cert.Setting, Inputs: len(p.Box), Steps: make([]StepNeurons, len(p.Steps)), Banks: make([]BankNeurons, len(cert.Banks))}
	err := cert.validate(p)
	if err == nil {
		err = c.placeCurves(p, cert)
	}
	if err != nil {
		return nil, fmt.Errorf("the certificate does not fit the formula: %w", err)
	}
	forms := make([]Form, len(p.Steps))
	curves := make([][]Form, len(cert.Banks))
	for s := range p.Steps {
		step, neurons := &p.Steps[s], &c.Steps[s]
		switch step.Kind {
		case program.Input:
			if forms[s] = neuronForm(s); cert.Clamp {
				forms[s], neurons.Hinge = c.clamp(forms[s], p.Box[s])
			}
		case program.Sum:
			total := sumOf(step.Offset)
			for k, arg := range step.Args {
				total.add(step.Coefs[k], forms[arg])
			}
			forms[s] = total.form()
		case program.Curve:
			if curves[neurons.Bank] == nil {
				arg := step.Args[0]
				curves[neurons.Bank], c.Banks[neurons.Bank] = c.bank(&cert.Banks[neurons.Bank], forms[arg], cert.Steps[arg].Reach)
			}
			forms[s] = curves[neurons.Bank][neurons.Curve]
		case program.Product:
			a, b := step.Args[0], step.Args[1]
			forms[s], neurons.Squares = c.product(cert.Steps[s].Product, [2]Form{forms[a], forms[b]}, [2]Frame{FrameOf(cert.Steps[a].Reach), FrameOf(cert.Steps[b].Reach)})
		case program.Max:
			a, b := forms[step.Args[0]], forms[step.Args[1]]
			neurons.Hinge = c.neuron(sumOf(interval.Interval{}).add(one, a).add(one.Neg(), b).form(), max(cert.Steps[step.Args[0]].Reach.Hi-cert.Steps[step.Args[1]].Reach.Lo, 0))
			forms[s] = sumOf(interval.Interval{}).add(one, b).add(one, neuronForm(neurons.Hinge)).form()
		}
		if cert.Steps[s].Kept {
			forms[s], neurons.Kept = c.keep(forms[s], c.Floor(cert.Steps[s].Reach), cert.Steps[s].Reach.Hi)
		}
		if c.terms += len(forms[s].Terms); c.full() {
			return nil, ErrTooLarge
		}
	}
	for o, output := range p.Outputs {
		c.Outputs = append(c.Outputs, forms[output].plus(interval.Point(cert.Shift(o))))
	}
	return c, nil
}

func (c *Circuit) full() bool { return c.terms > relu.MaxWeights }

// placeCurves finds the one bank of each Curve step.
func (c *Circuit) placeCurves(p *program.Program, cert *Certificate) error {
	for s := range c.Steps {
		c.Steps[s] = StepNeurons{Hinge: None, Kept: None, Bank: None}
	}
	for b, bank := range cert.Banks {
		for k, curve := range bank.Curves {
			if c.Steps[curve.Step].Bank != None {
				return fmt.Errorf("step %d is in two banks", curve.Step)
			}
			c.Steps[curve.Step].Bank, c.Steps[curve.Step].Curve = b, k
		}
	}
	for s := range p.Steps {
		if p.Steps[s].Kind == program.Curve && c.Steps[s].Bank == None {
			return fmt.Errorf("step %d is in no bank", s)
		}
	}
	return nil
}

func (c *Circuit) neuron(preActivation Form, top float64) int {
	c.Hidden, c.tops = append(c.Hidden, preActivation), append(c.tops, top)
	c.terms += len(preActivation.Terms) + 1
	return c.Inputs + len(c.Hidden) - 1
}

// clamp is hi − ReLU(hi − lo − ReLU(x − lo)). In series the two hinges saturate exactly, however far out x is.
func (c *Circuit) clamp(x Form, side interval.Interval) (Form, int) {
	lo, hi := interval.Point(side.Lo), interval.Point(side.Hi)
	c.alwaysOn += 2
	above := c.neuron(x.plus(lo.Neg()), side.Width())
	below := c.neuron(sumOf(hi.Sub(lo)).add(one.Neg(), neuronForm(above)).form(), side.Width())
	return sumOf(hi).add(one.Neg(), neuronForm(below)).form(), above
}

// keep holds f, which stays strictly above floor, in an always-on neuron.
// ReLU(f) − ReLU(−f) would not do: autograd gives it the slope 0 at 0.
func (c *Circuit) keep(f Form, floor, ceiling float64) (Form, int) {
	c.alwaysOn++
	neuron := c.neuron(f.plus(interval.Point(-floor)), ceiling-floor)
	return neuronForm(neuron).plus(interval.Point(floor)), neuron
}

// Frame is the centre and radius that scale a factor to [−1, 1].
type Frame struct{ Centre, Radius float64 }

// FrameOf covers reach, with room for the rounding of a square's argument.
func FrameOf(reach interval.Interval) Frame {
	return Frame{Centre: reach.Mid(), Radius: interval.MulUp(reach.Rad(), 1+0x1p-8)}
}

// ProductWeights returns what multiplies a − centre and b − centre in the
// squares' arguments, and what multiplies the difference of the squares.
func ProductWeights(frames [2]Frame) (factors [2]interval.Interval, result interval.Interval) {
	for k := range factors {
		factors[k] = interval.Point(0.5).Div(interval.Point(frames[k].Radius))
	}
	return factors, interval.Point(frames[0].Radius).Scale(frames[1].Radius)
}

// product follows ab = (a−α)(b−β) + βa + αb − αβ, with α and β the centres.
func (c *Circuit) product(p *Product, args [2]Form, frames [2]Frame) (Form, [2]SquareNeurons) {
	alpha, beta := interval.Point(frames[0].Centre), interval.Point(frames[1].Centre)
	factors, weight := ProductWeights(frames)
	total := sumOf(alpha.Mul(beta).Neg()).add(beta, args[0]).add(alpha, args[1])
	var neurons [2]SquareNeurons
	for k, sign := range []float64{1, -1} {
		arg := sumOf(interval.Interval{}).add(factors[0], args[0].plus(alpha.Neg())).add(factors[1].Scale(sign), args[1].plus(beta.Neg()))
		var square Form
		square, neurons[k] = c.square(&p[k], arg.form())
		total.add(weight.Scale(sign), square)
	}
	return total.form(), neurons
}
