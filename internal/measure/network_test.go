package measure

import (
	"fmt"
	"math"
	"testing"

	"github.com/sobolev/sobolev/relu"
)

// interpolant is the network through x² at the ends of equal cells of [0, 1].
func interpolant(cells int) *relu.Network {
	b, h := relu.NewBuilder(1), 1/float64(cells)
	terms := []relu.Term{{Source: 0, Weight: h}}
	for i := 1; i < cells; i++ {
		terms = append(terms, relu.Term{Source: b.Hidden([]relu.Term{{Source: 0, Weight: 1}}, -float64(i)*h), Weight: 2 * h})
	}
	b.Output(terms, 0)
	net, _ := b.Finish()
	return net
}

// squares is the sum over the inputs of the interpolant of x² on 2^levels cells, by repeated folding.
func squares(inputs, levels int) *relu.Network {
	b := relu.NewBuilder(inputs)
	var sum []relu.Term
	for input := range inputs {
		sum = append(sum, relu.Term{Source: input, Weight: 1})
		tooth := input
		for level := 1; level <= levels; level++ {
			h := math.Ldexp(1, -level)
			fold := b.Hidden([]relu.Term{{Source: tooth, Weight: 1}}, -h)
			tooth = b.Hidden([]relu.Term{{Source: tooth, Weight: 1}, {Source: fold, Weight: -2}}, 0)
			sum = append(sum, relu.Term{Source: tooth, Weight: -h})
		}
	}
	b.Output(sum, 0)
	net, _ := b.Finish()
	return net
}

func TestNetworksPieceByPiece(t *testing.T) {
	const h, fine = 1.0 / 16, 0x1p-16
	identity, _ := relu.Identity(1)
	checkTrials(t, []trial{
		{"x^2", unit, "Linf", interpolant(16), h * h / 4, 1e-11},
		{"x^2", unit, "W1,inf", interpolant(16), h, 1e-10},
		{"x^2", unit, "L2", interpolant(16), h * h / sqrt(30), 1e-11},
		{"x^2", unit, "H1", interpolant(16), sqrt(h*h*h*h/30 + h*h/3), 1e-11},
		{"x^2", unit, "|W1,1", interpolant(7), 1.0 / 14, 1e-11},
		{"x^2", unit, "|H1", interpolant(5000), 2e-4 / sqrt(3), 1e-9},
		{"x^2", unit, "|H1", squares(1, 16), fine / sqrt(3), 1e-9},
		{"x^2", unit, "W1,inf", squares(1, 16), fine, 1e-7},
		{"", unit, "L1", interpolant(16), 1.0/3 + h*h/6, 1e-12},
		{"", unit, "|W0.9,2", identity, ofX(0.9, 2), 1e-7},
		{"x^2", unit, "|W0.5,2", interpolant(1), sqrt(1.0 / 6), 1e-7},
		{"2*x", "x=-1:1", "|W1,inf", identity, 1, 1e-12}, // at 0 the evaluator's slope is off by 1
	})
}

func TestNetworksBySampling(t *testing.T) {
	const h, fine = 0x1p-10, 0x1p-26
	identity, _ := relu.Identity(2)
	checkTrials(t, []trial{
		{"", square, "|W0.9,2", identity, sqrt(rieszEnergy(1.8)), 1e-3},
		{"x^2", unit, "|H1", squares(1, 26), fine / sqrt(3), 1e-3},
		{"x^2", unit, "W1,inf", squares(1, 26), fine, 1e-3},
		{"x^2 + y^2", square, "|H1", squares(2, 10), h * sqrt(2.0/3), 1e-3},
		{"x^2 + y^2", square, "L1", squares(2, 10), h * h / 3, 1e-3},
		{"x^2 + y^2", square, "Linf", squares(2, 10), h * h / 2, 1e-6},
		{"x^2 + y^2", square, "W1,inf", squares(2, 10), h, 1e-6},
	})
}

// Hinges cut off corners of all sizes, down to those that hardly a sample meets.
func TestUncertaintyCoversRandomCorners(t *testing.T) {
	rng := seeded(7)
	var trials []trial
	for range 60 {
		a, b := pow(10, -3*rng.Float64()), pow(10, -rng.Float64())
		hinge := fmt.Sprintf("relu(1 - x/%v - y/%v)", a, b)
		trials = append(trials, trial{hinge, square, "H1", nil, sqrt(a * b * (1.0/12 + (1/(a*a)+1/(b*b))/2)), 1})
	}
	checkTrials(t, trials)
}

// The error of the interpolant is periodic, so in the limit its seminorm follows from its Fourier series.
func TestFractionalNormOfAFineError(t *testing.T) {
	const s = 0.9
	periodic := func(levels int) float64 {
		h, sum := math.Ldexp(1, -levels), 0.0
		for k := 1.0; k < 1e5; k++ {
			sum += pow(h/(math.Pi*k), 4) / 2 * pow(2*math.Pi*k/h, 2*s)
		}
		return sqrt(sum * 2 * math.Pi / (math.Gamma(1+2*s) * math.Sin(math.Pi*s)))
	}
	checkTrials(t, []trial{
		{"x^2", unit, "|W0.9,2", squares(1, 14), periodic(14), 3e-3},
		{"x^2", unit, "|W0.9,2", squares(1, 18), periodic(18), 0.1},
	})
}
