package interval

import (
	"maps"
	"slices"
	"testing"
)

// benchmark cycles through many operands, so that the processor cannot learn
// the signs or the directions of rounding.
func benchmark(b *testing.B, name string, draw func(source) Interval, f func(x, y Interval) Interval) {
	b.Helper()
	s := newSource()
	var operands [1 << 14]Interval
	for i := range operands {
		operands[i] = draw(s)
	}
	b.Run(name, func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			f(operands[i%len(operands)], operands[(i+1)%len(operands)])
		}
	})
}

func BenchmarkArithmetic(b *testing.B) {
	narrow := func(s source) Interval { return Point(s.NormFloat64()).Widen(s.Float64() / 10) }
	for _, op := range operations {
		benchmark(b, op.name, narrow, op.interval)
	}
}

func BenchmarkFunctionOfPoint(b *testing.B) {
	point := func(s source) Interval { return Point(s.ExpFloat64()) }
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		f := functions[name].enclose
		benchmark(b, name, point, func(x, _ Interval) Interval { return f(x) })
	}
	benchmark(b, "pow", point, Pow)
}
