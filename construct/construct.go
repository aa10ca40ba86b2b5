// Package construct holds the constructions of Gühring, Kutyniok and Petersen,
// "Error bounds for approximations with deep ReLU neural networks in W^{s,p}
// norms", as networks that run. Numbers such as C.1 refer to that paper.
//
// The errors stated here are those of exact arithmetic. For a bound that is
// proved for a given formula, rounding included, use sobolev.Build with the
// method "taylor" or "linear", which emits the same neurons.
package construct

import (
	"fmt"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/grid/emit"
	"github.com/sobolev/sobolev/relu"
)

// MaxBits is the most bits that a square or a product may have.
const MaxBits = emit.MaxBits

// maxFactors keeps a Product far below the limit on weights.
const maxFactors = 1000

func checkBits(m int) error {
	if m < 1 || m > MaxBits {
		return fmt.Errorf("m is %d: it must be from 1 to %d", m, MaxBits)
	}
	return nil
}

func cube(d int, lo, hi float64) []relu.Range {
	return slices.Repeat([]relu.Range{{Lo: lo, Hi: hi}}, d)
}

// scalar emits a network with one output.
func scalar(box []relu.Range, output func(*emit.Emitter, []emit.Value) emit.Value) *relu.Network {
	net, _ := emit.Network(box, func(e *emit.Emitter, x []emit.Value) []emit.Value { return []emit.Value{output(e, x)} })
	return net
}

// Square returns sqₘ of Proposition C.1, which interpolates x² at the multiples
// of 2⁻ᵐ. On [0, 1] its value is within 2^(−2m−2) and its slope within 2⁻ᵐ.
// It has at most 6m+1 weights and 3m/2+1 layers.
func Square(m int) (*relu.Network, error) {
	if err := checkBits(m); err != nil {
		return nil, err
	}
	return scalar(cube(1, 0, 1), func(e *emit.Emitter, x []emit.Value) emit.Value { return e.Square(x[0], 1, m) }), nil
}

// Multiply returns x ×̃ y = 2K²·(sqₘ(|x+y|/2K) − sqₘ(|x|/2K) − sqₘ(|y|/2K)) of
// Proposition C.2. On [−K, K]² its value is within K²·4⁻ᵐ of xy and its slopes
// are within 2K·2⁻ᵐ. It is zero when x or y is, and has at most 18m+30 weights.
func Multiply(K float64, m int) (*relu.Network, error) {
	if !(1e-100 <= K && K <= 1e100) {
		return nil, fmt.Errorf("the bound K on the factors is %v: it must be from 1e-100 to 1e100", K)
	}
	if err := checkBits(m); err != nil {
		return nil, err
	}
	// Rounded down, so that the scaled factors stay within [−1, 1].
	scale := 1 / K
	if math.FMA(scale, K, -1) > 0 {
		scale = math.Nextafter(scale, 0)
	}
	return scalar(cube(2, -K, K), func(e *emit.Emitter, x []emit.Value) emit.Value {
		return e.Multiply(x[0].Times(scale), x[1].Times(scale), m).Times(K * K)
	}), nil
}

// Product returns the nested ×̃ of Lemma C.5, for k factors in [−1, 1]. Its value
// is within (k−1)·4⁻ᵐ of their product, and it is zero when one of them is.
// To multiply the outputs of a network Φ, take relu.SparseConcatenate(product, Φ).
func Product(k, m int) (*relu.Network, error) {
	if k < 1 || k > maxFactors {
		return nil, fmt.Errorf("there are %d factors: there must be from 1 to %d", k, maxFactors)
	}
	if err := checkBits(m); err != nil {
		return nil, err
	}
	return scalar(cube(k, -1, 1), func(e *emit.Emitter, x []emit.Value) emit.Value { return e.Product(x, m) }), nil
}
