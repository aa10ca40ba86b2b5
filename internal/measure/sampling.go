package measure

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0x50b01e5)) }

// A lattice is the sequence shift + k·(√2, √3, √5, …) modulo 1, in fixed point. It is spread evenly at
// every length and in any dimension, and a random shift makes each of its points uniform.
type lattice struct{ step, shift []uint64 }

func newLattice(dimension int) lattice {
	var l lattice
	for n := int64(2); len(l.step) < dimension; n++ {
		if prime := big.NewInt(n); prime.ProbablyPrime(0) {
			root := prime.Sqrt(prime.Lsh(prime, 128))
			l.step = append(l.step, root.And(root, new(big.Int).SetUint64(math.MaxUint64)).Uint64())
		}
	}
	return l.shifted(0)
}

func (l lattice) shifted(seed int) lattice {
	rng := seeded(seed)
	l.shift = make([]uint64, len(l.step))
	for i := range l.shift {
		l.shift[i] = rng.Uint64()
	}
	return l
}

// fill writes points from number first on. They are folded at ½, which makes a smooth integrand
// periodic, and lie strictly inside the unit cube.
func (l lattice) fill(first int, t []float64) {
	for k := uint64(first); len(t) > 0; k++ {
		for i, step := range l.step {
			u := l.shift[i] + k*step
			u ^= uint64(int64(u) >> 63)
			t[i] = (float64(int64(u>>11)) + 0.5) * 0x1p-52
		}
		t = t[len(l.step):]
	}
}

// A sampledMean is the mean of a nonnegative function on the unit cube, by independent shifts of one lattice.
type sampledMean struct {
	*measurement
	integrand batch
	dimension int
	peak      float64 // a value that the integrand is known to reach
	goal      goal
	budget    int // of points
}

// The uncertainty is this many standard errors of so many shifts: Student's t beyond it has probability 0.0015.
const (
	shifts         = 32
	standardErrors = 3.5
)

func (s sampledMean) run() estimate {
	base := newLattice(s.dimension)
	sums, peaks := make([]float64, shifts), slices.Repeat([]float64{s.peak}, shifts)
	most := max(s.budget/shifts, 32)
	for done, count := 0, min(max(most/32, 32), 1<<15); ; {
		s.inChunks(shifts, 1, func(i, _ int) {
			sum, peak := s.sum(base.shifted(i), done, count)
			sums[i], peaks[i] = sums[i]+sum, max(peaks[i], peak)
		})
		mean, deviation := stat.MeanStdDev(sums, nil)
		// The spread cannot show a region that no point has met, which may hold the volume of a few points.
		e := estimate{mean, standardErrors*deviation/math.Sqrt(shifts) + 2*slices.Max(peaks)/shifts}.times(1 / float64(count))
		short := e.err / s.goal(e.value)
		if !(short > 1) || count >= most || s.ctx.Err() != nil {
			return e
		}
		done, count = count, min(int(float64(count)*min(1.2*short, 3)), most)
	}
}

func (s sampledMean) sum(l lattice, from, to int) (sum, peak float64) {
	const size = 256
	t, g := make([]float64, size*s.dimension), make([]float64, size)
	for ; from < to && s.ctx.Err() == nil; from += size {
		n := min(size, to-from)
		l.fill(from, t[:n*s.dimension])
		s.integrand(t[:n*s.dimension], g[:n])
		sum, peak = sum+floats.Sum(g[:n]), max(peak, floats.Max(g[:n]))
	}
	return sum, peak
}

// widenedForSpots allows for an integrand that grows without bound. Most of what samples miss of
// it lies beyond the highest of them, where their spread does not show it.
func widenedForSpots(e estimate, spots []spot, decay func(spot) float64) estimate {
	share := 1.0
	for _, s := range spots {
		share = min(share, decay(s)/float64(s.codimension))
	}
	e.err /= share
	return e
}
