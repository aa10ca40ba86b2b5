package gadget

import (
	"math"

	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/program"
)

// lineNoise estimates the rounding that the prover will find in the row of a line, so
// that a design whose terms cancel too much loses to one whose terms do not.
type lineNoise struct {
	terms    int     // of the broken part
	size     float64 // of those terms
	nodes    float64 // the sizes of the nodes' weights
	hinges   float64 // the hinges' own rounding, as the line weighs it, in roundoffs
	bends    float64 // the sizes of the broken part's weights
	steepest float64 // slope of the broken part
}

// KeepsInput reports whether an input in this range should be measured from its lower end, once, before gadgets read it.
// Far from zero every row would round it anew. In float32 so would the dense chain's shift of an input that is not positive.
func (s *Style) KeepsInput(reach interval.Interval) bool {
	return !s.Flat && !s.Clamp && (program.FarFromZero(reach) || (s.Single && reach.Lo <= 0))
}

func (d *draft) lineNoise(l line) lineNoise {
	c, made, pivot := d.curves[0], d.circuitLine(l), d.pivot()
	span := c.span
	origin, blur := span.Lo, 0.0 // of the neuron that holds t, and how far the dense chain shifts it
	if c.ofInput && len(c.mirrors) == 0 && !c.style.KeepsInput(span) {
		if origin = 0; span.Lo <= 0 {
			blur = span.Mag()
		}
	}
	n := lineNoise{terms: 1, bends: math.Abs(made.Slope), hinges: 4 * math.Abs(made.Slope*origin)}
	n.size = math.Abs(made.Offset+made.Slope*origin) + math.Abs(made.Slope)*(span.Shift(-origin).Mag()+4*blur)
	for i, bend := range made.Bends {
		knot := d.ends[i+1]
		top := span.Hi - knot
		if i < pivot {
			top = knot - span.Lo
		}
		misfit := math.Abs(knot - origin)
		if c.knotGrid() > 0 {
			misfit = 0
		}
		if bend = math.Abs(bend); bend != 0 {
			n.terms, n.size, n.bends = n.terms+1, n.size+bend*top, n.bends+bend
			n.hinges += bend * (1.5*(top+misfit) + 10*blur + math.Abs(origin))
		}
	}
	for piece := range len(d.ends) - 1 {
		n.steepest = max(n.steepest, math.Abs(d.slopeOn(l.atEnds, piece)))
	}
	if len(c.mirrors) > 0 {
		n.hinges += n.steepest * c.mirrorNoise()
	}
	for _, use := range l.uses {
		n.nodes += math.Abs(use.Weight)
	}
	return n
}

// mirrorNoise is how far the mirrors' rounding moves t, in roundoffs.
func (c *curve) mirrorNoise() float64 {
	perWidth := 40.0
	if c.style.Steady {
		perWidth = 4
	}
	return perWidth*c.reach.Width() + 2*c.reach.Mag()
}

// errors is the noise of the line, given the terms and the weighted steepness of the nodes that it uses.
func (n lineNoise) errors(nodeTerms int, nodeSteepness float64, style *Style) Errors {
	terms := float64(n.terms + nodeTerms)
	value := 1.5 * (terms + 2) * (n.size + 5*n.nodes)
	if style.Steady {
		value = 0.6 * (min(terms, 2*math.Log2(terms)+2) + 2) * (n.size + 1.5*n.nodes)
	}
	return Errors{value + n.hinges, (terms + 1) * (n.bends + 2*nodeSteepness)}.Times(style.estimated(1))
}
