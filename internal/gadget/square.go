package gadget

import (
	"cmp"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/circuit"
)

// Style says what gadgets may look like, and what makes one cheap.
type Style struct {
	circuit.Setting
	// Relus counts switching neurons first, and weights only to break ties.
	Relus bool
	// SquareLayers, unless it is zero, is the most layers that one square may take.
	SquareLayers int
	// Nesting is the most squares that a bank may put in series.
	Nesting int
	// Flat spends no layer on a neuron that only keeps or mirrors a value.
	Flat bool
	// Steady spends weights and layers on rounding less.
	Steady bool
	// Hopeful takes rounding to be well below its estimates, and leaves it to the prover to say no.
	Hopeful bool
	// Budget, unless it is zero, is a cost past which no design is of use.
	Budget int
}

// AnyNesting lifts the limit on squares in series.
const AnyNesting = 1 << 10

// reluPrice is what a switching neuron counts, in weights, where those are minimised.
const reluPrice = 200

// Cost is what a design is judged by.
func (s *Style) Cost(weights, relus int) int {
	if s.Relus {
		return weights + reluPrice*relus
	}
	return weights
}

func (s *Style) limit() int { return cmp.Or(s.Budget, s.Cost(maxWeights, maxWeights)) }

// MaxBits is where a square's cells come down to the size of its own rounding errors.
func (s *Style) MaxBits() int { return int(math.Log2(2 / s.SquareErrors(math.MaxInt16).Slope)) }

// Noise is the unit in which rounding is estimated. Its factors are fitted to what the prover finds.
func (s *Style) Noise() float64 {
	if s.Steady {
		return s.estimated(1.0 / 14)
	}
	return s.Roundoff() * 0.7
}

// estimated turns an estimate in roundoffs into the error that the style expects.
func (s *Style) estimated(roundoffs float64) float64 {
	if s.Hopeful {
		roundoffs *= 0.3
	}
	return roundoffs * s.Roundoff()
}

// SquareErrors are those of a square of so many bits on [−1, 1]. The rounding in
// them is an estimate of what the prover finds.
func (s *Style) SquareErrors(bits int) Errors {
	cell := math.Ldexp(2, -bits)
	if s.Steady {
		return Errors{cell*cell/8 + 10*s.Roundoff(), cell + 60*s.Roundoff()}
	}
	return Errors{cell*cell/8 + 70*s.Roundoff(), cell + 800*s.Roundoff()}
}

// BitsFor is the least number of bits, not rounded, that meets a tolerance. It is +Inf if none does.
func (s *Style) BitsFor(tolerance Errors) float64 {
	noise := s.SquareErrors(math.MaxInt16)
	return 1 - math.Log2(max(min(tolerance.Slope-noise.Slope, math.Sqrt(8*max(tolerance.Value-noise.Value, 0))), 0))
}

// Fold is a square and its cost.
type Fold struct {
	circuit.Square
	Weights int // without those of its result in the rows that use it
	Relus   int
	Terms   int // of its result
	layers  int
	drift   float64 // about how far rounding moves the folded value, in roundoffs
}

// steadyLevels are as many folds as round enough to matter, since each halves the values.
const steadyLevels = 6

// Fold returns the cheapest square of so many bits for an argument of so many terms, or false if the style allows none.
func (s *Style) Fold(bits, terms int) (best Fold, found bool) {
	try := func(levels []circuit.Level) {
		for _, kept := range []bool{false, true} {
			f := measure(circuit.Square{Kept: kept, Levels: levels}, terms)
			fits := (s.SquareLayers == 0 || f.layers <= s.SquareLayers) && (!kept || !s.Flat) && (kept || !s.Steady || s.Flat) &&
				(len(levels) == bits || 8*f.drift*s.Roundoff() < math.Ldexp(1, -bits))
			if fits && (!found || s.Cost(f.Weights+f.Terms, f.Relus) < s.Cost(best.Weights+best.Terms, best.Relus)) {
				best, found = f, true
			}
		}
	}
	// Halving, with the folded value kept at every second level, takes the fewest weights and hinges.
	halving := slices.Repeat([]circuit.Level{{Ways: 2}}, bits)
	for j := 1; j < bits-2; j += 2 {
		halving[j].Keep = circuit.KeptBefore
	}
	for j := 0; s.Steady && j < min(bits-1, steadyLevels); j++ {
		halving[j].Keep = circuit.KeptBefore // rows of two terms round least
	}
	if try(halving); found {
		return best, true
	}
	for _, room := range []int{s.SquareLayers, s.SquareLayers - 1} {
		if count := min(bits, room); count > 0 {
			try(evenLevels(bits, count, circuit.KeptBeside))
			try(evenLevels(bits, min(bits, (room+1)/2), circuit.KeptBefore))
		}
	}
	return best, found && best.Weights < maxWeights
}

// evenLevels reaches 2^bits cells in count levels of nearly equal width.
func evenLevels(bits, count int, keep circuit.Keeping) []circuit.Level {
	levels := make([]circuit.Level, count)
	cells := math.Ldexp(1, bits)
	for j := range levels {
		ways := min(max(math.Ceil(math.Pow(cells, 1/float64(count-j))-1e-9), 2), 0x1p30)
		levels[j], cells = circuit.Level{Ways: int(ways), Keep: keep}, cells/ways
	}
	levels[count-1].Keep = circuit.Unkept
	return levels
}

// measure counts what circuit makes of a square.
func measure(square circuit.Square, terms int) Fold {
	f := Fold{Square: square}
	if square.Kept {
		f.Weights, f.layers, terms = terms+1, 1, 1
	}
	f.Terms = 1
	read, cell := terms, 2.0
	readSize := cell
	for _, level := range square.Levels {
		hinges := level.Ways - 1
		f.Weights, f.Relus, f.Terms, f.layers = f.Weights+hinges*(read+1), f.Relus+hinges, f.Terms+hinges, f.layers+1
		f.drift += 2 * float64(hinges*(read+4)) * readSize
		terms += hinges
		read, readSize, cell = terms, cell*float64(level.Ways), cell/float64(level.Ways)
		if level.Keep != circuit.Unkept {
			f.Weights, f.drift, terms = f.Weights+terms, f.drift+float64(terms+4)*readSize, 1
		}
		if level.Keep == circuit.KeptBefore {
			read, readSize, f.layers = 1, cell, f.layers+1
		}
	}
	return f
}

// Growth is about how much the cost of a square of so many bits grows when its error is divided by e.
func (s *Style) Growth(bits int, valuesOnly bool) float64 {
	cost := func(bits int) float64 {
		f, _ := s.Fold(bits, 1)
		return float64(s.Cost(f.Weights+f.Terms, f.Relus))
	}
	perBit := max((cost(bits+2)-cost(bits))/2, 1)
	if s.SquareLayers > 0 {
		perBit = min(perBit, cost(bits))
	}
	if valuesOnly {
		perBit /= 2
	}
	return perBit / math.Ln2
}
