package prove

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/sobolev/sobolev/internal/interval"
)

// anyOrder adds float32 numbers in a random tree.
func anyOrder(random *rand.Rand, numbers []float32) float32 {
	for len(numbers) > 1 {
		random.Shuffle(len(numbers), func(i, j int) { numbers[i], numbers[j] = numbers[j], numbers[i] })
		numbers = append(numbers[2:], numbers[0]+numbers[1])
	}
	return numbers[0]
}

// Short rows can come near their worst case, so the bound must hold and also be nearly reached.
func TestEvaluationBoundsEveryOrderOfSummation(t *testing.T) {
	random, nearest := rand.New(rand.NewPCG(1, 2)), 0.0
	number := func() float32 {
		sign := float32(1 - 2*random.IntN(2))
		if random.IntN(3) == 0 {
			return sign * float32(math.Ldexp(1, random.IntN(3)-1))
		}
		return sign * (0.5 + random.Float32())
	}
	for range 50_000 {
		sizes, bias := rowSizes{terms: 1 + random.IntN(4)}, number()*float32(random.IntN(2))
		exact, late := big.NewFloat(float64(bias)).SetPrec(200), []float32{}
		var early []float32
		for range sizes.terms {
			w, v, skips := number(), 0.5+random.Float32(), sizes.terms > 2 && random.IntN(3) == 0
			sizes.add(float64(w), interval.Interval{Hi: float64(v)}, skips)
			if exact.Add(exact, big.NewFloat(float64(w)*float64(v))); skips {
				early = append(early, float32(w*v))
			} else {
				late = append(late, float32(w*v))
			}
		}
		stored := bias
		if early != nil {
			shift := float32(sizes.early.Width()/128 - sizes.early.Lo)
			late, stored = append(late, anyOrder(random, append(early, shift))), bias-shift
		}
		want, _ := exact.Float64()
		got := float64(anyOrder(random, append(late, stored)))
		miss, bound := math.Abs(max(got, 0)-max(want, 0)), single.evaluation(sizes, float64(bias), max(want, 0))
		if miss > bound {
			t.Fatalf("a row with %+v and the bias %v is off by %v, past %v", sizes, bias, miss, bound)
		} else if miss > 0 {
			nearest = max(nearest, miss/bound)
		}
	}
	if nearest < 0.9 {
		t.Errorf("no row came nearer its bound than %v", nearest)
	}
}
