package formula

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/sobolev/sobolev/internal/interval"
)

// maxNumberLength is more than any float64 needs to be written out in full.
const maxNumberLength = 2000

var errOverflow = errors.New("this constant overflows: it is too large for float64, which ends near 1.8e308")

// parseNumber is the exact value of a numberToken or a superscriptToken.
func parseNumber(spelling string) (Constant, error) {
	s := strings.Map(plainNumeral, spelling)
	if len(s) > maxNumberLength {
		return Constant{}, fmt.Errorf("this number is longer than the limit of %d characters", maxNumberLength)
	}
	const short = 9
	whole, decimals, _ := strings.Cut(s, ".")
	if len(whole)+len(decimals) <= short {
		if num, err := strconv.ParseInt(whole+decimals, 10, 64); err == nil {
			return fraction(num, int64(math.Pow10(len(decimals)))), nil
		}
	}
	// Rounding first tells a huge exponent, whose exact power would take for ever.
	nearest, err := strconv.ParseFloat(s, 64)
	switch mantissa, _, _ := strings.Cut(s, "e"); {
	case errors.Is(err, strconv.ErrRange):
		return Constant{}, errOverflow
	case err != nil:
		return Constant{}, errors.New("this sign needs digits after it, as in x⁻¹")
	case strings.Trim(mantissa, "+-.0") == "":
		return Constant{}, nil
	case nearest == 0:
		return newAtom(s, interval.Interval{Hi: math.SmallestNonzeroFloat64}), nil
	}
	ratio, _ := new(big.Rat).SetString(s) // it reads whatever ParseFloat does
	return newConstant(ratio, nil), nil
}

// plainNumeral maps a character of a number to the one that Go reads.
func plainNumeral(r rune) rune {
	switch {
	case isDigit(r) || r == '.':
		return r
	case r == '_':
		return -1
	case r == 'e' || r == 'E':
		return 'e'
	case r == '+' || r == '⁺':
		return '+'
	case isSuperscriptDigit(r):
		return '0' + rune(slices.Index([]rune(superscriptDigits), r))
	}
	return '-'
}
