package interval

import "math"

// The compiler subtracts exactly, from constants that have some 200 bits.
var (
	halfPi        = constant(0x1.921fb54442d18p0, math.Pi/2-0x1.921fb54442d18p0)
	euler         = constant(0x1.5bf0a8b145769p1, math.E-0x1.5bf0a8b145769p1)
	ln2           = constant(0x1.62e42fefa39efp-1, math.Ln2-0x1.62e42fefa39efp-1)
	twoOverSqrtPi = constant(0x1.20dd750429b6dp0, 2/math.SqrtPi-0x1.20dd750429b6dp0)
)

// Pi returns the tightest enclosure of π.
func Pi() Interval { return halfPi.enclosure().Scale(2) }

// E returns the tightest enclosure of e.
func E() Interval { return euler.enclosure() }

// Ln2 returns the tightest enclosure of the natural logarithm of 2.
func Ln2() Interval { return ln2.enclosure() }
