package formula

import (
	"bytes"
	"crypto/sha256"
	"math/big"
	"slices"

	"github.com/sobolev/sobolev/internal/interval"
)

// A constant that outgrows these sizes becomes one atom, so that arithmetic on
// constants takes bounded time.
const (
	maxRatioBits = 1200 // holds any float64
	maxAtoms     = 8
	maxExponent  = 1 << 15 // of an atom, or of a factor of a Product; its square fits 32 bits
)

// digest identifies an atom or a node: it is the SHA-256 of its definition.
type digest [sha256.Size]byte

// atomPower is an integer power of a number known by its definition and an enclosure.
type atomPower struct {
	id        digest
	enclosure interval.Interval // of the atom itself
	exponent  int
}

type wideConstant struct {
	ratio     *big.Rat
	atoms     []atomPower // sorted by id
	enclosure interval.Interval
	float     float64
}

// newAtom is the result of the named operation on args, which lies in enclosure.
func newAtom(operation string, enclosure interval.Interval, args ...Constant) Constant {
	if enclosure.IsPoint() {
		return Exactly(enclosure.Lo)
	}
	key := append([]byte(operation), 0)
	for _, arg := range args {
		key = arg.appendKey(key)
	}
	atoms := []atomPower{{sha256.Sum256(key), enclosure, 1}}
	return Constant{wide: &wideConstant{big.NewRat(1, 1), atoms, enclosure, enclosure.Mid()}}
}

// newConstant is ratio times the atoms.
func newConstant(ratio *big.Rat, atoms []atomPower) Constant {
	bits := max(ratio.Num().BitLen(), ratio.Denom().BitLen())
	if ratio.Sign() == 0 || len(atoms) == 0 && bits < 32 {
		return fraction(ratio.Num().Int64(), ratio.Denom().Int64())
	}
	w := &wideConstant{ratio: ratio, atoms: atoms, enclosure: interval.FromRat(ratio)}
	oversized := bits > maxRatioBits || len(atoms) > maxAtoms
	for _, a := range atoms {
		w.enclosure = multiply(w.enclosure, a.enclosure, a.exponent)
		oversized = oversized || max(a.exponent, -a.exponent) > maxExponent
	}
	switch {
	case oversized:
		return newAtom("", w.enclosure, Constant{wide: w})
	case len(atoms) == 0:
		w.float, _ = ratio.Float64()
	default:
		w.float = w.enclosure.Mid()
	}
	return Constant{wide: w}
}

func compareAtoms(a, b atomPower) int {
	if order := bytes.Compare(a.id[:], b.id[:]); order != 0 {
		return order
	}
	return a.exponent - b.exponent
}

func mulAtoms(a, b []atomPower) []atomPower {
	all := slices.Concat(a, b)
	slices.SortFunc(all, compareAtoms)
	merged := all[:0]
	for _, next := range all {
		if last := len(merged) - 1; last >= 0 && merged[last].id == next.id {
			merged[last].exponent += next.exponent
		} else {
			merged = append(merged, next)
		}
	}
	return slices.DeleteFunc(merged, func(p atomPower) bool { return p.exponent == 0 })
}

func invertAtoms(atoms []atomPower) []atomPower {
	inverse := slices.Clone(atoms)
	for i := range inverse {
		inverse[i].exponent = -inverse[i].exponent
	}
	return inverse
}

// addWide adds two nonzero constants. Unlike atoms make a new atom, in an order
// and with a sign that let 1 − pi and pi − 1 share it.
func addWide(c, d Constant) Constant {
	cRatio, cAtoms := c.parts()
	dRatio, dAtoms := d.parts()
	switch order := slices.CompareFunc(cAtoms, dAtoms, compareAtoms); {
	case order == 0:
		return newConstant(new(big.Rat).Add(cRatio, dRatio), cAtoms)
	case order > 0:
		c, d = d, c
	}
	if c.hasMinus() {
		return addWide(c.Neg(), d.Neg()).Neg()
	}
	return newAtom("+", c.Enclosure().Add(d.Enclosure()), c, d)
}
