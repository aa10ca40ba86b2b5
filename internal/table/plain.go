package table

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// Most tables are written by programs, and hold nothing but numbers such as -1.25e-3.
// This file reads those several times as fast as the general code, to the same bits.

// decodePlain reads a block whose rows have nothing but such numbers, and reports whether it was one.
func (s *textSource) decodePlain(b *block) bool {
	if len(s.labels) > 0 || s.width > s.span {
		return false
	}
	b.rows, b.values, b.lines, b.marks = 0, b.values[:0], b.lines[:0], decimalMarks{}
	row := make([]float64, s.span)
	for text := b.raw; len(text) > 0; b.rows++ {
		for column := range row {
			for len(text) > 0 && text[0] == ' ' {
				text = text[1:]
			}
			end := s.separator
			if column == len(row)-1 {
				end = '\n'
			}
			v, n := plainNumber(text)
			if n == 0 || n == len(text) || text[n] != end {
				return false
			}
			if b.marks.point == nil {
				b.marks.note(text[:n], b.rows, column)
			}
			row[column], text = v, text[n+1:]
		}
		for _, column := range s.columns {
			b.values = append(b.values, row[column])
		}
		b.lines = append(b.lines, b.firstLine+int64(b.rows))
	}
	return true
}

// plainNumber reads the decimal number that text starts with, and returns its length, or 0 if there is none.
func plainNumber(text []byte) (v float64, n int) {
	start := signLength(text)
	digits, n := moreDigits(0, text, start)
	count, exponent := n-start, 0
	if n < len(text) && text[n] == '.' {
		point := n
		digits, n = moreDigits(digits, text, point+1)
		exponent = point + 1 - n
		count -= exponent
	}
	if count == 0 {
		return 0, 0
	}
	if n < len(text) && text[n]|0x20 == 'e' {
		from := n + 1 + signLength(text[n+1:])
		size, end := moreDigits(0, text, from)
		if end == from || size > math.MaxInt16 {
			return 0, 0
		}
		if text[n+1] == '-' {
			size = -size
		}
		exponent, n = exponent+int(size), end
	}
	if digits == tooManyDigits || max(exponent, -exponent) >= len(powersOfFive) {
		v, _ = strconv.ParseFloat(string(text[:n]), 64) // at worst infinite
		return v, n
	}
	sign := uint64(0)
	if text[0] == '-' {
		sign = 1 << 63
	}
	return math.Float64frombits(math.Float64bits(timesPowerOfTen(digits, exponent)) | sign), n
}

func signLength(text []byte) int {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return 1
	}
	return 0
}

const tooManyDigits = math.MaxUint64

// moreDigits appends to a number the digits from text[at] on, and returns where they end.
func moreDigits(number uint64, text []byte, at int) (uint64, int) {
	const ones = 0x0101010101010101
	for ; at+8 <= len(text) && number < 1e11; at += 8 {
		word := binary.LittleEndian.Uint64(text[at:]) ^ '0'*ones
		if (word|(word+0x76*ones))&(0x80*ones) != 0 { // a byte is above 9
			break
		}
		word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
		word = (word*100 + word>>16) & 0x0000ffff0000ffff
		number = number*1e8 + (word*10000+word>>32)&0xffffffff
	}
	for ; at < len(text) && text[at]-'0' <= 9; at++ {
		if number < 1e18 {
			number = number*10 + uint64(text[at]-'0')
		} else {
			number = tooManyDigits
		}
	}
	return number, at
}

// powersOfFive holds all that fit in 63 bits.
var powersOfFive = func() (powers [28]uint64) {
	powers[0] = 1
	for i := range powers[1:] {
		powers[i+1] = 5 * powers[i]
	}
	return powers
}()

// timesPowerOfTen rounds once: it finds the leading 62 or 63 bits of the result
// exactly, and sets the last of them if any more follow.
func timesPowerOfTen(digits uint64, exponent int) float64 {
	if digits == 0 {
		return 0
	}
	five := powersOfFive[max(exponent, -exponent)]
	digitsShift, fiveShift := bits.LeadingZeros64(digits), bits.LeadingZeros64(five)
	digits, five = digits<<digitsShift, five<<fiveShift
	var leading, rest uint64
	if exponent < 0 {
		leading, rest = bits.Div64(digits>>2, digits<<62, five)
		exponent += fiveShift - digitsShift - 62
	} else {
		leading, rest = bits.Mul64(digits, five>>1)
		exponent += 65 - fiveShift - digitsShift
	}
	return float64(int64(leading|min(rest, 1))) * math.Float64frombits(uint64(1023+exponent)<<52)
}
