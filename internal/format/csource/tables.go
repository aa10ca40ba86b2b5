package csource

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/sobolev/sobolev/internal/model"
)

// cType is a C type of a known size.
type cType struct {
	name string
	size int
}

var cFloat, cDouble = cType{"float", 4}, cType{"double", 8}

// table is one constant array.
type table struct {
	name, comment string
	element       cType
	length        int
	appendAt      func(text []byte, i int) []byte
}

// tablesOf lays out the box and the schedule.
func tablesOf(m *model.Model, s *schedule, number cType) ([]table, error) {
	biases, shapes, slots := make([]float64, len(s.steps)), make([]int32, len(s.steps)), make([]int32, len(s.steps))
	for i, step := range s.steps {
		biases[i], shapes[i], slots[i] = step.bias, 2*step.terms, step.slot
		if step.linear {
			shapes[i]++
		}
	}
	tooFine := func(v float64) bool { return float64(float32(v)) != v }
	if number == cFloat && (slices.ContainsFunc(biases, tooFine) || slices.ContainsFunc(s.weight, tooFine)) {
		return nil, errors.New("the network's precision is float32, but it has a weight that a float cannot hold")
	}
	lower, upper := acceptedRanges(m, number)
	return []table{
		numberTable("lower", "The least value of each input.", number, lower),
		numberTable("upper", "The greatest.", number, upper),
		indexTable("result", "The slot of each output.", s.outputs),
		indexTable("shape", "For each step: twice the number of its terms, plus 1 if it has no ReLU.", shapes),
		indexTable("slot", "The slot that each step writes.", slots),
		numberTable("bias", "The constant of each step.", number, biases),
		indexTable("source", "The slot that each term reads.", s.source),
		numberTable("weight", "The factor of each term.", number, s.weight),
	}, nil
}

// acceptedRanges is the box rounded outward, or all finite numbers if the network has no box or clamps to it.
func acceptedRanges(m *model.Model, number cType) (lower, upper []float64) {
	for i := range m.Inputs {
		side := [2]float64{math.Inf(-1), math.Inf(1)}
		if m.Box != nil && !m.Options.Clamp {
			side = m.Box[i]
		}
		lower, upper = append(lower, -roundUp(-side[0], number)), append(upper, roundUp(side[1], number))
	}
	return lower, upper
}

// roundUp returns the least finite number of the type that is v or more, or else its greatest.
func roundUp(v float64, number cType) float64 {
	if number == cDouble {
		return min(v, math.MaxFloat64)
	}
	v = max(min(v, math.MaxFloat32), -math.MaxFloat32)
	nearest := float32(v)
	if float64(nearest) < v {
		nearest = math.Nextafter32(nearest, math.MaxFloat32)
	}
	return float64(nearest)
}

// numberTable uses hexadecimal literals, since C lets a compiler round a decimal one either way.
func numberTable(name, comment string, number cType, values []float64) table {
	if len(values) == 0 { // C has no empty arrays
		values = []float64{0}
	}
	return table{name, comment, number, len(values), func(text []byte, i int) []byte {
		text = strconv.AppendFloat(text, values[i], 'x', -1, 64)
		if number == cFloat {
			text = append(text, 'f')
		}
		return text
	}}
}

func indexTable(name, comment string, values []int32) table {
	if len(values) == 0 {
		values = []int32{0}
	}
	size, largest := 1, int64(slices.Max(values))
	for largest >= 1<<(8*size) {
		size *= 2
	}
	return table{name, comment, cType{fmt.Sprintf("uint%d_t", 8*size), size}, len(values), func(text []byte, i int) []byte {
		return strconv.AppendInt(text, int64(values[i]), 10)
	}}
}

// A line of a table ends once it is this long.
const lineLength = 76

// write leaves any error in out.
func (t table) write(out *bufio.Writer, prefix string) {
	_, _ = fmt.Fprintf(out, "\n// %s\nstatic const %s %s_%s[%d] = {\n", t.comment, t.element.name, prefix, t.name, t.length)
	line := bytes.Repeat([]byte{' '}, 3)
	for i := range t.length {
		if line = append(t.appendAt(append(line, ' '), i), ','); len(line) >= lineLength || i == t.length-1 {
			_, _ = out.Write(append(line, '\n'))
			line = line[:3]
		}
	}
	_, _ = out.WriteString("};\n")
}
