package circuit

import (
	"cmp"
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
)

// Form is an affine function of neurons. Its intervals enclose the exact coefficients.
type Form struct {
	Terms  []Term // in order of neuron
	Offset interval.Interval
}

// Term is a multiple of a neuron.
type Term struct {
	Neuron int
	Weight interval.Interval
}

var one = interval.Point(1)

func neuronForm(neuron int) Form { return Form{Terms: []Term{{Neuron: neuron, Weight: one}}} }

func (f Form) plus(offset interval.Interval) Form {
	f.Offset = f.Offset.Add(offset)
	return f
}

// sum gathers multiples of forms.
type sum struct{ gathered Form }

func sumOf(offset interval.Interval) *sum { return &sum{Form{Offset: offset}} }

func (s *sum) add(factor interval.Interval, f Form) *sum {
	if factor == (interval.Interval{}) {
		return s
	}
	s.gathered.Offset = s.gathered.Offset.Add(factor.Mul(f.Offset))
	for _, term := range f.Terms {
		s.gathered.Terms = append(s.gathered.Terms, Term{term.Neuron, factor.Mul(term.Weight)})
	}
	return s
}

func (s *sum) form() Form {
	terms := s.gathered.Terms
	slices.SortStableFunc(terms, func(a, b Term) int { return cmp.Compare(a.Neuron, b.Neuron) })
	merged := terms[:0]
	for _, term := range terms {
		if last := len(merged) - 1; last >= 0 && merged[last].Neuron == term.Neuron {
			merged[last].Weight = merged[last].Weight.Add(term.Weight)
			continue
		}
		merged = append(merged, term)
	}
	merged = slices.DeleteFunc(merged, func(t Term) bool { return t.Weight == interval.Interval{} })
	return Form{Terms: merged, Offset: s.gathered.Offset}
}
