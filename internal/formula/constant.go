package formula

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"

	"github.com/sobolev/sobolev/internal/interval"
)

// Constant is an exact real number: a rational times a product of atoms such as
// pi or sqrt(2). Constants that are Equal are the same number; the converse may
// fail, which costs sharing and never soundness. The zero value is 0.
type Constant struct {
	num, denLess1 int32         // a small fraction in lowest terms, unless wide is set
	wide          *wideConstant // never zero, never a small fraction
}

var (
	one      = Integer(1)
	minusOne = Integer(-1)
	half     = fraction(1, 2)
	pi       = newAtom("pi", interval.Pi())
	euler    = newAtom("exp", interval.E(), one)
)

// Integer is the constant n.
func Integer(n int) Constant { return fraction(int64(n), 1) }

// Exactly is the constant equal to v, which must be finite.
func Exactly(v float64) Constant { return newConstant(new(big.Rat).SetFloat64(v), nil) }

// fraction is num/den, for den > 0.
func fraction(num, den int64) Constant {
	divisor := den
	for rest := max(num, -num); rest != 0; {
		divisor, rest = rest, divisor%rest
	}
	num, den = num/divisor, den/divisor
	if max(num, -num, den) > math.MaxInt32 {
		return newConstant(big.NewRat(num, den), nil)
	}
	return Constant{num: int32(num), denLess1: int32(den - 1)}
}

func (c Constant) small() (num, den int64) { return int64(c.num), int64(c.denLess1) + 1 }

// parts returns the rational and the atoms, which the caller must not change.
func (c Constant) parts() (*big.Rat, []atomPower) {
	if c.wide != nil {
		return c.wide.ratio, c.wide.atoms
	}
	return big.NewRat(c.small()), nil
}

// Enclosure is an interval that holds c.
func (c Constant) Enclosure() interval.Interval {
	if c.wide != nil {
		return c.wide.enclosure
	}
	num, den := c.small()
	if den == 1 {
		return interval.Point(float64(num))
	}
	return interval.Point(float64(num)).Div(interval.Point(float64(den)))
}

// Float is a float64 in the enclosure: the nearest to c, if c is rational.
func (c Constant) Float() float64 {
	if c.wide != nil {
		return c.wide.float
	}
	num, den := c.small()
	return float64(num) / float64(den)
}

// IsZero reports whether c is known to be exactly 0. A constant such as sin(pi)
// is not, although its enclosure holds 0.
func (c Constant) IsZero() bool { return c == Constant{} }

// Equal reports whether c and d are known to be the same number.
func (c Constant) Equal(d Constant) bool {
	if c.wide == nil || d.wide == nil {
		return c == d
	}
	return bytes.Equal(c.appendKey(nil), d.appendKey(nil))
}

// Neg is −c.
func (c Constant) Neg() Constant {
	if c.wide == nil {
		c.num = -c.num
		return c
	}
	w := c.wide
	return Constant{wide: &wideConstant{new(big.Rat).Neg(w.ratio), w.atoms, w.enclosure.Neg(), -w.float}}
}

// Add is c + d.
func (c Constant) Add(d Constant) Constant {
	switch {
	case c.IsZero():
		return d
	case d.IsZero():
		return c
	case c.wide != nil || d.wide != nil:
		return addWide(c, d)
	}
	cNum, cDen := c.small()
	dNum, dDen := d.small()
	return fraction(cNum*dDen+dNum*cDen, cDen*dDen)
}

// Mul is c·d.
func (c Constant) Mul(d Constant) Constant {
	switch {
	case c == one || d.IsZero():
		return d
	case d == one || c.IsZero():
		return c
	case c.wide != nil || d.wide != nil:
		cRatio, cAtoms := c.parts()
		dRatio, dAtoms := d.parts()
		return newConstant(new(big.Rat).Mul(cRatio, dRatio), mulAtoms(cAtoms, dAtoms))
	}
	cNum, cDen := c.small()
	dNum, dDen := d.small()
	return fraction(cNum*dNum, cDen*dDen)
}

// Div is c/d. If d may be zero, it does not cancel against c.
func (c Constant) Div(d Constant) Constant { return c.Mul(d.inverse()) }

func (c Constant) inverse() Constant {
	if enclosure := c.Enclosure(); enclosure.Contains(0) {
		return newAtom("1/", enclosure.Recip(), c)
	}
	if c.wide != nil {
		return newConstant(new(big.Rat).Inv(c.wide.ratio), invertAtoms(c.wide.atoms))
	}
	num, den := c.small()
	if num < 0 {
		num, den = -num, -den
	}
	return fraction(den, num)
}

func (c Constant) powInt(n int) Constant {
	if n < 0 {
		c, n = c.inverse(), -n
	}
	result := one
	for ; n > 0; n /= 2 {
		if n%2 == 1 {
			result = result.Mul(c)
		}
		if n > 1 {
			c = c.Mul(c)
		}
	}
	return result
}

// hasMinus reports whether the rational part is negative. That is true of
// exactly one of c and −c, even where the sign of an atom is unknown.
func (c Constant) hasMinus() bool {
	return c.num < 0 || c.wide != nil && c.wide.ratio.Sign() < 0
}

// isInteger reports whether c is known to be an integer.
func (c Constant) isInteger() bool {
	if c.wide == nil {
		return c.denLess1 == 0
	}
	return len(c.wide.atoms) == 0 && c.wide.ratio.IsInt()
}

// appendKey appends bytes that identify c. No key is a prefix of another.
func (c Constant) appendKey(key []byte) []byte {
	if c.wide == nil {
		return appendInts(key, int(c.denLess1), int(c.num))
	}
	num, den := c.wide.ratio.Num().Bytes(), c.wide.ratio.Denom().Bytes()
	key = appendInts(key, -1, c.wide.ratio.Sign(), len(num), len(den), len(c.wide.atoms))
	key = append(append(key, num...), den...)
	for _, a := range c.wide.atoms {
		key = appendInts(append(key, a.id[:]...), a.exponent)
	}
	return key
}

func appendInts(key []byte, values ...int) []byte {
	for _, v := range values {
		key = binary.AppendVarint(key, int64(v))
	}
	return key
}
