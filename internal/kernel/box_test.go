package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestBoxFindsTheFirstValueOutside(t *testing.T) {
	all := available
	defer func() { available = all }()
	for i := range all {
		available = all[i:]
		for _, inputs := range []int{1, 3, 40} {
			checkBox(t, inputs)
		}
	}
}

func checkBox(t *testing.T, inputs int) {
	t.Helper()
	lo, hi := make([]float64, inputs), make([]float64, inputs)
	for i := range lo {
		lo[i], hi[i] = float64(2*i), float64(2*i+1)
	}
	box, x := NewBox(lo, hi), slices.Repeat(slices.Concat(lo, hi), 1+boxValues/inputs)
	for at, inside := range x {
		if got := box.FirstOutside(x[:at]); got != at {
			t.Fatalf("value %d of %d is inside", got, at)
		}
		for _, bad := range []float64{math.NaN(), math.Nextafter(lo[at%inputs], -1), math.Nextafter(hi[at%inputs], 100)} {
			x[at] = bad
			if got := box.FirstOutside(x); got != at {
				t.Fatalf("%v at %d of %d inputs: got %d", bad, at, inputs, got)
			}
		}
		x[at] = inside
	}
}
