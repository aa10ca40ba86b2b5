package kernel

import (
	"fmt"
	"math"
	"math/big"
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

func eachKernel[T Float](t *testing.T, test func(t *testing.T, k *kernel[T])) {
	t.Helper()
	seen := map[*kernel[T]]bool{}
	for _, set := range available {
		pair := pairOf[T](&set)
		for _, k := range []*kernel[T]{pair.wide, pair.narrow} {
			if !seen[k] {
				seen[k] = true
				t.Run(fmt.Sprintf("%s %T", k.name, T(0)), func(t *testing.T) { test(t, k) })
			}
		}
	}
}

// number is mostly ordinary, but often makes a tie, a signed zero or a subnormal.
func number[T Float](rng *rand.Rand) T {
	if rng.IntN(3) > 0 {
		return T(rng.NormFloat64())
	}
	return []T{0, T(math.Copysign(0, -1)), 1, -1, 1024 * smallest[T]()}[rng.IntN(5)]
}

func smallest[T Float]() T {
	if isSingle[T]() {
		return math.SmallestNonzeroFloat32
	}
	return T(math.Float64frombits(1))
}

// randomTape returns a few steps of every kind, each with the given number of terms or a small one.
func randomTape[T Float](rng *rand.Rand, length int) (s segment[T]) {
	last, held := -1, 0 // the slot that is in registers, and whether the sum is
	toggle := func() {
		s.code, held = append(s.code, []uint32{tape.Hold, tape.Release}[held], testSlots), 1-held
	}
	for range 1 + rng.IntN(12) {
		if rng.IntN(3) == 0 {
			toggle()
		}
		terms, rows := []int{length, 1, 1 + rng.IntN(tape.FollowTerms)}[rng.IntN(3)], 1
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
			s.constants = append(s.constants, number[T](rng))
		}
		if header&tape.Follow != 0 {
			s.code[len(s.code)-1] = uint32(last)
		}
		if last = -1; rows == 1 {
			last = targets[0]
			if rng.IntN(3) == 0 {
				last = s.addRandomChain(rng, held)
			}
		}
	}
	if held == 1 {
		toggle()
	}
	return s
}

// addRandomChain adds a fold or an unfold step, and returns its target.
func (s *segment[T]) addRandomChain(rng *rand.Rand, held int) int {
	header := tape.Fold<<rng.IntN(2) | rng.IntN(3)/2*tape.Discard | held*rng.IntN(2)*tape.Feed
	s.code = append(s.code, uint32(header))
	kinds := make([]int, 2+rng.IntN(6))
	for i := range kinds[1:] {
		kinds[i] = []int{0, tape.Pair, tape.Keep, tape.Full, tape.Silent}[rng.IntN(5)]
	}
	if header&tape.Unfold != 0 {
		slices.Reverse(kinds)
	}
	for _, kind := range kinds {
		h := number[T](rng)
		if kind == tape.Pair {
			h = T(1+rng.IntN(4)) / 2
		}
		s.code = append(s.code, uint32(kind|rng.IntN(testGates-1)<<tape.GateShift))
		s.constants = append(s.constants, h, number[T](rng), number[T](rng), T(1+rng.IntN(4))/4)
	}
	if header&tape.Feed != 0 {
		s.constants = append(s.constants, number[T](rng))
	}
	target := rng.IntN(testSlots)
	s.code[len(s.code)-1] |= tape.Final
	s.code = append(s.code, uint32(target))
	return target
}

// guarded copies values into the middle of a field of guards.
func guarded[T any](values []T, fence T, before int) (inside, all []T) {
	all = slices.Concat(slices.Repeat([]T{fence}, before), values, slices.Repeat([]T{fence}, MaxPoints))
	return all[before:][:len(values)], all
}

func sameBits[T Float](a, b T) bool {
	return math.Float64bits(float64(a)) == math.Float64bits(float64(b))
}

func TestKernelsMatchTheirTwin(t *testing.T) {
	eachKernel(t, checkEveryLength[float64])
	eachKernel(t, checkEveryLength[float32])
}

func checkEveryLength[T Float](t *testing.T, k *kernel[T]) {
	rng := rand.New(rand.NewPCG(1, 2))
	for length := range 40 {
		for alignment := range 8 {
			checkAgainstTwin(t, rng, k, length, 8+alignment)
		}
	}
}

func checkAgainstTwin[T Float](t *testing.T, rng *rand.Rand, k *kernel[T], length, before int) {
	t.Helper()
	fence, values := T(math.Float64frombits(guard)), make([]T, (testSlots+1)*k.points)
	gates, allGates := guarded(make([]uint64, testGates*gateWords(k.points)), guard, before)
	twinGates := make([]uint64, testGates*gateWords(k.points))
	for _, mode := range []tape.Mode{tape.Record, tape.Rectify, tape.Replay, tape.Record, tape.Replay} {
		for i := range values {
			values[i] = number[T](rng)
		}
		s := randomTape[T](rng, length)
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
	eachKernel(t, checkSpecialValues[float64])
	eachKernel(t, checkSpecialValues[float32])
}

func checkSpecialValues[T Float](t *testing.T, k *kernel[T]) {
	inf, nan, tiny := T(math.Inf(1)), T(math.NaN()), smallest[T]()
	code := []uint32{1<<tape.TermsShift | tape.Activate, 0, 0, 0}
	slots, gates := make([]T, k.points), make([]uint64, gateWords(k.points))
	for _, c := range []struct{ in, value, slope T }{
		{nan, nan, 0}, {inf, inf, 1}, {-inf, 0, 0}, {0, 0, 0}, {tiny, tiny, 1}, {-tiny, 0, 0},
	} {
		fill(slots, c.in)
		k.run(code, []T{0, 1}, slots, gates, int(tape.Record))
		value := slots[k.points-1]
		fill(slots, 1)
		k.run(code, []T{0, 1}, slots, gates, int(tape.Replay))
		if !sameBits(value, c.value) || slots[k.points-1] != c.slope {
			t.Errorf("at %v: value %v and slope %v, want %v and %v", c.in, value, slots[k.points-1], c.value, c.slope)
		}
	}
}

func TestSingleFMARoundsOnce(t *testing.T) {
	rng, traps := rand.New(rand.NewPCG(3, 4)), 0
	exact := func(v float32) *big.Float { return big.NewFloat(float64(v)).SetPrec(1000) }
	for range 20_000 {
		// Products of 13-bit numbers often lie halfway between two float32s.
		a, b := float32(1<<12+rng.IntN(1<<12)), float32(math.Ldexp(float64(1<<12+rng.IntN(1<<12)), -rng.IntN(40)))
		c := float32(math.Ldexp(rng.NormFloat64(), -rng.IntN(150)))
		if rng.IntN(4) == 0 {
			a, b = a*0x1p-70, b*0x1p-70
		}
		sum := exact(a)
		want, _ := sum.Add(sum.Mul(sum, exact(b)), exact(c)).Float32()
		if got := fma32(a, b, c); got != want {
			t.Fatalf("%x·%x + %x: got %x, want %x", a, b, c, got, want)
		}
		if float32(math.FMA(float64(a), float64(b), float64(c))) != want {
			traps++
		}
	}
	if traps == 0 {
		t.Error("no case tells one rounding from two")
	}
}
