package train

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// valueFloor is the least weight of an output's squared value error, as a multiple of its
// derivatives' mean weight. A piecewise-linear function misses slopes by far more
// than values, so the plain H¹ norm would hardly see the values. The number is a heuristic.
const valueFloor = 10

// A scale maps a quantity to about [−1, 1].
type scale struct{ centre, radius float64 }

func (s scale) toUnit(v float64) float64 { return (v - s.centre) / s.radius }

// loss is a weighted sum of squared errors, in scaled inputs and outputs.
type loss struct {
	inputs, outputs []scale
	value           []float64 // the weight of each output
	slope           []float64 // of each derivative, output by output
}

func newLoss(t *Target, o Options) *loss {
	l := &loss{}
	for _, side := range t.box {
		l.inputs = append(l.inputs, scale{side[0]/2 + side[1]/2, side[1]/2 - side[0]/2})
	}
	for output := range t.outputs {
		l.outputs = append(l.outputs, scaleOf(t.probe.Y, output, t.outputs))
	}
	// The weights are logarithms at first, as units can be of any size. Outputs count
	// alike whatever their units, or one of small numbers would never be learnt.
	for output := range l.outputs {
		for input, x := range l.inputs {
			slope := -2 * math.Log(x.radius)
			switch {
			case o.ValuesOnly || math.IsNaN(t.probe.DY[output*len(l.inputs)+input]):
				slope = math.Inf(-1)
			case o.Relative:
				slope = 0
			}
			l.slope = append(l.slope, slope)
		}
		floor := floats.LogSumExp(l.slope[output*len(l.inputs):]) + math.Log(valueFloor/float64(len(l.inputs)))
		l.value = append(l.value, max(0, floor))
	}
	largest := max(slices.Max(l.value), slices.Max(l.slope))
	for _, weights := range [][]float64{l.value, l.slope} {
		for i, w := range weights {
			if weights[i] = math.Exp(w - largest); weights[i] < negligible {
				weights[i] = 0
			}
		}
	}
	return l
}

// scaleOf returns the mean and deviation of one column.
func scaleOf(rows []float64, column, columns int) scale {
	var values []float64
	for i := column; i < len(rows); i += columns {
		values = append(values, rows[i])
	}
	size := floats.Norm(values, math.Inf(1))
	if size == 0 {
		return scale{0, 1}
	}
	for i := range values {
		values[i] /= size // squares could overflow
	}
	mean, deviation := stat.PopMeanStdDev(values, nil)
	return scale{mean * size, max(deviation, 0x1p-40) * size}
}

// of returns the loss of a network with these errors.
func (l *loss) of(errors []Errors) (sum float64) {
	for output, e := range errors {
		radius := l.outputs[output].radius
		sum += l.value[output] * square(e.Value.RMS/radius)
		for input, slope := range e.Slopes {
			if weight := l.slope[output*len(l.inputs)+input]; weight > 0 {
				sum += weight * square(slope.RMS/radius*l.inputs[input].radius)
			}
		}
	}
	return sum
}

func square(v float64) float64 { return v * v }
