// Package model holds a network together with what is known about it.
// The file formats and the root package share this type.
package model

import (
	"slices"

	"github.com/sobolev/sobolev/relu"
)

// Model is a network and its description.
type Model struct {
	Description
	Network *relu.Network
	// Ranges holds one range for each neuron, before its ReLU, that is proved
	// on the box. It is nil where none is known.
	Ranges      []relu.Range
	Certificate *Certificate
}

// Description is the JSON part of a .relu file. Files that are already written
// rely on these keys: add optional ones, and never change what one means.
type Description struct {
	Status      Status       `json:"status"`
	Method      string       `json:"method,omitempty"`
	Precision   Precision    `json:"precision"`
	Inputs      []string     `json:"inputs"`
	Outputs     []string     `json:"outputs"`
	Box         [][2]float64 `json:"box,omitempty"` // lower and upper end of each input
	Target      *Target      `json:"target,omitempty"`
	Options     Options      `json:"options,omitzero"`
	Bounds      []Bound      `json:"bounds,omitempty"` // one for each output
	KinkMargin  float64      `json:"kink_margin"`
	ClampMargin float64      `json:"clamp_margin"`
	Notes       []string     `json:"notes,omitempty"` // what reading or converting did to the network
}

// Status says how far the bounds can be trusted.
type Status string

// The statuses.
const (
	Proved    Status = "proved"
	Claimed   Status = "claimed" // said to be proved, by a file that holds no certificate
	Estimated Status = "estimated"
	NoClaim   Status = "none"
)

// Precision is the arithmetic that the bounds cover.
type Precision string

// The precisions.
const (
	Float64 Precision = "float64"
	Float32 Precision = "float32"
)

// Target is the function that the bounds measure the network against.
type Target struct {
	// Kind is FormulaTarget, or names a function whose data the certificate holds.
	Kind    string   `json:"kind"`
	Formula *Formula `json:"formula,omitempty"`
}

// FormulaTarget is the kind of a Target that has a Formula.
const FormulaTarget = "formula"

// Formula is a problem as the user typed it. It converts to and from formula.Source.
type Formula struct {
	Variables []string `json:"variables,omitempty"`
	Formulas  []string `json:"formulas,omitempty"`
	File      string   `json:"file,omitempty"`
	FileName  string   `json:"file_name,omitempty"`
}

// Options records what the build was asked for.
type Options struct {
	Norm     string    `json:"norm,omitempty"`
	Eps      []float64 `json:"eps,omitempty"`
	GradEps  []float64 `json:"grad_eps,omitempty"`
	Relative bool      `json:"relative,omitempty"`

	Minimize  string    `json:"minimize,omitempty"`
	MaxLayers int       `json:"max_layers,omitempty"`
	Side      string    `json:"side,omitempty"` // "over" or "under": part of what is proved
	ExactAt   []float64 `json:"exact_at,omitempty"`
	Clamp     bool      `json:"clamp,omitempty"`
}

// Bound limits the error of one output.
type Bound struct {
	Norm     float64   `json:"norm"`
	Value    float64   `json:"value"`
	Gradient []float64 `json:"gradient,omitempty"` // for each input; nil where there is none
}

// Certificate is what a prover needs beside the weights and the target.
// Only the prover of its Kind reads Data.
type Certificate struct {
	Kind    string
	Version int
	Data    []byte
}

// Formula returns the problem that the network was built from, or nil.
func (d *Description) Formula() *Formula {
	if d.Target == nil {
		return nil
	}
	return d.Target.Formula
}

// Note records something that a user of the network should know, once.
func (d *Description) Note(text string) {
	if !slices.Contains(d.Notes, text) {
		d.Notes = append(slices.Clip(d.Notes), text)
	}
}

// WithoutClaim returns the same network, names and box, with no target, bounds or ranges.
// If it had bounds, a note gives the reason for which they are gone.
func (m *Model) WithoutClaim(reason string) *Model {
	bare := &Model{Network: m.Network, Description: Description{
		Status: NoClaim, Method: m.Method, Precision: m.Precision, Inputs: m.Inputs, Outputs: m.Outputs, Box: m.Box, Notes: m.Notes,
	}}
	if m.Status != NoClaim {
		bare.Note("the bounds were dropped, because " + reason)
	}
	return bare
}

// Relus counts the hidden neurons that are not proved always on or always off.
func (m *Model) Relus() int {
	if m.Ranges == nil {
		return m.Network.Hidden()
	}
	count := 0
	for _, r := range m.Ranges[m.Network.Inputs():][:m.Network.Hidden()] {
		if r.Lo < 0 && 0 < r.Hi {
			count++
		}
	}
	return count
}
