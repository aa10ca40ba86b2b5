package model

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/sobolev/sobolev/internal/norm"
)

// MaxInputs is the most inputs that a network may have.
const MaxInputs = 1000

// Validate reports the first part of m that is malformed or does not fit the others.
func (m *Model) Validate() error {
	for _, check := range []func() error{
		m.Network.Validate, m.validateKinds, m.validateNames, m.validateOptions, m.validateBox, m.validateRanges, m.validateBounds,
	} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func (m *Model) validateKinds() error {
	switch {
	case !slices.Contains([]Status{Proved, Claimed, Estimated, NoClaim}, m.Status):
		return fmt.Errorf("the status %q is unknown", m.Status)
	case m.Precision != Float64 && m.Precision != Float32:
		return fmt.Errorf("the precision %q is unknown", m.Precision)
	case m.Target != nil && (m.Target.Kind == FormulaTarget) != (m.Target.Formula != nil):
		return fmt.Errorf("the target does not fit its kind, %q", m.Target.Kind)
	case m.Status == Proved && (m.Target == nil || m.Box == nil):
		return errors.New("the status is proved, but the target or the box is missing")
	}
	return nil
}

func (m *Model) validateNames() error {
	inputs, outputs := m.Network.Inputs(), m.Network.Outputs()
	if inputs > MaxInputs {
		return fmt.Errorf("%d inputs are past the limit of %d", inputs, MaxInputs)
	}
	if len(m.Inputs) != inputs || len(m.Outputs) != outputs {
		return fmt.Errorf("%d inputs and %d outputs are named, but the network has %d and %d", len(m.Inputs), len(m.Outputs), inputs, outputs)
	}
	for _, names := range [][]string{m.Inputs, m.Outputs} {
		seen := make(map[string]bool, len(names))
		for _, name := range names {
			if name == "" || seen[name] || strings.ContainsFunc(name, unicode.IsControl) {
				return fmt.Errorf("the name %q is empty, repeated or unprintable", name)
			}
			seen[name] = true
		}
	}
	return nil
}

// validateOptions checks the options that are part of the claim.
func (m *Model) validateOptions() error {
	o := m.Options
	switch {
	case !slices.Contains([]string{"", "over", "under"}, o.Side):
		return fmt.Errorf("the side %q is unknown; it must be over or under", o.Side)
	case len(o.ExactAt) != 0 && len(o.ExactAt) != len(m.Inputs):
		return fmt.Errorf("the exact point has %d coordinates for %d inputs", len(o.ExactAt), len(m.Inputs))
	case o.Norm == "":
		return nil
	}
	_, err := norm.Parse(o.Norm)
	return err
}

func (m *Model) validateBox() error {
	if m.Box != nil && len(m.Box) != len(m.Inputs) {
		return fmt.Errorf("the box has %d sides for %d inputs", len(m.Box), len(m.Inputs))
	}
	for i, side := range m.Box {
		if !ordered(side[0], side[1]) {
			return fmt.Errorf("the range of %s, %v to %v, is empty", m.Inputs[i], side[0], side[1])
		}
	}
	return nil
}

func (m *Model) validateRanges() error {
	if m.Ranges != nil && len(m.Ranges) != m.Network.Neurons() {
		return fmt.Errorf("there are %d ranges for %d neurons", len(m.Ranges), m.Network.Neurons())
	}
	for neuron, r := range m.Ranges {
		if !ordered(r.Lo, r.Hi) {
			return fmt.Errorf("the range of neuron %d, %v to %v, is empty", neuron, r.Lo, r.Hi)
		}
	}
	return nil
}

func (m *Model) validateBounds() error {
	want := len(m.Outputs)
	if m.Status == NoClaim {
		want = 0
	}
	if len(m.Bounds) != want {
		return fmt.Errorf("there are %d bounds, where the status %s needs %d", len(m.Bounds), m.Status, want)
	}
	figures := []float64{m.KinkMargin, m.ClampMargin}
	for i, b := range m.Bounds {
		if b.Gradient != nil && len(b.Gradient) != len(m.Inputs) {
			return fmt.Errorf("%s has %d gradient bounds for %d inputs", m.Outputs[i], len(b.Gradient), len(m.Inputs))
		}
		figures = append(append(figures, b.Norm, b.Value), b.Gradient...)
	}
	for _, figure := range figures {
		if !ordered(0, figure) || math.IsInf(figure, 1) {
			return fmt.Errorf("a bound or margin is %v", figure)
		}
	}
	return nil
}

// ordered is false for a NaN.
func ordered(lo, hi float64) bool { return lo <= hi }
