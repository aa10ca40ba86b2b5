package fit

import (
	"fmt"
	"math"
	"slices"
)

// Side is the range of one input, which a model sees as the unit interval.
type Side struct {
	Lo, Hi      float64
	logarithmic bool
}

// Box has a side for each input.
type Box []Side

// Span returns the smallest box that holds the columns.
func Span(columns [][]float64) (box Box) {
	for _, column := range columns {
		box = append(box, Side{Lo: slices.Min(column), Hi: slices.Max(column)})
	}
	return box
}

// leastLogRatio is the ratio of its ends from which a side may be logarithmic.
const leastLogRatio = 50

// spreadOut makes each side logarithmic on which that spreads the column far more evenly, as it does a sweep of frequencies.
func (b Box) spreadOut(columns [][]float64) {
	for axis, side := range b {
		if side.Lo > 1e-150 && side.Hi >= leastLogRatio*side.Lo {
			levels := slices.Compact(slices.Sorted(slices.Values(columns[axis])))
			b[axis].logarithmic = 2*Side{side.Lo, side.Hi, true}.unevenness(levels) < side.unevenness(levels)
		}
	}
}

// unevenness is how far ascending levels get from equal steps.
func (s Side) unevenness(levels []float64) (most float64) {
	for i, x := range levels {
		most = max(most, math.Abs(s.unit(x)-float64(i)/float64(len(levels)-1)))
	}
	return most
}

func (s Side) width() float64 { return s.Hi - s.Lo }

func (s Side) unit(x float64) float64 {
	if s.logarithmic {
		return math.Log(x/s.Lo) / math.Log(s.Hi/s.Lo)
	}
	return (x - s.Lo) / s.width()
}

// stretch is the derivative of the input by its unit value.
func (s Side) stretch(unit float64) float64 {
	if s.logarithmic {
		return s.Lo * math.Pow(s.Hi/s.Lo, unit) * math.Log(s.Hi/s.Lo)
	}
	return s.width()
}

// formula maps the named input onto [−1, 1].
func (s Side) formula(name string) string {
	lo, hi := s.Lo, s.Hi
	if s.logarithmic {
		name, lo, hi = "log("+name+")", math.Log(lo), math.Log(hi)
	}
	half := (hi - lo) / 2
	return fmt.Sprintf("(%s%s)/%v", name, signed(-lo-half, -1), half)
}

// unitPoints turns columns of inputs into points of the unit box.
func (b Box) unitPoints(columns [][]float64) [][]float64 {
	all := make([]float64, len(columns)*len(columns[0]))
	for axis, column := range columns {
		for row, x := range column {
			all[row*len(b)+axis] = b[axis].unit(x)
		}
	}
	return slices.Collect(slices.Chunk(all, len(b)))
}
