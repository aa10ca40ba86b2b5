package parallel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
)

func TestEachRunsEveryJobOnce(t *testing.T) {
	for _, count := range []int{0, 1, 1000} {
		runs := make([]int, count)
		if err := Each(t.Context(), count, func(k int) error { runs[k]++; return nil }); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(runs, slices.Repeat([]int{1}, count)) {
			t.Errorf("%d jobs ran %v times", count, runs)
		}
	}
}

func TestEachReportsTheFirstFailureInOrder(t *testing.T) {
	err := Each(t.Context(), 1000, func(k int) error {
		if k >= 400 {
			return fmt.Errorf("job %d", k)
		}
		return nil
	})
	if err == nil || err.Error() != "job 400" {
		t.Errorf("got %v", err)
	}
}

func TestEachStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Each(ctx, 10, func(int) error { return errors.New("ran") }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
