package nnet

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sobolev/sobolev/internal/format/exchange"
	"github.com/sobolev/sobolev/internal/model"
)

// The line buffers of the C++ readers, which silently misread a longer line.
const shortBuffer, longBuffer = 10_240, 40_960

const (
	leastNumberSize = len("0,")
	commentRunes    = 200
)

// Write writes m with means of 0 and ranges of 1, on which all readers agree.
// It returns a warning if only some of them can read the file.
func Write(w io.Writer, m *model.Model) (warning string, err error) {
	chain, err := exchange.Chain(m, leastNumberSize)
	if err != nil {
		return "", err
	}
	out := &writer{Writer: bufio.NewWriter(w)}
	out.header(m, chain.Widths())
	for layer := range chain.Layers() {
		for row := range slices.Chunk(layer.Weight, layer.Columns) {
			out.line(row...)
		}
		for _, bias := range layer.Bias {
			out.line(bias)
		}
		if out.longest >= longBuffer {
			return "", fmt.Errorf("a line would take %d bytes, and .nnet readers stop at %d; write ONNX, or loosen the tolerance", out.longest, longBuffer)
		}
		if err := exchange.CheckSize(out.total); err != nil {
			return "", err
		}
		if err := out.Flush(); err != nil {
			return "", err
		}
	}
	var warnings []string
	if needsDoubles(m) {
		warnings = append(warnings, doublesWarning)
	}
	if out.longest >= shortBuffer {
		warnings = append(warnings, fmt.Sprintf("its longest line has %d bytes, and some readers stop at %d", out.longest, shortBuffer))
	}
	return strings.Join(warnings, "; "), nil
}

// The format names no number type, so each reader picks its own.
const doublesWarning = "its bounds do not hold in a reader that uses float32 (for those, build with --precision float32)"

func needsDoubles(m *model.Model) bool { return m.Precision == model.Float64 && len(m.Bounds) > 0 }

// writer leaves errors to Flush, for which bufio keeps the first.
type writer struct {
	*bufio.Writer
	text    []byte
	longest int
	total   float64
}

func (w *writer) header(m *model.Model, widths []int) {
	_, _ = w.WriteString("// A ReLU network written by sobolev.\n")
	if needsDoubles(m) {
		_, _ = w.WriteString("// It is for float64: " + doublesWarning + ".\n")
	}
	_, _ = w.WriteString("// The next comments, joined, describe it in JSON.\n")
	for piece := range slices.Chunk([]rune(exchange.Describe(m)), commentRunes) {
		_, _ = w.WriteString(descriptionPrefix + string(piece) + "\n")
	}
	sizes := make([]float64, len(widths))
	for i, width := range widths {
		sizes[i] = float64(width)
	}
	inputs, last := widths[0], len(widths)-1
	w.line(float64(last), sizes[0], sizes[last], slices.Max(sizes))
	w.line(sizes...)
	w.line(0)
	for side, absent := range []float64{-unlimited, unlimited} {
		limits := slices.Repeat([]float64{absent}, inputs)
		for i, ends := range m.Box {
			limits[i] = ends[side]
		}
		w.line(limits...)
	}
	w.line(make([]float64, inputs+1)...)
	w.line(slices.Repeat([]float64{1}, inputs+1)...)
}

func (w *writer) line(values ...float64) {
	w.text = w.text[:0]
	for _, v := range values {
		switch {
		case v == 0:
			w.text = append(w.text, '0')
		case v == float64(int32(v)): // a size must have no exponent
			w.text = strconv.AppendInt(w.text, int64(v), 10)
		default:
			w.text = strconv.AppendFloat(w.text, v, 'g', -1, 64)
		}
		w.text = append(w.text, ',')
	}
	w.text = append(w.text, '\n')
	w.longest, w.total = max(w.longest, len(w.text)), w.total+float64(len(w.text))
	_, _ = w.Write(w.text)
}
