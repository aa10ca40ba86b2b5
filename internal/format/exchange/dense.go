package exchange

import (
	"fmt"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/format/floats"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/relu"
)

// MaxBytes limits a file of dense layers. It is the largest message that protobuf parsers accept.
const MaxBytes = math.MaxInt32

// NumberSize returns the bytes that a binary format takes for one of m's weights.
func NumberSize(m *model.Model) int {
	if m.Precision == model.Float32 {
		return floats.Float32.Size
	}
	return floats.Float64.Size
}

// Chain lays m out as dense layers in its own precision. If it has skip connections
// and a box, it needs its ranges. Each weight will take at least numberSize bytes.
func Chain(m *model.Model, numberSize int) (chain *relu.Chain, err error) {
	net := m.Network
	if m.Box == nil && !net.IsStandard() {
		if err := checkNoInputIsCarried(m); err != nil {
			return nil, err
		}
		if net, err = net.Standard(); err != nil {
			return nil, err
		}
	}
	if m.Precision == model.Float32 {
		chain, err = net.Chain32(m.Ranges)
	} else {
		chain, err = net.Chain(m.Ranges)
	}
	if err != nil {
		return nil, err
	}
	return chain, CheckSize(float64(numberSize) * float64(chain.Size()))
}

// checkNoInputIsCarried refuses a network without a box in which an input skips a layer. Any ReLUs that
// carry an unbounded value have a kink, at which automatic differentiation gets its slope wrong.
func checkNoInputIsCarried(m *model.Model) error {
	net := m.Network
	later := net.Column[net.RowStart[net.LayerSize[1]]:]
	if k := slices.IndexFunc(later, func(source int32) bool { return int(source) < net.Inputs() }); k >= 0 {
		return fmt.Errorf("the input %s skips a layer, and dense layers keep its slope only within a range; give each input one, as in --var %[1]s=-100:100, or write a .relu or .c file",
			m.Inputs[later[k]])
	}
	return nil
}

// CheckSize refuses a file of more than MaxBytes.
func CheckSize(bytes float64) error {
	if bytes <= MaxBytes {
		return nil
	}
	return fmt.Errorf("as dense layers the network takes %.1f GB, past the 2 GB limit; write a .relu file, or loosen the tolerance", bytes/(1<<30))
}

// InPrecision returns m with weights of the given precision. It refuses a model
// with proved or claimed bounds, which cover one precision only.
func InPrecision(m *model.Model, precision model.Precision) (*model.Model, error) {
	switch {
	case precision == m.Precision:
		return m, nil
	case precision != model.Float32 && precision != model.Float64:
		return nil, fmt.Errorf("the precision %q is unknown; choose float64 or float32", precision)
	case m.Status == model.Proved || m.Status == model.Claimed:
		return nil, fmt.Errorf("the network's bounds cover %s and not %s; build it again with --precision %[2]s", m.Precision, precision)
	}
	changed, net := m.WithoutClaim("the precision changed"), *m.Network
	changed.Precision, changed.Network = precision, &net
	if precision == model.Float32 && (slices.ContainsFunc(net.Weight, wide) || slices.ContainsFunc(net.Bias, wide)) {
		net.Weight, net.Bias = narrowed(net.Weight), narrowed(net.Bias)
		changed.Note("the weights were rounded to float32")
	}
	if err := net.Validate(); err != nil {
		return nil, fmt.Errorf("in float32, %w; keep float64", err)
	}
	return changed, nil
}

func narrowed(values []float64) []float64 {
	return floats.Float32.Decode(floats.Encode(values, floats.Float32.Size))
}
