// Package multi enumerates multi-indices: the exponents of monomials, and the nodes of a grid.
package multi

import (
	"iter"
	"slices"
)

// Monomial is x^Exponents. Unless it is the constant, it is monomial Parent times x[Axis].
type Monomial struct {
	Exponents    []int
	Degree       int
	Parent, Axis int
}

// Below lists the monomials in d variables of degree below n, by rising degree.
// The list for a lower n is a prefix of it, and variable i is entry 1+i.
func Below(d, n int) []Monomial {
	all := []Monomial{{Exponents: make([]int, d)}}
	for parent := 0; parent < len(all) && all[parent].Degree+1 < n; parent++ {
		for axis := all[parent].Axis; axis < d; axis++ {
			exponents := slices.Clone(all[parent].Exponents)
			exponents[axis]++
			all = append(all, Monomial{exponents, all[parent].Degree + 1, parent, axis})
		}
	}
	return all
}

// CountBelow is the length of Below(d, n), which may be too large for an int.
func CountBelow(d, n int) float64 {
	count := 1.0
	for k := 1; k < n; k++ {
		count = count * float64(d+k) / float64(k)
	}
	return count
}

// Nodes yields the nodes of a grid with so many cells on each axis, numbered
// with the last axis running fastest. The slice is reused.
func Nodes(cells []int) iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		node := make([]int, len(cells))
		for number := range int(CountNodes(cells)) {
			Locate(node, cells, number)
			if !yield(number, node) {
				return
			}
		}
	}
}

// Locate sets node to the one that Nodes gives the number.
func Locate(node, cells []int, number int) {
	for axis := len(cells) - 1; axis >= 0; axis-- {
		number, node[axis] = number/(cells[axis]+1), number%(cells[axis]+1)
	}
}

// CountNodes is the number of nodes, which may be too large for an int.
func CountNodes(cells []int) float64 {
	count := 1.0
	for _, n := range cells {
		count *= float64(n) + 1
	}
	return count
}
