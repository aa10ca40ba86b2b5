package gadget

import (
	"math"

	"github.com/sobolev/sobolev/internal/circuit"
)

// MaxBits is where a square's cells come down to the size of its own rounding errors.
const MaxBits = 44

// WeightsPerBit is what one more binary fold costs.
const WeightsPerBit = 5

// SquareErrors are those of a square of so many bits, on [−1, 1].
func SquareErrors(bits int) Errors {
	cell := math.Ldexp(2, -bits)
	return Errors{cell * cell / 8, cell}
}

// BitsFor is the least number of bits, not rounded, that meets a tolerance.
func BitsFor(tolerance Errors) float64 {
	return 1 - math.Log2(min(tolerance.Slope, math.Sqrt(8*tolerance.Value)))
}

// Square folds in two, bits times, an argument of so many terms. Keeping the
// folded value at every second level takes the fewest weights.
func Square(bits, terms int) circuit.Square {
	s := circuit.Square{Kept: terms > 1 && bits > 1, Levels: make([]circuit.Level, bits)}
	for j := range s.Levels {
		s.Levels[j].Ways = 2
		if j%2 == 1 && bits-j > 2 {
			s.Levels[j].Keep = circuit.KeptBefore
		}
	}
	return s
}

// squareWeights counts a square's weights, without those of its result in the rows that use it.
func squareWeights(bits, terms int) int {
	if terms > 1 && bits > 1 {
		return terms + 1 + (WeightsPerBit-1)*bits - 3
	}
	return terms + (WeightsPerBit-1)*bits - 3
}
