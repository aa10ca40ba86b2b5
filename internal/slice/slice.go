// Package slice samples a network and its target on a line or a plane, and draws them.
package slice

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/sobolev/sobolev"
	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/pairing"
	"github.com/sobolev/sobolev/internal/parallel"
	"github.com/sobolev/sobolev/internal/point"
	"github.com/sobolev/sobolev/relu"
)

// Options choose a line or a plane through the box.
type Options struct {
	// Axes names the one or two inputs that vary. The default is the first two that At leaves free.
	Axes []string
	// At fixes other inputs, as in "z=0.5,t=pi/4". The rest stay in the middle of their ranges.
	At string
	// Output names the output to sample. The default is the first.
	Output string
	// Alone leaves out the target that the model remembers.
	Alone bool
	// Data, if set, is a table to compare the network with.
	Data *sobolev.Table
}

// Slice holds one output of a network and of its target, sampled for a plot.
type Slice struct {
	Output      string
	Axes, Fixed []Input
	// There are Side cells along each axis, the first axis running fastest. Each has one sample, at a
	// random place in it, since a regular grid would fall in step with the network's kinks.
	Side   int
	Points [][]float64 // for each axis, the coordinate of each sample

	Network Samples
	Target  *Samples // nil if there is none
	Data    *Data    // likewise

	// The model's bounds on the error, and on its derivative along each axis; nil where they do not apply.
	ValueBound  *float64
	SlopeBounds []float64
}

// Input is an input and its range, which for a fixed one is a single point.
type Input struct {
	Name string
	relu.Range
}

// Samples holds a function's values, and its derivatives along each axis.
type Samples struct {
	Values []float64
	Slopes [][]float64
}

// Sample takes a slice of the network and its target. What target leaves out is taken from the model.
func Sample(ctx context.Context, m *sobolev.Model, target sobolev.Problem, options Options) (*Slice, error) {
	report := m.Report()
	p, err := pairing.With(ctx, remembered(m, report), formula.Source(target), options.Alone)
	if err != nil {
		return nil, err
	}
	s := slicer{Pairing: p, model: m.WithOutside(sobolev.Extrapolate), outputs: m.Outputs()}
	if options.Output != "" {
		if s.output = slices.Index(s.outputs, options.Output); s.output < 0 {
			return nil, fmt.Errorf("%q is not an output; the outputs are %s", options.Output, strings.Join(s.outputs, ", "))
		}
	}
	if p.Bounded {
		s.bounds = report.Outputs[s.output]
	}
	if err := s.place(options); err != nil {
		return nil, err
	}
	slice := s.empty()
	if options.Data != nil {
		if slice.Data, err = s.data(ctx, options.Data); err != nil {
			return nil, err
		}
	}
	const block = 256
	count := len(slice.Network.Values)
	err = parallel.Each(ctx, (count+block-1)/block, func(i int) error { return s.sample(slice, i*block, min((i+1)*block, count)) })
	if err != nil {
		return nil, err
	}
	return slice, nil
}

// remembered is a model's names, box and formula.
func remembered(m *sobolev.Model, r sobolev.Report) *model.Description {
	d := &model.Description{Inputs: m.Inputs(), Outputs: m.Outputs(), Target: &model.Target{Formula: (*model.Formula)(r.Problem)}}
	for _, input := range r.Inputs {
		if input.Range != nil {
			d.Box = append(d.Box, *input.Range)
		}
	}
	return d
}

type slicer struct {
	pairing.Pairing
	model   *sobolev.Model
	outputs []string
	output  int
	bounds  sobolev.OutputReport // empty where they do not apply
	axes    []int
	base    []float64 // the values of the other inputs
}

// place sets the axes and the values of the other inputs.
func (s *slicer) place(options Options) error {
	taken, err := s.fix(options.At)
	if err != nil {
		return err
	}
	for _, name := range options.Axes {
		at, err := point.Input(s.Inputs, name)
		if err != nil {
			return err
		}
		if taken[at] {
			return fmt.Errorf("%s is named twice among the axes and the fixed inputs", s.Inputs[at])
		}
		s.axes, taken[at] = append(s.axes, at), true
	}
	for at := range taken {
		if len(options.Axes) == 0 && len(s.axes) < 2 && !taken[at] {
			s.axes = append(s.axes, at)
		}
	}
	if len(s.axes) < 1 || len(s.axes) > 2 {
		return errors.New("a plot needs one or two inputs that vary")
	}
	return nil
}

func (s *slicer) fix(text string) (fixed []bool, err error) {
	if s.base, fixed, err = point.ParseSome(s.Inputs, text); err != nil {
		return nil, err
	}
	for at, side := range s.Box {
		if v := s.base[at]; !fixed[at] {
			s.base[at] = side.Lo/2 + side.Hi/2
		} else if !(side.Lo <= v && v <= side.Hi) {
			return nil, &sobolev.PointError{Input: s.Inputs[at], Value: v, Range: side}
		}
	}
	return fixed, nil
}

// empty returns the slice with room for its samples.
func (s *slicer) empty() *Slice {
	slice := &Slice{Output: s.outputs[s.output], Side: 32_000}
	count := slice.Side
	if len(s.axes) == 2 {
		slice.Side = 400
		count = slice.Side * slice.Side
	}
	perAxis := func() (lists [][]float64) {
		for range s.axes {
			lists = append(lists, make([]float64, count))
		}
		return lists
	}
	slice.Points, slice.Network = perAxis(), Samples{make([]float64, count), perAxis()}
	if s.Target != nil {
		slice.Target = &Samples{make([]float64, count), perAxis()}
	}
	for at, name := range s.Inputs {
		if !slices.Contains(s.axes, at) {
			slice.Fixed = append(slice.Fixed, Input{name, relu.Range{Lo: s.base[at], Hi: s.base[at]}})
		}
	}
	slice.ValueBound = s.bounds.ValueBound
	for _, at := range s.axes {
		slice.Axes = append(slice.Axes, Input{s.Inputs[at], s.Box[at]})
		if s.bounds.GradientBounds != nil {
			slice.SlopeBounds = append(slice.SlopeBounds, s.bounds.GradientBounds[at])
		}
	}
	return slice
}

func (s *slicer) sample(slice *Slice, from, to int) error {
	d, outputs := len(s.Box), len(s.outputs)
	x, rng := slices.Repeat(s.base, to-from), rand.New(rand.NewPCG(uint64(from), 0))
	for k := from; k < to; k++ {
		cell := k
		for axis, at := range s.axes {
			side, t := s.Box[at], (float64(cell%slice.Side)+rng.Float64())/float64(slice.Side)
			slice.Points[axis][k] = min(max((1-t)*side.Lo+t*side.Hi, side.Lo), side.Hi)
			x[(k-from)*d+at], cell = slice.Points[axis][k], cell/slice.Side
		}
	}
	y, dy := make([]float64, (to-from)*outputs), make([]float64, len(x)*outputs)
	if err := s.model.Gradient(x, y, dy); err != nil {
		return err
	}
	for k := range to - from {
		at := k*outputs + s.output
		s.record(&slice.Network, from+k, y[at], dy[at*d:])
	}
	if s.Target == nil {
		return nil
	}
	inputs := make([]formula.ID, d)
	for i := range inputs {
		inputs[i] = formula.ID(i)
	}
	tape := s.Target.Graph.Tape([]formula.ID{s.Target.Outputs[s.output].Node}, inputs)
	for k := range to - from {
		tape.Gradients(x[k*d:][:d], y[:1], dy[:d])
		s.record(slice.Target, from+k, y[0], dy)
	}
	return nil
}

func (s *slicer) record(samples *Samples, k int, value float64, gradient []float64) {
	samples.Values[k] = value
	for axis, at := range s.axes {
		samples.Slopes[axis][k] = gradient[at]
	}
}
