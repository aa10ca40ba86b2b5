// Package parallel spreads independent jobs over all cores.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Blocks is Each for the indices below count, taken size at a time: job does those from ≤ i < to.
func Blocks(ctx context.Context, count, size int, job func(from, to int) error) error {
	return Each(ctx, (count+size-1)/size, func(block int) error {
		return job(block*size, min((block+1)*size, count))
	})
}

// Each runs job(0) … job(count−1), and returns the error of the first that
// fails in that order, so that the outcome does not depend on the number of cores.
func Each(ctx context.Context, count int, job func(index int) error) error {
	if count == 1 && ctx.Err() == nil {
		return job(0)
	}
	errs := make([]error, count)
	var next atomic.Int64
	var failed atomic.Bool
	work := func() {
		for !failed.Load() {
			index := int(next.Add(1) - 1)
			if index >= count {
				return
			}
			if errs[index] = ctx.Err(); errs[index] == nil {
				errs[index] = job(index)
			}
			if errs[index] != nil {
				failed.Store(true)
			}
		}
	}
	var workers sync.WaitGroup
	for range min(count, runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
