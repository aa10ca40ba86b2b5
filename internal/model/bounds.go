package model

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// The significant digits of a printed bound, where no tolerance calls for more.
const (
	usualDigits    = 3
	relativeDigits = 6 // a relative tolerance is not known in the bound's units
	mostDigits     = 15
)

// RoundUp rounds a bound up to a short decimal, keeping enough digits that it
// still meets every tolerance that the exact bound meets.
func (o Options) RoundUp(bound float64) float64 {
	digits, limit := usualDigits, math.MaxFloat64
	if o.Relative {
		digits = relativeDigits
	}
	for _, tolerances := range [][]float64{o.Eps, o.GradEps} {
		for _, tolerance := range tolerances {
			if bound <= tolerance {
				limit = min(limit, tolerance)
			}
		}
	}
	for ; digits <= mostDigits; digits++ {
		if rounded := ceilDigits(bound, digits); rounded <= limit {
			return rounded
		}
	}
	return bound
}

// ceilDigits returns the least decimal of so many digits that reads back as v or more.
func ceilDigits(v float64, digits int) float64 {
	text := strconv.FormatFloat(v, 'e', digits-1, 64)
	if nearest, _ := strconv.ParseFloat(text, 64); nearest >= v {
		return nearest
	}
	mantissa, exponent, _ := strings.Cut(strings.Replace(text, ".", "", 1), "e")
	m, _ := strconv.ParseInt(mantissa, 10, 64)
	e, _ := strconv.Atoi(exponent)
	above, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", m+1, e-digits+1), 64)
	return above
}

// Worst returns the largest bounds of any output, rounded up, or nil where there is none.
func (d *Description) Worst() (norm, value, gradient *float64) {
	if len(d.Bounds) == 0 {
		return nil, nil, nil
	}
	var n, v, g float64
	gradients := true
	for _, b := range d.Bounds {
		n, v = max(n, b.Norm), max(v, b.Value)
		if gradients = gradients && b.Gradient != nil; gradients {
			g = max(g, slices.Max(b.Gradient))
		}
	}
	if gradients {
		gradient = new(d.Options.RoundUp(g))
	}
	return new(d.Options.RoundUp(n)), new(d.Options.RoundUp(v)), gradient
}
