// Package pairing settles what a network is compared with, and on which box,
// from what the user gives and what the model remembers.
package pairing

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/point"
	"github.com/sobolev/sobolev/relu"
)

// Pairing is the box on which a network is looked at, and the formula that it is compared with.
type Pairing struct {
	Inputs  []string
	Box     []relu.Range
	Target  *formula.Problem // nil if there is none
	Bounded bool             // the model's bounds are about this target, and hold on this box
}

// Parse takes a problem on its own, and proves that it is defined on its box.
func Parse(ctx context.Context, problem formula.Source) (Pairing, error) {
	parsed, err := formula.Parse(problem)
	if err != nil {
		return Pairing{}, err
	}
	p := Pairing{Target: parsed}
	for _, input := range parsed.Inputs {
		p.Inputs, p.Box = append(p.Inputs, input.Name), append(p.Box, relu.Range{Lo: input.Lo, Hi: input.Hi})
	}
	return p, parsed.CheckDomain(ctx)
}

// HasFormulas reports whether a problem gives more than ranges.
func HasFormulas(p formula.Source) bool { return len(p.Formulas) > 0 || p.File != "" }

// With completes target with the model's own formula and box. With alone, it takes no formula.
func With(ctx context.Context, m *model.Description, target formula.Source, alone bool) (Pairing, error) {
	if alone && HasFormulas(target) {
		return Pairing{}, errors.New("a target is given, but the network is to be taken alone")
	}
	own := !alone && !HasFormulas(target) && m.Formula() != nil
	problem, err := complete(m, target, own)
	if err != nil {
		return Pairing{}, err
	}
	p, err := Parse(ctx, problem)
	if err != nil {
		return Pairing{}, err
	}
	if !own && !HasFormulas(target) {
		p.Target = nil
	}
	p.Bounded = own && covers(m, p.Box)
	return p, p.Fits(m)
}

// complete returns a problem with a range for every input, and some formula.
func complete(m *model.Description, target formula.Source, own bool) (problem formula.Source, err error) {
	switch {
	case target.File != "":
		return target, nil
	case own && len(target.Variables) == 0:
		return formula.Source(*m.Formula()), nil
	case own:
		problem = formula.Source(*m.Formula())
	case HasFormulas(target):
		problem = target
	default:
		problem.Formulas = []string{"0"} // only the ranges are wanted
	}
	problem.Variables, err = variables(m, target.Variables, !own)
	return problem, err
}

// variables declares every input in order. Those given replace the model's by name; if all are given, they may rename them.
func variables(m *model.Description, given []string, mayRename bool) ([]string, error) {
	all := make([]string, len(m.Inputs))
	for _, text := range given {
		name, _, _ := strings.Cut(text, "=")
		switch at, err := point.Input(m.Inputs, name); {
		case err != nil && mayRename && len(given) == len(all):
			return given, nil
		case err != nil:
			return nil, err
		case all[at] != "":
			return nil, fmt.Errorf("the range of %s is given twice", m.Inputs[at])
		default:
			all[at] = text
		}
	}
	for i, name := range m.Inputs {
		if all[i] != "" {
			continue
		}
		if m.Box == nil {
			return nil, fmt.Errorf("the network has no box: give a range for each of its %d inputs, as in --var %s=0:1", len(all), name)
		}
		lo, hi := m.Box[i][0], m.Box[i][1]
		all[i] = name + "=" + endText(lo, hi) + ":" + endText(hi, lo)
	}
	return all, nil
}

// endText prints the end of a range so that rounding outward, once more, does not widen it.
func endText(end, other float64) string {
	exact, inside := strconv.FormatFloat(end, 'g', -1, 64), strconv.FormatFloat(math.Nextafter(end, other), 'g', -1, 64)
	if len(exact) < len(inside) {
		return exact
	}
	return inside
}

func covers(m *model.Description, box []relu.Range) bool {
	return slices.EqualFunc(m.Box, box, func(own [2]float64, side relu.Range) bool { return own[0] <= side.Lo && side.Hi <= own[1] })
}

// Fits returns why the pairing cannot be that of a model's network.
func (p Pairing) Fits(m *model.Description) error {
	inputs, outputs := m.Inputs, m.Outputs
	switch {
	case len(p.Inputs) != len(inputs):
		return fmt.Errorf("the network has %d inputs, but the target has %d", len(inputs), len(p.Inputs))
	case p.Target != nil && len(p.Target.Outputs) != len(outputs):
		return fmt.Errorf("the network has %d outputs, but the target has %d: give one formula for each", len(outputs), len(p.Target.Outputs))
	case !slices.Equal(p.Inputs, inputs) && slices.Equal(slices.Sorted(slices.Values(p.Inputs)), slices.Sorted(slices.Values(inputs))):
		return fmt.Errorf("the target declares its inputs in another order than the network's, which is %s", strings.Join(inputs, ", "))
	}
	return nil
}
