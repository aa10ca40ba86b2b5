package measure

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// fraction is σ, the part of the order s beyond its whole derivatives.
func (f *field) fraction() float64 { return f.Norm.S - float64(f.highest) }

// difference overwrites the terms at the first point of a pair with their change to the second.
func difference(pair []float64) []float64 {
	first := pair[:len(pair)/2]
	floats.Sub(first, pair[len(first):])
	return first
}

// pairAt appends the two points for t, which holds the first point, a direction, and a length on a logarithmic scale.
// It returns their distance.
func (f *field) pairAt(x, t []float64) ([]float64, float64) {
	d := len(f.Box)
	length := math.Exp2(-50 * t[2*d] * t[2*d])
	for i, side := range f.inner {
		x = append(x, across(side, t[i]))
	}
	for i, side := range f.inner {
		x = append(x, across(side, t[i]+length*(2*t[d+i]-1)))
	}
	pair := x[len(x)-2*d:]
	return x, floats.Distance(pair[:d], pair[d:], 2)
}

// quotients is |u(x) − u(y)|/|x − y|^σ, less its noise, as a function on a cube of 2d + 1 dimensions.
func (f *field) quotients(t, out []float64) {
	var x []float64
	distance := make([]float64, len(out))
	for i := range out {
		x, distance[i] = f.pairAt(x, t[i*(2*len(f.Box)+1):])
	}
	f.each(x, 2, func(i int, pair []float64) {
		out[i] = 0
		if change := lp(f.Norm.P, difference(pair)) - 4*f.noise; change > 0 && distance[i] > 0 {
			out[i] = change / math.Pow(distance[i], f.fraction())
		}
	})
}

// pairSeeds starts pairs of several lengths at the suspects and spots.
func (f *field) pairSeeds() (seeds [][]float64) {
	points := slices.Clone(f.suspects)
	for _, s := range f.spots {
		t := make([]float64, len(s.at))
		for i, side := range f.inner {
			t[i] = min(max((s.at[i]-side.Lo)/(side.Hi-side.Lo), 0), 1)
		}
		points = append(points, t)
	}
	for _, t := range points[max(len(points)-64, 0):] {
		for k := range 16 {
			seeds = append(seeds, slices.Concat(t, slices.Repeat([]float64{float64(k % 2)}, len(t)), []float64{float64(k) / 18}))
		}
	}
	return seeds
}

// holderSeminorm is sup |u(x) − u(y)|/|x − y|^σ.
func (f *field) holderSeminorm() Result {
	best, doubt := expedition{f.measurement, f.quotients, 2*len(f.Box) + 1, f.pairSeeds()}.search(f.budget() / 2)
	_, distance := f.pairAt(nil, best.at)
	if best.height == 0 {
		distance = grain(f.Box[0])
	}
	return Result{best.height, doubt + 12*f.noise/math.Pow(distance, f.fraction()) + f.cuspDoubt()*best.height, Search}
}
