package program

import (
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
)

// Enclosure holds the value and gradient of every step over one box.
type Enclosure struct {
	Box       []interval.Interval
	Values    []interval.Interval
	Gradients []interval.Interval // flat; see GradientOf
	centre    []interval.Interval // each step's value at the middle of the box
}

// Encloser fills enclosures. It serves one goroutine only.
type Encloser struct {
	program   *Program
	curvature bool
	profiles  []*Profile
}

// NewEncloser prepares to enclose p. Curvature says whether profiles must know second derivatives.
func NewEncloser(p *Program, curvature bool) *Encloser {
	return &Encloser{program: p, curvature: curvature, profiles: make([]*Profile, len(p.Steps))}
}

// Profile returns the profile of a Curve step.
func (e *Encloser) Profile(step int) *Profile {
	if e.profiles[step] == nil {
		e.profiles[step] = NewProfile(e.program.CurveTape(step), e.curvature)
	}
	return e.profiles[step]
}

// NewEnclosure makes room for the steps of p on a box.
func NewEnclosure(p *Program, box []interval.Interval) *Enclosure {
	return &Enclosure{
		Box:       box,
		Values:    make([]interval.Interval, len(p.Steps)),
		Gradients: make([]interval.Interval, p.Derivatives),
		centre:    make([]interval.Interval, len(p.Steps)),
	}
}

// Step encloses one step, given the earlier ones. A Max step whose arguments
// come within doubt of each other gets the gradients of both.
func (e *Encloser) Step(in *Enclosure, step int, doubt float64) {
	s := &e.program.Steps[step]
	gradient := GradientOf(s, in.Gradients)
	clear(gradient)
	var value, centre interval.Interval
	switch s.Kind {
	case Input:
		in.Values[step], in.centre[step] = in.Box[step], interval.Point(in.Box[step].Mid())
		gradient[0] = interval.Point(1)
		return
	case Sum:
		value, centre = s.Offset, s.Offset
		for k, arg := range s.Args {
			value = value.Add(s.Coefs[k].Mul(in.Values[arg]))
			centre = centre.Add(s.Coefs[k].Mul(in.centre[arg]))
			e.chain(in, gradient, s, k, s.Coefs[k])
		}
	case Curve:
		profile := e.Profile(step)
		shape := profile.On(in.Values[s.Args[0]])
		value, centre = shape[0], profile.plain(in.centre[s.Args[0]])[0]
		e.chain(in, gradient, s, 0, shape[1])
	case Product:
		a, b := s.Args[0], s.Args[1]
		value, centre = in.Values[a].Mul(in.Values[b]), in.centre[a].Mul(in.centre[b])
		e.chain(in, gradient, s, 0, in.Values[b])
		e.chain(in, gradient, s, 1, in.Values[a])
	case Max:
		a, b := s.Args[0], s.Args[1]
		value, centre = in.Values[a].Max(in.Values[b]), in.centre[a].Max(in.centre[b])
		e.maxGradient(in, gradient, step, doubt)
	}
	value = value.Intersect(e.program.Graph.Node(s.Node).Range)
	in.Values[step], in.centre[step] = value.Intersect(meanValue(in, s, centre, gradient)), centre
}

// chain adds factor times the gradient of the step's k-th argument.
func (e *Encloser) chain(in *Enclosure, gradient []interval.Interval, s *Step, k int, factor interval.Interval) {
	for j, d := range GradientOf(&e.program.Steps[s.Args[k]], in.Gradients) {
		slot := s.Slots[k][j]
		gradient[slot] = gradient[slot].Add(factor.Mul(d))
	}
}

// meanValue encloses a function from its value at the middle and its gradient. Terms that cancel do so here.
func meanValue(in *Enclosure, s *Step, centre interval.Interval, gradient []interval.Interval) interval.Interval {
	for j, input := range s.Inputs {
		side := in.Box[input]
		centre = centre.Add(gradient[j].Mul(side.Shift(-side.Mid())))
	}
	return centre
}

// Lead encloses the first argument of a Max step less the second, and the gradient of that.
func (e *Encloser) Lead(in *Enclosure, step int) (interval.Interval, []interval.Interval) {
	s := &e.program.Steps[step]
	a, b := s.Args[0], s.Args[1]
	gradient := make([]interval.Interval, len(s.Inputs))
	e.chain(in, gradient, s, 0, interval.Point(1))
	e.chain(in, gradient, s, 1, interval.Point(-1))
	plain := in.Values[a].Sub(in.Values[b])
	return plain.Intersect(meanValue(in, s, in.centre[a].Sub(in.centre[b]), gradient)), gradient
}

func (e *Encloser) maxGradient(in *Enclosure, gradient []interval.Interval, step int, doubt float64) {
	s := &e.program.Steps[step]
	one := interval.Point(1)
	switch lead, _ := e.Lead(in, step); {
	case lead.Lo > doubt:
		e.chain(in, gradient, s, 0, one)
	case lead.Hi < -doubt:
		e.chain(in, gradient, s, 1, one)
	default:
		other := make([]interval.Interval, len(gradient))
		e.chain(in, gradient, s, 0, one)
		e.chain(in, other, s, 1, one)
		for j := range gradient {
			gradient[j] = gradient[j].Hull(other[j])
		}
	}
}

// Bisect halves a box along one input.
func Bisect(box []interval.Interval, input int) (lower, upper []interval.Interval) {
	lower, upper = slices.Clone(box), slices.Clone(box)
	mid := box[input].Mid()
	lower[input].Hi, upper[input].Lo = mid, mid
	return lower, upper
}
