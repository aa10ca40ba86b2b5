package train

import (
	"math"
	"math/rand/v2"
)

// sequence is a Kronecker sequence with a random start. Every stretch of it
// covers the box evenly, so a batch gives a less noisy gradient than random points do.
type sequence struct {
	box         [][2]float64
	start, step []uint64 // fractions of 2⁶⁴
}

// mostEvenInputs is where random steps take over: with more inputs, neighbouring powers are too much alike.
const mostEvenInputs = 10

func newSequence(box [][2]float64, seed uint64) sequence {
	// The steps are the inverse powers of the root of x^(d+1) = x + 1, the golden ratio for d = 1.
	root := 2.0
	for range 64 {
		root = math.Pow(1+root, 1/float64(min(len(box), mostEvenInputs)+1))
	}
	s, random := sequence{box: box}, rand.New(rand.NewPCG(seed, 1))
	for i := range box {
		step := random.Uint64()
		if i < mostEvenInputs {
			step = uint64(math.Pow(root, -float64(i+1))*0x1p48)<<16 | step>>48
		}
		s.start, s.step = append(s.start, random.Uint64()), append(s.step, step|1)
	}
	return s
}

func (s sequence) fill(first uint64, x []float64) {
	for i, side := range s.box {
		at := s.start[i] + first*s.step[i]
		for k := i; k < len(x); k += len(s.box) {
			u := (float64(at>>12) + 0.5) * 0x1p-52
			x[k] = min(max((1-u)*side[0]+u*side[1], side[0]), side[1])
			at += s.step[i]
		}
	}
}
