package construct_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sobolev/sobolev"
	"github.com/sobolev/sobolev/construct"
	"github.com/sobolev/sobolev/relu"
)

// Any network that is close enough to f_y in W^{1,∞} has stored all of y. That is why networks cannot be much smaller.
func ExampleBumpFamily() {
	family, err := construct.NewBumpFamily(1, 2, 16, 1)
	if err != nil {
		log.Fatal(err)
	}
	rng, hidden := rand.New(rand.NewPCG(1, 2)), make([]bool, family.Bits())
	for m := range hidden {
		hidden[m] = rng.IntN(2) == 1
	}
	formula, variables, err := family.Member(hidden)
	if err != nil {
		log.Fatal(err)
	}
	problem := sobolev.Problem{Formulas: []string{formula}, Variables: variables}
	model, err := sobolev.Build(context.Background(), problem, sobolev.Options{Eps: []float64{family.Tolerance()}})
	if err != nil {
		log.Fatal(err)
	}
	read, err := family.ReadBits(model.Network())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(read), "bits, all read back:", slices.Equal(read, hidden))
	// Output: 16 bits, all read back: true
}

func bumpMember(t *testing.T, d, n, N int, B float64, y []bool) (*construct.BumpFamily, sobolev.Problem) {
	t.Helper()
	family, err := construct.NewBumpFamily(d, n, N, B)
	if err != nil {
		t.Fatal(err)
	}
	formula, variables, err := family.Member(y)
	if err != nil {
		t.Fatal(err)
	}
	return family, sobolev.Problem{Formulas: []string{formula}, Variables: variables}
}

func TestBumpsFillTheBall(t *testing.T) {
	const B = 5
	for _, c := range []struct{ d, n, N int }{{1, 2, 3}, {1, 5, 2}, {1, 12, 1}, {2, 2, 1}} {
		_, problem := bumpMember(t, c.d, c.n, c.N, B, slices.Repeat([]bool{true}, c.N))
		norm, err := sobolev.Measure(t.Context(), problem, sobolev.MeasureOptions{Norm: fmt.Sprintf("W%d,inf", c.n), Tolerance: 0.01})
		if err != nil || math.Abs(norm.Estimate-B) > 3e-3*B {
			t.Errorf("%+v: the norm is %v, %v", c, norm, err)
		}
	}
}

func checkBitsAreRead(t *testing.T, d, n, N int, y []bool) {
	t.Helper()
	family, problem := bumpMember(t, d, n, N, 1, y)
	model, err := sobolev.Build(t.Context(), problem, sobolev.Options{Eps: []float64{family.Tolerance()}})
	if err != nil {
		t.Fatal(err)
	}
	if read, err := family.ReadBits(model.Network()); err != nil || !slices.Equal(read, y) {
		t.Errorf("hid %v, read %v, %v", y, read, err)
	}
}

func TestEveryPatternIsRead(t *testing.T) {
	for bits := range 16 {
		checkBitsAreRead(t, 1, 3, 4, []bool{bits&1 != 0, bits&2 != 0, bits&4 != 0, bits&8 != 0})
	}
	checkBitsAreRead(t, 2, 2, 2, []bool{false, true, false, false})
}

func TestToleranceIsAThirdOfTheSlope(t *testing.T) {
	family, problem := bumpMember(t, 1, 2, 2, 1, []bool{false, true})
	model, err := sobolev.Build(t.Context(), problem, sobolev.Options{Eps: []float64{family.Tolerance() / 100}})
	if err != nil {
		t.Fatal(err)
	}
	slopes, _, err := construct.DirectionalDerivative(model.Network(), []float64{0.75 + 1.0/8}, []float64{-1})
	if err != nil || math.Abs(slopes[0]/family.Tolerance()-3) > 0.01 {
		t.Errorf("the slope is %v for the tolerance %v, %v", slopes, family.Tolerance(), err)
	}
}

func TestDirectionalDerivative(t *testing.T) {
	b := relu.NewBuilder(2) // min(|x − y|, 2)
	up := b.Hidden([]relu.Term{{Source: 0, Weight: 1}, {Source: 1, Weight: -1}}, 0)
	down := b.Hidden([]relu.Term{{Source: 0, Weight: -1}, {Source: 1, Weight: 1}}, 0)
	size := []relu.Term{{Source: up, Weight: 1}, {Source: down, Weight: 1}}
	b.Output(append(size, relu.Term{Source: b.Hidden(size, -2), Weight: -1}), 0)
	net, _ := b.Finish()
	for _, c := range []struct {
		x, v         []float64
		slope, reach float64
	}{
		{[]float64{1, 1}, []float64{1, 0}, 1, 2},
		{[]float64{1, 1}, []float64{-1, 3}, 4, 0.5},
		{[]float64{1, 1}, []float64{1, 1}, 0, math.Inf(1)},
		{[]float64{2, 0}, []float64{1, 0}, 0, math.Inf(1)},
		{[]float64{2, 0}, []float64{-1, 0}, -1, 2},
	} {
		if slopes, reach, err := construct.DirectionalDerivative(net, c.x, c.v); err != nil || slopes[0] != c.slope || reach != c.reach {
			t.Errorf("%+v: got %v up to %v, %v", c, slopes, reach, err)
		}
	}
}

func TestLowerBoundRefusals(t *testing.T) {
	family, _ := bumpMember(t, 1, 2, 1, 1, []bool{true})
	plane, _ := relu.Identity(2)
	failure := func(_ *construct.BumpFamily, err error) error { return err }
	_, _, bits := family.Member(nil)
	_, shape := family.ReadBits(plane)
	_, _, direction := construct.DirectionalDerivative(plane, []float64{0, 0}, nil)
	for want, err := range map[string]error{
		"from 2 to 12":        failure(construct.NewBumpFamily(1, 1, 2, 1)),
		"at least one bump":   failure(construct.NewBumpFamily(1, 2, 0, 1)),
		"past the limit":      failure(construct.NewBumpFamily(40, 2, 40, 1)),
		"positive and finite": failure(construct.NewBumpFamily(1, 2, 2, math.NaN())),
		"hides 1 bits":        bits,
		"has 2 inputs and 2":  shape,
		"have 2 and 0 values": direction,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
