package compile

import (
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/gadget"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/program"
)

// site is a box, or a point, with the sizes that errors are multiplied by there.
type site struct {
	box    []interval.Interval
	values []interval.Interval
	slopes []float64 // flat, as program.GradientOf reads it; +Inf is possible
	steps  []siteStep
	// leastSlopes are lower bounds of the same, kept for points only.
	leastSlopes []float64
}

type siteStep struct {
	// rates are the sizes of a curve's first two derivatives. Where one is unbounded,
	// singular is set, and the rate is a secant for the current error of the argument.
	rates    [2]float64
	singular [2]bool
	lead     interval.Interval // of a Max step
	crossing bool              // whether the lead clearly rises or falls along some input
	// contested is set, for good, once errors have been large enough to let either branch of a Max win.
	contested bool
	zone      gadget.Errors // what multiplies a curve's own errors here
	// sweep is the ratio of a monotone curve's largest slope here to its least, else 0.
	sweep float64
}

// model predicts the prover's bounds to first order, which makes them
// linear in the gadgets' errors. For a product those are the sums over its two squares.
type model struct {
	program    *program.Program
	encloser   *program.Encloser
	gradients  bool
	kinkMargin float64 // as the prover will take it, so that both find the same enclosures
	enclosure  *program.Enclosure
	ranges     []interval.Interval // of each step, as far as they are known
	secants    map[secant]float64
	radii      []float64 // of each step's reach
	noises     []float64 // the rounding that each step's value has whatever the design

	// The errors of each step at the last site, or, after backward, what a change in them costs.
	values, slopes []float64
}

func newModel(p *program.Program, gradients bool, kinkMargin float64) *model {
	return &model{
		program: p, encloser: program.NewEncloser(p, gradients), gradients: gradients, kinkMargin: kinkMargin, enclosure: program.NewEnclosure(p, nil),
		noises: make([]float64, len(p.Steps)), radii: make([]float64, len(p.Steps)), values: make([]float64, len(p.Steps)), slopes: make([]float64, p.Derivatives),
	}
}

func (m *model) newSite(box []interval.Interval) *site {
	at := &site{box: box, slopes: make([]float64, m.program.Derivatives), steps: make([]siteStep, len(m.program.Steps))}
	m.enclosure.Box = box
	for s, step := range m.program.Steps {
		m.encloser.Step(m.enclosure, s, m.kinkMargin)
		switch step.Kind {
		case program.Curve:
			shape := m.encloser.Profile(s).On(m.enclosure.Values[step.Args[0]])
			at.steps[s].zone = gadget.Errors{Value: 1, Slope: 1}
			if shape[1].Mig() > 0 {
				at.steps[s].sweep = shape[1].Mag() / shape[1].Mig()
			}
			for order := range 2 {
				rate := shape[order+1].Mag()
				if at.steps[s].singular[order] = math.IsInf(rate, 1); !at.steps[s].singular[order] {
					at.steps[s].rates[order] = rate
				}
			}
		case program.Max:
			var jump []interval.Interval
			at.steps[s].lead, jump = m.encloser.Lead(m.enclosure, s)
			at.steps[s].crossing = slices.ContainsFunc(jump, func(slope interval.Interval) bool { return slope.Mig() > slope.Mag()/8 })
			at.steps[s].contested = at.steps[s].lead.Contains(0)
		default:
		}
	}
	at.values = append(at.values, m.enclosure.Values...)
	for k, slope := range m.enclosure.Gradients {
		at.slopes[k] = slope.Mag()
	}
	return at
}

// link tells how the k-th argument's errors, and the gadget's own slope error, enter a step:
//
//	value error    += gain·(the argument's)
//	gradient error += gain·(the argument's) + (bend·(value error of other) + own·(gadget's slope error))·|∇argument|
type link struct {
	gain, bend, own float64
	other           int
}

func (m *model) link(at *site, s, k int) link {
	step := &m.program.Steps[s]
	switch step.Kind {
	case program.Sum:
		return link{gain: step.Coefs[k].Mag()}
	case program.Curve:
		return link{gain: at.steps[s].rates[0], bend: at.steps[s].rates[1], own: at.steps[s].zone.Slope, other: step.Args[0]}
	case program.Product:
		other := step.Args[1-k]
		return link{gain: at.values[other].Mag(), bend: 1, own: m.radii[other] / 2, other: other}
	default:
		// Either branch of a Max counts in full unless it never wins here. The prover takes the larger, not the sum.
		if lead := at.steps[s].lead; !at.steps[s].contested && (k == 0) == (lead.Hi < 0) {
			return link{}
		}
		return link{gain: 1}
	}
}

// ownValue multiplies a gadget's value error.
func (m *model) ownValue(at *site, s int) float64 {
	if step := &m.program.Steps[s]; step.Kind == program.Product {
		return m.radii[step.Args[0]] * m.radii[step.Args[1]]
	}
	return at.steps[s].zone.Value
}

// forward sets the errors of all steps at a site.
func (m *model) forward(at *site, own []gadget.Errors) {
	clear(m.slopes)
	for s := range m.program.Steps {
		step := &m.program.Steps[s]
		if step.Kind == program.Curve {
			m.takeSecants(at, s)
		} else if step.Kind == program.Max && m.values[step.Args[0]]+m.values[step.Args[1]] >= at.steps[s].lead.Mig() {
			at.steps[s].contested = true
		}
		value, slopes := own[s].Value*m.ownValue(at, s), program.GradientOf(step, m.slopes)
		for k, arg := range step.Args {
			l := m.link(at, s, k)
			value = join(step.Kind, value, l.gain*m.values[arg])
			if !m.gradients {
				continue
			}
			partial := l.bend*m.values[l.other] + l.own*own[s].Slope
			exact, errs := program.GradientOf(&m.program.Steps[arg], at.slopes), program.GradientOf(&m.program.Steps[arg], m.slopes)
			for j, slot := range step.Slots[k] {
				slopes[slot] = join(step.Kind, slopes[slot], (l.gain+partial)*errs[j]+partial*exact[j])
			}
		}
		m.values[s] = value + m.noises[s]
	}
}

func join(kind program.Kind, a, b float64) float64 {
	if kind == program.Max {
		return max(a, b)
	}
	return a + b
}

// secant names how far a curve's value or slope moves anywhere in the box, for a shift of its argument.
type secant struct {
	step, order int
	shift       float64
}

func (m *model) takeSecants(at *site, s int) {
	arg := m.program.Steps[s].Args[0]
	for order, singular := range at.steps[s].singular {
		if !singular || !(m.values[arg] > 0) || (order == 1 && !m.gradients) {
			continue
		}
		key := secant{s, order, math.Exp2(math.Floor(math.Log2(m.values[arg])))}
		rate, known := m.secants[key]
		if !known {
			rate = min(m.encloser.Profile(s).Change(order, m.ranges[arg].Hull(at.values[arg]), key.shift)/key.shift, 0x1p200)
			m.secants[key] = rate
		}
		at.steps[s].rates[order] = rate
	}
}

// backward takes what each step's errors cost in themselves, in m.values and m.slopes,
// and adds to prices what each gadget's errors then cost in all.
func (m *model) backward(at *site, prices []gadget.Errors) {
	for s := len(m.program.Steps) - 1; s >= 0; s-- {
		step := &m.program.Steps[s]
		prices[s].Value += m.values[s] * m.ownValue(at, s)
		costs := program.GradientOf(step, m.slopes)
		share := 1.0
		if step.Kind == program.Max && at.steps[s].contested {
			share = 0.5 // keeps nested kinks from doubling the cost at each level
		}
		for k, arg := range step.Args {
			l := m.link(at, s, k)
			m.values[arg] += share * l.gain * m.values[s]
			if !m.gradients {
				continue
			}
			exact, argCosts := program.GradientOf(&m.program.Steps[arg], at.slopes), program.GradientOf(&m.program.Steps[arg], m.slopes)
			partial := 0.0
			for j, slot := range step.Slots[k] {
				argCosts[j] += share * l.gain * costs[slot]
				partial += costs[slot] * exact[j]
			}
			m.values[l.other] += l.bend * partial
			prices[s].Slope += l.own * partial
		}
	}
}
