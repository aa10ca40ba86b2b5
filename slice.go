package sobolev

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/parallel"
	"github.com/sobolev/sobolev/relu"
)

// SliceOptions choose a line or a plane through the box.
type SliceOptions struct {
	// Axes names the one or two inputs that vary. The default is the first two that At leaves free.
	Axes []string
	// At fixes other inputs, as in "z=0.5,t=pi/4". The rest stay in the middle of their ranges.
	At string
	// Output names the output to sample. The default is the first.
	Output string
	// Alone leaves out the target that the model remembers.
	Alone bool
	// Data, if set, is a table to compare the network with.
	Data *Table
}

// Slice holds one output of a network and of its target, sampled for a plot.
type Slice struct {
	Output      string
	Axes, Fixed []SliceInput
	// There are Side cells along each axis, the first axis running fastest. Each has one sample, at a
	// random place in it, since a regular grid would fall in step with the network's kinks.
	Side   int
	Points [][]float64 // for each axis, the coordinate of each sample

	Network Samples
	Target  *Samples   // nil if there is none
	Data    *SliceData // likewise

	// The model's bounds on the error, and on its derivative along each axis; nil where they do not apply.
	ValueBound  *float64
	SlopeBounds []float64
}

// SliceInput is an input and its range, which for a fixed one is a single point.
type SliceInput struct {
	Name string
	relu.Range
}

// Samples holds a function's values, and its derivatives along each axis.
type Samples struct {
	Values []float64
	Slopes [][]float64
}

// Slice samples the network and its target on a line or a plane. Target is completed as for Measure.
func (m *Model) Slice(ctx context.Context, target Problem, options SliceOptions) (*Slice, error) {
	p, err := m.pairWith(ctx, target, options.Alone)
	if err != nil {
		return nil, err
	}
	s := slicer{model: m.WithOutside(Extrapolate), pairing: p}
	if options.Output != "" {
		if s.output = slices.Index(m.data.Outputs, options.Output); s.output < 0 {
			return nil, fmt.Errorf("%q is not an output; the outputs are %s", options.Output, strings.Join(m.data.Outputs, ", "))
		}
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

type slicer struct {
	pairing
	model  *Model
	output int
	axes   []int
	base   []float64 // the values of the other inputs
}

func (s *slicer) input(name string) (int, error) {
	name = strings.TrimSpace(name)
	if at := slices.Index(s.inputs, name); at >= 0 {
		return at, nil
	}
	return 0, unknownInput(name, s.inputs)
}

// place sets the axes and the values of the other inputs.
func (s *slicer) place(options SliceOptions) error {
	taken, err := s.fix(options.At)
	if err != nil {
		return err
	}
	for _, name := range options.Axes {
		at, err := s.input(name)
		if err != nil {
			return err
		}
		if taken[at] {
			return fmt.Errorf("%s is named twice among the axes and the fixed inputs", s.inputs[at])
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
	fixed = make([]bool, len(s.box))
	for _, side := range s.box {
		s.base = append(s.base, side.Lo/2+side.Hi/2)
	}
	if text == "" {
		return fixed, nil
	}
	for _, part := range splitOutsideParentheses(text) {
		name, value, named := strings.Cut(part, "=")
		if !named {
			return nil, fmt.Errorf("%q has no name; fix an input as in %s=0.5", part, s.inputs[len(s.inputs)-1])
		}
		at, err := s.input(name)
		if err != nil {
			return nil, err
		}
		if s.base[at], err = parseValue(value); err != nil {
			return nil, err
		}
		if v := s.base[at]; !(s.box[at].Lo <= v && v <= s.box[at].Hi) {
			return nil, &PointError{Input: s.inputs[at], Value: v, Range: s.box[at]}
		}
		fixed[at] = true
	}
	return fixed, nil
}

// empty returns the slice with room for its samples.
func (s *slicer) empty() *Slice {
	slice := &Slice{Output: s.model.data.Outputs[s.output], Side: 32_000}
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
	if s.target != nil {
		slice.Target = &Samples{make([]float64, count), perAxis()}
	}
	for at, name := range s.inputs {
		if !slices.Contains(s.axes, at) {
			slice.Fixed = append(slice.Fixed, SliceInput{name, relu.Range{Lo: s.base[at], Hi: s.base[at]}})
		}
	}
	var bounds OutputReport
	if s.bounded {
		bounds = s.model.outputReport(s.output)
	}
	slice.ValueBound = bounds.ValueBound
	for _, at := range s.axes {
		slice.Axes = append(slice.Axes, SliceInput{s.inputs[at], s.box[at]})
		if bounds.GradientBounds != nil {
			slice.SlopeBounds = append(slice.SlopeBounds, bounds.GradientBounds[at])
		}
	}
	return slice
}

func (s *slicer) sample(slice *Slice, from, to int) error {
	d, outputs := len(s.box), len(s.model.data.Outputs)
	x, rng := slices.Repeat(s.base, to-from), rand.New(rand.NewPCG(uint64(from), 0))
	for k := from; k < to; k++ {
		cell := k
		for axis, at := range s.axes {
			side, t := s.box[at], (float64(cell%slice.Side)+rng.Float64())/float64(slice.Side)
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
	if s.target == nil {
		return nil
	}
	inputs := make([]formula.ID, d)
	for i := range inputs {
		inputs[i] = formula.ID(i)
	}
	tape := s.target.Graph.Tape([]formula.ID{s.target.Outputs[s.output].Node}, inputs)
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
