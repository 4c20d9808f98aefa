// Package parallel runs a counted loop on an errgroup.
package parallel

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// For calls work for 0 to n-1, starting them in order, on at most that many
// workers. It returns early only when ctx ends, with the cause.
func For(ctx context.Context, workers, n int, work func(i int)) error {
	// A goroutine for each call would have to grow its stack anew.
	var group errgroup.Group
	var next atomic.Int64
	for range min(max(workers, 1), n) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				work(i)
			}
			return nil
		})
	}
	_ = group.Wait() // no work fails
	return context.Cause(ctx)
}
