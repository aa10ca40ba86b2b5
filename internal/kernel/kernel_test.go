package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sobolev/sobolev/internal/kernel/tape"
)

const (
	testSlots = 7 // and one more for the running sum
	testGates = 12
	guard     = 0x7ff8_dead_beef_0001 // a NaN, which would show in any sum that read it
)

func eachKernel(t *testing.T, test func(t *testing.T, k *kernel)) {
	t.Helper()
	seen := map[*kernel]bool{}
	for _, pair := range available {
		for _, k := range []*kernel{pair.wide, pair.narrow} {
			if !seen[k] {
				seen[k] = true
				t.Run(k.name, func(t *testing.T) { test(t, k) })
			}
		}
	}
}

// number is mostly ordinary, but often makes a tie, a signed zero or a subnormal.
func number(rng *rand.Rand) float64 {
	if rng.IntN(3) > 0 {
		return rng.NormFloat64()
	}
	return []float64{0, math.Copysign(0, -1), 1, -1, 0x1p-1060}[rng.IntN(5)]
}

// randomTape returns a few steps of every kind, each with the given number of terms or a small one.
func randomTape(rng *rand.Rand, length int) (s segment) {
	last, held := -1, 0 // the slot that is in registers, and whether the sum is
	toggle := func() {
		s.code, held = append(s.code, []uint32{tape.Hold, tape.Release}[held], testSlots), 1-held
	}
	for range 1 + rng.IntN(12) {
		if rng.IntN(3) == 0 {
			toggle()
		}
		terms, rows := []int{length, 1 + rng.IntN(tape.FollowTerms)}[rng.IntN(2)], 1
		header := terms<<tape.TermsShift | rng.IntN(2)*tape.Activate | rng.IntN(3)/2*tape.Discard | held*rng.IntN(2)*tape.Feed
		switch kind := rng.IntN(4); {
		case kind == 0:
			header, rows = header|tape.Tile|rng.IntN(2)*tape.Resume, tape.TileRows
		case kind > 1 && last >= 0 && terms > 0 && terms <= tape.FollowTerms:
			header |= tape.Follow
		default:
			header |= rng.IntN(2) * tape.Resume
		}
		s.code = append(s.code, uint32(header))
		targets, gates := rng.Perm(testSlots), rng.Perm(testGates)
		for r := range rows {
			s.code = append(s.code, uint32(targets[r]), uint32(gates[r]))
		}
		for range terms {
			s.code = append(s.code, uint32(rng.IntN(testSlots)))
		}
		for range rows * (1 + terms + header&tape.Feed/tape.Feed) {
			s.constants = append(s.constants, number(rng))
		}
		if header&tape.Follow != 0 {
			s.code[len(s.code)-1] = uint32(last)
		}
		if last = -1; rows == 1 {
			last = targets[0]
		}
	}
	if held == 1 {
		toggle()
	}
	return s
}

// guarded copies values into the middle of a field of guards.
func guarded[T any](values []T, fence T, before int) (inside, all []T) {
	all = slices.Concat(slices.Repeat([]T{fence}, before), values, slices.Repeat([]T{fence}, MaxPoints))
	return all[before:][:len(values)], all
}

func sameBits(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }

func TestKernelsMatchTheirTwin(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *kernel) {
		rng := rand.New(rand.NewPCG(1, 2))
		for length := range 40 {
			for alignment := range lineValues {
				checkAgainstTwin(t, rng, k, length, lineValues+alignment)
			}
		}
	})
}

func checkAgainstTwin(t *testing.T, rng *rand.Rand, k *kernel, length, before int) {
	t.Helper()
	fence, values := math.Float64frombits(guard), make([]float64, (testSlots+1)*k.points)
	gates, allGates := guarded(make([]uint64, testGates), guard, before)
	twinGates := make([]uint64, testGates)
	for _, mode := range []tape.Mode{tape.Record, tape.Rectify, tape.Replay, tape.Record, tape.Replay} {
		for i := range values {
			values[i] = number(rng)
		}
		s := randomTape(rng, length)
		code, _ := guarded(s.code, math.MaxUint32, before)
		constants, _ := guarded(s.constants, fence, before)
		slots, got := guarded(values, fence, before)
		twinSlots, want := guarded(values, fence, before)
		k.run(code, constants, slots, gates, int(mode))
		runPortable(k.points, s.code, s.constants, twinSlots, twinGates, mode)
		if !slices.EqualFunc(got, want, sameBits) {
			t.Fatalf("mode %d, code %v: got %v, want %v", mode, s.code, got, want)
		}
	}
	if _, want := guarded(gates, guard, before); !slices.Equal(allGates, want) {
		t.Fatal("a write went outside the gates")
	}
}

func TestActivationOfSpecialValues(t *testing.T) {
	inf, nan, tiny := math.Inf(1), math.NaN(), math.SmallestNonzeroFloat64
	code := []uint32{1<<tape.TermsShift | tape.Activate, 0, 0, 0}
	eachKernel(t, func(t *testing.T, k *kernel) {
		slots, gates := make([]float64, k.points), make([]uint64, 1)
		for _, c := range []struct{ in, value, slope float64 }{
			{nan, nan, 0}, {inf, inf, 1}, {-inf, 0, 0}, {0, 0, 0}, {tiny, tiny, 1}, {-tiny, 0, 0},
		} {
			fill(slots, c.in)
			k.run(code, []float64{0, 1}, slots, gates, int(tape.Record))
			value := slots[k.points-1]
			fill(slots, 1)
			k.run(code, []float64{0, 1}, slots, gates, int(tape.Replay))
			if !sameBits(value, c.value) || slots[k.points-1] != c.slope {
				t.Errorf("at %v: value %v and slope %v, want %v and %v", c.in, value, slots[k.points-1], c.value, c.slope)
			}
		}
	})
}
