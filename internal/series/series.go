// Package series is Taylor arithmetic on intervals, in one parameter.
//
// Coefficient k of a Series encloses f⁽ᵏ⁾/k! at almost every point of a cell.
// If it is finite, f⁽ᵏ⁻¹⁾ exists and is Lipschitz on the cell, so it bounds the
// remainder of a Taylor polynomial. At a singularity it is infinite, never NaN.
//
// The series of one call have one length, from 1 to MaxOrder+1. Nothing
// allocates, and dst shares no memory with an argument unless a function says so.
package series

import "github.com/sobolev/sobolev/internal/interval"

// MaxOrder is the highest coefficient that a series may have.
const MaxOrder = 39

// Series holds enclosures of Taylor coefficients, lowest first.
type Series []interval.Interval

// scratch backs a temporary series on the stack.
type scratch [MaxOrder + 1]interval.Interval

func whole(n int) interval.Interval { return interval.Point(float64(n)) }

// Constant sets dst to a value that does not depend on the parameter.
func Constant(dst Series, value interval.Interval) {
	clear(dst)
	dst[0] = value
}

// Variable sets dst to the parameter itself, on the cell at.
func Variable(dst Series, at interval.Interval) {
	Constant(dst, at)
	if len(dst) > 1 {
		dst[1] = whole(1)
	}
}

// degree is the index of the last coefficient that is not exactly zero, or 0.
func (s Series) degree() int {
	k := len(s) - 1
	for k > 0 && s[k] == (interval.Interval{}) {
		k--
	}
	return k
}

// unknown makes every coefficient the whole line.
func unknown(dst Series) {
	for k := range dst {
		dst[k] = interval.Entire()
	}
}

// AddScaled adds c·a to dst.
func AddScaled(dst Series, c interval.Interval, a Series) {
	for k := range a.degree() + 1 {
		dst[k] = dst[k].Add(c.Mul(a[k]))
	}
}

// Mul sets dst to a·b. It may be either of them.
func Mul(dst, a, b Series) {
	degreeA, degreeB := a.degree(), b.degree()
	for k := len(dst) - 1; k >= 0; k-- {
		var sum interval.Interval
		for j := max(0, k-degreeB); j <= min(k, degreeA); j++ {
			sum = sum.Add(a[j].Mul(b[k-j]))
		}
		dst[k] = sum
	}
}

// Sqr sets dst to a², more tightly than Mul does. It may be a.
func Sqr(dst, a Series) {
	for k := len(dst) - 1; k >= 0; k-- {
		dst[k] = a.squareCoefficient(k)
	}
}

// squareCoefficient is coefficient k of s². It reads s[:k+1].
func (s Series) squareCoefficient(k int) interval.Interval {
	var sum interval.Interval
	for j := 0; 2*j < k; j++ {
		sum = sum.Add(s[j].Mul(s[k-j]))
	}
	sum = sum.Scale(2)
	if k%2 == 0 {
		sum = sum.Add(s[k/2].Sqr())
	}
	return sum
}

// Div sets dst to a/b. It may be a.
func Div(dst, a, b Series) {
	dst[0] = a[0].Div(b[0])
	if b[0].Contains(0) {
		unknown(dst[1:])
		return
	}
	degree := b.degree()
	for k := 1; k < len(dst); k++ {
		rest := a[k]
		for j := 1; j <= min(k, degree); j++ {
			rest = rest.Sub(b[j].Mul(dst[k-j]))
		}
		dst[k] = rest.Div(b[0])
	}
}

// Max sets dst to the larger of a and b. Branches that only touch count as
// undecided, so that an expansion at a kink is right on both of its sides.
func Max(dst, a, b Series) { MaxIn(1, dst, a, b) }

// MaxIn is Max for expansions in so many variables, whose slopes follow the constant term.
func MaxIn(variables int, dst, a, b []interval.Interval) {
	switch {
	case a[0].Lo > b[0].Hi:
		copy(dst, a)
	case b[0].Lo > a[0].Hi:
		copy(dst, b)
	default:
		dst[0] = a[0].Max(b[0])
		higher := min(1+variables, len(dst))
		for k := 1; k < higher; k++ {
			dst[k] = a[k].Hull(b[k])
		}
		unknown(dst[higher:])
	}
}

// Compose sets dst to f(a), given outer, the expansion of f on a[0]. It sums
// outer[j]·(a − a[0])ʲ, which keeps the tightness of outer on wide cells and
// near singularities, where the usual recurrences divide it away.
func Compose(dst, outer, a Series) {
	Constant(dst, outer[0])
	var buffer scratch
	power := buffer[:len(a)] // (a − a[0])ʲ, from coefficient j on
	copy(power, a)
	degree, last := a.degree(), outer.degree()
	for j := 1; j <= last; j++ {
		top := min(len(dst)-1, j*degree)
		for k := top; k > j && j > 1; k-- {
			var sum interval.Interval
			for i := 1; i <= min(degree, k-j+1); i++ {
				sum = sum.Add(a[i].Mul(power[k-i]))
			}
			power[k] = sum
		}
		power[j] = a[1].PowInt(j)
		for k := j; k <= top; k++ {
			dst[k] = dst[k].Add(outer[j].Mul(power[k]))
		}
	}
}
