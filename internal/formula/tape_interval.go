package formula

import (
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/series"
)

// Intervals sets y to enclosures of the roots while the leaves range over x.
func (t *Tape) Intervals(x, y []interval.Interval) {
	values := resize(&t.intervals, t.slots())
	copy(values, x[:t.leaves])
	for i := range t.steps {
		values[t.leaves+i] = t.steps[i].enclose(values)
	}
	for i, root := range t.roots {
		y[i] = values[root]
	}
}

func (s *step) enclose(values []interval.Interval) interval.Interval {
	switch s.op {
	case Sum:
		sum := s.constant.enclosure
		for i := range s.edges {
			sum = sum.Add(s.edges[i].coef.enclosure.Mul(values[s.edges[i].slot]))
		}
		return sum
	case Product:
		product := values[s.edges[0].slot].PowInt(s.edges[0].exponent)
		for i := 1; i < len(s.edges); i++ {
			product = multiply(product, values[s.edges[i].slot], s.edges[i].exponent)
		}
		return product
	case Call:
		return s.function.enclose(values[s.edges[0].slot])
	case Power:
		return interval.Pow(values[s.edges[0].slot], s.constant.enclosure)
	default:
		return s.encloseMax(values[s.edges[0].slot], values[s.edges[1].slot])
	}
}

func (s *step) encloseMax(a, b interval.Interval) interval.Interval {
	if s.abs {
		return a.Max(b).Max(interval.Point(0))
	}
	return a.Max(b)
}

// multiply is product·baseⁿ.
func multiply(product, base interval.Interval, n int) interval.Interval {
	if n == -1 {
		return product.Div(base)
	}
	return product.Mul(base.PowInt(n))
}

// Series fills y with the roots' Taylor series along one parameter, given the
// leaves' series x. All have one length, at most series.MaxOrder+1.
func (t *Tape) Series(x, y []series.Series) {
	if len(t.roots) == 0 {
		return
	}
	length := len(y[0])
	all := seriesSlots{resize(&t.coefficients, (t.slots()+2)*length), length}
	for i, leaf := range x[:t.leaves] {
		copy(all.at(i), leaf)
	}
	outer, factor := all.at(t.slots()), all.at(t.slots()+1)
	for i := range t.steps {
		t.steps[i].series(all.at(t.leaves+i), all, outer, factor)
	}
	for i, root := range t.roots {
		copy(y[i], all.at(root))
	}
}

type seriesSlots struct {
	coefficients []interval.Interval
	length       int
}

func (s seriesSlots) at(slot int) series.Series {
	return s.coefficients[slot*s.length : (slot+1)*s.length]
}

// series sets dst to the step's series. outer and factor are scratch space.
func (s *step) series(dst series.Series, all seriesSlots, outer, factor series.Series) {
	switch s.op {
	case Sum:
		series.Constant(dst, s.constant.enclosure)
		for i := range s.edges {
			series.AddScaled(dst, s.edges[i].coef.enclosure, all.at(s.edges[i].slot))
		}
	case Product:
		powerSeries(dst, all.at(s.edges[0].slot), s.edges[0].exponent, outer)
		for _, e := range s.edges[1:] {
			if e.exponent == -1 {
				series.Div(dst, dst, all.at(e.slot))
			} else {
				powerSeries(factor, all.at(e.slot), e.exponent, outer)
				series.Mul(dst, dst, factor)
			}
		}
	case Call, Power:
		arg := all.at(s.edges[0].slot)
		s.expand(outer, arg[0])
		series.Compose(dst, outer, arg)
	default:
		a, b := all.at(s.edges[0].slot), all.at(s.edges[1].slot)
		series.Max(dst, a, b)
		dst[0] = s.encloseMax(a[0], b[0])
	}
}

// expand is the series.Expansion of a Call or a Power.
func (s *step) expand(dst series.Series, at interval.Interval) {
	if s.op == Call {
		s.function.expand(dst, at)
	} else {
		series.Pow(dst, at, s.constant.enclosure)
	}
}

func powerSeries(dst, base series.Series, n int, outer series.Series) {
	switch n {
	case 1:
		copy(dst, base)
	case 2:
		series.Sqr(dst, base)
	default:
		series.PowInt(outer, base[0], n)
		series.Compose(dst, outer, base)
	}
}
