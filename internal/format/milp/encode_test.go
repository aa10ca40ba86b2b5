package milp

import (
	"io"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/model/modeltest"
	"github.com/sobolev/sobolev/relu"
)

func exact(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }

func times(v float64, x *big.Rat) *big.Rat { return new(big.Rat).Mul(exact(v), x) }

// realize evaluates the network without rounding.
func realize(network *relu.Network, x []float64) []*big.Rat {
	var values []*big.Rat
	for _, v := range x {
		values = append(values, exact(v))
	}
	firstOutput := len(x) + network.Hidden()
	for neuron := len(x); neuron < network.Neurons(); neuron++ {
		sources, weights, bias := network.Row(neuron)
		sum := exact(bias)
		for i, source := range sources {
			sum.Add(sum, times(weights[i], values[source]))
		}
		if neuron < firstOutput && sum.Sign() < 0 {
			sum = exact(0)
		}
		values = append(values, sum)
	}
	return values[firstOutput:]
}

// solve returns the assignment that the equations force at x, if of a neuron's two parts only one is nonzero.
func solve(t *testing.T, p *program, x []float64) []*big.Rat {
	values := make([]*big.Rat, len(p.variables))
	for i, v := range x {
		values[i] = exact(v)
	}
	for progress := true; progress; {
		progress = false
		for r, row := range p.rows {
			rest, open := exact(row.rhs), []term(nil)
			for _, term := range p.termsOf(r) {
				if values[term.variable] == nil {
					open = append(open, term)
				} else {
					rest.Sub(rest, times(term.coefficient, values[term.variable]))
				}
			}
			if row.role != definition || len(open) == 0 {
				continue
			}
			if neg := open[len(open)-1].variable; len(open) == 2 && p.variables[neg].role == negativePart {
				on := rest.Sign()*int(math.Copysign(1, open[0].coefficient)) > 0
				zero := map[bool]int{true: 1, false: 0}[on]
				values[open[zero].variable], values[neg+1], open = exact(0), exact(float64(zero)), open[1-zero:][:1]
			}
			if len(open) == 1 {
				values[open[0].variable], progress = rest.Quo(rest, exact(open[0].coefficient)), true
			}
		}
	}
	for v, value := range values {
		if value == nil {
			t.Fatalf("%s is not determined", p.appendName(nil, v))
		}
	}
	return values
}

func requireFeasible(t *testing.T, p *program, values []*big.Rat) {
	for v, variable := range p.variables {
		if values[v].Cmp(exact(variable.lo)) < 0 || values[v].Cmp(exact(variable.hi)) > 0 {
			t.Fatalf("%s = %s is outside %v", p.appendName(nil, v), values[v].FloatString(20), variable)
		}
	}
	for r, row := range p.rows {
		sum := exact(0)
		for _, term := range p.termsOf(r) {
			sum.Add(sum, times(term.coefficient, values[term.variable]))
		}
		if sign := sum.Cmp(exact(row.rhs)); sign > 0 || sign < 0 && row.role == definition {
			t.Fatalf("%s does not hold", row.appendTo(nil))
		}
	}
}

// requireExact checks in rational arithmetic that the program holds the network's graph, in usable coefficients.
func requireExact(t *testing.T, random *rand.Rand, m *model.Model) *program {
	p, err := encode(m)
	if err != nil {
		t.Fatal(err)
	}
	for _, term := range p.terms {
		if size := math.Abs(term.coefficient); size < 1.0/(1<<smallBits) || size > 1<<largeBits {
			t.Fatalf("a coefficient is %v", size)
		}
	}
	if p.binaries() > m.Relus() {
		t.Fatalf("%d binaries for %d neurons that switch", p.binaries(), m.Relus())
	}
	for range 3 {
		x := modeltest.Point(random, m)
		values := solve(t, p, x)
		requireFeasible(t, p, values)
		for o, want := range realize(m.Network, x) {
			if got := values[len(x)+o]; got.Cmp(want) != 0 {
				t.Fatalf("output %d at %v is %s, want %s", o, x, got.FloatString(30), want.FloatString(30))
			}
		}
	}
	return p
}

func TestRandomNetworksAreEncodedExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		m := modeltest.Random(random, 100)
		for o := range m.Outputs { // an output that barely moves would be refused
			m.Ranges[len(m.Ranges)-1-o].Hi += narrowest * 2
		}
		requireExact(t, random, m)
	}
}

// The terms of a chain of folds fall to 4^−levels of the output.
func TestFoldChainKeepsEveryTerm(t *testing.T) {
	const levels = 40
	builder, folded, ranges := relu.NewBuilder(1), 0, []relu.Range{{Hi: 1}}
	square := []relu.Term{{Source: 0, Weight: 1}}
	for level := range levels {
		h := math.Ldexp(1, -level-1)
		hinge := builder.Hidden([]relu.Term{{Source: folded, Weight: 1}}, -h)
		folded = builder.Hidden([]relu.Term{{Source: folded, Weight: 1}, {Source: hinge, Weight: -2}}, 0)
		ranges, square = append(ranges, relu.Range{Lo: -h, Hi: h}, relu.Range{Hi: h}), append(square, relu.Term{Source: folded, Weight: -h})
	}
	builder.Output(square, 0)
	network, _ := builder.Finish()
	m := modeltest.On(network, [2]float64{0, 1})
	copy(m.Ranges, ranges)
	m.Ranges[len(ranges)] = relu.Range{Hi: 1}
	if p := requireExact(t, rand.New(rand.NewPCG(3, 4)), m); p.binaries() != levels {
		t.Errorf("%d binaries, want %d", p.binaries(), levels)
	}
}

// ramp is gain·relu(slope·(x − middle)) on the side.
func ramp(side [2]float64, slope, gain float64) *model.Model {
	builder := relu.NewBuilder(1)
	hinge := builder.Hidden([]relu.Term{{Weight: slope}}, -slope*(side[0]+side[1])/2)
	builder.Output([]relu.Term{{Source: hinge, Weight: gain}}, 0)
	network, _ := builder.Finish()
	return modeltest.On(network, side)
}

func TestUnitsFarFromOne(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, m := range []*model.Model{
		ramp([2]float64{0, 1e9}, 1e-9, 1), ramp([2]float64{0, 1e-5}, 1e5, 1), ramp([2]float64{1e4, 1e4 + 1e-4}, 1, 1),
		ramp([2]float64{0, 1}, 1e-200, 1e210), ramp([2]float64{0, 1}, 1e200, 1e-205), ramp([2]float64{2, 2}, 1, 1),
	} {
		requireExact(t, random, m)
	}
}

func TestRefusals(t *testing.T) {
	unboxed := modeltest.Hinge()
	unboxed.Box, unboxed.Ranges = nil, nil
	for want, m := range map[string]*model.Model{
		"such as --var":                  unboxed,
		"range of x1 is 1e-08 wide":      ramp([2]float64{0, 1e-8}, 1e8, 1),
		"range of x1 reaches 1e+10":      ramp([2]float64{0, 1e10}, 1e-10, 1),
		"range of f1 is 5e-10 wide":      ramp([2]float64{0, 1}, 1, 1e-9),
		"range of f1 reaches 5e+12":      ramp([2]float64{0, 1}, 1, 1e13),
		"no finite range is proved for ": ramp([2]float64{-10, 10}, 1e308, 1),
	} {
		if _, err := WriteLP(io.Discard, m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
