package relu

import "testing"

func eachSample(b *testing.B, measure func(b *testing.B, builder *Builder, n *Network)) {
	b.Helper()
	for _, sample := range []struct {
		name    string
		builder *Builder
	}{
		{"folds2", foldBuilder(2, 2)},
		{"folds20", foldBuilder(3, 20)},
		{"folds120", foldBuilder(8, 120)},
		{"spline", splineBuilder(2, 100, 1)},
		{"splines5", splineBuilder(2, 100, 5)},
		{"dense", denseBuilder(3, 64, 64, 64, 1)},
	} {
		b.Run(sample.name, func(b *testing.B) {
			n := finished(sample.builder)
			measure(b, sample.builder, n)
			b.ReportMetric(float64(n.Weights()), "weights")
		})
	}
}

func benchmarkEvaluator(b *testing.B, points int, gradient bool) {
	b.Helper()
	eachSample(b, func(b *testing.B, _ *Builder, n *Network) {
		b.Helper()
		e, x := NewEvaluator(n), uniform(seeded(1), points*n.Inputs())
		y, dy := results(n, points)
		for b.Loop() {
			e.run(batch{x, y, dy, gradient}, 0, points)
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N*points), "ns/point")
	})
}

func BenchmarkEval(b *testing.B)        { benchmarkEvaluator(b, 4096, false) }
func BenchmarkGradient(b *testing.B)    { benchmarkEvaluator(b, 4096, true) }
func BenchmarkEvalOne(b *testing.B)     { benchmarkEvaluator(b, 1, false) }
func BenchmarkGradientOne(b *testing.B) { benchmarkEvaluator(b, 1, true) }

func BenchmarkNewEvaluator(b *testing.B) {
	eachSample(b, func(b *testing.B, _ *Builder, n *Network) {
		b.Helper()
		for b.Loop() {
			NewEvaluator(n)
		}
	})
}

func BenchmarkFinish(b *testing.B) {
	eachSample(b, func(b *testing.B, builder *Builder, _ *Network) {
		b.Helper()
		for b.Loop() {
			builder.Finish()
		}
	})
}
