package kernel

import (
	"math"
	"slices"
	"testing"

	"github.com/sobolev/sobolev/internal/kernel/tape"
)

// chains returns parallel chains of neurons on one input, which all feed every output.
func chains(count, length, outputs int) *Graph {
	g := &Graph{LayerSize: slices.Concat([]int{1}, slices.Repeat([]int{count}, length), []int{outputs}), RowStart: []int{0}}
	row := func(from, to int) {
		for source := from; source < to; source++ {
			g.Column, g.Weight = append(g.Column, int32(source)), append(g.Weight, math.Sin(float64(len(g.Weight))))
		}
		g.RowStart, g.Bias = append(g.RowStart, len(g.Weight)), append(g.Bias, math.Cos(float64(len(g.Bias))))
	}
	for i := range count * length {
		source := max(1+i-count, 0)
		row(source, source+1)
	}
	for range outputs {
		row(1, 1+count*length)
	}
	return g
}

func compile[T Float](g *Graph) *Program[T] { return Compile[T](g).Values }

func TestLongSumsNeedFewSlots(t *testing.T) {
	for _, g := range []*Graph{chains(200, 30, 1), chains(3000, 1, 5), chains(1, 5000, 2)} {
		if p := compile[float64](g); p.slots > 2*instalment {
			t.Errorf("%d slots for %d neurons", p.slots, len(g.Bias))
		}
	}
}

func TestSegmentsAreShort(t *testing.T) {
	const inputs = 100_000
	g := &Graph{LayerSize: []int{inputs, 1}, RowStart: []int{0, inputs}, Weight: make([]float64, inputs), Bias: []float64{0}}
	for input := range int32(inputs) {
		g.Column = append(g.Column, input)
	}
	for _, s := range compile[float64](g).segments {
		if len(s.code) == 0 || len(s.constants) > 2*segmentWork {
			t.Errorf("a segment has %d words and %d constants", len(s.code), len(s.constants))
		}
	}
}

// sweep returns an output and its replay from a seed, at each point.
func sweep[T Float](m *Machine[T], p *Program[T], x []float64) []float64 {
	results := make([]float64, 2*len(x))
	for done := 0; done < len(x); {
		points := m.Begin(len(x)-done, p, p)
		m.Load(x[done:], 1)
		m.Run(p, tape.Record)
		m.Read(p, 0, results[2*done:], 2)
		m.Seed(0, 1)
		m.Run(p, tape.Replay)
		m.Read(p, 4, results[2*done+1:], 2)
		done += points
	}
	return results
}

func TestAllKernelsAgreeAtEveryBatchLength(t *testing.T) {
	t.Run("float64", checkEveryBatchLength[float64])
	t.Run("float32", checkEveryBatchLength[float32])
}

func checkEveryBatchLength[T Float](t *testing.T) {
	p, x := compile[T](chains(9, 7, 5)), make([]float64, 2*MaxPoints+9)
	for i := range x {
		x[i] = 3 * math.Sin(float64(i))
	}
	want, all := sweep(new(Machine[T]), p, x), available
	defer func() { available = all }()
	for i := range all {
		available = all[i:]
		var m Machine[T]
		for length := range len(x) {
			if got := sweep(&m, p, x[len(x)-length:]); !slices.EqualFunc(got, want[len(want)-2*length:], sameBits) {
				t.Fatalf("%s differs on %d points", pairOf[T](&all[i]).wide.name, length)
			}
		}
	}
}

func TestHugeProgramsRunInNarrowBlocks(t *testing.T) {
	var m Machine[float64]
	if points := m.Begin(1000, &Program[float64]{slots: maxBlockValues / 8}, nil); len(m.slots) > maxBlockValues {
		t.Errorf("%d values for a block of %d points", len(m.slots), points)
	}
}

func TestLoadTransposes(t *testing.T) {
	eachKernel(t, checkLoad[float64])
	eachKernel(t, checkLoad[float32])
}

func checkLoad[T Float](t *testing.T, k *kernel[T]) {
	for inputs := 1; inputs < 8; inputs++ {
		x := make([]float64, inputs*k.points)
		for i := range x {
			x[i] = float64(i)
		}
		m := Machine[T]{points: k.points}
		m.reserve(k, inputs+1, 0)
		m.Load(x, inputs)
		want := make([]T, (inputs+1)*k.points)
		for i, v := range x {
			want[i%inputs*k.points+i/inputs] = T(v)
		}
		if !slices.Equal(m.slots, want) {
			t.Errorf("%d inputs: got %v", inputs, m.slots)
		}
	}
}
