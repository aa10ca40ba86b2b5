package gadget

import "math"

// lineNoise estimates the rounding that the prover will find in the row of a line, so
// that a design whose terms cancel too much loses to one whose terms do not.
type lineNoise struct {
	terms    int     // of the broken part
	size     float64 // of all terms
	hinges   float64 // the hinges' own rounding, as the line weighs it, in roundoffs
	bends    float64 // the sizes of the broken part's weights
	steepest float64 // slope of the broken part
}

func (d *draft) lineNoise(l line) lineNoise {
	span, made, pivot := d.curves[0].span, d.circuitLine(l), d.pivot()
	n := lineNoise{terms: 1, size: math.Abs(made.Offset) + math.Abs(made.Slope)*span.Mag(), bends: math.Abs(made.Slope)}
	blur := 0.0 // a variable that is not a positive input is measured from beyond its range
	if span.Lo <= 0 || !d.curves[0].ofInput {
		blur = span.Mag()
	}
	for i, bend := range made.Bends {
		knot := d.ends[i+1]
		top := span.Hi - knot
		if i < pivot {
			top = knot - span.Lo
		}
		if bend = math.Abs(bend); bend != 0 {
			n.terms, n.size, n.bends = n.terms+1, n.size+bend*top, n.bends+bend
			n.hinges += bend * (3*top + 10*math.Abs(knot) + 10*blur)
		}
	}
	for piece := range len(d.ends) - 1 {
		n.steepest = max(n.steepest, math.Abs(d.slopeOn(l.atEnds, piece)))
	}
	for _, use := range l.uses {
		n.size += 5 * math.Abs(use.Weight)
	}
	return n
}

// errors is the noise of the line, given the terms and the weighted steepness of the nodes that it uses.
func (n lineNoise) errors(nodeTerms int, nodeSteepness, roundoff float64) Errors {
	terms := float64(n.terms + nodeTerms)
	return Errors{3.5*(terms+4)*n.size + n.hinges, (terms + 1) * (n.bends + 2*nodeSteepness)}.Times(roundoff)
}
