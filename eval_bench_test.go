package sobolev

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

var benchNetwork = flag.String("network", "", "a `file` with a box for BenchmarkEvalBatch, in place of the sample")

// BenchmarkEvalBatch times the library in memory. scripts/bench.py runs it.
func BenchmarkEvalBatch(b *testing.B) {
	m := loadSample(b)
	if *benchNetwork != "" {
		var err error
		if m, err = Load(*benchNetwork); err != nil {
			b.Fatal(err)
		}
	}
	for _, points := range []int{1, 16, 1024, 4_000_000} {
		for _, job := range []string{"values", "gradient"} {
			b.Run(fmt.Sprint(job, "/", points), func(b *testing.B) { benchmarkBatch(b, m, points, job == "gradient") })
		}
	}
}

// benchmarkBatch reports the fastest of its rounds too, which is how bench.py times its peers.
func benchmarkBatch(b *testing.B, m *Model, points int, gradient bool) {
	b.Helper()
	random, box := rand.New(rand.NewPCG(1, 2)), m.data.Box
	x, y := make([]float64, points*len(box)), make([]float64, points*len(m.data.Outputs))
	for i := range x {
		r := box[i%len(box)]
		x[i] = r[0] + random.Float64()*(r[1]-r[0])
	}
	var dy []float64
	if gradient {
		dy = make([]float64, len(y)*len(box))
	}
	calls, fastest := 1+256/points, time.Duration(math.MaxInt64)
	for b.Loop() {
		start := time.Now()
		for range calls {
			if err := m.EvalBatch(b.Context(), x, y, dy); err != nil {
				b.Fatal(err)
			}
		}
		fastest = min(fastest, time.Since(start))
	}
	b.ReportMetric(float64(fastest)/float64(calls*points), "ns/point")
}
