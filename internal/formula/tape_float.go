package formula

import "math"

// Floats sets y to the roots' values for the leaves' values x.
func (t *Tape) Floats(x, y []float64) {
	values := resize(&t.floats, t.slots())
	copy(values, x[:t.leaves])
	for i := range t.steps {
		values[t.leaves+i] = t.steps[i].value(values)
	}
	for i, root := range t.roots {
		y[i] = values[root]
	}
}

func (s *step) value(values []float64) float64 {
	switch s.op {
	case Sum:
		sum := s.constant.float
		for i := range s.edges {
			sum += float64(s.edges[i].coef.float * values[s.edges[i].slot]) // never fused, on any platform
		}
		return sum
	case Product:
		product := 1.0
		for i := range s.edges {
			if e := &s.edges[i]; e.exponent > 0 {
				product *= powInt(values[e.slot], e.exponent)
			} else {
				product /= powInt(values[e.slot], -e.exponent)
			}
		}
		return product
	case Call:
		return s.function.value(values[s.edges[0].slot])
	case Power:
		return math.Pow(max(values[s.edges[0].slot], 0), s.constant.float)
	default:
		return max(values[s.edges[0].slot], values[s.edges[1].slot])
	}
}

// Gradients is Floats that also sets dy[root*len(x)+leaf] to each derivative.
// At a kink it takes one of the branches. Zero times an infinite slope is zero.
func (t *Tape) Gradients(x, y, dy []float64) {
	t.Floats(x, y)
	partials := resize(&t.partials, t.edges)
	for i := range t.steps {
		s := &t.steps[i]
		s.differentiate(t.floats, t.floats[t.leaves+i], partials[:len(s.edges)])
		partials = partials[len(s.edges):]
	}
	adjoints := resize(&t.adjoints, t.slots())
	for i, root := range t.roots {
		clear(adjoints)
		adjoints[root] = 1
		t.sweepBack(adjoints)
		copy(dy[i*t.leaves:], adjoints[:t.leaves])
	}
}

// Curve is Gradients for a tape of one leaf and one root, in one forward pass.
func (t *Tape) Curve(x float64) (value, slope float64) {
	if len(t.adjoints) != t.slots() || len(t.floats) != t.slots() {
		resize(&t.floats, t.slots())
		resize(&t.adjoints, t.slots())
		resize(&t.partials, t.edges)
	}
	values, slopes := t.floats, t.adjoints
	values[0], slopes[0] = x, 1
	for i := range t.steps {
		s := &t.steps[i]
		own, total, partials := s.value(values), 0.0, t.partials[:len(s.edges)]
		s.differentiate(values, own, partials)
		for j, partial := range partials {
			if along := slopes[s.edges[j].slot]; along != 0 && partial != 0 {
				total += float64(along * partial)
			}
		}
		values[1+i], slopes[1+i] = own, total
	}
	return values[t.roots[0]], slopes[t.roots[0]]
}

func (t *Tape) sweepBack(adjoints []float64) {
	first := t.edges
	for i := len(t.steps) - 1; i >= 0; i-- {
		edges, adjoint := t.steps[i].edges, adjoints[t.leaves+i]
		first -= len(edges)
		if adjoint == 0 {
			continue
		}
		for j := range edges {
			if partial := t.partials[first+j]; partial != 0 {
				adjoints[edges[j].slot] += float64(adjoint * partial)
			}
		}
	}
}

// differentiate sets the derivative of the step, whose value is own, along each of its edges.
func (s *step) differentiate(values []float64, own float64, partials []float64) {
	switch s.op {
	case Sum:
		for i := range s.edges {
			partials[i] = s.edges[i].coef.float
		}
	case Product:
		s.differentiateProduct(values, partials)
	case Call:
		partials[0] = s.function.derivative(values[s.edges[0].slot], own)
	case Power:
		partials[0] = powerSlope(values[s.edges[0].slot], own, s.constant.float)
	default:
		partials[0], partials[1] = 1, 0
		if values[s.edges[0].slot] < values[s.edges[1].slot] {
			partials[0], partials[1] = 0, 1
		}
	}
}

// differentiateProduct multiplies the factors on each side of an edge, since
// dividing the whole product fails where a factor is zero.
func (s *step) differentiateProduct(values, partials []float64) {
	before, after := 1.0, 1.0
	for i := range s.edges {
		x, n := values[s.edges[i].slot], s.edges[i].exponent
		partials[i] = before * float64(n) * powInt(x, n-1)
		before *= powInt(x, n)
	}
	for i := len(s.edges) - 1; i >= 0; i-- {
		partials[i] *= after
		after *= powInt(values[s.edges[i].slot], s.edges[i].exponent)
	}
}
