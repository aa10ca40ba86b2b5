package relu

import (
	"reflect"
	"slices"
	"testing"
)

func TestFinishKeepsEveryRowInTheLeastDepth(t *testing.T) {
	for seed := range 500 {
		b := randomBuilder(seeded(seed), false)
		n, position := b.Finish()
		must(t, n.Validate())
		if again := finished(b); !reflect.DeepEqual(n, again) {
			t.Fatalf("seed %d: a second Finish differs", seed)
		}
		for i, neuron := range slices.Sorted(slices.Values(position)) {
			if neuron != i || (i < b.inputs || i >= b.ids()) && position[i] != i {
				t.Fatalf("seed %d: positions %v", seed, position)
			}
		}
		depth := make([]int, len(position))
		for id := b.inputs; id < len(position); id++ {
			rows, r := &b.hidden, id-b.inputs
			if id >= b.ids() {
				rows, r = &b.outputs, id-b.ids()
			}
			sources, weights, bias := n.Row(position[id])
			from, to := rows.RowStart[r], rows.RowStart[r+1]
			same := slices.EqualFunc(sources, rows.Column[from:to], func(got, id int32) bool { return int(got) == position[id] })
			if !same || !slices.Equal(weights, rows.Weight[from:to]) || bias != rows.Bias[r] {
				t.Fatalf("seed %d: the row of id %d changed", seed, id)
			}
			depth[id] = 1
			for _, source := range rows.Column[from:to] {
				depth[id] = max(depth[id], depth[source]+1)
			}
		}
		if want := slices.Max(depth[:b.ids()]) + 1; n.Layers() != want {
			t.Fatalf("seed %d: %d layers, want %d", seed, n.Layers(), want)
		}
	}
}

func TestShortChainsTakeTurns(t *testing.T) {
	b := NewBuilder(1)
	total := addSquare(b, []Term{{0, 1}}, 80)
	for range 8 {
		total = append(total, addSquare(b, []Term{{0, 1}}, 8)...)
	}
	b.Output(total, 0)
	// All nine chains at once would be 20 wide.
	if widths := planCarries(finished(b)).widths(); slices.Max(widths) > 8 {
		t.Errorf("widths %v", widths)
	}
}

func TestChainSizesDoNotGrow(t *testing.T) {
	for _, c := range []struct {
		b    *Builder
		size int64
	}{{foldBuilder(2, 6), 1748}, {foldBuilder(3, 30), 42_387}, {foldBuilder(6, 120), 457_774}} {
		if size := denseSize(planCarries(finished(c.b)).widths()); size > c.size {
			t.Errorf("the chain has %d weights, and had %d", size, c.size)
		}
	}
}

func TestUnknownSourcePanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("a neuron was allowed to read itself")
		}
	}()
	NewBuilder(2).Hidden([]Term{{2, 1}}, 0)
}
