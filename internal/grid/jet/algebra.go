// Package jet encloses the partial derivatives of a formula, by Taylor
// arithmetic on intervals in several variables.
package jet

import (
	"fmt"
	"slices"

	"github.com/sobolev/sobolev/internal/grid/multi"
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/series"
)

// Jet encloses D^α f/α! on a cell, for the monomials α of multi.Below. If all
// are finite, the derivatives below the highest degree are Lipschitz on the cell.
type Jet []interval.Interval

func (j Jet) finite() bool {
	return !slices.ContainsFunc(j, func(c interval.Interval) bool { return !c.IsFinite() })
}

// algebra multiplies jets of one degree.
type algebra struct {
	monomials []multi.Monomial
	// product[i][j] is the number of monomial i times monomial j, for each j that keeps it within the degree.
	product [][]int32
}

func newAlgebra(d, degree int) *algebra {
	a := &algebra{monomials: multi.Below(d, degree+1)}
	number := map[string]int32{}
	for i, m := range a.monomials {
		number[fmt.Sprint(m.Exponents)] = int32(i)
	}
	for i, m := range a.monomials {
		row := make([]int32, int(multi.CountBelow(d, degree+1-m.Degree)))
		for j := range row {
			switch {
			case i == 0:
				row[j] = int32(j)
			case m.Degree == 1:
				exponents := slices.Clone(a.monomials[j].Exponents)
				exponents[m.Axis]++
				row[j] = number[fmt.Sprint(exponents)]
			default:
				row[j] = a.product[1+m.Axis][a.product[m.Parent][j]]
			}
		}
		a.product = append(a.product, row)
	}
	return a
}

// mul sets dst to x·y, leaving out the first skip coefficients of x.
func (a *algebra) mul(dst, x, y Jet, skip int) {
	clear(dst)
	for i := skip; i < len(x); i++ {
		if x[i] == (interval.Interval{}) {
			continue
		}
		for j, k := range a.product[i] {
			if y[j] != (interval.Interval{}) {
				dst[k] = dst[k].Add(x[i].Mul(y[j]))
			}
		}
	}
}

// compose sets dst to g(x), given the expansion of g on x[0], by Horner's rule in x − x[0].
func (a *algebra) compose(dst Jet, outer series.Series, x, scratch Jet) {
	clear(dst)
	dst[0] = outer[len(outer)-1]
	for k := len(outer) - 2; k >= 0; k-- {
		copy(scratch, dst)
		a.mul(dst, x, scratch, 1)
		dst[0] = outer[k]
	}
}
