package interval

import "math"

// underflowRisk is the size of a product below which its rounding error, a
// multiple of about 2⁻¹⁰⁶ of the product, may be too small for a float64.
const underflowRisk = 0x1p-960

// AddUp returns a+b rounded up, and +Inf for Inf−Inf.
func AddUp(a, b float64) float64 {
	if s := sumUp(a, b); !math.IsNaN(s) {
		return s
	}
	return inf
}

// AddDown returns a+b rounded down, and −Inf for Inf−Inf.
func AddDown(a, b float64) float64 { return negate(AddUp(-a, -b)) }

// sumUp is AddUp for a sum that is defined. Taking the larger operand from the
// rounded sum is exact, so one of the two tests sees any shortfall; rounding is
// monotonic, so neither sees a false one. This holds on overflow too.
func sumUp(a, b float64) float64 {
	a, b = float64(a), float64(b)
	s := a + b
	return stepUp(s, bit(s-a < b)|bit(s-b < a))
}

// MulUp returns a·b rounded up. Zero times infinity is zero.
func MulUp(a, b float64) float64 {
	p := float64(a * b)
	if math.Abs(p) >= underflowRisk {
		return roundProductUp(a, b, p)
	}
	return tinyMulUp(a, b)
}

// MulDown returns a·b rounded down. Zero times infinity is zero.
func MulDown(a, b float64) float64 { return negate(MulUp(-a, b)) }

// roundProductUp corrects p, the float nearest to a·b, if |p| ≥ underflowRisk.
func roundProductUp(a, b, p float64) float64 { return stepUp(p, bit(math.FMA(a, b, -p) > 0)) }

// tinyMulUp finds the rounding error's sign at a scale where it cannot underflow.
func tinyMulUp(a, b float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	p := float64(a * b)
	if math.IsNaN(p) {
		return inf
	}
	fracA, expA := math.Frexp(a)
	fracB, expB := math.Frexp(b)
	return stepUp(p, bit(math.FMA(fracA, fracB, -math.Ldexp(p, -expA-expB)) > 0))
}

// DivUp returns a/b rounded up, and +Inf for 0/0 and Inf/Inf. A zero divisor
// counts as positive.
func DivUp(a, b float64) float64 {
	if b < 0 {
		a = -a
	}
	b = math.Abs(b)
	q := float64(a / b)
	if math.IsNaN(q) {
		return inf
	}
	scale := 1.0
	if math.Abs(a) < underflowRisk {
		scale = 0x1p200
	}
	return stepUp(q, bit(math.FMA(-q*scale, b, a*scale) > 0))
}

// DivDown returns a/b rounded down, and −Inf for 0/0 and Inf/Inf. A zero
// divisor counts as positive.
func DivDown(a, b float64) float64 { return negate(DivUp(-a, b)) }

// stepUp returns v if step is 0, and the next float above v if step is 1. It
// has no branch, as the direction of a rounding cannot be predicted. A step
// from −0 is not allowed, and no caller needs one: −0 is never rounded down to.
func stepUp(v float64, step uint64) float64 {
	bits := math.Float64bits(v)
	return math.Float64frombits(bits + step - (bits>>63&step)<<1)
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// negate returns −v without making a negative zero.
func negate(v float64) float64 { return 0 - v }
