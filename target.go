package sobolev

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/relu"
)

// A pairing is the box on which a network is looked at, and the formula that it is compared with.
type pairing struct {
	inputs  []string
	box     []relu.Range
	target  *formula.Problem // nil if there is none
	bounded bool             // the model's bounds are about this target, and hold on this box
}

func parsePairing(ctx context.Context, problem Problem) (pairing, error) {
	parsed, err := formula.Parse(formula.Source(problem))
	if err != nil {
		return pairing{}, err
	}
	p := pairing{target: parsed}
	for _, input := range parsed.Inputs {
		p.inputs, p.box = append(p.inputs, input.Name), append(p.box, relu.Range{Lo: input.Lo, Hi: input.Hi})
	}
	return p, parsed.CheckDomain(ctx)
}

func (p Problem) hasFormulas() bool { return len(p.Formulas) > 0 || p.File != "" }

// pairWith completes target with the model's own formula and box. With alone, it takes no formula.
func (m *Model) pairWith(ctx context.Context, target Problem, alone bool) (pairing, error) {
	if alone && target.hasFormulas() {
		return pairing{}, errors.New("a target is given, but the network is to be taken alone")
	}
	own := !alone && !target.hasFormulas() && m.data.Formula() != nil
	problem, err := m.complete(target, own)
	if err != nil {
		return pairing{}, err
	}
	p, err := parsePairing(ctx, problem)
	if err != nil {
		return pairing{}, err
	}
	if !own && !target.hasFormulas() {
		p.target = nil
	}
	p.bounded = own && m.covers(p.box)
	return p, m.checkShape(p)
}

// complete returns a problem with a range for every input, and some formula.
func (m *Model) complete(target Problem, own bool) (problem Problem, err error) {
	switch {
	case target.File != "":
		return target, nil
	case own && len(target.Variables) == 0:
		return Problem(*m.data.Formula()), nil
	case own:
		problem = Problem(*m.data.Formula())
	case target.hasFormulas():
		problem = target
	default:
		problem.Formulas = []string{"0"} // only the ranges are wanted
	}
	problem.Variables, err = m.variables(target.Variables, !own)
	return problem, err
}

// variables declares every input in order. Those given replace the model's by name; if all are given, they may rename them.
func (m *Model) variables(given []string, mayRename bool) ([]string, error) {
	all := make([]string, len(m.data.Inputs))
	for _, text := range given {
		name, _, _ := strings.Cut(text, "=")
		name = strings.TrimSpace(name)
		switch at := slices.Index(m.data.Inputs, name); {
		case at < 0 && mayRename && len(given) == len(all):
			return given, nil
		case at < 0:
			return nil, unknownInput(name, m.data.Inputs)
		case all[at] != "":
			return nil, fmt.Errorf("the range of %s is given twice", name)
		default:
			all[at] = text
		}
	}
	for i, name := range m.data.Inputs {
		if all[i] != "" {
			continue
		}
		if m.data.Box == nil {
			return nil, fmt.Errorf("the network has no box: give a range for each of its %d inputs, as in --var %s=0:1", len(all), name)
		}
		lo, hi := m.data.Box[i][0], m.data.Box[i][1]
		all[i] = name + "=" + endText(lo, hi) + ":" + endText(hi, lo)
	}
	return all, nil
}

func unknownInput(name string, inputs []string) error {
	return fmt.Errorf("%q is not an input; the inputs are %s", name, strings.Join(inputs, ", "))
}

// endText prints the end of a range so that rounding outward, once more, does not widen it.
func endText(end, other float64) string {
	exact, inside := strconv.FormatFloat(end, 'g', -1, 64), strconv.FormatFloat(math.Nextafter(end, other), 'g', -1, 64)
	if len(exact) < len(inside) {
		return exact
	}
	return inside
}

func (m *Model) covers(box []relu.Range) bool {
	return slices.EqualFunc(m.data.Box, box, func(own [2]float64, side relu.Range) bool { return own[0] <= side.Lo && side.Hi <= own[1] })
}

func (m *Model) checkShape(p pairing) error {
	inputs, outputs := m.data.Inputs, m.data.Outputs
	switch {
	case len(p.inputs) != len(inputs):
		return fmt.Errorf("the network has %d inputs, but the target has %d", len(inputs), len(p.inputs))
	case p.target != nil && len(p.target.Outputs) != len(outputs):
		return fmt.Errorf("the network has %d outputs, but the target has %d: give one formula for each", len(outputs), len(p.target.Outputs))
	case !slices.Equal(p.inputs, inputs) && slices.Equal(slices.Sorted(slices.Values(p.inputs)), slices.Sorted(slices.Values(inputs))):
		return fmt.Errorf("the target declares its inputs in another order than the network's, which is %s", strings.Join(inputs, ", "))
	}
	return nil
}
