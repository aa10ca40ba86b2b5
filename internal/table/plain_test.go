package table

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func checkPlainNumber(t *testing.T, text string) (length int) {
	t.Helper()
	got, n := plainNumber([]byte(text))
	if want, err := strconv.ParseFloat(text[:n], 64); n > 0 && (math.Float64bits(got) != math.Float64bits(want) || err != nil && !math.IsInf(want, 0)) {
		t.Fatalf("%q: got %v from %d bytes, want %v (%v)", text, got, n, want, err)
	}
	return n
}

func TestPlainNumbersRoundAsStrconv(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		v := rng.NormFloat64() * math.Pow(10, float64(rng.IntN(80)-40))
		tie := (rng.Uint64()>>10|1<<53|1)<<rng.IntN(11) + uint64(rng.IntN(3)) - 1
		half := 5*(rng.Uint64()>>10|1<<53|1) + uint64(rng.IntN(3)) - 1
		for _, text := range []string{
			strconv.FormatFloat(v, "efgE"[rng.IntN(4)], rng.IntN(24)-1, 64),
			fmt.Sprintf("+%de%d", rng.Uint64()>>rng.IntN(64), rng.IntN(60)-30),
			fmt.Sprint(tie), fmt.Sprintf("%d.%d", half/10, half%10),
		} {
			if n := checkPlainNumber(t, text+",1"); n != len(text) {
				t.Fatalf("%q: read %d bytes", text, n)
			}
		}
	}
}

func FuzzPlainNumber(f *testing.F) {
	for _, text := range []string{"", "-", ".", "-0", "5.", ".5e", "1e+", "1e999", "1e-99999999999999999999", "18446744073709551615", "0x1p3", "1\xba2", "1_0"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkPlainNumber(t, text) })
}
