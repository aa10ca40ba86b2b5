package train

import (
	"math"
	"math/rand/v2"
	"testing"
)

// randomTrainer has no zero weights, unlike one that is about to start.
func randomTrainer(t *testing.T, widths ...int) *trainer {
	t.Helper()
	tr, err := newTrainer(waves(t), Options{Widths: widths, Seed: 1})
	must(t, err)
	random, last := rand.New(rand.NewPCG(1, 2)), len(widths)
	for source := range tr.network.layers[last].Rows {
		for j := range tr.target.outputs {
			tr.network.layers[last].Row(source)[j] = float32(random.NormFloat64())
		}
	}
	tr.network.transpose(last)
	return tr
}

// compareGradient requires that the passes over the first shards give the central differences of the loss there.
func compareGradient(t *testing.T, tr *trainer, shards int, h float32, tolerance float64) {
	t.Helper()
	p, samples, sums := tr.passes[0], tr.target.newSamples(shards*shardPoints), newLayers(tr.network.sizes)
	must(t, tr.target.drawMany(t.Context(), 0, samples))
	for shard := range shards {
		must(t, p.load(uint64(shard)*shardPoints))
		p.differentiate()
		for i, g := range p.gradient {
			for k, v := range g.Entries() {
				sums[i].Entries()[k] += v / float32(shards)
			}
		}
	}
	lossAt := func(weight *float32, change float32) float64 {
		defer func(old float32) { *weight = old }(*weight)
		*weight += change
		found, err := tr.target.errorsOn(samples, tr.evaluator(tr.loss.unscaled(tr.network.layers)))
		must(t, err)
		return tr.loss.of(found) / 2
	}
	for i, l := range tr.network.layers {
		var miss, size float64
		for source := range l.Rows {
			for j := range l.Columns {
				want := (lossAt(&l.Row(source)[j], h) - lossAt(&l.Row(source)[j], -h)) / float64(2*h)
				miss, size = math.Hypot(miss, want-float64(sums[i].Row(source)[j])), math.Hypot(size, want)
			}
		}
		if !(miss < tolerance*size) {
			t.Errorf("the gradient of layer %d, of size %v, is off by %v", i, size, miss)
		}
	}
}

func TestGradientWithKinksFixed(t *testing.T) {
	tr := randomTrainer(t, 5, 18, 4)
	for _, l := range tr.network.layers { // the first kinks lie on the very points that are used here
		for j := range l.Columns {
			l.bias().Row(0)[j] += 0.0123
		}
	}
	compareGradient(t, tr, 1, 0x1p-17, 1e-3)
}

// On many points, a wide difference sees the kinks move.
func TestGradientIncludesTheKinks(t *testing.T) {
	tr := randomTrainer(t, 3, 3)
	tr.network.fitKinks(tr.passes[0])
	for _, s := range tr.network.sharpness {
		for k := range s.Entries() {
			s.Entries()[k] *= 4
		}
	}
	clear(tr.loss.value)
	compareGradient(t, tr, 400, 0x1p-7, 0.1)
}
