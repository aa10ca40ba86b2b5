package milp

import (
	"errors"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/format/legend"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/relu"
)

// An input whose width is within this many powers of two of 1 needs no scaled copy.
const plainInputBits = 10

// quantity is a variable times 2^exponent.
type quantity struct {
	variable int32
	exponent int
}

type encoder struct {
	program
	network *relu.Network
	ranges  []relu.Range
	values  []quantity // by neuron, after its ReLU
}

// encode turns each neuron z that switches into z = pos − neg, with pos ≤ hi·on and neg ≤ −lo·(1 − on).
func encode(m *model.Model) (*program, error) {
	if m.Box == nil || m.Ranges == nil {
		return nil, errors.New("a mixed-integer program needs a range for each input; give one, such as --var x=0:1")
	}
	network := m.Network
	inputs, firstOutput := network.Inputs(), network.Inputs()+network.Hidden()
	e := encoder{network: network, ranges: m.Ranges, values: make([]quantity, firstOutput)}
	needed := e.neededNeurons()
	if err := e.checkRanges(m, needed); err != nil {
		return nil, err
	}
	e.reserve(m.Relus())
	e.names, e.objective = safeNames(slices.Concat(m.Inputs, m.Outputs)), inputs
	for _, side := range m.Box {
		e.addVariable(label{}, side[0], side[1])
	}
	for _, r := range m.Ranges[firstOutput:] {
		r = outward(r, sizeExponent(r)-boundBits)
		e.addVariable(label{}, r.Lo, r.Hi)
	}
	for neuron := range network.Neurons() {
		switch r := m.Ranges[neuron]; {
		case !needed[neuron]:
		case neuron < inputs:
			e.input(neuron)
		case neuron >= firstOutput:
			// The solver's tolerance is to be small both in the user's units and beside the range.
			e.define(neuron, min(sizeExponent(r), 0), product{1, quantity{variable: int32(inputs + neuron - firstOutput)}})
		case r.Lo >= 0:
			e.alwaysOn(neuron)
		default:
			e.switching(neuron)
		}
	}
	e.legend = append(legend.Lines(m, e.names[:inputs], e.names[inputs:]),
		"The bounds hold up to the solver's tolerances.", "Size: "+e.summary())
	return &e.program, nil
}

// reserve makes room for all but the partial sums and scaled inputs, which are few.
func (e *encoder) reserve(switching int) {
	count := e.network.Neurons() + 2*switching
	e.variables, e.rows = make([]variable, 0, count), make([]row, 0, count)
	e.terms = make([]term, 0, len(e.network.Weight)+count+3*switching)
}

// neededNeurons marks the outputs and all that they depend on. A neuron that is always off is not among them.
func (e *encoder) neededNeurons() []bool {
	inputs := e.network.Inputs()
	needed := make([]bool, e.network.Neurons())
	for neuron := len(needed) - 1; neuron >= inputs; neuron-- {
		if needed[neuron] = needed[neuron] || neuron >= len(e.values); !needed[neuron] {
			continue
		}
		sources, weights, _ := e.network.Row(neuron)
		for i, source := range sources {
			needed[source] = needed[source] || e.contributes(source, weights[i])
		}
	}
	return needed
}

func (e *encoder) contributes(source int32, weight float64) bool {
	return weight != 0 && (int(source) < e.network.Inputs() || e.ranges[source].Hi > 0)
}

// input leaves the user's variable in its own unit, and adds a copy about 1 wide if it is far from that.
func (e *encoder) input(neuron int) {
	own, side := quantity{variable: int32(neuron)}, e.variables[neuron]
	exponent := sizeExponent(relu.Range{Hi: side.hi - side.lo})
	if -plainInputBits <= exponent && exponent <= plainInputBits {
		e.values[neuron] = own
		return
	}
	e.values[neuron] = e.addInUnit(label{neuron: int32(neuron), role: scaledInput}, relu.Range{Lo: side.lo, Hi: side.hi}, exponent)
	e.addEquation(neuron, exponent, []product{{1, e.values[neuron]}, {-1, own}}, 0)
}

func (e *encoder) alwaysOn(neuron int) {
	value := e.addScaled(label{neuron: int32(neuron), role: positivePart}, e.ranges[neuron])
	e.values[neuron] = value
	e.define(neuron, value.exponent, product{1, value})
}

func (e *encoder) switching(neuron int) {
	named := func(r role) label { return label{neuron: int32(neuron), role: r} }
	r := e.ranges[neuron]
	size := sizeExponent(r)
	// A part that is only a rounding error is widened, so that it keeps a usable coefficient.
	least := math.Ldexp(1, size-partBits)
	pos := e.addScaled(named(positivePart), relu.Range{Hi: max(r.Hi, least)})
	neg := e.addScaled(named(negativePart), relu.Range{Hi: max(-r.Lo, least)})
	on := e.addVariable(named(switchedOn), 0, 1)
	e.values[neuron] = pos
	e.define(neuron, size, product{1, pos}, product{-1, neg})
	posM, negM := e.variables[pos.variable].hi, e.variables[neg.variable].hi
	e.addRow(named(whenOff), 0, term{pos.variable, 1}, term{on, -posM})
	e.addRow(named(whenOn), negM, term{neg.variable, 1}, term{on, negM})
}

// define adds the equation Σ left = the neuron's pre-activation, in units of about 2^unit.
func (e *encoder) define(neuron, unit int, left ...product) {
	sources, weights, bias := e.network.Row(neuron)
	for i, source := range sources {
		if e.contributes(source, weights[i]) {
			left = append(left, product{-weights[i], e.values[source]})
		}
	}
	e.addEquation(neuron, unit, left, bias)
}
