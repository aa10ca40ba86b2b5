package gadget

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
)

// Heuristics for curves that share a basis.
const (
	maxSharedDegree = 300
	maxSharings     = 6
	plainlyLong     = 24 // degrees
	clearSaving     = 0.6
	sharedTail      = 0.5 // of the tolerance, for the terms that are cut off
)

// Crowd is the number of curves from which one basis for all is tried first, and taken if it is clearly better than two of them alone suggest.
const Crowd = 6

type member struct {
	index int
	coefs []float64
}

// polynomialMembers lists the curves that a polynomial can follow, lowest degree first.
func polynomialMembers(curves []*curve) (members []member) {
	for k, c := range curves {
		if fits := c.fitPolynomials(c.wholeSpan(), lowDegree); len(fits) > 0 {
			members = append(members, member{k, fits[len(fits)-1]})
		} else if coefs := c.chebyshevSeries(); coefs != nil {
			members = append(members, member{k, coefs})
		}
	}
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(len(a.coefs), len(b.coefs)) })
	return members
}

// chebyshevSeries interpolates the curve at ever more points, and cuts the series where it meets
// the tolerance. That is nearly as good as a fit, at a cost that stays low for high degrees.
func (c *curve) chebyshevSeries() []float64 {
	tolerance := c.toleranceOn(c.span)
	for n := 32; n/4 < maxSharedDegree; n *= 4 {
		values := make([]float64, n+1)
		for k := range values {
			values[k] = c.at(min(max(c.span.Mid()+c.span.Rad()*math.Cos(math.Pi*float64(k)/float64(n)), c.span.Lo), c.span.Hi)).value / float64(n)
		}
		coefs := fourier.NewDCT(n+1).Transform(nil, values)
		coefs[0] /= 2
		var tail Errors
		degree := n
		for ; degree > 0; degree-- {
			size := math.Abs(coefs[degree])
			if size < 16*c.style.Roundoff()*math.Abs(slices.Max(values)-slices.Min(values))*float64(n) {
				continue // the rounding of the samples
			}
			if tail = (Errors{tail.Value + size, tail.Slope + size*float64(degree*degree)/c.span.Rad()}); tail.share(tolerance) > sharedTail {
				break
			}
		}
		if degree <= min(3*n/4, maxSharedDegree) {
			return coefs[:degree+1]
		}
	}
	return nil
}

func shared(curves []*curve, members []member, limit int) *Design {
	var group []*curve
	var coefs [][]float64
	for _, m := range members {
		group, coefs = append(group, curves[m.index]), append(coefs, m.coefs)
	}
	return draftPolynomials(group, group[0].wholeSpan(), coefs, limit).finish(limit)
}

// forCrowd returns one bank for all members, unless one of two of them would cost nearly as little alone as its part of that bank.
func forCrowd(curves []*curve, members []member) *Design {
	design := shared(curves, members, curves[0].style.limit())
	for third := 1; third <= 2 && design != nil; third++ {
		part := float64(design.Cost) / float64(len(members))
		if degree := len(members[third*len(members)/3].coefs); degree > plainlyLong && part < float64(curves[0].style.Cost(8*degree, 2*degree)) {
			continue // so many waves take more pieces than that
		}
		if _, err := designAlone(curves[members[third*len(members)/3].index], int(part/clearSaving)); err == nil {
			return nil
		}
	}
	return design
}

// designTogether lets the curves of lowest degree use one polynomial basis, where that is cheaper than their own banks.
func designTogether(ctx context.Context, curves []*curve) ([]*Design, error) {
	alone := make([]*Design, len(curves))
	costAlone := func(members []member) (cost int, err error) {
		for _, m := range members {
			if alone[m.index] == nil {
				if alone[m.index], err = designAlone(curves[m.index], curves[0].style.limit()); cmp.Or(err, ctx.Err()) != nil {
					return 0, cmp.Or(ctx.Err(), err)
				}
			}
			cost += alone[m.index].Cost
		}
		return cost, nil
	}

	members := polynomialMembers(curves)
	var best *Design
	var bestCount, bestSaving, tried int
	if count := len(members); count >= Crowd && !slices.ContainsFunc(curves, func(c *curve) bool { return len(c.Misses) > 0 }) {
		if best = forCrowd(curves, members); best != nil {
			bestCount, tried = count, maxSharings
		}
	}
	for count := len(members); count >= 2 && tried < maxSharings; count-- {
		if count < len(members) && len(members[count].coefs) == len(members[count-1].coefs) {
			continue
		}
		tried++
		apart, err := costAlone(members[:count])
		if err != nil {
			return nil, err
		}
		if degree := len(members[count-1].coefs); curves[0].style.Cost(minWeightsPerDegree, minRelusPerDegree)*(degree-lowDegree) > apart {
			continue
		}
		if design := shared(curves, members[:count], apart-bestSaving); design != nil {
			best, bestCount, bestSaving = design, count, apart-design.Cost
		}
	}

	var designs []*Design
	sharing := make([]bool, len(curves))
	for _, m := range members[:bestCount] {
		sharing[m.index] = true
	}
	for k := range curves {
		if sharing[k] {
			continue
		}
		if _, err := costAlone([]member{{index: k}}); err != nil {
			return nil, err
		}
		designs = append(designs, alone[k])
	}
	if best != nil {
		designs = append(designs, best)
	}
	return designs, nil
}
