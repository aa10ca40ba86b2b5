package norm

import (
	"math"
	"slices"
	"testing"

	"github.com/sobolev/sobolev/internal/interval"
)

var inf = math.Inf(1)

func TestParse(t *testing.T) {
	for text, want := range map[string]Norm{
		"Linf": {0, inf}, "l2": {0, 2}, "L1.5": {0, 1.5}, "H1": {1, 2}, "H¹": {1, 2}, "H0.5": {0.5, 2}, "L^∞": {0, inf},
		"W1,inf": {1, inf}, "W^{1,\\infty}": {1, inf}, "W0.5, 2": {0.5, 2}, "W3,1": {3, 1},
	} {
		got, err := Parse(text)
		if again, _ := Parse(got.String()); err != nil || got != want || again != want {
			t.Errorf("%s gives %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "max", "L0.5", "W1", "W1,0", "Winf,2", "L-2", "W0,5,2"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q is read as %v", text, got)
		}
	}
}

func TestBoundIsExactForConstants(t *testing.T) {
	box := []interval.Interval{{Lo: 0, Hi: 2}, {Lo: -1, Hi: 1}}
	for n, want := range map[Norm]float64{{0, inf}: 2, {0, 1}: 8, {0, 2}: 4, {1, inf}: 6, {1, 2}: 14, {1, 1}: 44} {
		if got := n.Bound(box, 2, []float64{3, 6}); got < want || got > want*(1+1e-12) {
			t.Errorf("%v gives %v, want %v", n, got, want)
		}
	}
}

// On [0, 1], x − ½ has the squared norm 1/12 + 1/((1−s)(3−2s)) in Hˢ, and the Hölder seminorm 1.
func TestFractionalBoundHoldsAndIsNotWild(t *testing.T) {
	box := []interval.Interval{{Lo: 0, Hi: 1}}
	for _, s := range []float64{0.1, 0.5, 0.9} {
		for n, exact := range map[Norm]float64{{s, 2}: math.Sqrt(1.0/12 + 1/((1-s)*(3-2*s))), {s, inf}: 1} {
			if got := n.Bound(box, 0.5, []float64{1}); got < exact || got > 5*exact {
				t.Errorf("%v gives %v for a true %v", n, got, exact)
			}
		}
	}
}

func TestSphereAreas(t *testing.T) {
	for d := 1; d < 12; d++ {
		want := 2 * math.Pow(math.Pi, float64(d)/2) / math.Gamma(float64(d)/2)
		if got := interval.Exp(logSphereArea(d)); !got.Widen(1e-13 * want).Contains(want) {
			t.Errorf("dimension %d gives %v, want %v", d, got, want)
		}
	}
}

func TestVolumeThatOverflows(t *testing.T) {
	box := slices.Repeat([]interval.Interval{{Lo: 0, Hi: 10}}, 1000)
	if got := (Norm{P: 1000}).Bound(box, 1, nil); got < 10 || got > 10.001 {
		t.Errorf("got %v, want 10", got)
	}
}
