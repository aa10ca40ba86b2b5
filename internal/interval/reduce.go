package interval

import (
	"math"
	"math/bits"
)

// twoOverPi is 2/π in base 2⁶⁴, truncated, starting with its integer part.
var twoOverPi = [...]uint64{
	0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
	0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
	0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
	0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
	0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
}

// An angle is quarters·π/2 + rest, modulo 4π, with |rest| at most about π/4.
// Counting over two turns tells how far apart the ends of an interval are.
type angle struct {
	quarters uint64 // modulo 8
	rest     split
}

// reduce returns the angle of a finite v. No float is nearer than 2⁻⁶² to a
// nonzero multiple of π/2, so rest has full relative precision.
func reduce(v float64) angle {
	switch {
	case math.Abs(v) <= math.Pi/4:
		return angle{0, exact(v)}
	case v < 0:
		a := reduce(-v)
		return angle{-a.quarters % 8, a.rest.neg()}
	}
	high, low, lowest := quarterTurns(v)
	quarters := (high + 1<<60) >> 61
	fraction := fixedPoint(int64(high<<3|low>>61), low<<3|lowest>>61)
	return angle{quarters, fraction.mul(halfPi)}
}

// quarterTurns returns v·2/π modulo 8, for v ≥ ½, as a number with 3 bits before
// the point and 189 after it (Payne and Hanek's method). With v = m·2ᵉ, earlier
// bits of 2/π add multiples of 8, and later ones less than m·2⁻¹⁸⁹ < 2⁻¹³⁶.
func quarterTurns(v float64) (high, low, lowest uint64) {
	raw := math.Float64bits(v)
	m, e := raw&(1<<52-1)|1<<52, int(raw>>52)-1075
	word, offset := (e+61)/64, uint(e+61)%64
	window := func(i int) uint64 { return twoOverPi[word+i]<<offset | twoOverPi[word+i+1]>>(64-offset) }

	intoLow, lowest := bits.Mul64(m, window(2))
	intoHigh, low := bits.Mul64(m, window(1))
	low, carry := bits.Add64(low, intoLow, 0)
	return m*window(0) + intoHigh + carry, low, lowest
}

// fixedPoint encloses high·2⁻⁶⁴ + low·2⁻¹²⁸ + [0, 2⁻¹²⁷], where the last term
// covers the bits that were dropped. It converts at most 53 bits at a time.
func fixedPoint(high int64, low uint64) split {
	first := float64(high>>11) * 0x1p-53
	second := float64(uint64(high&(1<<11-1))<<42|low>>22) * 0x1p-106
	third := float64(low & (1<<22 - 1))
	return exactSum(first, second).plus(Interval{third * 0x1p-128, (third + 2) * 0x1p-128})
}

// passed reports, for each k modulo 4, whether k·π/2 may lie on the way from a
// up to b. The way is shorter than 7·π/2.
func passed(a, b angle) (multiples [4]bool) {
	first, last := a.quarters, a.quarters+(b.quarters-a.quarters)%8
	if a.rest.enclosure().Lo > 0 {
		first++
	}
	end := last + bit(b.rest.enclosure().Hi >= 0)
	for k := first; k < end; k++ {
		multiples[k%4] = true
	}
	return multiples
}
