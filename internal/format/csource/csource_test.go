package csource

import (
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/model/modeltest"
	"github.com/sobolev/sobolev/relu"
)

func (s *schedule) run(x []float64) (y []float64) {
	v := append(make([]float64, 0, s.slots), x...)[:s.slots]
	term := 0
	for _, step := range s.steps {
		sum := step.bias
		for range step.terms {
			sum, term = sum+s.weight[term]*v[s.source[term]], term+1
		}
		if v[step.slot] = sum; !step.linear {
			v[step.slot] = max(sum, 0)
		}
	}
	for _, slot := range s.outputs {
		y = append(y, v[slot])
	}
	return y
}

func requireSameValues(t *testing.T, random *rand.Rand, m *model.Model, s *schedule) {
	evaluator, want := relu.NewEvaluator(m.Network), make([]float64, len(m.Outputs))
	for range 5 {
		x := modeltest.Point(random, m)
		if err := evaluator.Eval(x, want); err != nil {
			t.Fatal(err)
		}
		for o, got := range s.run(x) {
			if !(math.Abs(got-want[o]) <= 1e-11*(1+math.Abs(got))) {
				t.Fatalf("output %d at %v is %v, want %v", o, x, got, want[o])
			}
		}
	}
}

func TestSchedulesComputeTheNetwork(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		m := modeltest.Random(random, 10)
		for _, batch := range []int{1, 3, partialTerms, math.MaxInt} {
			requireSameValues(t, random, m, order(m.Network, readersOf(m.Network), batch))
		}
	}
}

// chains sums the ends of so many chains of neurons, in each of two outputs.
func chains(count, depth int) *model.Model {
	builder := relu.NewBuilder(1)
	var ends []relu.Term
	for i := range count {
		end := 0
		for range depth {
			end = builder.Hidden([]relu.Term{{Source: end, Weight: 1}}, float64(i-count/2)/float64(count))
		}
		ends = append(ends, relu.Term{Source: end, Weight: 0.5})
	}
	builder.Output(ends, 0)
	builder.Output(ends, 1)
	network, _ := builder.Finish()
	return modeltest.On(network, [2]float64{-1, 1})
}

func TestSlotsAreReused(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, c := range []struct{ count, depth, slots int }{{1, 5000, 2}, {5000, 1, 20}, {500, 10, 20}} {
		m := chains(c.count, c.depth)
		s := plan(m.Network)
		if s.slots > c.slots || len(s.weight) > len(m.Network.Weight)*11/10 {
			t.Errorf("%+v: %d slots and %d terms", c, s.slots, len(s.weight))
		}
		requireSameValues(t, random, m, s)
	}
}

func TestIndexTypesAreTheSmallest(t *testing.T) {
	for largest, want := range map[int32]string{0: "uint8_t", 255: "uint8_t", 256: "uint16_t", 65535: "uint16_t", 65536: "uint32_t", math.MaxInt32: "uint32_t"} {
		if got := indexTable("", "", []int32{0, largest}).element.name; got != want {
			t.Errorf("%d is held in %s, want %s", largest, got, want)
		}
	}
}

func TestText(t *testing.T) {
	m := modeltest.Hinge()
	m.Precision, m.Box[0] = model.Float32, [2]float64{0.1, 0.7}
	var text strings.Builder
	summary, err := Write(&text, m, "2-axis")
	if err != nil {
		t.Fatal(err)
	}
	if want := "flash 49 bytes of tables; RAM 8 bytes for net2_axis_eval, 9 for net2_axis_gradient (stack)"; summary != want {
		t.Errorf("the summary is %q, want %q", summary, want)
	}
	for _, want := range []string{
		"int net2_axis_eval(const float *x, float *y);",
		"_lower[2] = {\n    0x1.999998p-04f, -0x1p+00f,", // the box is rounded outward
		"_upper[2] = {\n    0x1.666668p-01f, 0x1p+00f,",
	} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("%q is not in\n%s", want, text.String())
		}
	}
}

func TestFloat32NeverRoundsAWeight(t *testing.T) {
	m := modeltest.Hinge()
	m.Precision, m.Network.Weight[0] = model.Float32, 0.1
	if _, err := Write(io.Discard, m, "net"); err == nil || !strings.Contains(err.Error(), "float cannot hold") {
		t.Errorf("got %v", err)
	}
}
